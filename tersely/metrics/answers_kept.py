"""The share of a paragraph's answer spans that survive its compression."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from tersely.metrics.example import Statistic
from tersely.result import Span

_WORD = re.compile(r"\w+")


def measure(survived: Sequence[bool]) -> Statistic:
    """Weighted so that each question counts once in the whole."""
    return Statistic(sum(survived) / len(survived), len(survived))


def find_survivors(source: str, output: str, answers: Sequence[Span]) -> list[bool]:
    """An answer survives if a best alignment of output to source keeps all its words, side by side.

    So the same words elsewhere in the paragraph don't count. Only the output's text is used, which holds
    outside systems and ours to one rule.
    """
    matches = list(_WORD.finditer(source))
    long = [match[0].lower() for match in matches]
    short = [word.lower() for word in _WORD.findall(output)]
    best = LCSseq.similarity(long, short)

    def survives(start: int, end: int) -> bool:
        first = sum(match.end() <= start for match in matches)
        last = sum(match.start() < end for match in matches)
        size = last - first
        return any(
            LCSseq.similarity(long[:first], short[:at])
            + size
            + LCSseq.similarity(long[last:], short[at + size :])
            == best
            for at in range(len(short) - size + 1)
            if short[at : at + size] == long[first:last]
        )

    return [survives(*answer) for answer in answers]
