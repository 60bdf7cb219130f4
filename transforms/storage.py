"""Files on the local disk or on any Beam file system.

Local paths bypass Beam, whose local file system writes in place, can't rename onto a file on Windows,
and reads a path to delete as a pattern. A remote call outlasts an outage of some minutes, and then
raises `StorageError`.
"""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from apache_beam.io.filesystem import CompressionTypes, FileMetadata
from apache_beam.io.filesystems import FileSystems

from tersely.transforms.remote_calls import RemoteFile, call, call_patiently
from tersely.transforms.remote_calls import StorageError as StorageError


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
    if is_local(path):
        return Path(path).is_file()
    names_an_object = path.partition("://")[2].partition("/")[2] and not path.endswith("/")
    return bool(names_an_object) and call("find", path, lambda: FileSystems.exists(path))


def describe(path: str) -> tuple[float, ...]:
    """A file's size, and then times. They change even when a copy over it keeps its date."""
    if is_local(path):
        status = Path(path).stat()
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns
    found = call("find", path, lambda: FileSystems.get_filesystem(path).metadata(path))
    return found.size_in_bytes, found.last_updated_in_seconds


def checksum(remote_path: str) -> str:
    """The store's own, which changes with the content and costs no download."""
    return str(call("find", remote_path, lambda: FileSystems.checksum(remote_path)))


def list_files(folder: str) -> Iterator[str]:
    """Every file under the folder, at any depth. A folder that doesn't exist has none."""
    if not is_local(folder):
        yield from _match(join(glob.escape(folder), "**"))
    elif Path(folder).is_dir():
        for parent, _, names in os.walk(folder, onerror=_raise):
            yield from (join(parent, name) for name in names)


def match(remote_pattern: str) -> list[str]:
    """As on a disk, `**/` may stand for no folder, and a folder that matches stands for its files."""
    patterns = {remote_pattern.rstrip("/"), remote_pattern.rstrip("/").replace("/**/", "/")}
    return sorted({path for pattern in patterns for end in ("", "/**") for path in _match(pattern + end)})


def _match(pattern: str) -> list[str]:
    found: list[FileMetadata] = call("list", pattern, lambda: FileSystems.match([pattern])[0].metadata_list)
    # Consoles show an empty folder by means of an object whose name ends in a slash.
    return [file.path for file in found if not file.path.endswith("/")]


def open_file(path: str) -> BinaryIO:
    def open_plain() -> BinaryIO:
        # Beam would inflate a .gz itself, and reads a truncated one without an error.
        return FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)

    return open_plain() if is_local(path) else RemoteFile.buffered(path, call("read", path, open_plain))


def read(path: str) -> bytes:
    with open_file(path) as file:
        return file.read()


def write(path: str, content: bytes) -> None:
    """Readers see all of the content or none of it."""
    if not is_local(path):
        call_patiently("write", path, lambda: _upload(path, content))
        return
    draft = Path(path).with_name(f".{uuid.uuid4().hex}.draft")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:  # On a full disk, the draft would keep it full.
        with suppress(OSError):
            draft.unlink()
        raise OSError(error.errno, error.strerror, path) from error


def _upload(path: str, content: bytes) -> None:
    with closing(FileSystems.create(path, compression_type=CompressionTypes.UNCOMPRESSED)) as file:
        file.write(content)


def copy(source: str, target: str) -> None:
    """Within one object store, the bytes don't pass through this machine."""
    if is_local(source) or FileSystems.get_scheme(source) != FileSystems.get_scheme(target):
        write(target, read(source))
        return

    def copy_there() -> None:
        # Beam's S3 returns its failures, where the others raise them.
        for *_, error in FileSystems.copy([source], [target]) or ():
            if error is not None:
                raise error

    call_patiently("copy", source, copy_there)


def move(source: str, target: str) -> None:
    """One file. An object store copies it and then deletes it, so for a moment it is in both places."""
    if is_local(source):
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        Path(source).replace(target)
        return
    attempts = 0

    def rename() -> None:
        nonlocal attempts
        attempts += 1
        # An earlier attempt may have lost only its answer.
        if attempts == 1 or is_file(source) or not is_file(target):
            FileSystems.rename([source], [target])

    call_patiently("move", source, rename)


def delete(path: str) -> None:
    if is_local(path):
        Path(path).unlink(missing_ok=True)
    else:
        call_patiently("delete", path, lambda: FileSystems.delete([path]))


def delete_folder(folder: str) -> None:
    if is_local(folder):
        shutil.rmtree(folder, ignore_errors=True)
    elif files := list(list_files(folder)):
        call_patiently("delete", folder, lambda: FileSystems.delete(files))


def _raise(error: OSError) -> None:
    raise error
