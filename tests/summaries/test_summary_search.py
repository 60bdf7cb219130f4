"""The summary's search, against enumeration."""

from itertools import product

import numpy as np
import pytest

from tersely.decoders.knapsack import DROPPED
from tersely.summaries.search import Need, Stage, search

FACTS = list("abcdef")


def random_stages(random):
    stages, size = [], random.integers(1, 6)
    for index in range(size):
        rows = random.integers(1, 4)
        facts = list(random.choice(FACTS, 3, replace=False))
        states = random.random((rows, 3)) < 0.6
        need = Need(random.random(rows) < 0.5, list(random.choice(FACTS, 2)), *random.random(2))
        stages.append(
            Stage(
                random.integers(1, 6, rows),
                random.normal(size=rows),
                facts,
                states,
                states * random.random(3),
                [need],
                [other for other in range(size) if other != index and random.random() < 0.1],
                {at: random.random((len(one.costs), rows)) < 0.15 for at, one in enumerate(stages)},
                random.random() < 0.1,
            )
        )
    return stages


def value(stages, rows, limit, said, latest):
    total = 0.0
    for stage, row in zip(stages, rows, strict=True):
        if row == DROPPED:
            if stage.required:
                return -np.inf
            continue
        if any(rows[other] == DROPPED for other in stage.requires):
            return -np.inf
        if any(rows[other] != DROPPED and clash[rows[other], row] for other, clash in stage.clashes.items()):
            return -np.inf
        limit -= stage.costs[row]
        total += stage.base[row] + stage.gains[row] @ [fact not in said for fact in stage.facts]
        for need in stage.needs:
            if need.rows[row]:
                total -= (
                    need.missing
                    if said.isdisjoint(need.facts)
                    else need.distant * latest.isdisjoint(need.facts)
                )
        latest = {fact for fact, stated in zip(stage.facts, stage.states[row], strict=True) if stated}
        said = said | latest
    return total if limit >= 0 else -np.inf


@pytest.mark.parametrize("seed", range(100))
def test_wide_stacks_equal_enumeration(seed):
    random = np.random.default_rng(seed)
    stages, limit = random_stages(random), random.integers(1, 15)
    before = ({"a", "b"}, {"b"}) if seed % 2 else (set(), set())
    every = list(product(*(range(DROPPED, len(stage.costs)) for stage in stages)))
    best = max(value(stages, rows, limit, *before) for rows in every[1:])
    found = search(stages, limit, *before, width=10_000)
    if best > -np.inf:
        assert value(stages, found, limit, *before) == pytest.approx(best)
    else:
        assert found == (None if any(stage.required for stage in stages) else list(every[0]))
    if narrow := search(stages, limit, *before, width=1):
        assert value(stages, narrow, limit, *before) > -np.inf
