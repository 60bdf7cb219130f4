"""Bootstrap intervals and paired tests, for scores that are weighted means over sentences.

Sentences of one document are alike, so whole groups are drawn and swapped. All metrics share each
draw, which makes a resample one matrix product.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tersely.errors import UsageError

Floats = NDArray[np.float64]

_PERCENTILES = (2.5, 97.5)
_CELLS_AT_ONCE = 1 << 22
_ROUNDING = 1e-12  # A swap that changes nothing must count as a tie.


@dataclass(frozen=True)
class Scores:
    """A row for each sentence and a column for each metric. What wasn't scored has value and weight 0."""

    values: Floats
    weights: Floats
    groups: NDArray[np.int64]

    def take(self, rows: NDArray[np.bool_]) -> "Scores":
        return Scores(self.values[rows], self.weights[rows], self.groups[rows])

    def means(self) -> Floats:
        return _ratios(np.hstack([self.values * self.weights, self.weights]).sum(axis=0))

    def sum_groups(self) -> Floats:
        """For each group, the numerators of the metrics and then their denominators."""
        names, members = np.unique(self.groups, return_inverse=True)
        sums = np.zeros((len(names), 2 * self.values.shape[1]))
        np.add.at(sums, members, np.hstack([self.values * self.weights, self.weights]))
        return sums


class Estimate(NamedTuple):
    """An entry for each metric. NaN stands for none."""

    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Resampling:
    resamples: int = 1000
    seed: int = 0

    def __post_init__(self) -> None:
        if self.resamples < 1:
            raise UsageError(f"--resamples is {self.resamples}. It must be 1 or more.")
        if not 0 <= self.seed < 2**32:
            raise UsageError(f"--seed is {self.seed}. It must be from 0 to {2**32 - 1}.")

    def estimate(self, scores: Scores) -> Estimate:
        """The means, with 95% percentile intervals."""
        sums = scores.sum_groups()
        resampled = np.vstack([_ratios(draws @ sums) for draws in self._draws(len(sums))])
        return Estimate(scores.means(), *_interval(resampled, sums))

    def compare(self, first: Scores, second: Scores) -> tuple[Estimate, Floats]:
        """First less second on the sentences that both have scores for, and the two-sided p-values.

        The test is approximate randomization (Riezler and Maxwell 2005): how often is the difference
        as large when each group's two outputs are swapped at random?
        """
        shared = (first.weights > 0) & (second.weights > 0)
        first, second = (Scores(one.values, one.weights * shared, one.groups) for one in (first, second))
        a, b = first.sum_groups(), second.sum_groups()
        difference = first.means() - second.means()
        resampled = np.vstack([_ratios(draws @ a) - _ratios(draws @ b) for draws in self._draws(len(a))])

        as_large = np.zeros(len(difference))
        for batch in self._batches(len(a)):
            moved = _toss(self.seed, *batch, len(a)) @ (b - a)
            swapped = _ratios(a.sum(axis=0) + moved) - _ratios(b.sum(axis=0) - moved)
            as_large += (np.abs(swapped) >= np.abs(difference) - _ROUNDING).sum(axis=0)
        p_values = np.where(np.isnan(difference), np.nan, (as_large + 1) / (self.resamples + 1))
        return Estimate(difference, *_interval(resampled, a)), p_values

    def _draws(self, groups: int) -> Iterator[Floats]:
        """How often each resample draws each group."""
        return (_draw(self.seed, *batch, groups) for batch in self._batches(groups))

    def _batches(self, groups: int) -> Iterator[tuple[int, int]]:
        """The number and size of each."""
        step = max(1, _CELLS_AT_ONCE // groups)
        return enumerate(min(step, self.resamples - done) for done in range(0, self.resamples, step))


# Usually one batch holds all the resamples, and every system and test can share it.
# NumPy promises that the stream of RandomState, unlike that of its newer generators, never changes.
@lru_cache(1)
def _draw(seed: int, batch: int, size: int, groups: int) -> Floats:
    drawn = np.random.RandomState([seed, batch]).randint(groups, size=(size, groups), dtype=np.int64)
    cells = (drawn + groups * np.arange(size)[:, None]).ravel()
    return np.bincount(cells, minlength=size * groups).reshape(size, groups).astype(np.float64)


@lru_cache(1)
def _toss(seed: int, batch: int, size: int, groups: int) -> Floats:
    return np.random.RandomState([seed, batch]).random_sample((size, groups)).round()


def holm(p_values: Sequence[float]) -> Floats:
    """Holm's correction for making all of these tests."""
    given = np.array(p_values, np.float64)
    order = np.argsort(given)[: np.count_nonzero(~np.isnan(given))]
    given[order] = np.minimum(1, np.maximum.accumulate(given[order] * np.arange(len(order), 0, -1)))
    return given


def _ratios(sums: Floats) -> Floats:
    numerators, denominators = np.split(sums, 2, axis=-1)
    return np.divide(numerators, denominators, out=np.full_like(numerators, np.nan), where=denominators > 0)


def _interval(resampled: Floats, sums: Floats) -> tuple[Floats, Floats]:
    """None from a single group: every resample would be the same, and the interval falsely tight."""
    bounds = np.full((2, resampled.shape[1]), np.nan)
    groups = np.count_nonzero(np.split(sums, 2, axis=-1)[1], axis=0)
    usable = (groups > 1) & ~np.isnan(resampled).all(axis=0)
    if usable.any():
        bounds[:, usable] = np.nanpercentile(resampled[:, usable], _PERCENTILES, axis=0)
    return bounds[0], bounds[1]
