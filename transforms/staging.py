"""Local copies of models that lie on an object store. The library reads only local paths.

A copy is named by its address and the store's checksums, so a model that is replaced is fetched again, and a
worker can tell that it has the driver's version.
"""

import hashlib
import json
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, overload

from tersely.errors import ModelError, UsageError
from tersely.home import home
from tersely.transforms import storage

MOST_FILES = 1000
_UNUSED_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class Source:
    address: str
    version: str

    @property
    def copy(self) -> Path:
        """It keeps its name, since a suffix such as .arpa.gz tells the format."""
        return home() / "staged" / self.version / (storage.base_name(self.address).strip(".") or "model")


_staged: dict[str, Source] = {}


@overload
def stage(path: str) -> str: ...
@overload
def stage(path: None) -> None: ...
def stage(path: str | None) -> str | None:
    """A local path for a remote file or folder. Any other value comes back as it is."""
    if path is None or storage.is_local(path):
        return path
    address = storage.resolve(path)
    return fetch(Source(address, _version(address, _list(address))))


def fetch(source: Source) -> str:
    if not source.copy.exists():
        _download(source)
    source.copy.parent.touch()
    _staged[str(source.copy)] = source
    return str(source.copy)


def find_source(value: object) -> tuple[Source, str] | None:
    """If the value is a path in a copy: where that came from, and the rest of the path."""
    if _staged and isinstance(value, str | PurePath):
        path = str(value).replace("\\", "/")
        for copy, source in _staged.items():
            if f"{path}/".startswith(copy.replace("\\", "/") + "/"):
                return source, path[len(copy) :]
    return None


def as_given(settings: Any) -> Any:
    """Plain data, with the address in place of each path in a copy."""
    if isinstance(settings, dict):
        return {name: as_given(value) for name, value in settings.items()}
    if isinstance(settings, list | tuple):
        return [as_given(value) for value in settings]
    found = find_source(settings)
    return settings if found is None else found[0].address + found[1]


def scratch_folder(address: str) -> Path:
    """A local folder for work toward a remote result. It is the same on a rerun, and may not exist yet."""
    return home() / "scratch" / hashlib.sha256(storage.resolve(address).encode()).hexdigest()[:32]


def _list(address: str) -> list[str]:
    """Each file as what follows the address: nothing, if it is itself one."""
    if storage.is_file(address):
        return [""]
    ends = sorted(path[len(address) :] for path in storage.list_files(address))
    # Leaves out the work folder, and a name with .. that would lead out of the copy.
    ends = [end for end in ends if "/." not in end.replace("\\", "/")]
    if not ends:
        raise UsageError(f"There is no file or folder {address}. Check the path.")
    if len(ends) > MOST_FILES:
        raise UsageError(
            f"{address} has {len(ends):,} files, and a model at most {MOST_FILES:,}. Name its own folder."
        )
    return ends


def _version(address: str, ends: list[str]) -> str:
    checksums = {end: storage.checksum(address + end) for end in ends}
    return hashlib.sha256(json.dumps([address, checksums]).encode()).hexdigest()[:32]


def _download(source: Source) -> None:
    folder = source.copy.parent
    folder.parent.mkdir(parents=True, exist_ok=True)
    _forget_unused(folder.parent)
    ends = _list(source.address)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        for end in ends:
            target = Path(draft, source.copy.name, *end.split("/"))
            target.parent.mkdir(parents=True, exist_ok=True)
            with storage.open_file(source.address + end) as remote, target.open("wb") as local:
                shutil.copyfileobj(remote, local)
        if _version(source.address, ends) != source.version:
            raise ModelError(f"{source.address} changed during the run. Run the same command again.")
        try:
            draft.rename(folder)
        except OSError:
            if not source.copy.exists():  # Otherwise another worker was first.
                raise


def _forget_unused(cache: Path) -> None:
    for folder in cache.iterdir():
        try:
            if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
        except FileNotFoundError:  # another worker's draft
            continue
