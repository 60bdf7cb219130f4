"""The `mcdonald` method: a compression scores the sum of w · Φ(l, j, k) over its adjacent words j and k."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.automaton import Array
from tersely.decoders.frontier import Frontier
from tersely.decoders.ngrams import bigram_scorer
from tersely.decoders.sequence import decode_sequence
from tersely.methods.language import language_model_for
from tersely.methods.mcdonald.features import extract
from tersely.methods.mcdonald.gaps import LANGUAGE, WORD_BONUS, Features, score_gaps
from tersely.methods.mcdonald.weights import read_weights
from tersely.methods.method import Method, Proposal, Setup
from tersely.syntax.sentence import Sentence


class McDonald(Method):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._weights = read_weights(setup.model, setup.style)
        self._language_model = language_model_for(setup) if self._weights[LANGUAGE] else None

    def propose(self, sentence: Sentence, clauses: Sequence[Clause], costs: NDArray[np.int64]) -> Proposal:
        frontier = decode(extract(sentence, self._language_model), self._weights, clauses, costs)
        return Proposal(frontier, preferred_row(frontier, self._weights[WORD_BONUS]))


def decode(features: Features, weights: Array, clauses: Sequence[Clause], costs: Array) -> Frontier:
    return decode_sequence(bigram_scorer(score_gaps(features, weights)), costs, clauses)[0]


def preferred_row(frontier: Frontier, word_bonus: float) -> int:
    return int((frontier.scores + word_bonus * frontier.costs).argmax())
