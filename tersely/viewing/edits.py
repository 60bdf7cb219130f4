"""A text as the stretches that were kept and deleted, with nothing in it that a screen would obey."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# Control codes, the marks that reorder a line on the screen, and halves of characters.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Stretch(NamedTuple):
    text: str
    deleted: bool


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def stretches(source: str, spans: Iterable[Sequence[int]]) -> Iterator[Stretch]:
    """They join to give `source`. The white space around a deletion is not part of it."""
    shown = done = 0
    for start, end in [*spans, (len(source), len(source))]:
        gap = source[done:start]
        if deleted := gap.strip():
            first = done + len(gap) - len(gap.lstrip())
            if first > shown:
                yield Stretch(source[shown:first], False)
            yield Stretch(deleted, True)
            shown = first + len(deleted)
        done = end
    if shown < len(source):
        yield Stretch(source[shown:], False)


def opening(source: str, spans: Iterable[Sequence[int]], most: int) -> tuple[list[Stretch], int]:
    """The stretches of the first `most` characters or so, and how many characters are left out."""
    size = len(source)
    if size > most:
        space = source.rfind(" ", most // 2, most + 1)
        size = space if space > 0 else most
    inside = [(start, min(end, size)) for start, end in spans if start < size]
    return list(stretches(source[:size], inside)), len(source) - size
