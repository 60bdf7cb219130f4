"""CSV and TSV. Every cell is read as text, so that an id such as 007 keeps its value."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import BinaryIO

from tersely.errors import UsageError
from tersely.records.cells import Row, split_rows
from tersely.records.decoding import decoded, escape_bad_bytes, is_unicode, wrong_encoding
from tersely.records.header import SEARCHED_LINES, Header, find_header
from tersely.records.quoting import is_quoted
from tersely.records.record import Record, Unreadable

TSV_QUOTINGS = ("auto", "csv", "none")


def read_header(
    stream: BinaryIO, delimiter: str, expect: Collection[str] = (), tsv_quoting: str = "auto"
) -> Header | None:
    if tsv_quoting not in TSV_QUOTINGS:
        raise UsageError(f"tsv_quoting is {tsv_quoting!r}. Choose 'auto', 'csv' or 'none'.")
    with decoded(stream, newline="") as lines:
        start = list(islice(lines, SEARCHED_LINES))
    header = find_header(start, delimiter, expect, partial(wrong_encoding, stream))
    if header is None or header.dialect.delimiter != "\t":
        return header
    quoted = tsv_quoting == "csv"
    if tsv_quoting == "auto":
        with decoded(stream, newline="") as lines:
            quoted = is_quoted(lines, header.line, len(header.names))
    return replace(header, dialect=replace(header.dialect, quoted=quoted))


def read_delimited(stream: BinaryIO, header: Header) -> Iterator[Record | Unreadable]:
    number = 0
    with decoded(stream, newline="") as lines:
        for row in split_rows(lines, header.dialect):
            # In a table of one column, "" is how writers tell an empty text from an empty row.
            if row.line > header.line and (row.filled or (len(header.names) == 1 and '"' in row.raw)):
                number += 1
                yield _record(stream, number, row, header.names)


def _record(stream: BinaryIO, number: int, row: Row, names: list[str]) -> Record | Unreadable:
    fields = None
    if row.cells is None:
        reason = "A quoted cell is never closed, or has a quotation mark inside it that isn't doubled."
    elif len(row.cells) < len(names) or any(cell.strip() for cell in row.cells[len(names) :]):
        reason = f"The header has {len(names)} cells, but this row has {len(row.cells)}."
    elif row.cells == names and len(names) > 1:
        reason = "It repeats the header."
    else:
        fields = dict(zip(names, row.cells, strict=False))
        if is_unicode(row.raw):
            return Record(number, row.line, fields)
        reason = wrong_encoding(stream, row.raw)
    return Unreadable(number, row.line, escape_bad_bytes(row.raw.rstrip("\r\n")), reason, fields)
