"""Files with one text a line: a system's outputs, or sentences and their references."""

from typing import BinaryIO

from tersely.errors import InputError
from tersely.records.decoding import decoded, is_unicode, wrong_encoding


def read_lines(stream: BinaryIO) -> list[str]:
    """Only a line feed or carriage return ends a line. Unicode's other breaks may be inside a sentence."""
    with decoded(stream) as file:
        lines = [line.replace("\ufeff", "").strip() for line in file]
    for number, line in enumerate(lines, 1):
        if not is_unicode(line) or "\0" in line:
            raise InputError(wrong_encoding(stream, line, f"Line {number:,}"))
    return lines


def fit_lines(lines: list[str], name: str, count: int, noun: str, unreadable: int = 0) -> list[str]:
    """Exactly `count` lines. An empty line is an empty output, unless it is a spare one at the end."""
    if len(lines) >= count and not any(lines[count:]):
        return lines[:count]
    rejected = f" That includes the {unreadable:,} that can't be read." if unreadable else ""
    raise InputError(
        f"{name} has {len(lines):,} lines, but there are {count:,} {noun}.{rejected} "
        "It needs one line for each, in the same order."
    )
