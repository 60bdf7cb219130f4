"""The best compression of each length, under any clauses, for scores that look back on what was kept.

A `Scorer` sums up the decisions so far as a *context*, such as the last two kept words. The program runs
on the product of those contexts and the clauses' automaton:

    best[unit + 1, state', context', length + cost * keep] =
        max(best[unit, state, context, length] + gain[unit, context, keep] - penalty[unit, state, keep])
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tersely.constraints import Clause
from tersely.decoders.automaton import MOST_STATES, Array, Automaton, build_automaton
from tersely.decoders.compiled import compiled
from tersely.decoders.frontier import Frontier

# Up to these sizes the result is exact. Past them it still meets every hard clause, but may not be the best.
MOST_LENGTHS = 1200
MOST_CELLS = 100_000_000  # of the table, at 4 bytes each
_LEAST_STATES = 4  # fewer would leave hardly any length but the whole


class Scorer(NamedTuple):
    """A sentence starts in context 0."""

    following: Array  # [unit, context, keep]: the next context
    gains: Array  # [unit, context, keep]
    endings: Array  # [context]


def decode_sequence(
    scorer: Scorer,
    costs: Array,
    clauses: Sequence[Clause],
    most_states: int = MOST_STATES,
    most_cells: int = MOST_CELLS,
) -> tuple[Frontier, bool]:
    """The frontier, and whether it is exact. It has no rows if the clauses contradict each other."""
    while True:
        automaton = build_automaton(len(costs), clauses, most_states)
        cells = most_cells if most_states > _LEAST_STATES else None
        if decoded := decode_automaton(scorer, costs, automaton, cells):
            return decoded
        most_states = max(min(most_states, int(np.diff(automaton.starts).max())) // 4, _LEAST_STATES)


def decode_automaton(
    scorer: Scorer, costs: Array, automaton: Automaton, most_cells: int | None
) -> tuple[Frontier, bool] | None:
    """None if the table would be larger than `most_cells`."""
    if not automaton.allows_any:
        nothing = np.zeros(0)
        return Frontier(np.zeros((0, len(costs)), bool), costs[:0], nothing, nothing), automaton.complete
    step = int(costs.sum()) // MOST_LENGTHS + 1
    cells = 2**62 if most_cells is None else most_cells
    fits, masks, scores, penalties = _search(*scorer, -(-costs // step), *automaton[:3], cells)
    if not fits:
        return None
    totals = masks @ costs
    if step > 1:
        totals, rows = np.unique(totals, return_index=True)
        masks, scores, penalties = masks[rows], scores[rows], penalties[rows]
    return Frontier(masks, totals, scores, penalties.round(9)), automaton.complete and step == 1


@compiled
def _search(
    following: Array,
    gains: Array,
    endings: Array,
    costs: Array,
    starts: Array,
    targets: Array,
    penalties: Array,
    cells: int,
) -> tuple[bool, Array, Array, Array]:
    size, width = len(costs), len(endings)
    pairs = np.zeros(1, np.int64)  # those that can be reached, as state * width + context
    best = np.zeros((1, 1))
    trail = []
    for unit in range(size):
        states = starts[unit + 2] - starts[unit + 1] if unit + 1 < size else 1
        places = np.full(states * width, -1, np.int32)
        reached = np.empty(2 * len(pairs), np.int64)
        moves, worth = np.full(len(reached), -1), np.zeros(len(reached))
        count = 0
        for move in range(len(moves)):
            row, context, keep = starts[unit] + pairs[move >> 1] // width, pairs[move >> 1] % width, move & 1
            if targets[row, keep] >= 0:
                pair = targets[row, keep] * width + following[unit, context, keep]
                if places[pair] < 0:
                    places[pair], reached[count] = count, pair
                    count += 1
                moves[move], worth[move] = places[pair], gains[unit, context, keep] - penalties[row, keep]
        cells -= count * (best.shape[1] + costs[unit])
        if cells < 0:
            return False, np.zeros((0, size), np.bool_), np.zeros(0), np.zeros(0)
        best, back = _extend(best, moves, worth, count, costs[unit])
        trail.append((pairs, back))
        pairs = reached[:count]

    masks = np.zeros((best.shape[1], size), np.bool_)
    scores, paid = np.full(len(masks), -np.inf), np.zeros(len(masks))
    count = 0
    for length in range(len(masks)):
        place = -1
        for last in range(len(pairs)):
            if best[last, length] + endings[pairs[last]] > scores[count]:
                place, scores[count] = last, best[last, length] + endings[pairs[last]]
        if place < 0:
            continue
        left = length
        for unit in range(size - 1, -1, -1):
            before, back = trail[unit]
            place, keep = back[place, left] >> 1, back[place, left] & 1
            masks[count, unit] = keep
            paid[count] += penalties[starts[unit] + before[place] // width, keep]
            left -= costs[unit] * keep
        count += 1
    return True, masks[:count], scores[:count], paid[:count]


@compiled
def _extend(best: Array, targets: Array, gains: Array, count: int, cost: int) -> tuple[Array, Array]:
    extended = np.full((count, best.shape[1] + cost), -np.inf)
    back = np.empty(extended.shape, np.int32)
    for move in range(len(targets)):
        if targets[move] >= 0:
            shift = cost * (move & 1)
            source, scores, moves = (
                best[move >> 1],
                extended[targets[move], shift:],
                back[targets[move], shift:],
            )
            for length in range(len(source)):
                if source[length] + gains[move] > scores[length]:
                    scores[length], moves[length] = source[length] + gains[move], move
    return extended, back
