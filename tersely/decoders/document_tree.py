"""Share a budget over a binary tree of sentences, whose nodes score which of their children stay.

    best[node][n] = max(best[left][n] + only_left, best[right][n] + only_right,
                        max over k of best[left][k] + best[right][n - k] + both)

A node that keeps nothing scores 0. Where the tables would be too large, a price on length finds a near answer
in linear time, and each node's table then holds only the lengths near that answer's.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tersely.decoders.compiled import compiled
from tersely.decoders.knapsack import DROPPED, Options

# Up to this many pairs of lengths, the result is exact. That is about 10,000 words at rate 0.6.
MOST_STEPS = 40_000_000
_PRICES = 64

Array = NDArray[Any]
_LEFT, _RIGHT, _BOTH = range(3)


class DocumentTree(NamedTuple):
    """Nodes are numbered: the sentences, then the joins, with the root last."""

    children: Array  # [joins, 2]
    scores: Array  # [joins, 3]: if only the left stays, only the right, or both
    costs: Array
    values: Array
    ends: Array  # sentence s has the options from ends[s] up to ends[s + 1]
    required: Array  # for each sentence


def pack(
    children: Sequence[tuple[int, int]],
    scores: Sequence[Sequence[float]],
    sentences: Sequence[Options],
    required: Sequence[bool],
) -> DocumentTree:
    """An option that is worth minus infinity is never taken."""
    return DocumentTree(
        np.array(children, np.int64).reshape(-1, 2),
        np.array(scores, float).reshape(-1, 3),
        np.concatenate([options.costs for options in sentences]),
        np.concatenate([options.values for options in sentences]),
        np.cumsum([0, *(len(options.costs) for options in sentences)]),
        np.array(required, bool),
    )


def decode_tree(
    tree: DocumentTree, limit: int, tolerance: int = 0, most_steps: int = MOST_STEPS
) -> list[int] | None:
    """Each sentence's option, or DROPPED; None if nothing fits. At least one sentence stays.

    Of the totals within `tolerance` of the fullest that fits, this takes the one that scores most.
    """
    longest = np.maximum.reduceat(tree.costs, tree.ends[:-1])
    highs = np.minimum(_sum_up(tree.children, longest), limit)
    lows = np.zeros_like(highs)
    if _steps(tree, highs) > most_steps:
        near = _sum_up(tree.children, _spend(tree, limit))
        margin = 2 * int(longest.mean()) + 16
        lows, highs = np.maximum(near - margin, 0), np.minimum(near + margin, highs)
        lows = np.minimum(lows, highs)
        lows[: len(longest)], highs[: len(longest)] = 0, np.minimum(longest, limit)
    best, parts, starts = _fill(*tree, lows, highs)
    root = best[starts[-2] :]
    reached = np.flatnonzero(root > -np.inf)
    if not len(reached):
        return None
    close = reached[reached >= reached[-1] - tolerance][::-1]
    length = lows[-1] + close[root[close].argmax()]
    return _read_back(tree.children, parts, starts, lows, length).tolist()


def score_lengths(tree: DocumentTree, most_steps: int = MOST_STEPS) -> tuple[Array, Array]:
    """Total costs, and the best score of each. For a large tree, only those that some price would buy."""
    highs = _sum_up(tree.children, np.maximum.reduceat(tree.costs, tree.ends[:-1]))
    if _steps(tree, highs) <= most_steps:
        best, _, starts = _fill(*tree, np.zeros_like(highs), highs)
        lengths = np.flatnonzero(best[starts[-2] :] > -np.inf)
        return lengths, best[starts[-2] + lengths]
    finite = tree.values > -np.inf
    rates = np.quantile(tree.values[finite] / np.maximum(tree.costs[finite], 1), np.linspace(0, 1, _PRICES))
    prices = np.append(-_dearest(tree), rates)
    bought = [_buy(*tree, price) for price in prices]
    lengths = np.array([spent.sum() for spent, _ in bought])
    return lengths, prices * lengths + [surplus for _, surplus in bought]


def _steps(tree: DocumentTree, highs: Array) -> float:
    return float((highs[tree.children] + 1.0).prod(1).sum())


def _dearest(tree: DocumentTree) -> float:
    return (
        2 * float(np.abs(tree.values[tree.values > -np.inf]).max(initial=0) + np.abs(tree.scores).sum()) + 1
    )


def _spend(tree: DocumentTree, limit: int) -> Array:
    """Each sentence's cost, in an answer that comes within a sentence of the limit."""
    high = _dearest(tree)
    low = -high
    for _ in range(50):
        price = (low + high) / 2
        low, high = (price, high) if _buy(*tree, price)[0].sum() > limit else (low, price)
    tight, generous = _buy(*tree, high)[0], _buy(*tree, low)[0]
    # Many sentences may tie at the price. The earliest are taken.
    fitting = np.flatnonzero(np.cumsum(generous - tight) <= limit - tight.sum())
    return np.where(np.arange(len(tight)) <= fitting.max(initial=-1), generous, tight)


@compiled
def _sum_up(children: Array, leaves: Array) -> Array:
    totals = np.zeros(len(leaves) + len(children), np.int64)
    for leaf in range(len(leaves)):
        totals[leaf] = leaves[leaf]
    for join in range(len(children)):
        totals[len(leaves) + join] = totals[children[join, 0]] + totals[children[join, 1]]
    return totals


@compiled
def _buy(
    children: Array, scores: Array, costs: Array, values: Array, ends: Array, required: Array, price: float
) -> tuple[Array, float]:
    """Each sentence's cost in the best answer at this price, and that answer's score less its price."""
    leaves = len(required)
    held = _sum_up(children, required.astype(np.int64))
    best, taken = np.full(len(held), -np.inf), np.zeros(len(held), np.int64)
    for leaf in range(leaves):
        for option in range(ends[leaf], ends[leaf + 1]):
            if values[option] - price * costs[option] > best[leaf]:
                best[leaf], taken[leaf] = values[option] - price * costs[option], costs[option]
    for join in range(len(children)):
        node, left, right = leaves + join, children[join, 0], children[join, 1]
        best[node], taken[node] = best[left] + best[right] + scores[join, _BOTH], _BOTH
        for side in (_LEFT, _RIGHT):
            alone = best[children[join, side]] + scores[join, side]
            if not held[children[join, 1 - side]] and alone > best[node]:
                best[node], taken[node] = alone, side
    stays = np.zeros(len(held), np.int64)
    stays[-1] = 1
    for join in range(len(children) - 1, -1, -1):
        for side in (_LEFT, _RIGHT):
            stays[children[join, side]] = stays[leaves + join] if taken[leaves + join] != 1 - side else 0
    return taken[:leaves] * stays[:leaves], best[-1]


@compiled
def _fill(
    children: Array,
    scores: Array,
    costs: Array,
    values: Array,
    ends: Array,
    required: Array,
    lows: Array,
    highs: Array,
) -> tuple[Array, Array, Array]:
    """A node's table runs from its low length to its high. A part is a sentence's option; or for a join its
    left child's length, or -1 - side if only one side stays."""
    leaves = len(required)
    held = _sum_up(children, required.astype(np.int64))
    starts = np.zeros(len(held) + 1, np.int64)
    for node in range(len(held)):
        starts[node + 1] = starts[node] + highs[node] - lows[node] + 1
    best, parts = np.full(starts[-1], -np.inf), np.zeros(starts[-1], np.int32)
    for leaf in range(leaves):
        for option in range(ends[leaf], ends[leaf + 1]):
            cell = starts[leaf] + costs[option]
            if costs[option] <= highs[leaf] and values[option] > best[cell]:
                best[cell], parts[cell] = values[option], option - ends[leaf]
    for join in range(len(children)):
        node, left, right = leaves + join, children[join, 0], children[join, 1]
        ours, theirs = starts[node] - lows[node], starts[right] - lows[right]
        for side in (_LEFT, _RIGHT):
            child = children[join, side]
            if not held[children[join, 1 - side]]:
                for length in range(max(lows[node], lows[child]), min(highs[node], highs[child]) + 1):
                    score = best[starts[child] + length - lows[child]] + scores[join, side]
                    if score > best[ours + length]:
                        best[ours + length], parts[ours + length] = score, -1 - side
        for first in range(lows[left], highs[left] + 1):
            so_far = best[starts[left] + first - lows[left]] + scores[join, _BOTH]
            if so_far == -np.inf:
                continue
            for second in range(
                max(lows[right], lows[node] - first), min(highs[right], highs[node] - first) + 1
            ):
                if so_far + best[theirs + second] > best[ours + first + second]:
                    best[ours + first + second] = so_far + best[theirs + second]
                    parts[ours + first + second] = first
    return best, parts, starts


@compiled
def _read_back(children: Array, parts: Array, starts: Array, lows: Array, length: int) -> Array:
    leaves = len(children) + 1
    lengths = np.full(len(lows), DROPPED)
    lengths[-1] = length
    for node in range(len(lows) - 1, -1, -1):
        if lengths[node] == DROPPED:
            continue
        part = parts[starts[node] + lengths[node] - lows[node]]
        if node < leaves:
            lengths[node] = part
        elif part < 0:
            lengths[children[node - leaves, -1 - part]] = lengths[node]
        else:
            lengths[children[node - leaves, 0]], lengths[children[node - leaves, 1]] = (
                part,
                lengths[node] - part,
            )
    return lengths[:leaves]
