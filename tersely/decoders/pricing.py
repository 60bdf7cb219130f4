"""Share a budget too large for the knapsack: bisect on a price, and settle the closest calls exactly."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tersely.decoders.knapsack import DROPPED, Array, Bundle, fill

# Sentences times budget. The exact table takes three bytes a cell; this is about 15,000 words at rate 0.6.
MOST_CELLS = 6_000_000
_CLOSE_CALLS = 96


def share(
    bundles: Sequence[Bundle], limit: int, tolerance: int = 0, most_cells: int = MOST_CELLS
) -> list[int]:
    """As `fill`, in time and memory that grow with the text."""
    sentences = sum(len(bundle.core) + len(bundle.satellites) for bundle in bundles)
    if sentences <= _CLOSE_CALLS or sentences * limit <= most_cells:
        return fill(bundles, limit, tolerance)
    market = _Market(bundles)
    high = 2 * float(np.abs(market.values).max()) * max(len(bundle.members) for bundle in bundles) + 1
    low = -high
    for _ in range(50):
        price = (low + high) / 2
        if market.spent(market.buy(price)).sum() > limit:
            low = price
        else:
            high = price
    chosen, generous = market.buy(high), market.buy(low)
    # Many sentences may tie at the price. Take as many of them as fit.
    extra = market.spent(generous) - market.spent(chosen)
    fits = np.cumsum(extra) <= limit - market.spent(chosen).sum()
    half_open = np.logical_or.reduceat(market.in_core & ~fits & (chosen == DROPPED), market.firsts)
    for index in np.flatnonzero(half_open & np.logical_or.reduceat(extra > 0, market.firsts))[:1]:
        # One large bundle is worth the price, and may fit only at a higher one.
        insisted = [*bundles[:index], replace(bundles[index], required=True), *bundles[index + 1 :]]
        least = sum(bundle.least_cost for bundle in insisted if bundle.required)
        if len(bundles[index].core) > _CLOSE_CALLS and least <= limit:
            return share(insisted, limit, tolerance, most_cells)
    chosen = np.where(fits & ~half_open[market.bundle_of], generous, chosen)
    return _settle(market, bundles, chosen, market.regrets(high, chosen), limit, tolerance)


class _Market:
    """Every sentence's options in flat arrays, to be bought at a price for each unit of cost."""

    def __init__(self, bundles: Sequence[Bundle]) -> None:
        self.members = [options for bundle in bundles for options in bundle.members]
        self.costs = np.concatenate([options.costs for options in self.members])
        self.values = np.concatenate([options.values for options in self.members])
        counts = [len(options.costs) for options in self.members]
        sizes = [len(bundle.members) for bundle in bundles]
        self.starts, self.firsts = np.cumsum([0, *counts[:-1]]), np.cumsum([0, *sizes[:-1]])
        self.member_of = np.repeat(np.arange(len(counts)), counts)
        self.bundle_of = np.repeat(np.arange(len(sizes)), sizes)
        self.in_core = np.array([at < len(one.core) for one in bundles for at in range(len(one.members))])
        self.required = np.array([bundle.required for bundle in bundles])

    def buy(self, price: float) -> Array:
        surplus = self.values - price * self.costs
        best = np.maximum.reduceat(surplus, self.starts)
        places = np.where(surplus == best[self.member_of], np.arange(len(surplus)), 0)
        wanted = self.in_core | (best > 0)
        opened = self.required | (np.add.reduceat(best * wanted, self.firsts) > 0)
        options = np.maximum.reduceat(places, self.starts) - self.starts
        return np.where(wanted & opened[self.bundle_of], options, DROPPED)

    def spent(self, chosen: Array) -> Array:
        return np.where(chosen == DROPPED, 0, self.costs[self.starts + chosen])

    def regrets(self, price: float, chosen: Array) -> Array:
        """For each sentence, the surplus lost by its next best choice."""
        surplus = self.values - price * self.costs
        kept = chosen != DROPPED
        own = np.where(kept, surplus[self.starts + chosen], 0)
        surplus[(self.starts + chosen)[kept]] = -np.inf
        others = np.maximum.reduceat(surplus, self.starts)
        return own - np.where(kept, np.maximum(others, 0), others)


def _settle(
    market: _Market, bundles: Sequence[Bundle], chosen: Array, regrets: Array, limit: int, tolerance: int
) -> list[int]:
    free = np.zeros(len(chosen), bool)
    # Ties are drawn from all over the text, so that some can grow and some can shrink.
    scattered = np.arange(len(chosen)) * 0.618 % 1
    free[np.lexsort((scattered, regrets.round(9)))[:_CLOSE_CALLS]] = True
    calls, places = [], []
    for bundle, (first, end) in zip(bundles, pairwise([*market.firsts.tolist(), len(chosen)]), strict=True):
        if not free[first:end].any():
            continue
        core = range(first, first + len(bundle.core))
        loose = [at for at in range(core.stop, end) if free[at]]
        if len(core) <= _CLOSE_CALLS:
            # A satellite that stays as it is holds its core in place.
            held = any(chosen[at] != DROPPED and not free[at] for at in range(core.stop, end))
            calls.append(Bundle(bundle.core, [market.members[at] for at in loose], bundle.required or held))
            places += [*core, *loose]
        elif chosen[first] != DROPPED:
            some = [at for at in core if free[at]]
            calls.append(
                Bundle([market.members[at] for at in some], [market.members[at] for at in loose], True)
            )
            places += [*some, *loose]
    if calls:
        chosen[places] = DROPPED
        chosen[places] = fill(calls, limit - int(market.spent(chosen).sum()), tolerance)
    return chosen.tolist()
