"""Which of a matched sentence's units the compression keeps."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import JaroWinkler
from rapidfuzz.process import cdist

from tersely.decoders.compiled import compiled
from tersely.mining.passage import Passage
from tersely.mining.phrases import replaced_phrases
from tersely.syntax.units import Kind

Array = NDArray[Any]

# Nothing outweighs a substitution. A likeness of spelling ("kills", "killed") outweighs the gaps it opens.
_SUBSTITUTION, _UNLIKE, _OTHER_CLASS, _GAP, _GAP_AT_AN_END = 10**6, 10, 6, 4, 1
_LEAST_LIKENESS = 0.8
# Parsing would take longer than all the rest, so function words are told by list. The rest are one class.
_CLASSES = {
    word: number
    for number, words in enumerate(
        [
            "a an the this these those his her its their our my your some any",
            "am is are was were be been being has have had do does did will would can could may might must",
            "of in on at to for from by with about into over after before during as than since until",
            "and or but that which who when while because if",
            "say says said told tells",
        ],
        1,
    )
    for word in words.split()
}


def place_words(long: list[str], short: list[str]) -> list[int]:
    """The word of `long` that stands for each word of `short`, with the fewest substitutions.

    Among such placements, substitutes that are spelt alike or are of one class win, as do unbroken runs.
    """
    likeness = cdist(short, long, scorer=JaroWinkler.similarity, score_cutoff=_LEAST_LIKENESS)
    differs = np.array(short, object)[:, None] != np.array(long, object)
    short_classes, long_classes = (np.array([_CLASSES.get(word, 0) for word in one]) for one in (short, long))
    unlike = _UNLIKE * (likeness == 0) + _OTHER_CLASS * (short_classes[:, None] != long_classes)
    return _cheapest_path(differs * (_SUBSTITUTION + unlike)).tolist()


@compiled
def _cheapest_path(costs: Array) -> Array:
    """total[i, j] = costs[i, j] + min(total[i - 1, j - 1], gap + min(total[i - 1, :j - 1]))"""
    shorts, longs = costs.shape
    slack = longs - shorts
    total = costs.copy()
    total[0, 1:] += _GAP_AT_AN_END
    total[-1, :-1] += _GAP_AT_AN_END
    previous = np.zeros(costs.shape, np.int64)
    for i in range(1, shorts):
        best = i - 1
        for j in range(i, i + slack + 1):
            if total[i - 1, j - 1] < total[i - 1, best]:
                best = j - 1
            jumps = total[i - 1, best] + _GAP <= total[i - 1, j - 1]
            previous[i, j] = best if jumps else j - 1
            total[i, j] += total[i - 1, best] + _GAP if jumps else total[i - 1, j - 1]
    path = np.zeros(shorts, np.int64)
    path[-1] = shorts - 1 + total[-1, shorts - 1 :].argmin()
    for i in range(shorts - 1, 0, -1):
        path[i - 1] = previous[i, path[i]]
    return path


def keep_units(long: Passage, short: Passage) -> list[bool]:
    """The placed words, the phrases that substitutions replace, the abstract's marks and the closing mark."""
    long_words, short_words = long.word_positions, short.word_positions
    placed = [long_words[at] for at in place_words(long.words, short.words)]
    kept = set(placed)
    long_forms, short_forms = long.forms(), short.forms()
    gaps = zip(
        pairwise([-1, *placed, len(long.units)]), pairwise([-1, *short_words, len(short.units)]), strict=True
    )
    for (start, end), (short_start, short_end) in gaps:
        for form in short_forms[short_start + 1 : short_end]:
            places = [at for at in range(start + 1, end) if long_forms[at] == form]
            if places := [
                at for at in places if long.units[at].kind is not Kind.STOP or end < len(long.units)
            ]:
                start = places[0]
                kept.add(start)
    widened = set(kept)
    for gap, phrase in replaced_phrases(long, short, placed):
        widened -= {at for at in gap if not long.units[at].partner}
        widened.update(phrase)
    # A compression must delete a word. If the phrases are all there is to delete, one word stands for each.
    if not widened.issuperset(long_words):
        kept = widened
    # Half of a pair of brackets or quotation marks is worse than none.
    units = {long.units[at] for at in kept}
    kept -= {at for at in kept if long.units[at].partner and long.units[at].partner not in units}
    kept.update(
        [at for at in range(long_words[-1], len(long.units)) if long.units[at].kind is Kind.STOP][-1:]
    )
    return [at in kept for at in range(len(long.units))]
