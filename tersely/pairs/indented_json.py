"""Google's published JSON: indented objects, one after another, with no array around them."""

import json
from collections.abc import Iterator
from typing import BinaryIO

from tersely.records import Record, Unreadable
from tersely.records.decoding import decoded, escape_bad_bytes, is_unicode, wrong_encoding


def is_indented(stream: BinaryIO) -> bool:
    with decoded(stream) as lines:
        return next((line.strip() for line in lines if line.strip()), "") == "{"


def read_indented(stream: BinaryIO) -> Iterator[Record | Unreadable]:
    for row, (line, content) in enumerate(_objects(stream), 1):
        if not is_unicode(content):
            yield Unreadable(row, line, escape_bad_bytes(content), wrong_encoding(stream, content))
            continue
        try:
            yield Record(row, line, json.loads(content))
        except json.JSONDecodeError as error:
            problem = f"{error.msg.removesuffix(' at')} at line {line + error.lineno - 1}"
            yield Unreadable(row, line, content, f"It is not valid JSON: {problem}.")
        except (ValueError, RecursionError) as error:
            yield Unreadable(row, line, content, f"It is not usable JSON: {error}.")


def _objects(stream: BinaryIO) -> Iterator[tuple[int, str]]:
    """Only an outermost brace opens at the margin, so damage to one object leaves the next readable."""
    start = 0
    pending: list[str] = []
    with decoded(stream) as lines:
        for number, line in enumerate(lines, 1):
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
