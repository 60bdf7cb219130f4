"""Share a budget exactly: a multiple-choice knapsack whose items come in bundles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tersely.decoders.compiled import compiled

DROPPED = -1

Array = NDArray[Any]


@dataclass(frozen=True, slots=True)
class Options:
    """The lengths that a sentence may take, shortest first, and the worth of each. Dropped, it is worth 0."""

    costs: NDArray[np.int64]
    values: NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Bundle:
    """Sentences that depend on each other. If any of them stays, all of the core does."""

    core: Sequence[Options]
    satellites: Sequence[Options]
    required: bool = False

    @property
    def members(self) -> list[Options]:
        return [*self.core, *self.satellites]

    @property
    def least_cost(self) -> int:
        return sum(int(options.costs[0]) for options in self.core)


def fill(bundles: Sequence[Bundle], limit: int, tolerance: int = 0) -> list[int]:
    """The option, or DROPPED, of each member of each bundle. The required bundles must fit.

    Of the totals within `tolerance` of the fullest that fits, this takes the one worth most.
    """
    members = [options for bundle in bundles for options in bundle.members]
    costs = np.concatenate([options.costs for options in members])
    return _fill(
        costs,
        np.concatenate([options.values for options in members]),
        np.cumsum([0, *(len(options.costs) for options in members)]),
        np.array([(len(one.core), len(one.satellites), one.required) for one in bundles], np.int64),
        min(limit, sum(int(options.costs[-1]) for options in members)),
        tolerance,
    ).tolist()


@compiled
def _fill(costs: Array, values: Array, ends: Array, bundles: Array, limit: int, tolerance: int) -> Array:
    """best[total] is the most that the bundles so far are worth at exactly that total cost."""
    best = np.full(limit + 1, -np.inf)
    best[0] = 0.0
    taken = np.full((len(ends) - 1, limit + 1), DROPPED, np.int16)
    opened = np.ones((len(bundles), limit + 1), np.bool_)
    member = 0
    for bundle in range(len(bundles)):
        core, satellites, required = bundles[bundle]
        without = best
        for place in range(core + satellites):
            before = best
            best = np.full(limit + 1, -np.inf) if place < core else before.copy()
            for option in range(ends[member], ends[member + 1]):
                worth, choices = best[costs[option] :], taken[member, costs[option] :]
                for total in range(len(worth)):
                    if before[total] + values[option] > worth[total]:
                        worth[total], choices[total] = before[total] + values[option], option - ends[member]
            member += 1
        for total in range(0 if required else limit + 1):
            if without[total] > best[total]:
                best[total], opened[bundle, total] = without[total], False

    fullest = limit
    while best[fullest] == -np.inf:
        fullest -= 1
    total = fullest
    for other in range(fullest, max(fullest - tolerance, 1) - 1, -1):
        if best[other] > best[total]:
            total = other
    chosen = np.full(len(taken), DROPPED)
    for bundle in range(len(bundles) - 1, -1, -1):
        is_open = opened[bundle, total]
        for _ in range(bundles[bundle, 0] + bundles[bundle, 1]):
            member -= 1
            if is_open and taken[member, total] != DROPPED:
                chosen[member] = taken[member, total]
                total -= costs[ends[member] + chosen[member]]
    return chosen
