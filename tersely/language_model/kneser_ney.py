"""Interpolated modified Kneser-Ney estimation (Chen and Goodman).

    P(w | h) = (a(hw) - D(a(hw))) / sum_v a(hv) + backoff(h) * P(w | h without its first word)

The adjusted count `a` is the plain count at the top order and at the start of a sentence. Elsewhere it is the
number of different words seen before the n-gram. backoff(h) is all that discounts and pruning took from h.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tersely.language_model.counting import NGramCounts, merge_rows
from tersely.language_model.ngrams import END, START, UNKNOWN, Ids, Level, NGrams, Reals

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
_RESERVED = [UNKNOWN, START, END]
_START_ID = _RESERVED.index(START)
_NEVER = -99.0  # ARPA's log of zero


@dataclass(frozen=True)
class Estimate:
    ngrams: NGrams
    frequencies: pa.Table  # `word` and `count`, commonest first, with the rare words too
    discounts: list[tuple[float, ...]]  # for each order: of counts 1, 2, and 3 or more
    fallback_orders: list[int]


@dataclass(frozen=True)
class _Counted:
    grams: Ids  # in lexical order
    plain: Ids
    adjusted: Ids


def estimate(counts: NGramCounts, *, prune: int = 0, min_count: int = 1) -> Estimate:
    """Words seen under `min_count` times become <unk>. Longer n-grams seen `prune` times or fewer go."""
    vocabulary, ids, frequencies = _choose_vocabulary(counts, min_count)
    model = NGrams(vocabulary, [])
    discounts, fallback_orders = [], []
    for size, counted in enumerate(_adjust(ids[counts.grams], counts.counts, len(vocabulary)), 1):
        found = find_discounts(counted.adjusted)
        if found is None:
            fallback_orders.append(size)
        discounts.append(found or FALLBACK_DISCOUNTS)
        shares = counted.adjusted - np.array([0, *discounts[-1]])[counted.adjusted.clip(max=3)]
        if size == 1:
            _add_unigrams(model, counted.adjusted, shares)
        else:
            _add_level(model, counted, shares, counted.plain > prune)
    return Estimate(model, frequencies, discounts, fallback_orders)


def find_discounts(adjusted: Ids) -> tuple[float, ...] | None:
    """D(k) = k - (k + 1) * Y * n(k + 1) / n(k). None where the corpus is too small or too regular for it."""
    n = np.bincount(adjusted.clip(max=5), minlength=6).tolist()
    if not all(n[1:5]):
        return None
    y = n[1] / (n[1] + 2 * n[2])
    found = tuple(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))
    return found if min(found) > 0 else None


def _choose_vocabulary(counts: NGramCounts, min_count: int) -> tuple[list[str], Ids, pa.Table]:
    """The vocabulary, each counted word's id in it, and the frequencies.

    Ids follow the words' spelling, so the model doesn't depend on the order of the input.
    """
    seen = np.bincount(counts.grams[:, -1], counts.counts, len(counts.words)).astype(np.int64)
    words = pa.table({"word": counts.words, "count": seen}).filter(~pc.field("word").isin(_RESERVED))
    vocabulary = _RESERVED + sorted(words.filter(pc.field("count") >= min_count)["word"].to_pylist())
    ids = pc.index_in(pa.array(counts.words), pa.array(vocabulary)).fill_null(_RESERVED.index(UNKNOWN))
    return vocabulary, ids.to_numpy(), words.sort_by([("count", "descending"), ("word", "ascending")])


def _adjust(grams: Ids, plain: Ids, vocabulary_size: int) -> list[_Counted]:
    """The counts of every order, lowest first."""
    grams, plain, _ = merge_rows(grams, plain)
    adjusted, levels = plain, []
    while grams.shape[1] > 1:
        real = grams[:, 1] != _START_ID  # the rest are shorter n-grams, padded
        levels.append(_Counted(grams[real], plain[real], adjusted[real]))
        grams, plain, extensions = merge_rows(grams[:, 1:], plain)
        adjusted = np.where(grams[:, 0] == _START_ID, plain, extensions)
    every = np.zeros(vocabulary_size, np.int64)
    every[grams[:, 0]] = adjusted
    return [_Counted(np.arange(vocabulary_size)[:, None], every, every), *reversed(levels)]


def _add_unigrams(model: NGrams, adjusted: Ids, shares: Reals) -> None:
    """They are interpolated with the uniform distribution over all that can be predicted."""
    size, total = len(adjusted), adjusted.sum()
    log_probabilities = np.log10((shares + (total - shares.sum()) / (size - 1)) / total)
    log_probabilities[_START_ID] = _NEVER
    model.levels.append(Level(np.arange(size), log_probabilities, np.zeros(size)))


def _add_level(model: NGrams, counted: _Counted, shares: Reals, kept: np.ndarray) -> None:
    """An n-gram is no commoner than its parts, so whatever is kept has its context and its suffix."""
    lower = model.levels[-1]
    contexts = model.locate(counted.grams[:, :-1])
    known = contexts >= 0
    totals = np.bincount(contexts[known], counted.adjusted[known], len(lower.keys))
    grams, contexts, shares = counted.grams[kept], contexts[kept], shares[kept]
    backoffs = 1 - np.bincount(contexts, shares, len(lower.keys)) / totals.clip(min=1)
    lower.log_backoffs[:] = np.log10(backoffs)
    shorter = 10 ** lower.log_probabilities[model.locate(grams[:, 1:])]
    probabilities = shares / totals[contexts] + backoffs[contexts] * shorter
    keys = contexts * len(model.vocabulary) + grams[:, -1]
    model.levels.append(Level(keys, np.log10(probabilities), np.zeros(len(keys))))
