"""The best compression of each length, under any clauses, for scores on units and on pairs of neighbours.

    score(keep) = sum(unary[i] * keep[i] + link[i] * keep[i - 1] * keep[i]) - penalties of broken clauses

The program runs left to right. Its state is the length so far, the last decision, and the set of
*obligations*: what remains of the clauses that are begun and not yet met. Equal remainders are one
obligation, so clauses that follow a tree make few states.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.compiled import compiled
from tersely.decoders.frontier import Frontier

# Up to these sizes the result is exact. Past them it still meets every hard clause, but may not be the best.
MOST_STATES = 1024
MOST_LENGTHS = 1200

Array = NDArray[Any]


def decode_chain(
    unary: Array, link: Array, costs: Array, clauses: Sequence[Clause], most_states: int = MOST_STATES
) -> Frontier:
    # A literal is twice the position, plus 1 if keeping that unit meets the clause.
    literals: list[int] = []
    ends, penalties = [0], []
    for given, any_of, _, penalty in clauses:
        for position in given:
            literals.append(2 * position)
        for position in any_of:
            literals.append(2 * position + 1)
        ends.append(len(literals))
        penalties.append(penalty)
    obligations = _obligations(np.array(literals, np.int64), np.array(ends), np.array(penalties, float))
    step = int(costs.sum()) // MOST_LENGTHS + 1
    masks, scores = _search(unary, link, -(-costs // step), *obligations, most_states)
    totals = masks @ costs
    if step > 1:
        totals, rows = np.unique(totals, return_index=True)
        masks, scores = masks[rows], scores[rows]
    unpenalized = masks @ unary + (masks[:, :-1] & masks[:, 1:]) @ link[1:]
    return Frontier(masks, totals, scores, (unpenalized - scores).round(9))


@compiled
def _obligations(literals: Array, ends: Array, penalties: Array) -> tuple[Array, Array, Array, Array]:
    """Each is a literal, the obligation that follows if it fails (or -1), a penalty, and whether a clause
    starts with it."""
    literal = np.empty(len(literals), np.int64)
    rest = np.empty(len(literals), np.int64)
    penalty = np.empty(len(literals))
    starts = np.zeros(len(literals), np.bool_)
    count = 0
    for clause in range(len(penalties)):
        own = literals[ends[clause] : ends[clause + 1]]
        for end in range(1, len(own)):
            for at in range(end, 0, -1):
                if own[at - 1] <= own[at]:
                    break
                own[at - 1], own[at] = own[at], own[at - 1]
        always_met = False
        for at in range(1, len(own)):
            always_met |= own[at - 1] ^ own[at] == 1
        if always_met:
            continue
        node = -1
        for at in range(len(own) - 1, -1, -1):
            if node >= 0 and literal[node] == own[at]:
                continue
            found = count
            if penalties[clause] == np.inf:  # penalties add up, so soft clauses can't share
                for other in range(count):
                    if literal[other] == own[at] and rest[other] == node and penalty[other] == np.inf:
                        found = other
                        break
            if found == count:
                literal[count], rest[count], penalty[count] = own[at], node, penalties[clause]
                count += 1
            node = found
        starts[node] = True
    return literal[:count], rest[:count], penalty[:count], starts[:count]


@compiled
def _search(
    unary: Array,
    link: Array,
    costs: Array,
    literal: Array,
    rest: Array,
    penalty: Array,
    starts: Array,
    most_states: int,
) -> tuple[Array, Array]:
    # A state is a row of bits: one for each obligation, and a last one for "the previous unit was kept".
    width = len(literal) // 64 + 1
    last_kept = 1 << (len(literal) % 64)
    demands = np.full(2 * len(unary), -1)
    for node in range(len(literal)):
        if rest[node] < 0 and penalty[node] == np.inf:
            demands[literal[node]] = node
    states = np.zeros((1, width), np.int64)
    best = np.zeros((1, 1))
    whole = 0  # the state of keeping everything, which is never pruned
    trail = []
    for unit in range(len(unary)):
        here = np.array([node for node in range(len(literal)) if literal[node] >> 1 == unit], np.int64)
        following = np.empty((2 * len(states) + 1, width), np.int64)
        hashes = np.empty(len(following), np.int64)
        targets = np.full(2 * len(states), -1)
        gains = np.zeros(2 * len(states))
        count = 0
        for move in range(2 * len(states)):
            old, keep, new = states[move >> 1], move & 1, following[count]
            for word in range(width):
                new[word] = old[word]
            new[-1] = new[-1] | last_kept if keep else new[-1] & ~last_kept
            gain = keep * (unary[unit] + (link[unit] if old[-1] & last_kept else 0.0))
            for node in here:
                new[node >> 6] &= ~(1 << (node & 63))
                if literal[node] & 1 == keep or not (starts[node] or old[node >> 6] >> (node & 63) & 1):
                    continue
                later = rest[node]
                if later < 0:
                    gain -= penalty[node]
                    continue
                if not starts[later]:
                    new[later >> 6] |= 1 << (later & 63)
                opposite = demands[literal[later] ^ 1] if demands[literal[later]] == later else -1
                if opposite >= 0 and (starts[opposite] or new[opposite >> 6] >> (opposite & 63) & 1):
                    gain = -np.inf  # a later unit would have to both stay and go
            if gain == -np.inf:
                continue
            hashes[count] = 0
            for word in range(width):
                hashes[count] = hashes[count] * 1_000_003 + new[word]
            target = 0
            while hashes[target] != hashes[count] or not _same(following[target], new):
                target += 1
            targets[move], gains[move] = target, gain
            count += target == count
        whole = targets[2 * whole + 1] if whole >= 0 else -1
        if count > most_states:
            count, whole = _prune(following[:count], targets, whole, most_states)
        states = following[:count]
        best, back = _extend(best, targets, gains, count, costs[unit])
        trail.append(back)

    lengths = [length for length in range(best.shape[1]) if _best_state(best, length) >= 0]
    masks = np.zeros((len(lengths), len(unary)), np.bool_)
    scores = np.empty(len(lengths))
    for row, length in enumerate(lengths):
        state = _best_state(best, length)
        scores[row] = best[state, length]
        for unit in range(len(unary) - 1, -1, -1):
            move = trail[unit][state, length]
            masks[row, unit] = move & 1
            state, length = move >> 1, length - costs[unit] * (move & 1)
    return masks, scores


@compiled
def _extend(best: Array, targets: Array, gains: Array, count: int, cost: int) -> tuple[Array, Array]:
    extended = np.full((count, best.shape[1] + cost), -np.inf)
    back = np.empty(extended.shape, np.int16)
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


@compiled
def _prune(states: Array, targets: Array, whole: int, most_states: int) -> tuple[int, int]:
    """Move the states with the fewest obligations to the front, and cut the moves to the others."""
    debts = np.zeros(len(states), np.int64)
    for state in range(len(states)):
        for word in states[state]:
            while word:
                word &= word - 1
                debts[state] += 1
    if whole >= 0:
        debts[whole] = 0
    chosen = np.zeros(len(states), np.bool_)
    room, debt = most_states, 0
    while room > 0:
        for state in range(len(states)):
            if debts[state] == debt and (room > 0 or state == whole):
                chosen[state], room = True, room - 1
        debt += 1
    renumbered, count = np.full(len(states), -1), 0
    for state in range(len(states)):
        if chosen[state]:
            for word in range(states.shape[1]):
                states[count, word] = states[state, word]
            renumbered[state], count = count, count + 1
    for move in range(len(targets)):
        if targets[move] >= 0:
            targets[move] = renumbered[targets[move]]
    return count, renumbered[whole] if whole >= 0 else -1


@compiled
def _same(left: Array, right: Array) -> bool:
    same = True
    for word in range(len(left)):
        same &= left[word] == right[word]
    return same


@compiled
def _best_state(best: Array, length: int) -> int:
    found, score = -1, -np.inf
    for state in range(len(best)):
        if best[state, length] > score:
            found, score = state, best[state, length]
    return found
