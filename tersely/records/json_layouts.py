"""Cut a JSON file into the text of each record, with its first line, whichever way it is laid out."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from tersely.errors import InputError
from tersely.records.cells import MAX_CELL_CHARACTERS

_BLOCK = 1 << 16
_ARRAY = re.compile(r"\s*\[\s*(\{|\]\s*$)")
_INDENTED = re.compile(r"\s*\{[ \t]*\n")
_BETWEEN = re.compile(r"[\s,\ufeff]*")
# Only the extent of a value is wanted here, and Python refuses a very long integer.
_SCANNER = json.JSONDecoder(parse_int=str, strict=False)


def split_values(file: TextIO) -> Iterator[tuple[int, str]]:
    place = file.tell()
    start = file.read(_BLOCK)
    file.seek(place)
    if _ARRAY.match(start):
        return _items(file)
    return _indented(file) if _INDENTED.match(start) else _lines(file)


def _lines(file: TextIO) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(file, 1):
        # Files joined with `cat` have a byte-order mark at each join.
        line = line.removeprefix("\ufeff").rstrip("\n")
        if line.strip():
            yield number, line


def _indented(file: TextIO) -> Iterator[tuple[int, str]]:
    """Only an outermost brace opens at the margin, so damage to one object leaves the next readable."""
    start = 0
    pending: list[str] = []
    for number, line in enumerate(file, 1):
        # `cat` leaves "}{" where a file had no last line end, and a byte-order mark at each join.
        if pending and line.startswith(("{", "}", "\ufeff")):
            closing, brace, rest = line.replace("\ufeff", "").partition("{")
            if brace:
                yield start, "".join(pending) + closing
                pending, line = [], brace + rest
        if pending or line.strip():
            start = start if pending else number
            pending.append(line)
    if pending:
        yield start, "".join(pending)


def _items(file: TextIO) -> Iterator[tuple[int, str]]:
    """Of one array, or of several in a row. Nothing shows where to go on after damage, so that is fatal."""
    text, at, line, is_open, ended = "", 0, 1, False, False
    while True:
        start = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        line, at = line + text.count("\n", at, start), start
        problem, where = "the array is never closed", at
        if at == len(text):
            if ended and not is_open:
                return
        elif text[at] == ("]" if is_open else "["):
            at, is_open = at + 1, not is_open
            continue
        elif not is_open:
            raise InputError(f"Line {line:,} has text after the end of its JSON array. Remove it.")
        else:
            try:
                end = _SCANNER.raw_decode(text, at)[1]
            except json.JSONDecodeError as error:
                problem, where = error.msg.removesuffix(" at").removesuffix(" starting"), error.pos
            except RecursionError:
                problem = "it is nested too deeply"
            else:
                if ended or end + 2 < len(text):  # a number may go on in the next block, as "1" in "1e+5"
                    yield line, text[at:end]
                    line, at = line + text.count("\n", at, end), end
                    continue
        if ended or len(text) - at > MAX_CELL_CHARACTERS:
            line += text.count("\n", at, where)
            raise InputError(f"Its JSON array is truncated or damaged at line {line:,} ({problem}). Mend it.")
        more = file.read(max(_BLOCK, len(text) - at))
        text, at, ended = text[at:] + more, 0, not more
