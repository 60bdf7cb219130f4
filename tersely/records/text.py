"""A plain text file is one record."""

from collections.abc import Iterator
from typing import BinaryIO

from tersely.records.decoding import NOT_UTF8, decoded, escape_bad_bytes, is_unicode
from tersely.records.record import Record, Unreadable


def read_text(stream: BinaryIO, field: str = "text") -> Iterator[Record | Unreadable]:
    with decoded(stream) as file:
        text = file.read()
    if not is_unicode(text):
        yield Unreadable(1, 1, escape_bad_bytes(text), NOT_UTF8)
    elif "\0" in text:
        yield Unreadable(1, 1, text, "It has NUL bytes, as UTF-16 and binary files do. Save it as UTF-8.")
    else:
        yield Record(1, 1, {field: text})
