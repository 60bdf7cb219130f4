import itertools
import random

import numpy as np
import pytest

from tersely.constraints import HARD, Clause
from tersely.decoders.ngrams import bigram_scorer, reweigh, trigram_scorer
from tersely.decoders.sequence import decode_sequence


def random_clauses(chance, size, count):
    def some(fewest):
        return [chance.randrange(size) for _ in range(chance.randint(fewest, 3))]

    return [Clause(some(0), some(1), "test", chance.choice([HARD, chance.random()])) for _ in range(count)]


def path(keep):
    return [0, *(at for at, stays in enumerate(keep, 1) if stays), len(keep) + 1]


def backoff_table(numbers, size):
    """Most histories score as their last word does, less a weight."""
    table = numbers.normal(size=(size, size)) + numbers.normal(size=(size, size, 1))
    return np.where(numbers.random(table.shape) < 0.1, numbers.normal(size=table.shape), table)


def bigram_problem(numbers, size):
    table = numbers.normal(size=(size + 2, size + 2))
    return bigram_scorer(table), lambda keep: sum(table[pair] for pair in itertools.pairwise(path(keep)))


def trigram_problem(numbers, size):
    positions = np.flatnonzero(numbers.random(size) < 0.8)
    table, unary = backoff_table(numbers, len(positions) + 2), numbers.normal(size=size)

    def score(keep):
        words = [0, *path([keep[at] for at in positions])]
        return (
            0.5 * sum(table[three] for three in zip(words, words[1:], words[2:], strict=False)) + unary @ keep
        )

    return reweigh(trigram_scorer(table, positions, size), 0.5, unary), score


@pytest.mark.parametrize("make_problem", [bigram_problem, trigram_problem])
def test_equals_enumeration(make_problem):
    chance, numbers = random.Random(0), np.random.default_rng(0)
    for _ in range(150):
        size = chance.randint(1, 8)
        scorer, score = make_problem(numbers, size)
        costs, clauses = numbers.choice([0, 1, 1, 3], size), random_clauses(chance, size, chance.randrange(9))
        best = {}
        for keep in itertools.product([False, True], repeat=size):
            paid = sum(clause.penalty for clause in clauses if not clause.holds(keep))
            if paid < HARD:
                best[costs @ keep] = max((score(keep) - paid, paid), best.get(costs @ keep, (-HARD, 0)))

        frontier, exact = decode_sequence(scorer, costs, clauses)

        assert exact
        assert frontier.costs.tolist() == sorted(best)
        expected = pytest.approx([best[cost][0] for cost in sorted(best)], abs=1e-8)
        assert frontier.scores.tolist() == expected
        paid = [sum(clause.penalty for clause in clauses if not clause.holds(row)) for row in frontier.masks]
        assert frontier.penalties.tolist() == pytest.approx(paid, abs=1e-8)
        assert ([score(row) for row in frontier.masks] - frontier.penalties).tolist() == expected


def test_histories_that_back_off_share_a_context():
    numbers = np.random.default_rng(0)
    table = numbers.normal(size=(22, 22)) + numbers.normal(size=(22, 22, 1))

    assert len(trigram_scorer(table, np.arange(20), 20).endings) == 21


def test_a_table_that_is_too_large_gives_allowed_rows_that_are_not_called_exact():
    scorer, _ = trigram_problem(np.random.default_rng(0), 30)
    clauses = random_clauses(random.Random(0), 30, 25)

    frontier, exact = decode_sequence(scorer, np.ones(30, np.int64), clauses, most_cells=1000)

    assert not exact
    assert frontier.masks[-1].all()
    assert all(one.holds(row) for row in frontier.masks for one in clauses if one.penalty == HARD)


def test_a_contradiction_gives_no_rows():
    clauses = [Clause((), (0,), "keep"), Clause((0,), (2,), "need"), Clause((2,), (), "drop")]

    frontier, exact = decode_sequence(bigram_scorer(np.zeros((5, 5))), np.ones(3, np.int64), clauses)

    assert (frontier.masks.shape, exact) == ((0, 3), True)
