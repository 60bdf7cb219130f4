"""From the `PAIRS` of a command line to a list of files."""

import json
from collections.abc import Sequence

from tersely.pipelines.inputs import check_location, find_files
from tersely.pipelines.progress import Progress
from tersely.schemas.manifest import MANIFEST_NAME
from tersely.transforms import storage


def find_pair_files(inputs: Sequence[str], split: str, output: str, progress: Progress) -> list[str]:
    """A result of `align` stands for its `pairs/`, or if it was split, for the table named `split`."""
    return find_files([_own_table(given, split, progress) for given in inputs], output, progress)


def _own_table(given: str, split: str, progress: Progress) -> str:
    check_location(given)
    if not storage.is_file(path := storage.join(given, MANIFEST_NAME)):
        return given
    try:
        manifest = json.loads(storage.read(path))
        if manifest["command"] != "align":
            return given
        is_split = manifest["settings"]["split"]
    except (ValueError, KeyError, TypeError):  # another program's manifest
        return given
    # After a split, `pairs/` has the test pairs among the training pairs.
    table = storage.join(given, split if is_split else "pairs")
    progress.note(f"{given} is a result of align. Reading {table}.")
    return table
