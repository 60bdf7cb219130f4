"""Bytes to text. A bad byte spoils its own record, and no other."""

import codecs
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TextIO

from tersely.errors import InputError, UsageError

UTF8 = "utf-8"
NOT_UTF8 = "It is not valid UTF-8."

_SURROGATE = re.compile("[\ud800-\udfff]")
_BAD_BYTE = re.compile("[\udc00-\udcff]")
# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF8: UTF8,
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CHECKED_BYTES = 1 << 16


def _keep_bad_bytes(error: Any) -> tuple[str, int]:
    """As `surrogateescape` does, but for bytes under 128 too, which can be bad in UTF-16 or Shift JIS."""
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("tersely-bad-bytes", _keep_bad_bytes)


class Encoded(io.BufferedReader):
    """A stream of text that isn't UTF-8. Every reader takes the encoding from here."""

    def __init__(self, stream: Any, encoding: str) -> None:
        super().__init__(stream)
        self.encoding = encoding


def find_encoding(name: str) -> str:
    """Python's own name for it, so that two spellings are one setting."""
    try:
        b"a".decode(name, "tersely-bad-bytes")
    except (LookupError, ValueError):
        raise UsageError(
            f"--encoding is {name!r}, which is no text encoding. Give one such as cp1252 (Western Windows), "
            "mac-roman, utf-16 or shift-jis."
        ) from None
    return codecs.lookup(name).name.removesuffix("-sig")


def in_encoding(stream: BinaryIO, encoding: str, name: str) -> BinaryIO:
    """The stream, for readers to decode from `encoding`, unless a byte-order mark names another."""
    encoding, start = find_encoding(encoding), stream.read(_CHECKED_BYTES)
    stream.seek(0)
    if marked := [own for mark, own in _MARKS.items() if start.startswith(mark)]:
        encoding = marked[0]
    elif start and encoding in ("utf-16", "utf-32"):
        raise InputError(
            f"It has no byte-order mark, which {encoding.upper()} needs. If it is {encoding.upper()}, give "
            f"--encoding {encoding}-le or {encoding}-be."
        )
    if encoding == UTF8:
        return stream
    # A code page reads any bytes, so nothing else would show that "café" came out as "cafÃ©".
    if not start.isascii() and is_unicode(codecs.utf_8_decode(start, "surrogateescape")[0]):
        warnings.warn(f"{name} looks like UTF-8, but --encoding has it read as {encoding}.", stacklevel=1)
    return Encoded(stream, encoding)


def encoding_of(stream: BinaryIO) -> str:
    return stream.encoding if isinstance(stream, Encoded) else UTF8


def wrong_encoding(stream: BinaryIO, text: str, subject: str = "It") -> str:
    """Why text from `decoded` that has bad bytes or NULs is refused."""
    encoding = encoding_of(stream).upper()
    if "\0" in text:
        return (
            f"{subject} has NUL bytes, as UTF-16 and binary files do, so it is not {encoding}. "
            "If it is UTF-16, give --encoding utf-16-le or utf-16-be."
        )
    example = ", such as cp1252 for Excel on Western Windows" if encoding == "UTF-8" else ""
    return f"{subject} is not valid {encoding}. Name the right encoding with --encoding{example}."


@contextmanager
def decoded(stream: BinaryIO, newline: str | None = None) -> Iterator[TextIO]:
    """The stream as text from its start, with bad bytes as lone surrogates. The stream stays open."""
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding_of(stream), errors="tersely-bad-bytes", newline=newline)
    try:
        if text.read(1) != "\ufeff":
            text.seek(0)
        yield text
    finally:
        if not stream.closed:
            text.detach()


def is_unicode(text: str) -> bool:
    return text.isascii() or not _SURROGATE.search(text)


def escape_bad_bytes(text: str) -> str:
    """Text from `decoded` that can be stored, with each bad byte spelt out, as in \\xe9."""
    spelt = _BAD_BYTE.sub(lambda match: f"\\x{ord(match[0]) - 0xDC00:02x}", text)
    return spelt.encode("utf-8", "backslashreplace").decode()
