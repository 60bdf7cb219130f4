"""The rows of one input file, as batches in the layout that all parts share."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import pyarrow as pa

from tersely.errors import InputError
from tersely.pipelines.collection import Collection, Member
from tersely.pipelines.column_types import as_text, conform, text_column
from tersely.pipelines.source import open_content
from tersely.records import Record, Unreadable
from tersely.records.files import Format, is_markdown
from tersely.records.parquet import read_batches
from tersely.records.text import read_text, read_text_pieces
from tersely.schemas.tables import rejected_schema
from tersely.transforms.process_parts import MAX_REJECTED_CHARACTERS
from tersely.transforms.rows import FIELD_PREFIX, OTHER_PREFIX

_BATCH_ROWS = 256
_BATCH_CHARACTERS = 1 << 22


def part_schema(collection: Collection) -> pa.Schema:
    return pa.schema(
        [
            *rejected_schema(collection.stored_id_type),
            *(pa.field(FIELD_PREFIX + field.name, field.type) for field in collection.fields),
            *(field.with_name(OTHER_PREFIX + field.name) for field in collection.others),
        ]
    )


class BatchReader:
    def __init__(self, collection: Collection, member: Member, schema: pa.Schema) -> None:
        self._collection = collection
        self._member = member
        self._source = member.source
        self._schema = schema
        self._others = {collection.spellings[name]: name for name in member.others}
        self._carried = list(member.others) + ([] if member.id_field is None else [member.id_field])

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        with open_content(self._source.path, self._source.encoding) as content:
            if self._source.format is Format.PARQUET:
                yield from self._from_parquet(content)
            elif self._source.format is Format.TEXT:
                yield from self._from_records(self._from_text(content, *self._member.fields.values()))
            else:
                yield from self._from_records(self._source.records(content))

    def _from_text(self, content: BinaryIO, field: str) -> Iterator[Record | Unreadable]:
        if self._collection.fields[0].divisible:
            return read_text_pieces(content, field)
        # What isn't prose in Markdown comes through byte for byte.
        return read_text(content, field, keep_line_ends=is_markdown(self._source.path))

    def _from_parquet(self, content: BinaryIO) -> Iterator[pa.RecordBatch]:
        """Carried columns stay in Arrow, since Python's types would lose nanoseconds and the like."""
        needed = list(dict.fromkeys(self._member.fields.values()))
        row = 1
        nested = self._source.nested
        stored = (
            nested[name].column if name in nested else name for name in [*needed, *self._carried, *nested]
        )
        for batch in read_batches(content, list(dict.fromkeys(stored))):
            if isinstance(batch, Unreadable):
                yield from self._from_records([self._source.with_columns(batch)])
                row += 1
            else:
                for name, path in nested.items():
                    batch = batch.append_column(name, path.array(batch, self._source.columns[name]))
                values = batch.select(needed).to_pylist()
                records = [Record(row + index, None, fields) for index, fields in enumerate(values)]
                yield self._batch(records, {name: batch[name] for name in self._carried})
                row += len(batch)

    def _from_records(self, records: Iterable[Record | Unreadable]) -> Iterator[pa.RecordBatch]:
        for group in _grouped(records):
            carried = {}
            for name in self._carried:
                values = [self._value(record, name) for record in group]
                type = self._source.columns[name]
                carried[name] = text_column(values) if type is None else pa.array(values, type)
            yield self._batch(group, carried)

    def _value(self, record: Record | Unreadable, name: str) -> Any:
        if isinstance(record, Record):
            return record.fields.get(name)
        if name != self._member.id_field or record.fields is None:
            return None
        # The id of an unreadable row had no say in the column's type, and may be the spoilt field itself.
        value, type = record.fields.get(name), self._source.columns[name]
        try:
            stored = text_column([value]) if type is None else pa.array([value], type)
        except (pa.ArrowException, ValueError, TypeError, OverflowError):
            return None
        return value if type is None or stored[0].as_py() == value else None

    def _batch(self, records: list[Record] | list[Record | Unreadable], carried: dict) -> pa.RecordBatch:
        rows = [self._row(record) for record in records]
        columns = {}
        id_field = self._member.id_field
        if id_field is None:
            columns["id"] = pa.array([f"{self._source.name}:{record.row}" for record in records])
            columns["id"] = self._conform("id", columns["id"], self._collection.id_type)
        else:
            columns["id"] = self._conform(id_field, carried[id_field], self._collection.id_type)
        for name, type in self._collection.other_types.items():
            column = carried[self._others[name]] if name in self._others else pa.nulls(len(rows))
            columns[OTHER_PREFIX + name] = self._conform(name, column, type)
        for field in self._schema:
            if field.name not in columns:
                columns[field.name] = pa.array([row.get(field.name) for row in rows], field.type)
        return pa.record_batch([columns[name] for name in self._schema.names], schema=self._schema)

    def _row(self, record: Record | Unreadable) -> dict[str, Any]:
        row = {"file": self._source.name, "row": record.row, "line": record.line}
        if isinstance(record, Unreadable):
            return row | {"content": record.content[:MAX_REJECTED_CHARACTERS], "reason": record.reason}
        values = {}
        for field in self._collection.fields:
            name = self._member.fields[field.name]
            try:
                value = _required(record, name) if field.required else record.fields.get(name)
                values[FIELD_PREFIX + field.name] = field.convert(value)
            except InputError as error:
                own = {key: one for key, one in record.fields.items() if key not in self._source.nested}
                content = as_text(own or record.fields)[:MAX_REJECTED_CHARACTERS]
                return row | {"content": content, "reason": str(error)}
        return row | values

    def _conform(self, name: str, column: pa.Array, type: pa.DataType | None) -> pa.Array:
        try:
            return conform(column, type)
        except pa.ArrowException as error:
            raise InputError(
                f"Its column {name!r} is {column.type}, and doesn't fit {type}, which the other files need "
                f"({error}). Give the files one type, or run them apart."
            ) from error


def _required(record: Record, name: str) -> Any:
    if name not in record.fields:
        raise InputError(f"It has no field {name!r}.")
    if record.fields[name] is None:
        raise InputError(f"Its field {name!r} is null.")
    return record.fields[name]


def _grouped(records: Iterable[Record | Unreadable]) -> Iterator[list[Record | Unreadable]]:
    group, characters = [], 0
    for record in records:
        group.append(record)
        values = record.fields.values() if isinstance(record, Record) else [record.content]
        characters += sum(len(value) for value in values if isinstance(value, str))
        if len(group) == _BATCH_ROWS or characters >= _BATCH_CHARACTERS:
            yield group
            group, characters = [], 0
    if group:
        yield group
