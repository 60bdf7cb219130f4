import itertools
import random

import numpy as np
import pytest

from tersely.constraints import HARD, Clause
from tersely.decoders.chain import decode_chain
from tersely.decoders.sequence import MOST_LENGTHS


def random_problem(chance, size, clauses, satisfiable=False):
    def some(fewest):
        return [chance.randrange(size) for _ in range(chance.randint(fewest, 3))]

    made = []
    for _ in range(clauses):
        any_of = some(int(satisfiable))
        made.append(
            Clause(some(int(not any_of)), any_of, "test", chance.choice([HARD, HARD, chance.random()]))
        )
    unary, link = (np.array([chance.uniform(-1, 1) for _ in range(size)]) for _ in range(2))
    return unary, link, np.array([chance.choice([0, 1, 1, 2, 5]) for _ in range(size)]), made


def score(keep, unary, link, clauses):
    total = sum(unary[at] + link[at] * (at > 0 and keep[at - 1]) for at in range(len(keep)) if keep[at])
    return total - sum(clause.penalty for clause in clauses if not clause.holds(keep))


@pytest.mark.parametrize("most_clauses", [0, 6, 15, 70])
def test_equals_enumeration(most_clauses):
    chance = random.Random(most_clauses)
    for _ in range(120):
        size = chance.randint(1, 8)
        problem = random_problem(chance, size, chance.randint(0, most_clauses), satisfiable=most_clauses > 20)
        unary, link, costs, clauses = problem
        best = {}
        for keep in itertools.product([False, True], repeat=size):
            if (value := score(keep, unary, link, clauses)) > -HARD:
                cost = int(costs @ keep)
                best[cost] = max(value, best.get(cost, -HARD))

        frontier = decode_chain(*problem)

        assert frontier.costs.tolist() == sorted(best)
        expected = pytest.approx([best[cost] for cost in sorted(best)])
        assert frontier.scores.tolist() == expected
        assert [score(mask, unary, link, clauses) for mask in frontier.masks] == expected


def test_pruned_search_meets_every_hard_clause_and_can_keep_everything():
    chance = random.Random(1)
    for _ in range(30):
        unary, link, costs, clauses = random_problem(chance, 40, 60, satisfiable=True)

        frontier = decode_chain(unary, link, costs, clauses, most_states=4)

        assert frontier.costs[-1] == costs.sum()
        assert frontier.scores.tolist() == pytest.approx(
            [score(m, unary, link, clauses) for m in frontier.masks]
        )


def test_huge_costs_are_searched_coarsely_and_reported_exactly():
    costs = np.array([3, 1000 * MOST_LENGTHS, 5])

    frontier = decode_chain(np.array([2.0, 1.0, 1.0]), np.zeros(3), costs, [Clause((), (0,), "test")])

    assert frontier.costs.tolist() == [3, 8, costs[1] + 3, costs.sum()]


def test_strain_is_the_gap_under_the_concave_envelope():
    clauses = [Clause((), (0,), "test"), Clause((), (1, 2), "test", 7.0)]

    frontier = decode_chain(np.ones(3), np.array([0, 0, 4.0]), np.ones(3, np.int64), clauses)

    assert frontier.strain().tolist() == pytest.approx([0, 2, 0])
    assert frontier.penalties.tolist() == [7, 0, 0]
