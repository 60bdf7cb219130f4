"""Files on the local disk or on any Beam file system.

Local paths bypass Beam, whose local file system writes in place, can't rename onto a file on Windows,
and reads a path to delete as a pattern.
"""

import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems


def is_local(path: str) -> bool:
    return FileSystems.get_scheme(path) is None


def join(folder: str, *names: str) -> str:
    return Path(folder, *names).as_posix() if is_local(folder) else "/".join([folder.rstrip("/"), *names])


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def resolve(path: str) -> str:
    """One spelling for each file, to compare paths by."""
    return Path(path).resolve().as_posix() if is_local(path) else path.rstrip("/")


def is_file(path: str) -> bool:
    return Path(path).is_file() if is_local(path) else not path.endswith("/") and FileSystems.exists(path)


def list_files(folder: str) -> Iterator[str]:
    """Every file under the folder, at any depth. A folder that doesn't exist has none."""
    if not is_local(folder):
        yield from match(join(folder, "**"))
    elif Path(folder).is_dir():
        for parent, _, names in os.walk(folder, onerror=_raise):
            yield from (join(parent, name) for name in names)


def match(remote_pattern: str) -> list[str]:
    return [file.path for file in FileSystems.match([remote_pattern])[0].metadata_list]


def open_file(path: str) -> BinaryIO:
    # Beam would inflate a .gz itself, and reads a truncated one without an error.
    return FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)


def read(path: str) -> bytes:
    with open_file(path) as file:
        return file.read()


def write(path: str, content: bytes) -> None:
    """Readers see all of the content or none of it."""
    if not is_local(path):
        with FileSystems.create(path, compression_type=CompressionTypes.UNCOMPRESSED) as file:
            file.write(content)
        return
    draft = Path(path).with_name(f".{uuid.uuid4().hex}.draft")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(content)
    draft.replace(path)


def move(source: str, target: str) -> None:
    if is_local(source):
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        Path(source).replace(target)
    else:
        FileSystems.rename([source], [target])


def delete(path: str) -> None:
    if is_local(path):
        Path(path).unlink(missing_ok=True)
    else:
        FileSystems.delete([path])


def delete_folder(folder: str) -> None:
    if is_local(folder):
        shutil.rmtree(folder, ignore_errors=True)
    elif files := list(list_files(folder)):
        FileSystems.delete(files)


def _raise(error: OSError) -> None:
    raise error
