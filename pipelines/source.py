"""One input file: a first reading finds its columns, their types and its hash."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any, BinaryIO

import pyarrow as pa

from tersely.errors import InputError, UsageError
from tersely.pipelines.json_types import Shape, arrow_type, merge_shapes, shape_of
from tersely.records import Record, Unreadable
from tersely.records.decoding import UTF8, escape_bad_bytes
from tersely.records.delimited import read_header
from tersely.records.files import Format, require_format, unpacked
from tersely.records.header import Header
from tersely.records.json_lines import read_json_lines
from tersely.records.parquet import read_schema
from tersely.schemas.manifest import InputFile
from tersely.transforms import storage
from tersely.transforms.process_parts import MAX_REJECTED_CHARACTERS


@dataclass(frozen=True, slots=True)
class Source:
    path: str
    format: Format
    size: int
    sha256: str
    columns: dict[str, pa.DataType | None]  # None where the values differ in type
    header: Header | None = None
    encoding: str = UTF8

    @property
    def name(self) -> str:
        """The path as it is stored and shown."""
        return escape_bad_bytes(self.path)

    def describe(self) -> InputFile:
        return InputFile(path=self.name, bytes=self.size, sha256=self.sha256)


@contextmanager
def open_content(path: str, encoding: str = UTF8) -> Iterator[BinaryIO]:
    with storage.open_file(path) as file, unpacked(file, path, encoding) as content:
        yield content


def survey(path: str, expect: Collection[str], tsv_quoting: str, encoding: str = UTF8) -> Source:
    format = require_format(path)
    size, sha256 = measure_file(path)
    columns: dict[str, pa.DataType | None] = {}
    header = None
    if format is not Format.TEXT:
        with open_content(path, encoding) as content:
            if format is Format.PARQUET:
                columns = {field.name: field.type for field in read_schema(content)}
            elif format is Format.JSON_LINES:
                columns = _json_columns(content)
            elif header := read_header(content, format.delimiter, expect, tsv_quoting):
                columns = dict.fromkeys(header.names, pa.string())
    return Source(path, format, size, sha256, columns, header, encoding)


def rejected_row(pair: Unreadable, number: int, path: str) -> dict[str, Any]:
    place = {"id": number, "file": escape_bad_bytes(path)}
    return asdict(pair) | place | {"content": pair.content[:MAX_REJECTED_CHARACTERS]}


def describe_file(path: str) -> InputFile:
    size, sha256 = measure_file(path)
    return InputFile(path=escape_bad_bytes(path), bytes=size, sha256=sha256)


def measure_file(path: str) -> tuple[int, str]:
    size, digest = 0, hashlib.sha256()
    try:
        with storage.open_file(path) as file:
            while block := file.read(1 << 20):
                size += len(block)
                digest.update(block)
    except OSError as error:
        raise UsageError(f"Can't read {path}: {error.strerror or error}. Mend it or leave it out.") from error
    return size, digest.hexdigest()


# Past this, the keys are data rather than field names, and the table would be nearly all nulls.
_MAX_JSON_FIELDS = 10_000


def _json_columns(content: BinaryIO) -> dict[str, pa.DataType | None]:
    shapes: dict[str, Shape] = {}
    for record in read_json_lines(content):
        if isinstance(record, Record):
            for name, value in record.fields.items():
                shapes[name] = merge_shapes(shapes.get(name, "null"), shape_of(value))
            if len(shapes) > _MAX_JSON_FIELDS:
                raise InputError(
                    f"It has over {_MAX_JSON_FIELDS:,} different keys. Nest them under one field."
                )
    return {name: arrow_type(shape) for name, shape in shapes.items()}
