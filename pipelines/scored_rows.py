"""The rows that systems are tested on, with each outside system's line beside its row.

A test set is small, and a document's rows may lie anywhere in it, so the driver holds it whole.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, BinaryIO, Generic, TypeVar

import pyarrow as pa

from tersely.errors import InputError, UsageError
from tersely.evaluation.lines import fit_lines, read_lines
from tersely.evaluation.systems import System
from tersely.pipelines.inputs import check_location
from tersely.pipelines.job import Feed
from tersely.pipelines.parts import Part, make_part
from tersely.pipelines.source import describe_file, open_content, rejected_row
from tersely.records import Unreadable
from tersely.records.decoding import UTF8, escape_bad_bytes
from tersely.schemas.manifest import InputFile
from tersely.schemas.tables import rejected_schema
from tersely.transforms import storage
from tersely.transforms.rows import FIELD_PREFIX

Item = TypeVar("Item")
Fields = dict[str, Any]

# Scoring is slow for each byte of text, so these parts are smaller than those of `compress`.
_LEAST_PART_CHARACTERS = 1 << 14
_MOST_PARTS = 256


@dataclass
class ScoredRows(Generic[Item]):
    """Rows are numbered from 1 through all the files, unreadable ones too. That number is their id."""

    encoding: str = UTF8
    items: dict[int, Item] = field(default_factory=dict)
    _rejected: list[Fields] = field(default_factory=list)
    _places: dict[int, Fields] = field(default_factory=dict)  # in case a worker rejects the row
    _inputs: list[InputFile] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.items) + len(self._rejected)

    def read(self, path: str, reader: Callable[[BinaryIO], Iterable[Item | Unreadable]]) -> None:
        self._inputs.append(describe_file(path))
        with open_content(path, self.encoding) as content:
            self.add(path, reader(content))

    def add(self, path: str, rows: Iterable[Item | Unreadable]) -> None:
        for place, row in enumerate(rows, 1):
            if isinstance(row, Unreadable):
                self._rejected.append(rejected_row(row, len(self) + 1, path))
            else:
                number = len(self) + 1
                self.items[number] = row
                self._places[number] = {"id": number, "file": escape_bad_bytes(path), "row": place}

    def read_lines(self, path: str) -> list[str]:
        check_location(path)
        if not storage.is_file(path):
            raise UsageError(f"There is no file {path}. Check the path.")
        self._inputs.append(describe_file(path))
        with open_content(path, self.encoding) as content:
            return read_lines(content)

    def read_outputs(self, systems: Sequence[System], noun: str) -> dict[int, list[str]]:
        """For each readable row, the output of each outside system."""
        if not len(self):
            raise InputError("The input has no rows. Check that these are the right files.")
        files = [
            fit_lines(self.read_lines(system.file), system.file, len(self), noun, len(self._rejected))
            for system in systems
            if system.file is not None
        ]
        return {number: [lines[number - 1] for lines in files] for number in self.items}

    def feed(self, documents: Sequence[dict[int, Fields]], fields: dict[str, pa.DataType]) -> Feed:
        """Each document is its rows by number, which have `fields`, `text` among them. None is split."""
        schema = pa.schema(
            [*rejected_schema(pa.int64()), *((FIELD_PREFIX + name, type) for name, type in fields.items())]
        )
        return Feed(partial(self._cut, documents, schema), pa.int64(), self._inputs)

    def _cut(
        self, documents: Sequence[dict[int, Fields]], schema: pa.Schema, key: bytes
    ) -> Iterator[tuple[Part, bytes]]:
        def encode(rows: list[Fields], weight: int) -> tuple[Part, bytes]:
            return make_part(pa.Table.from_pylist(rows, schema), key, weight)

        weights = [sum(len(row["text"]) for row in document.values()) for document in documents]
        size = max(_LEAST_PART_CHARACTERS, sum(weights) // _MOST_PARTS)
        rows, weight = list(self._rejected), 0
        for document, own_weight in zip(documents, weights, strict=True):
            for number, row in document.items():
                own = {FIELD_PREFIX + name: value for name, value in row.items()}
                rows.append(self._places[number] | own)
            weight += own_weight
            if weight >= size:
                yield encode(rows, weight)
                rows, weight = [], 0
        if rows:
            yield encode(rows, weight)
