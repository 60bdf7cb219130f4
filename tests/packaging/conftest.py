"""Build the wheel, and install it as a user would have it: far from the checkout and its tools."""

import os
import shutil
import stat
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
SOURCE_FOLDERS = ("cli", "pipelines", "schemas", "tersely", "transforms")

# Every Python process of the installation runs this first, the workers too.
NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        raise OSError(f"There is no network: {event} {arguments}")

sys.addaudithook(refuse)
sys.modules["rattler"] = None  # It opens its sockets in Rust, where the hook can't see.
"""


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A copy, because setuptools would add files left in the checkout's build folder to the wheel."""
    copy = tmp_path_factory.mktemp("the source")
    for name in SOURCE_FOLDERS:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("LICENSE", "NOTICE", "README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="session")
def source_files(source):
    return [
        path.relative_to(source)
        for name in SOURCE_FOLDERS
        for path in (source / name).rglob("*")
        if path.is_file()
    ]


@pytest.fixture(scope="session")
def wheel(source):
    """Built by way of the source archive, so a file that either leaves out is missed."""
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], check=True)
    (path,) = source.glob("dist/*.whl")
    return path


class Installation:
    """The wheel, with only the packages that it declares."""

    def __init__(self, root, wheel):
        self.folder = root / "the install"
        self.home = root / "the home"
        self.work = root / "my work"
        self.work.mkdir()
        venv.create(self.folder, symlinks=True)
        paths = sysconfig.get_paths("venv", vars={"base": self.folder, "platbase": self.folder})
        self._scripts, self._packages = Path(paths["scripts"]), Path(paths["purelib"])
        pip = [sys.executable, "-m", "pip", "--python", self.folder]
        subprocess.run([*pip, "install", "--quiet", "--no-deps", "--no-index", wheel], check=True)
        self._link_requirements(next(metadata.distributions(name="tersely", path=[str(self._packages)])))

    def _link_requirements(self, distribution, extras=()):
        for requirement in map(Requirement, distribution.requires or ()):
            marker = requirement.marker
            if marker and not any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
                continue
            needed = metadata.distribution(requirement.name)
            tops = {file.parts[0] for file in needed.files} - {"..", "__pycache__"}
            missing = [name for name in tops if not (self._packages / name).exists()]
            for name in missing:
                (self._packages / name).symlink_to(needed.locate_file(name))
            if missing or requirement.extras:
                self._link_requirements(needed, requirement.extras)

    def cut_network(self):
        (self._packages / "sitecustomize.py").write_text(NO_NETWORK)

    def set_writable(self, writable):
        for parent, _, names in os.walk(self.folder):
            for path in [Path(parent), *(Path(parent, name) for name in names)]:
                if not path.is_symlink():  # Links lead to the developer's own packages.
                    mode = path.stat().st_mode
                    path.chmod(mode | stat.S_IWUSR if writable else mode & ~0o222)

    def run(self, program, *arguments, stdin=""):
        command = [self._scripts / program, *arguments]
        if hasattr(os, "geteuid") and os.geteuid() == 0 and shutil.which("setpriv"):
            # Root may write anywhere, until it gives that up.
            command = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", *command]
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        environment["TERSELY_HOME"] = str(self.home)
        return subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=self.work,
            env=environment,
            timeout=900,
        )


@pytest.fixture(scope="session")
def installed(tmp_path_factory, wheel):
    """After `tersely download`: read-only, and with no network."""
    installation = Installation(tmp_path_factory.mktemp("user"), wheel)
    done = installation.run("tersely", "download")
    assert done.returncode == 0, done.stderr
    installation.cut_network()
    installation.set_writable(False)
    yield installation
    installation.set_writable(True)
