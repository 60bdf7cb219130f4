"""One input file: a first reading finds its columns, their types and its hash."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, BinaryIO

import pyarrow as pa

from tersely.errors import InputError, UsageError
from tersely.pipelines.json_types import Shape, arrow_type, merge_shapes, shape_of
from tersely.pipelines.nested_fields import Nested, find_paths, observe_types, struct_field
from tersely.records import Record, Unreadable
from tersely.records.decoding import UTF8, escape_bad_bytes
from tersely.records.delimited import read_delimited, read_header
from tersely.records.files import Format, require_format, unpacked
from tersely.records.header import Header
from tersely.records.json_lines import read_json_lines
from tersely.records.parquet import read_parquet, read_schema
from tersely.records.record import first_spellings, repeated_names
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
    spellings: dict[str, str] = field(default_factory=dict)  # what some JSON rows call a column
    nested: dict[str, Nested] = field(default_factory=dict)  # the columns that lie inside others

    @property
    def name(self) -> str:
        """The path as it is stored and shown."""
        return escape_bad_bytes(self.path)

    def describe(self) -> InputFile:
        return InputFile(path=self.name, bytes=self.size, sha256=self.sha256)

    def records(self, content: BinaryIO) -> Iterator[Record | Unreadable]:
        """The rows of a JSON Lines, CSV or TSV file, with their fields named as the columns are."""
        if self.format is Format.JSON_LINES:
            records = read_json_lines(content)
        else:
            records = read_delimited(content, self.header) if self.header else iter(())
        return map(self.with_columns, records) if self.spellings or self.nested else records

    def with_columns(self, record: Record | Unreadable) -> Record | Unreadable:
        if record.fields is None:
            return record
        fields = {self.spellings.get(name, name): value for name, value in record.fields.items()}
        for name, nested in self.nested.items():
            with suppress(LookupError):
                fields[name] = nested.value(fields)
        return replace(record, fields=fields)


@contextmanager
def open_content(path: str, encoding: str = UTF8) -> Iterator[BinaryIO]:
    with storage.open_file(path) as file, unpacked(file, path, encoding) as content:
        yield content


def survey(
    path: str, expect: Collection[str], tsv_quoting: str, encoding: str = UTF8, named: Collection[str] = ()
) -> Source:
    """Those of `expect` and `named` that are nested fields become columns."""
    source = Source(path, require_format(path), *measure_file(path), {}, encoding=encoding)
    if source.format is Format.TEXT:
        return source
    with open_content(path, encoding) as content:
        if source.format is Format.PARQUET:
            source = replace(source, columns={one.name: one.type for one in read_schema(content)})
        elif source.format is Format.JSON_LINES:
            columns, spellings = _json_columns(content)
            source = replace(source, columns=columns, spellings=spellings)
        else:
            outermost = dict.fromkeys([*expect, *(name.partition(".")[0] for name in expect)])
            if header := read_header(content, source.format.delimiter, outermost, tsv_quoting):
                source = replace(source, columns=dict.fromkeys(header.names, pa.string()), header=header)
        return _with_nested(source, content, find_paths([*expect, *named], source.columns))


def _with_nested(source: Source, content: BinaryIO, paths: dict[str, Nested]) -> Source:
    types: dict[str, pa.DataType | None] = {
        name: found[1]
        for name, nested in paths.items()
        if (found := struct_field(source.columns[nested.column], nested.path))
    }
    if unknown := {name: nested for name, nested in paths.items() if name not in types}:
        records = read_parquet(content) if source.format is Format.PARQUET else source.records(content)
        types |= observe_types(unknown, (one.fields for one in records if isinstance(one, Record)))
    return replace(source, columns=source.columns | types, nested={name: paths[name] for name in types})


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


def _json_columns(content: BinaryIO) -> tuple[dict[str, pa.DataType | None], dict[str, str]]:
    """The columns, and the other spellings of their names. Two that share a row are two columns."""
    shapes: dict[str, Shape] = {}
    distinct: set[str] = set()
    names: list[str] = []
    for record in read_json_lines(content):
        if isinstance(record, Record):
            for name, value in record.fields.items():
                shapes[name] = merge_shapes(shapes.get(name, "null"), shape_of(value))
            if names != (names := list(record.fields)):
                distinct |= repeated_names(names)
            if len(shapes) > _MAX_JSON_FIELDS:
                raise InputError(
                    f"It has over {_MAX_JSON_FIELDS:,} different keys. Nest them under one field."
                )
    spellings = {name: first for name, first in first_spellings(shapes, distinct).items() if name != first}
    for name, first in spellings.items():
        shapes[first] = merge_shapes(shapes[first], shapes.pop(name))
    return {name: arrow_type(shape) for name, shape in shapes.items()}, spellings
