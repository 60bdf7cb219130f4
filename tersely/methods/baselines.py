"""The baselines that every score is read against."""

import hashlib
import math
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.chain import decode_chain
from tersely.decoders.frontier import Frontier
from tersely.methods.method import Method, Proposal
from tersely.syntax.sentence import Sentence

_FREE_RATES = {"edit": 0.7, "headline": 0.4}


class KeepAll(Method):
    keeps_everything = True

    def propose(self, sentence: Sentence, clauses: Sequence[Clause], costs: NDArray[np.int64]) -> Proposal:
        everything = np.ones((1, len(sentence)), bool)
        return Proposal(Frontier(everything, costs.sum(keepdims=True), np.zeros(1), np.zeros(1)), 0)


class _Ranking(Method):
    """Keeps the units that rank highest, with no regard to what they say."""

    @abstractmethod
    def rank(self, sentence: Sentence) -> NDArray[np.float64]:
        """A score from 0 to 1 for each unit."""

    def propose(self, sentence: Sentence, clauses: Sequence[Clause], costs: NDArray[np.int64]) -> Proposal:
        ranks = self.rank(sentence)
        # A mark that costs nothing would always stay. It follows its neighbours instead.
        free = costs == 0
        follows = free | np.roll(free, 1)
        frontier = decode_chain(np.where(free, -0.003, ranks * costs), 0.002 * follows, costs, clauses)
        wanted = math.ceil(_FREE_RATES[self.setup.style] * costs.sum())
        return Proposal(frontier, int(np.abs(frontier.costs - wanted).argmin()))


class Lead(_Ranking):
    def rank(self, sentence: Sentence) -> NDArray[np.float64]:
        return np.linspace(1, 0, len(sentence))

    def weigh(self, sentences: Sequence[Sentence]) -> list[NDArray[np.float64]]:
        # A word is worth more than a later one by a margin that no charge for a sentence can outweigh.
        ends = np.cumsum([len(sentence) for sentence in sentences])
        return np.split(1e4 * np.arange(ends[-1], 0, -1, dtype=float), ends[:-1])


class Random(_Ranking):
    def rank(self, sentence: Sentence) -> NDArray[np.float64]:
        # Seeded by the sentence, so that a result doesn't depend on what was compressed before it.
        key = hashlib.sha256(repr((self.setup.options["seed"], sentence.words)).encode()).digest()
        return np.random.default_rng(int.from_bytes(key[:8], "little")).random(len(sentence))

    def weigh(self, sentences: Sequence[Sentence]) -> list[NDArray[np.float64]]:
        return [self.rank(sentence) for sentence in sentences]
