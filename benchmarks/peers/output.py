"""What a system kept of a text, and the one rule by which its length is counted."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

Span = tuple[int, int]


class Output(NamedTuple):
    text: str
    spans: Sequence[Span]  # of the source

    @property
    def characters(self) -> set[int]:
        return {at for start, end in self.spans for at in range(start, end)}


def budget(source: str, rate: float) -> int:
    return math.ceil(Fraction(str(rate)) * len(source.split()))


def count_kept(source: str, output: Output) -> int:
    """The source's words that keep a letter or digit. One that has neither counts if any of it stays.

    Splitting the output would charge a peer three words for writing "well - known".
    """
    kept, count = output.characters, 0
    for word in re.finditer(r"\S+", source):
        places = range(*word.span())
        count += not kept.isdisjoint([at for at in places if source[at].isalnum()] or places)
    return count


def locate(source: str, pieces: Sequence[tuple[str, bool]]) -> list[Span]:
    """The spans of the kept pieces, given all the pieces that a peer cut the source into.

    Together they spell the source, but for spaces and for characters that the peer's tokenizer lost.
    """
    from rapidfuzz.distance import LCSseq  # Here, so that no timed process loads it.

    places = [at for at, character in enumerate(source) if not character.isspace()]
    marks = [(character, kept) for piece, kept in pieces for character in piece if not character.isspace()]
    alignment = LCSseq.opcodes("".join(source[at] for at in places), "".join(one for one, _ in marks))
    spans: list[Span] = []
    for block in alignment.as_matching_blocks():
        for step in range(block.size):
            if marks[block.b + step][1]:
                at = places[block.a + step]
                start = spans.pop()[0] if spans and spans[-1][1] == at else at
                spans.append((start, at + 1))
    return spans
