"""A plain text file is one record."""

from collections.abc import Iterator
from typing import BinaryIO

from tersely.records.decoding import NOT_UTF8, decoded, escape_bad_bytes, is_unicode
from tersely.records.record import Record, Unreadable


def read_text(stream: BinaryIO, field: str = "text") -> Iterator[Record | Unreadable]:
    with decoded(stream) as file:
        text = file.read()
    # UTF-16 without a byte-order mark is valid UTF-8, but full of NULs.
    if is_unicode(text) and "\0" not in text:
        yield Record(1, 1, {field: text})
    else:
        yield Unreadable(1, 1, escape_bad_bytes(text), NOT_UTF8)
