"""Bytes to text. A bad byte spoils its own record, and no other."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

NOT_UTF8 = "It is not valid UTF-8. Save the file as UTF-8."

_SURROGATE = re.compile("[\ud800-\udfff]")


@contextmanager
def decoded(stream: BinaryIO, newline: str | None = None) -> Iterator[TextIO]:
    """The stream as text from its start, with bad bytes as lone surrogates. The stream stays open."""
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape", newline=newline)
    try:
        yield text
    finally:
        if not stream.closed:
            text.detach()


def is_unicode(text: str) -> bool:
    return text.isascii() or not _SURROGATE.search(text)


def escape_bad_bytes(text: str) -> str:
    """Text from `decoded` that can be stored, with each bad byte spelt out, as in \\xe9."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
