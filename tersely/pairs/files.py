"""Read a file of pairs, in any layout."""

import json
from collections.abc import Iterator
from os import PathLike
from typing import BinaryIO

from tersely.errors import InputError, UsageError
from tersely.pairs.pair import FIELDS, Pair, find_layout, parse_pair
from tersely.records import Record, Unreadable
from tersely.records.decoding import UTF8
from tersely.records.files import Format, open_local, read_content, require_format


def read_pairs(
    path: str | PathLike[str], *, tsv_quoting: str = "auto", encoding: str = UTF8
) -> Iterator[Pair | Unreadable]:
    """The rows of a local file, in order. A file with the wrong fields raises `UsageError` at its end."""
    with open_local(str(path), encoding) as stream:
        yield from read_pair_content(stream, str(path), tsv_quoting)


def read_pair_content(stream: BinaryIO, name: str, tsv_quoting: str = "auto") -> Iterator[Pair | Unreadable]:
    format = require_format(name)
    if format is Format.TEXT:
        raise UsageError(f"{name} is plain text, but pairs come in a table: Parquet, JSON Lines, CSV or TSV.")

    # One row with the wrong fields is a bad row. A file with no others is the wrong file.
    has_layout, complaint = False, None
    for record in read_content(stream, format, FIELDS, tsv_quoting):
        if isinstance(record, Unreadable):
            yield record
            continue
        if not has_layout:
            try:
                has_layout = bool(find_layout(record.fields))
            except InputError as error:
                complaint = complaint or error
        yield _parse(record)
    if complaint and not has_layout:
        raise UsageError(f"{name} holds no pairs. {complaint}")


def as_unreadable(record: Record, error: Exception) -> Unreadable:
    content = json.dumps(record.fields, ensure_ascii=False, default=str)
    return Unreadable(record.row, record.line, content, str(error), record.fields)


def _parse(record: Record) -> Pair | Unreadable:
    try:
        return parse_pair(record.fields)
    except (InputError, UsageError) as error:
        return as_unreadable(record, error)
