"""Make a Python environment that can run the training tests: `python .ci/install_torch.py FOLDER`.

PyTorch from PyPI is several GB, so FOLDER gets conda-forge's CPU build. It borrows every other package
from the environment that runs this script.
"""

import asyncio
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import rattler

ROOT = Path(__file__).parents[1]
PYTHON = sysconfig.get_python_version()
TORCH = "2.13"


async def install_torch(folder: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        [f"python {PYTHON}.*", f"pytorch-cpu {TORCH}.*"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, folder, show_progress=False)


def install_rest_of_extra() -> None:
    extra = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["train"]
    rest = [requirement for requirement in extra if not requirement.startswith("torch")]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt"]
    subprocess.run([*pip, *rest], check=True)


def main(folder: Path) -> None:
    asyncio.run(install_torch(folder))
    install_rest_of_extra()
    link = folder / f"lib/python{PYTHON}/site-packages/borrowed.pth"
    link.write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n")
    # The training tests would only be skipped if this import failed.
    subprocess.run([folder / "bin/python", "-c", "import torch"], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
