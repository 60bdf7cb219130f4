"""The phrase of the article that a substituted word stands for: "the 37-year-old" for "he"."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tersely.mining.passage import Passage

_BREAKS = frozenset([",", ";", ":", "--", "—", "–"])
# What starts with one of these leans on the words before it.
_LEANING = frozenset(["who", "which", "whose", "and", "or", "but"])
_PRESENT = {"was": "is", "were": "are", "had": "has", "did": "does", "said": "says"}
_ENDING = re.compile(r"(?:ie[sd]|(?<![aeou])y|e[sd]|[es])$")


def replaced_phrases(long: Passage, short: Passage, placed: list[int]) -> Iterator[tuple[range, range]]:
    """For each run of substitutions: the units between its neighbours, and those of them that it replaces.

    `placed` has a unit of `long` for each word of `short`. A word that is only inflected is its own stand-in.
    """
    forms = long.forms()
    anchors = [at for at, word in zip(placed, short.words, strict=True) if _stem(forms[at]) == _stem(word)]
    if not anchors:
        return
    words = long.word_positions
    for before, after in pairwise([-1, *anchors, len(forms)]):
        gap = range(before + 1, after)
        if not any(at in gap for at in placed):
            continue
        pieces = _pieces(forms, gap, words)
        if before < 0:
            # A label, as in "Report: ...", stands for no words of the sentence.
            is_label = short.forms()[short.word_positions[placed.index(after)] - 1] == ":"
            yield gap, range(0) if is_label else _opening(forms, gap, pieces)
        elif after == len(forms):
            yield gap, range(gap.start, max(at for at in words if at in pieces[0]) + 1)
        else:
            yield gap, gap


def _stem(word: str) -> str:
    word = _PRESENT.get(word, word)
    return _ENDING.sub("", word) if len(word) > 3 else word


def _pieces(forms: list[str], gap: range, words: list[int]) -> list[range]:
    """The stretches of words between commas and the like."""
    edges = [gap.start - 1, *(at for at in gap if forms[at] in _BREAKS), gap.stop]
    pieces = (range(left + 1, right) for left, right in pairwise(edges))
    return [piece for piece in pieces if any(at in piece for at in words)]


def _opening(forms: list[str], gap: range, pieces: list[range]) -> range:
    """Mostly a subject. It is the last piece, or the one before an aside: "Ann, who is 34, left"."""
    if pieces[-1].stop == gap.stop:
        piece = pieces[-1]
    elif len(pieces) == 1:
        return range(0)  # "On Tuesday, Stosur won": the subject is still to come.
    elif forms[pieces[-2].stop] == forms[pieces[-1].stop]:
        piece = pieces[-2]
    else:
        return gap
    return gap if forms[piece.start] in _LEANING else piece
