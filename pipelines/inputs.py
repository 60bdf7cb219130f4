"""From the files, folders and globs of a command line to a list of files."""

import glob
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from tersely.errors import UsageError
from tersely.pipelines.buckets import check_location as check_location
from tersely.pipelines.progress import Progress
from tersely.records.files import SUFFIXES, find_format, require_format
from tersely.schemas.manifest import MANIFEST_NAME
from tersely.schemas.tables import TABLE_NAMES
from tersely.transforms import storage
from tersely.transforms.work_folder import is_table_file


def find_files(inputs: Sequence[str], output: str, progress: Progress) -> list[str]:
    """Each file once, in the order of the inputs, and by name within one."""
    files: dict[str, str] = {}
    for given in inputs:
        for path in _expand(given, progress):
            files.setdefault(storage.resolve(path), path)
    tables = {storage.join(storage.resolve(output), table) for table in TABLE_NAMES}
    for resolved, path in files.items():
        if is_table_file(resolved) and resolved.rpartition("/")[0] in tables:
            raise UsageError(f"The input {path} is part of the result in {output}. Choose another output.")
    return list(files.values())


def list_input(given: str) -> list[str]:
    """The file itself, or those in a folder or glob, whatever their format. Hidden ones are left out."""
    check_location(given)
    local = storage.is_local(given)
    if storage.is_file(given):
        return [storage.join(given) if local else given]
    if not _is_pattern(given):
        return sorted(_under(given))
    if not local:
        return _visible(storage.match(given), given)
    found = set()
    for match in glob.glob(given, recursive=True):  # noqa: PTH207 (pathlib takes no absolute pattern)
        found.update(_under(match) if Path(match).is_dir() else [storage.join(match)])
    return sorted(found)


def _expand(given: str, progress: Progress) -> list[str]:
    if not (found := list_input(given)):
        if not storage.is_local(given) or _is_pattern(given) or Path(given).is_dir():
            raise UsageError(f"Found no files in {given}. Check the path.")
        if Path(given).exists():
            raise UsageError(f"{given} is a pipe or a device, which can't be read twice. Save it as a file.")
        raise UsageError(f"There is no file or folder {given}. Check the path.")
    if found == [storage.join(given)]:
        require_format(given)
        return found

    results = _results_among(found, given)
    if results:
        progress.note(f"Results and manifests in {given} were skipped, such as {min(results)}.")
    found = sorted(set(found) - results)
    skipped = [path for path in found if find_format(path) is None]
    if len(skipped) == len(found):
        raise UsageError(
            f"Found nothing to read in {given}{f', only files such as {skipped[0]}' if skipped else ''}. "
            f"Names must end in one of {', '.join(SUFFIXES)}. To read a result, name its documents folder."
        )
    if skipped:
        progress.note(
            f"Files of unknown format in {given} were skipped: {len(skipped)}, such as {skipped[0]}."
        )
    return [path for path in found if find_format(path) is not None]


def _is_pattern(path: str) -> bool:
    """A folder's own name may have brackets in it."""
    if not any(mark in path for mark in "*?["):
        return False
    return not (Path(path).exists() if storage.is_local(path) else any(storage.list_files(path)))


def _visible(matches: list[str], pattern: str) -> list[str]:
    """As on a disk, a name that starts with a dot matches only where the pattern has the dot too."""
    named = [name for name in pattern.split("/") if name.startswith(".")]
    return [
        path
        for path in matches
        if all(
            any(fnmatchcase(name, one) for one in named) for name in path.split("/") if name.startswith(".")
        )
    ]


def _under(folder: str) -> list[str]:
    depth = len(storage.join(folder, "name").split("/")) - 1
    return [
        path
        for path in storage.list_files(folder)
        if not any(name.startswith(".") for name in path.split("/")[depth:])
    ]


def _results_among(paths: list[str], given: str) -> set[str]:
    """A result that lies inside an input folder, this run's or another's, is not more input.

    One table of a result is, when the input names it.
    """
    named = storage.resolve(given).removesuffix("/*.parquet").removesuffix("/*").split("/")

    def is_named(path: str) -> bool:
        folder = storage.resolve(path).split("/")[:-1]
        return len(folder) == len(named) and folder[-1] == named[-1]

    return {
        path
        for path in paths
        if storage.base_name(path) == MANIFEST_NAME or (is_table_file(path) and not is_named(path))
    }
