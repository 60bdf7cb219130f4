"""The best compression of each length, under any clauses, for scores on units and on pairs of neighbours.

score(keep) = sum(unary[i] * keep[i] + link[i] * keep[i - 1] * keep[i]) - penalties of broken clauses
"""

from collections.abc import Sequence

import numpy as np

from tersely.constraints import Clause
from tersely.decoders.automaton import MOST_STATES, Array
from tersely.decoders.frontier import Frontier
from tersely.decoders.sequence import Scorer, decode_sequence


def decode_chain(
    unary: Array, link: Array, costs: Array, clauses: Sequence[Clause], most_states: int = MOST_STATES
) -> Frontier:
    # The context is the last decision.
    following, gains = np.zeros((len(unary), 2, 2), np.int64), np.zeros((len(unary), 2, 2))
    following[:, :, 1] = 1
    gains[:, 0, 1], gains[:, 1, 1] = unary, unary + link
    return decode_sequence(Scorer(following, gains, np.zeros(2)), costs, clauses, most_states)[0]
