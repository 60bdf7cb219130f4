"""Parquet, in small batches, so that a large row group never sits in memory."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from tersely.errors import InputError
from tersely.records.decoding import NOT_UTF8
from tersely.records.record import Record, Unreadable

_BATCH_ROWS = 256


def read_schema(stream: BinaryIO) -> pa.Schema:
    schema = _open(stream).schema_arrow
    for name in schema.names:
        if schema.names.count(name) > 1:
            raise InputError(f"It has two columns named {name!r}. Rename one.")
    return schema


def read_batches(stream: BinaryIO, columns: list[str] | None = None) -> Iterator[pa.RecordBatch | Unreadable]:
    """Batches of sound rows, and the unsound rows between them, in the file's order."""
    row = 0
    try:
        for batch in _open(stream).iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
            if _is_valid(batch):
                yield batch
            else:
                for index in range(len(batch)):
                    one = batch.slice(index, 1)
                    yield one if _is_valid(one) else _unreadable(row + index + 1, one)
            row += len(batch)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"It is damaged after row {row} ({error}). Replace it or leave it out.") from error


def read_parquet(stream: BinaryIO) -> Iterator[Record | Unreadable]:
    row = 0
    for batch in read_batches(stream):
        if isinstance(batch, Unreadable):
            row += 1
            yield batch
            continue
        for fields in batch.to_pylist():
            row += 1
            yield Record(row, None, fields)


def _open(stream: BinaryIO) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"It is truncated, or not Parquet ({error}). Replace it or leave it out.") from error


def _is_valid(data: pa.RecordBatch | pa.Array) -> bool:
    """Parquet's readers don't check that strings are UTF-8."""
    try:
        data.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _unreadable(row: int, one: pa.RecordBatch) -> Unreadable:
    sound: dict[str, Any] = {}
    spoilt: dict[str, str | None] = {}
    for name, column in zip(one.schema.names, one.columns, strict=True):
        if _is_valid(column):
            sound[name] = column[0].as_py()
        elif pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            spoilt[name] = column[0].as_buffer().to_pybytes().decode("utf-8", "backslashreplace")
        else:
            spoilt[name] = None
    return Unreadable(row, None, json.dumps(sound | spoilt, ensure_ascii=False, default=str), NOT_UTF8, sound)
