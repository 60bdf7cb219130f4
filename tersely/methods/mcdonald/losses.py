"""How wrong each of some compressions is, against the reference."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tersely.decoders.automaton import Array
from tersely.syntax.sentence import ROOT


class Parse(NamedTuple):
    """What a loss needs of a sentence."""

    heads: list[int]
    top_down: list[int]
    word_positions: list[int]


def word_loss(masks: Array, reference: Array, parse: Parse) -> Array:
    """The number of units wrongly kept or wrongly dropped."""
    return (masks != reference).sum(1).astype(float)


def relation_loss(masks: Array, reference: Array, parse: Parse) -> Array:
    """The number of grammatical relations that only one side has: the errors in the relations' F-score.

    A kept word is related to its nearest kept ancestor. A mark has no relation, and counts as a word error.
    """
    both = np.vstack([reference, masks])
    governors = np.full(both.shape, ROOT)
    for at in parse.top_down[1:]:
        head = parse.heads[at]
        governors[:, at] = np.where(both[:, head], head, governors[:, head])
    words = parse.word_positions
    reattached = (both & reference & (governors != governors[0]))[1:, words]
    return word_loss(masks, reference, parse) + 2 * reattached.sum(1)


Loss = Callable[[Array, Array, Parse], Array]
LOSSES: dict[str, Loss] = {"words": word_loss, "relations": relation_loss}
