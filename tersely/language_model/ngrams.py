"""A back-off n-gram model as a trie of sorted arrays. Logarithms are to base 10, as in ARPA files."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

UNKNOWN, START, END = "<unk>", "<s>", "</s>"
ABSENT = -1

Ids = NDArray[np.int64]
Reals = NDArray[np.float64]


@dataclass(frozen=True)
class Level:
    """The n-grams of one order. A key is its context's row in the level below * vocabulary size + word."""

    keys: Ids  # ascending
    log_probabilities: Reals
    log_backoffs: Reals


@dataclass(frozen=True)
class NGrams:
    vocabulary: list[str]
    levels: list[Level]

    def keys_of(self, grams: Ids) -> Ids:
        """Negative where the context is not in the model."""
        return self.locate(grams[:, :-1]) * len(self.vocabulary) + grams[:, -1]

    def locate(self, grams: Ids) -> Ids:
        """The row of each n-gram in its level, or ABSENT."""
        if not grams.shape[1]:
            return np.zeros(len(grams), np.int64)
        keys, wanted = self.levels[grams.shape[1] - 1].keys, self.keys_of(grams)
        if not len(keys):
            return np.full(len(grams), ABSENT)
        rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[rows] == wanted, rows, ABSENT)

    def spell_out(self, order: int, rows: Ids) -> Ids:
        """The word ids of these rows of a level."""
        grams = np.empty((len(rows), order), np.int64)
        for column in reversed(range(order)):
            rows, grams[:, column] = np.divmod(self.levels[column].keys[rows], len(self.vocabulary))
        return grams

    def score(self, grams: Ids) -> Reals:
        """log P(last word | the others), backing off as far as needed."""
        grams = grams[:, -len(self.levels) :]
        scores = self.levels[0].log_probabilities[grams[:, -1]]
        for order in range(2, grams.shape[1] + 1):
            contexts, rows = self.locate(grams[:, -order:-1]), self.locate(grams[:, -order:])
            scores[contexts != ABSENT] += self.levels[order - 2].log_backoffs[contexts[contexts != ABSENT]]
            scores[rows != ABSENT] = self.levels[order - 1].log_probabilities[rows[rows != ABSENT]]
        return scores
