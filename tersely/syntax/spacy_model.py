"""Find spaCy's English pipeline, or fetch it once."""

import asyncio
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from tersely.errors import ModelError, UsageError
from tersely.home import home

NAME = "en_core_web_sm"
VERSION = "3.8.0"
SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def locate(name: str | None = None) -> Path:
    """The folder of the pipeline with this package name or path; by default, of the small English one."""
    if name is None:
        return _installed(NAME) or download()
    found = _pipeline_in(Path(name)) or _installed(name)
    if found is None and name != NAME:
        raise UsageError(
            f"spacy_model is {name!r}, which is neither an installed spaCy pipeline nor a folder with a "
            "config.cfg. Install it, or leave the option out."
        )
    return found or download()


def download() -> Path:
    """Make sure that the small English pipeline is in `TERSELY_HOME`."""
    target = home() / f"{NAME}-{VERSION}"
    if _pipeline_in(target):
        return target
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as package:
            # A thread of its own, because a notebook's thread already runs an event loop.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, asyncio.wait_for(_fetch(Path(package)), 600)).result()
            unpacked = Path(package, "site-packages", NAME, target.name)
            if not _pipeline_in(target):
                shutil.rmtree(target, ignore_errors=True)
                unpacked.rename(target)
    except Exception as error:
        # Another process may have finished the same download first.
        if not _pipeline_in(target):
            raise ModelError(
                f"Couldn't fetch spaCy's {NAME} from conda-forge into {target.parent}: {error!r}. Run "
                "`tersely download` on a machine with a network and copy its TERSELY_HOME here, or name a "
                "pipeline that you have with spacy_model."
            ) from error
    return target


async def _fetch(folder: Path) -> None:
    # The pipeline isn't on PyPI.
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    gateway = Gateway(cache_dir=folder / "index")
    found = await gateway.query(["conda-forge"], ["noarch"], [f"spacy-model-{NAME} =={VERSION}"], False)
    digest = bytes.fromhex(SHA256)
    (url,) = {record.url for records in found for record in records if record.sha256 == digest}
    await download_and_extract(Client(), url, folder, digest)


def _installed(package: str) -> Path | None:
    spec = find_spec(package) if package.isidentifier() else None
    return _pipeline_in(Path(spec.origin).parent) if spec and spec.origin else None


def _pipeline_in(folder: Path) -> Path | None:
    configs = [folder / "config.cfg", *sorted(folder.glob(f"{folder.name}-*/config.cfg"))]
    return next((config.parent for config in configs if config.is_file()), None)
