import itertools
import random

import numpy as np
import pytest

from tersely.decoders.knapsack import DROPPED, Bundle, Options, fill
from tersely.decoders.pricing import share


def random_bundles(chance, count, required=0.2):
    def options():
        costs = np.array(sorted(chance.sample(range(1, 9), chance.randint(1, 3))))
        return Options(costs, np.cumsum([chance.uniform(0, 3) for _ in costs]) - 1)

    def some(counts):
        return [options() for _ in range(chance.choice(counts))]

    return [Bundle(some([1, 1, 2]), some([0, 0, 1]), chance.random() < required) for _ in range(count)]


def outcome(bundles, chosen):
    """The cost and worth of a choice, or None if it parts a bundle from its core."""
    cost = worth = 0
    choices = iter(chosen)
    for bundle in bundles:
        own = [next(choices) for _ in bundle.members]
        if DROPPED in own[: len(bundle.core)] and (bundle.required or set(own) != {DROPPED}):
            return None
        for options, option in zip(bundle.members, own, strict=True):
            if option != DROPPED:
                cost, worth = cost + options.costs[option], worth + options.values[option]
    return cost, worth


@pytest.mark.parametrize("tolerance", [0, 3])
def test_equals_enumeration(tolerance):
    chance = random.Random(tolerance)
    for _ in range(120):
        bundles = random_bundles(chance, chance.randint(1, 3))
        limit = sum(bundle.least_cost for bundle in bundles if bundle.required) + chance.randint(0, 20)
        ranges = [range(DROPPED, len(options.costs)) for bundle in bundles for options in bundle.members]
        outcomes = [outcome(bundles, chosen) for chosen in itertools.product(*ranges)]
        fitting = [one for one in outcomes if one and one[0] <= limit]
        fullest = max(cost for cost, _ in fitting)
        least = max(fullest - tolerance, min(fullest, 1))

        cost, worth = outcome(bundles, fill(bundles, limit, tolerance))

        assert least <= cost <= fullest
        assert worth == pytest.approx(max(worth for cost, worth in fitting if cost >= least))


@pytest.mark.parametrize("limit", [150, 900, 2500])
def test_pricing_comes_within_a_thousandth_of_the_knapsack(limit):
    bundles = random_bundles(random.Random(limit), 300, required=0.03)

    cost, worth = outcome(bundles, share(bundles, limit, most_cells=0))

    best_cost, best_worth = outcome(bundles, fill(bundles, limit))
    assert cost == best_cost
    assert worth == pytest.approx(best_worth, rel=1e-3)


@pytest.mark.parametrize("shape", ["apart", "one core", "satellites"])
def test_pricing_fills_the_budget_when_every_sentence_is_the_same(shape):
    same = [Options(np.array([3, 4, 5]), np.array([3.0, 4.0, 5.0]))] * 1000
    bundles = {
        "apart": [Bundle([one], []) for one in same],
        "one core": [Bundle(same, [])],
        "satellites": [Bundle(same[:1], same[1:])],
    }[shape]

    assert outcome(bundles, share(bundles, 4001, most_cells=0))[0] == 4001
