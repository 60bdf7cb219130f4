"""Score every subsequence with a model held in arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tersely.decoders.compiled import compiled
from tersely.language_model.model import LN_10, LanguageModel, respell
from tersely.language_model.ngrams import END, START, UNKNOWN, Ids, Level, NGrams, Reals

Array = NDArray[Any]


class BackoffModel(LanguageModel):
    def __init__(self, ngrams: NGrams, frequencies: pa.Table, fingerprint: str) -> None:
        super().__init__(frequencies, fingerprint)
        self.ngrams = ngrams
        self._ids = {word: at for at, word in enumerate(ngrams.vocabulary)}
        self._unknown = self._ids[UNKNOWN if UNKNOWN in self._ids else UNKNOWN.upper()]
        empty = Level(np.zeros(0, np.int64), np.zeros(0), np.zeros(0))
        first, second, third = [*ngrams.levels, empty, empty][:3]
        self._unigram_scores = first.log_probabilities * LN_10
        self._second = _branches(first, second, len(ngrams.vocabulary))
        self._third = _branches(second, third, len(ngrams.vocabulary))

    def bigrams(self, words: Sequence[str]) -> Reals:
        return _bigrams(self._number(words), self._unigram_scores, *self._second)[0]

    def trigrams(self, words: Sequence[str]) -> Reals:
        ids = self._number(words)
        return _trigrams(ids, *_bigrams(ids, self._unigram_scores, *self._second), *self._third)

    def score(self, words: Sequence[str]) -> float:
        order = len(self.ngrams.levels)
        ids = self._number(words)
        # No n-gram has two starts, so the padding backs off at no cost.
        grams = sliding_window_view(np.r_[np.full(order - 1, ids[0]), ids[1:]], order)
        return float(self.ngrams.score(grams).sum()) * LN_10

    def _number(self, words: Sequence[str]) -> Ids:
        inner = [self._ids.get(respell(word, self._ids), self._unknown) for word in words]
        return np.array([self._ids[START], *inner, self._ids[END]], np.int64)


def _branches(contexts: Level, level: Level, vocabulary_size: int) -> tuple[Array, Array, Array, Array]:
    """For each context, its back-off weight and where its n-grams begin; for those, the word and score."""
    firsts = np.searchsorted(level.keys, np.arange(len(contexts.keys) + 1) * vocabulary_size)
    last_words = (level.keys % vocabulary_size).astype(np.int32)
    return contexts.log_backoffs * LN_10, firsts, last_words, level.log_probabilities * LN_10


@compiled
def _find(last_words: Array, low: int, end: int, word: int) -> int:
    high = end
    while low < high:
        middle = (low + high) // 2
        if last_words[middle] < word:
            low = middle + 1
        else:
            high = middle
    return low if low < end and last_words[low] == word else -1


@compiled
def _bigrams(
    ids: Array, unigrams: Array, backoffs: Array, firsts: Array, last_words: Array, scores: Array
) -> tuple[Array, Array]:
    """The scores, and each bigram's row in the model or -1."""
    size = len(ids)
    table, rows = np.full((size, size), -np.inf), np.full((size, size), -1)
    for j in range(size - 1):
        for k in range(j + 1, size):
            rows[j, k] = row = _find(last_words, firsts[ids[j]], firsts[ids[j] + 1], ids[k])
            table[j, k] = scores[row] if row >= 0 else backoffs[ids[j]] + unigrams[ids[k]]
    return table, rows


@compiled
def _trigrams(
    ids: Array, bigrams: Array, rows: Array, backoffs: Array, firsts: Array, last_words: Array, scores: Array
) -> Array:
    size = len(ids)
    table = np.full((size, size, size), -np.inf)
    for k in range(1, size):
        table[0, 0, k] = bigrams[0, k]
    for i in range(size - 2):
        for j in range(i + 1, size - 1):
            context = rows[i, j]
            for k in range(j + 1, size):
                if context < 0:
                    table[i, j, k] = bigrams[j, k]
                    continue
                row = _find(last_words, firsts[context], firsts[context + 1], ids[k])
                table[i, j, k] = scores[row] if row >= 0 else backoffs[context] + bigrams[j, k]
    return table
