"""The decoder over a tree of sentences, against enumeration."""

from itertools import product

import numpy as np
import pytest

from tersely.decoders.document_tree import decode_tree, pack, score_lengths
from tersely.decoders.knapsack import DROPPED, Options


def random_tree(random, size, most_options=3, most_cost=6):
    tops, children = list(range(size)), []
    while len(tops) > 1:
        at = random.integers(len(tops) - 1)
        children.append((tops[at], tops[at + 1]))
        tops[at : at + 2] = [size + len(children) - 1]
    sentences = []
    for _ in range(size):
        costs = np.sort(random.choice(most_cost, random.integers(1, most_options + 1), replace=False))
        sentences.append(Options(costs, random.normal(size=len(costs)) + 0.5 * costs))
    return children, random.normal(size=(size - 1, 3)).tolist(), sentences, list(random.random(size) < 0.1)


def measure(children, scores, sentences, required, rows):
    """The cost and the score, or None if the rows are not allowed."""
    kept = [row != DROPPED for row in rows]
    if not any(kept) or any(must and not stays for must, stays in zip(required, kept, strict=True)):
        return None
    taken = [
        (one.costs[row], one.values[row]) for one, row in zip(sentences, rows, strict=True) if row != DROPPED
    ]
    score = sum(value for _, value in taken)
    for (left, right), (only_left, only_right, both) in zip(children, scores, strict=True):
        score += both if kept[left] and kept[right] else only_left * kept[left] + only_right * kept[right]
        kept.append(kept[left] or kept[right])
    return sum(cost for cost, _ in taken), score


@pytest.mark.parametrize("seed", range(60))
def test_equals_enumeration(seed):
    random = np.random.default_rng(seed)
    tree = random_tree(random, random.integers(1, 6))
    best = {}
    for rows in product(*(range(DROPPED, len(one.costs)) for one in tree[2])):
        if measured := measure(*tree, rows):
            best[measured[0]] = max(measured[1], best.get(measured[0], -np.inf))
    assert dict(zip(*score_lengths(pack(*tree)), strict=True)) == pytest.approx(best)
    for limit, tolerance in product(range(0, max(best) + 2), (0, 2)):
        rows = decode_tree(pack(*tree), limit, tolerance)
        if not (fitting := [cost for cost in best if cost <= limit]):
            assert rows is None
            continue
        cost, score = measure(*tree, rows)
        assert max(fitting) - tolerance <= cost <= limit
        assert score == pytest.approx(max(best[one] for one in fitting if one >= max(fitting) - tolerance))


@pytest.mark.parametrize("seed", range(5))
def test_the_priced_search_fills_the_budget_and_comes_close_to_the_exact_one(seed):
    tree = random_tree(np.random.default_rng(seed), 400, most_options=8, most_cost=20)
    for limit in (500, 2000, 4000):
        exact, priced = (measure(*tree, decode_tree(pack(*tree), limit, 0, steps)) for steps in (10**12, 0))
        assert priced[0] == exact[0] == limit
        assert priced[1] == pytest.approx(exact[1], rel=0.002)
    exact = dict(zip(*score_lengths(pack(*tree), 10**12), strict=True))
    assert all(
        score == pytest.approx(exact[cost])
        for cost, score in zip(*score_lengths(pack(*tree), 0), strict=True)
    )


def test_a_deep_tree_whose_sentences_all_tie_still_fills_the_budget():
    size = 20_000
    children = [(size - 2 - step, size - 1 + step) for step in range(size - 1)]
    sentence = Options(np.array([5, 10]), np.array([5.0, 10.0]))
    rows = decode_tree(pack(children, [[-1, -2, 0]] * (size - 1), [sentence] * size, [False] * size), 100_000)
    assert sum(sentence.costs[row] for row in rows if row != DROPPED) == 100_000
