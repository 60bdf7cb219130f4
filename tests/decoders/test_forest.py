import itertools
import random

import numpy as np
import pytest

from tersely.constraints import HARD, Clause
from tersely.decoders.forest import Forest, decode_forest
from tersely.decoders.implications import simplify
from tersely.decoders.sequence import MOST_LENGTHS


def random_clauses(chance, size, count):
    def some(fewest):
        return [chance.randrange(size) for _ in range(chance.choice([fewest, 1, 1, 1, 2, 3]))]

    return [
        Clause(some(0), some(1), "test", chance.choice([HARD, HARD, chance.random()])) for _ in range(count)
    ]


def penalty(keep, clauses):
    return sum(clause.penalty for clause in clauses if not clause.holds(keep))


class Problem:
    """A random tree, in which a decision's score depends on the two before it."""

    def __init__(self, chance, size, clauses, with_bigrams):
        self.chance, self.forest, self.arcs, self.phrases = chance, Forest(size), {}, []
        self.add(range(size), is_root=True)
        self.clauses = random_clauses(chance, size, clauses)
        self.costs = np.array([chance.choice([0, 1, 1, 2, 5]) for _ in range(size)])
        self.words = [at for at in range(size) if with_bigrams and chance.random() < 0.8]
        shape = (len(self.words) + 2,) * 2
        self.bigrams = np.random.default_rng(size).normal(size=shape) if with_bigrams else None

    def add(self, span, is_root=False):
        if len(span) == 1 and not is_root and self.chance.random() < 0.7:
            return span.start
        cuts = sorted(self.chance.sample(span[1:], min(self.chance.randint(1, 4), len(span) - 1)))
        spans = [range(*ends) for ends in itertools.pairwise([span.start, *cuts, span.stop])]
        head = self.chance.randrange(len(spans))
        spans = spans[head::-1] + spans[head + 1 :]
        children = [self.add(own) for own in spans]
        number = len(self.phrases)
        self.phrases.append(spans)

        def move(step, history, keep):
            self.arcs[number, step, history, keep] = self.chance.uniform(-2, 1)
            return (*history, keep)[-2:]

        return self.forest.add_phrase(children, (), move)

    def score(self, keep):
        total = -penalty(keep, self.clauses)
        for number, spans in enumerate(self.phrases):
            stays = tuple(any(keep[at] for at in span) for span in spans)
            if any(stays):
                total += sum(self.arcs[number, at, stays[:at][-2:], stays[at]] for at in range(len(spans)))
        if self.bigrams is not None:
            ranks = [rank for rank, at in enumerate(self.words, 1) if keep[at]]
            total += sum(self.bigrams[pair] for pair in itertools.pairwise([0, *ranks, -1]))
        return total

    def decode(self, **limits):
        scores = np.array(list(self.arcs.values()))
        return decode_forest(
            self.forest, scores, self.costs, self.clauses, self.bigrams, self.words, **limits
        )


@pytest.mark.parametrize("with_bigrams", [False, True])
@pytest.mark.parametrize("most_clauses", [0, 6, 150])
def test_equals_enumeration(most_clauses, with_bigrams):
    chance = random.Random(most_clauses)
    for _ in range(60):
        size = chance.randint(1, 8)
        problem = Problem(chance, size, chance.randint(0, most_clauses), with_bigrams)
        if most_clauses > 64:  # with this many hard ones, everything would have to stay
            problem.clauses = [Clause(*one[:3], chance.random()) for one in problem.clauses]
        best = {}
        for keep in itertools.product([False, True], repeat=size):
            if any(keep) and (value := problem.score(keep)) > -HARD:
                cost = int(problem.costs @ keep)
                best[cost] = max(value, best.get(cost, -HARD))

        frontier = problem.decode()

        assert frontier.costs.tolist() == sorted(best)
        expected = pytest.approx([best[cost] for cost in sorted(best)])
        assert frontier.scores.tolist() == expected
        assert [problem.score(mask) for mask in frontier.masks] == expected
        paid = [penalty(mask, problem.clauses) for mask in frontier.masks]
        assert frontier.penalties.tolist() == pytest.approx(paid)


def test_pruned_search_meets_every_hard_clause_and_can_keep_everything():
    chance = random.Random(1)
    for _ in range(30):
        problem = Problem(chance, 40, 30, with_bigrams=True)

        frontier = problem.decode(most_items=4)

        assert frontier.costs[-1] == problem.costs.sum()
        assert frontier.scores.tolist() == pytest.approx([problem.score(mask) for mask in frontier.masks])


@pytest.mark.parametrize("tied", [False, True])
def test_pruned_search_loses_no_length(tied):
    chance = random.Random(3)
    for _ in range(10):
        problem = Problem(chance, 40, 0, with_bigrams=True)
        if tied:
            problem.arcs, problem.bigrams = dict.fromkeys(problem.arcs, 0.0), 0 * problem.bigrams

        frontier = problem.decode(most_items=20)

        assert set(frontier.costs.tolist()) - {0} == set(problem.decode().costs.tolist()) - {0}
        assert frontier.scores.tolist() == pytest.approx([problem.score(mask) for mask in frontier.masks])


def test_huge_costs_are_searched_coarsely_and_reported_exactly():
    problem = Problem(random.Random(0), 2, 0, with_bigrams=False)
    problem.costs = np.array([3, 1000 * MOST_LENGTHS])

    assert problem.decode().costs.tolist() == [3, 1000 * MOST_LENGTHS, 1000 * MOST_LENGTHS + 3]


def test_simplified_clauses_charge_the_same_for_every_compression():
    chance = random.Random(2)
    for _ in range(200):
        clauses = random_clauses(chance, 6, chance.randint(0, 14))
        simple = simplify(clauses, 6)
        for keep in itertools.product([False, True], repeat=6):
            assert penalty(keep, simple) == pytest.approx(penalty(keep, clauses))


def test_a_need_that_follows_from_others_goes():
    needs = [(3, 2), (2, 1), (3, 0), (2, 0), (1, 0)]

    simple = simplify([Clause((unit,), (needed,), "test") for unit, needed in needs], 4)

    assert {(*clause.given, *clause.any_of) for clause in simple} == {(3, 2), (2, 1), (1, 0)}
