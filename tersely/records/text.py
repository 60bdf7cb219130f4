"""A plain text file is one record, unless the job can take it in pieces."""

from collections.abc import Iterator
from typing import BinaryIO

from tersely.limits import MOST_CHARACTERS
from tersely.records.decoding import decoded, escape_bad_bytes, is_unicode, wrong_encoding
from tersely.records.record import Record, Unreadable

TOO_LONG = f"It has more characters than the limit, {MOST_CHARACTERS:,}. Split it."

_PIECE_CHARACTERS = 1 << 17


def read_text(
    stream: BinaryIO, field: str = "text", keep_line_ends: bool = False
) -> Iterator[Record | Unreadable]:
    with decoded(stream, "" if keep_line_ends else None) as file:
        text = file.read(MOST_CHARACTERS + 1)
    if len(text) > MOST_CHARACTERS:
        yield Unreadable(1, 1, escape_bad_bytes(text[:_PIECE_CHARACTERS]), TOO_LONG)
    else:
        yield _record(stream, 1, 1, field, text)


def read_text_pieces(stream: BinaryIO, field: str = "text") -> Iterator[Record | Unreadable]:
    """A file of any size, cut at a blank line, or failing that at a sentence's end, or at any line's."""
    lines: list[str] = []
    row, first, size = 1, 1, 0
    with decoded(stream) as file:
        for line in file:
            lines.append(line)
            size += len(line)
            pause = 1 if line.isspace() else 2 if line.rstrip().endswith((".", "!", "?")) else 3
            if size >= pause * _PIECE_CHARACTERS:
                yield _record(stream, row, first, field, "".join(lines))
                row, first, size, lines = row + 1, first + len(lines), 0, []
    if lines or row == 1:
        yield _record(stream, row, first, field, "".join(lines))


def _record(stream: BinaryIO, row: int, line: int, field: str, text: str) -> Record | Unreadable:
    if not is_unicode(text) or "\0" in text:
        lines = enumerate(text.split("\n"), line)
        bad = next(number for number, one in lines if not is_unicode(one) or "\0" in one)
        return Unreadable(row, line, escape_bad_bytes(text), wrong_encoding(stream, text, f"Line {bad:,}"))
    return Record(row, line, {field: text})
