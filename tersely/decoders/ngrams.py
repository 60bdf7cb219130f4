"""Scorers for sums over the bigrams or trigrams of a compression.

In their tables position 0 is the start, 1 to n are the sentence, and n + 1 is the end.
"""

import numpy as np

from tersely.decoders.automaton import Array
from tersely.decoders.compiled import compiled
from tersely.decoders.sequence import Scorer

_SAME = 1e-10


def bigram_scorer(table: Array) -> Scorer:
    """`table[j, k]` scores keeping k next after j. The context is the last kept unit."""
    size = len(table) - 2
    following, gains = np.empty((size, size + 1, 2), np.int64), np.zeros((size, size + 1, 2))
    following[:, :, 0] = np.arange(size + 1)
    following[:, :, 1] = np.arange(1, size + 1)[:, None]
    gains[:, :, 1] = table[:-1, 1:-1].T
    return Scorer(following, gains, table[:-1, -1].copy())


def trigram_scorer(table: Array, positions: Array, size: int) -> Scorer:
    """`table[i, j, k]` scores keeping k after i and j, and `table[0, 0, k]` starting with k.

    The table covers the units at `positions`. The others score nothing, and leave the context as it is.
    """
    return Scorer(*_trigram_moves(table, positions, size))


def reweigh(scorer: Scorer, weight: float, unary: Array) -> Scorer:
    """`weight` times the score, plus `unary` for each kept unit."""
    gains = weight * scorer.gains
    gains[:, :, 1] += unary[:, None]
    return Scorer(scorer.following, gains, weight * scorer.endings)


@compiled
def _contexts(table: Array) -> tuple[Array, Array, Array]:
    """Two histories (i, j) are one context if their scores differ by a constant, which is paid on entry.

    Under a back-off model that leaves two or three contexts for a word, not one for each word before it.
    """
    end = len(table) - 1
    contexts, shifts = np.zeros((end, end), np.int64), np.zeros((end, end))
    histories = np.zeros((end * end, 2), np.int64)
    count = 1
    for j in range(1, end):
        first = count
        for i in range(j):
            found = first
            while found < count:
                other = histories[found, 0]
                shift = table[i, j, end] - table[other, j, end]
                k = j + 1
                while k < end and abs(table[i, j, k] - table[other, j, k] - shift) < _SAME:
                    k += 1
                if k == end:
                    shifts[i, j] = shift
                    break
                found += 1
            if found == count:
                histories[count, 0], histories[count, 1] = i, j
                count += 1
            contexts[i, j] = found
    return contexts, shifts, histories[:count]


@compiled
def _trigram_moves(table: Array, positions: Array, size: int) -> tuple[Array, Array, Array]:
    contexts, shifts, histories = _contexts(table)
    following, gains = np.empty((size, len(histories), 2), np.int64), np.zeros((size, len(histories), 2))
    endings = np.empty(len(histories))
    for context in range(len(histories)):
        i, j = histories[context, 0], histories[context, 1]
        for unit in range(size):
            following[unit, context, 0] = following[unit, context, 1] = context
        for k in range(j + 1, len(positions) + 1):
            following[positions[k - 1], context, 1] = contexts[j, k]
            gains[positions[k - 1], context, 1] = table[i, j, k] + shifts[j, k]
        endings[context] = table[i, j, len(positions) + 1]
    return following, gains, endings
