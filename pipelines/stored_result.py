"""A finished result, read a batch at a time, so that its size doesn't matter."""

import json
import random
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ValidationError

from tersely.errors import InputError, UsageError
from tersely.schemas.manifest import MANIFEST_FORMAT, MANIFEST_NAME, Manifest
from tersely.transforms import storage

Row = dict[str, Any]
Place = tuple[str, int]  # a file, and a row of it

# Past this, a table is judged from a random choice of its files.
MOST_FILES = 2_000
_TEXT_ROWS = 32


def read_json(path: str, format: str, newest: int) -> dict[str, Any]:
    try:
        fields = json.loads(storage.read(path))
        is_ours = fields["format"] == format
    except (ValueError, KeyError, TypeError):
        is_ours = False
    if not is_ours:
        raise UsageError(f"{path} is damaged, or Tersely didn't write it. Name the -o folder of a command.")
    if isinstance(version := fields.get("format_version"), int) and version > newest:
        raise InputError(
            f"{path} has format version {version}. This release reads up to {newest}: upgrade it."
        )
    return fields


def read_manifest(folder: str) -> Manifest:
    path = storage.join(folder, MANIFEST_NAME)
    try:
        return Manifest.model_validate(read_json(path, MANIFEST_FORMAT, 1))
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"{path} is damaged, at {field}. Run its command again.") from None


class StoredResult:
    """`files` are relative to `path`, but for those that a build keeps `elsewhere`."""

    def __init__(
        self, path: str, files: Sequence[str], seed: int = 0, elsewhere: Mapping[str, str] | None = None
    ) -> None:
        self.path, self.files = path, files
        self._seed, self._elsewhere = seed, elsewhere or {}

    def all_files(self, table: str) -> list[str]:
        """A table is a folder of files, or one file beside the manifest."""
        return [file for file in self.files if file == f"{table}.parquet" or file.rpartition("/")[0] == table]

    def chosen_files(self, table: str) -> list[str]:
        files = self.all_files(table)
        return files if len(files) <= MOST_FILES else random.Random(self._seed).sample(files, MOST_FILES)

    def batches(self, file: str, columns: list[str] | None, size: int = 8_192) -> Iterator[pa.RecordBatch]:
        with self._open(file) as parquet:
            yield from parquet.iter_batches(size, columns=columns, use_threads=False)

    def rows(self, table: str, columns: list[str] | None = None) -> Iterator[Row]:
        for file in self.chosen_files(table):
            for batch in self.batches(file, columns, _TEXT_ROWS):
                yield from batch.to_pylist()

    def draw(self, sizes: dict[str, int], count: int) -> list[Place]:
        """Rows at random, given how many each file has."""
        files, starts = list(sizes), [0, *accumulate(sizes.values())]
        numbers = random.Random(self._seed).sample(range(starts[-1]), min(count, starts[-1]))
        return [(files[at := bisect(starts, number) - 1], number - starts[at]) for number in sorted(numbers)]

    def fetch(self, places: Sequence[Place], columns: list[str]) -> Iterator[Row]:
        """File by file, and within one in order."""
        wanted: dict[str, set[int]] = defaultdict(set)
        for file, row in places:
            wanted[file].add(row)
        for file, rows in wanted.items():
            start = 0
            for batch in self.batches(file, columns, _TEXT_ROWS):
                for row in sorted(rows.intersection(range(start, start + len(batch)))):
                    yield batch.slice(row - start, 1).to_pylist()[0]
                if (start := start + len(batch)) > max(rows):
                    break

    @contextmanager
    def _open(self, file: str) -> Iterator[pq.ParquetFile]:
        path = self._elsewhere.get(file) or storage.join(self.path, file)
        try:
            with storage.open_file(path) as stream:
                yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"{path} is part of the result, but is missing or damaged ({error}). "
                "Run its command again, with --overwrite."
            ) from error
