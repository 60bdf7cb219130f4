"""Clauses as an automaton that reads a sentence's decisions, keep or drop, from left to right.

A state is a set of *obligations*: what remains of the clauses that are begun and not yet met. Equal
remainders are one obligation, so clauses that follow a tree make few states.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.compiled import compiled

# Up to this many states a unit, every allowed compression has its path. Past it, some have none.
MOST_STATES = 1024

Array = NDArray[Any]


class Automaton(NamedTuple):
    """A layer of states before each unit, and one state at the end. Every state lies on a whole path."""

    starts: Array  # the row of each layer's first state; last, the number of rows
    targets: Array  # [row, keep]: a state's place in the next layer, or -1 where the move is forbidden
    penalties: Array  # [row, keep]
    complete: bool

    @property
    def allows_any(self) -> bool:
        return len(self.targets) > 0


def build_automaton(size: int, clauses: Sequence[Clause], most_states: int = MOST_STATES) -> Automaton:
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
    layers, complete = _unfold(size, *obligations, most_states)
    starts, targets, costs = _minimize(*layers)
    return Automaton(starts, targets, costs, complete)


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
def _unfold(
    size: int, literal: Array, rest: Array, penalty: Array, starts: Array, most_states: int
) -> tuple[tuple[Array, Array, Array], bool]:
    width = len(literal) // 64 + 1  # a state is a row of bits, one for each obligation
    demands = np.full(2 * size, -1)
    for node in range(len(literal)):
        if rest[node] < 0 and penalty[node] == np.inf:
            demands[literal[node]] = node
    states = np.zeros((1, width), np.int64)
    whole = 0  # the state of keeping everything, which is never pruned
    complete = True
    firsts = np.zeros(size + 1, np.int64)
    layers = []
    for unit in range(size):
        here = np.array([node for node in range(len(literal)) if literal[node] >> 1 == unit], np.int64)
        following = np.empty((2 * len(states) + 1, width), np.int64)
        hashes = np.empty(len(following), np.int64)
        targets = np.full(2 * len(states), -1)
        charges = np.zeros(2 * len(states))
        count = 0
        for move in range(2 * len(states)):
            old, keep, new = states[move >> 1], move & 1, following[count]
            for word in range(width):
                new[word] = old[word]
            charge = 0.0
            for node in here:
                new[node >> 6] &= ~(1 << (node & 63))
                if literal[node] & 1 == keep or not (starts[node] or old[node >> 6] >> (node & 63) & 1):
                    continue
                later = rest[node]
                if later < 0:
                    charge += penalty[node]
                    continue
                if not starts[later]:
                    new[later >> 6] |= 1 << (later & 63)
                opposite = demands[literal[later] ^ 1] if demands[literal[later]] == later else -1
                if opposite >= 0 and (starts[opposite] or new[opposite >> 6] >> (opposite & 63) & 1):
                    charge = np.inf  # a later unit would have to both stay and go
            if charge == np.inf:
                continue
            hashes[count] = 0
            for word in range(width):
                hashes[count] = hashes[count] * 1_000_003 + new[word]
            target = 0
            while hashes[target] != hashes[count] or not _same(following[target], new):
                target += 1
            targets[move], charges[move] = target, charge
            count += target == count
        whole = targets[2 * whole + 1] if whole >= 0 else -1
        if count > most_states:
            count, whole = _prune(following[:count], targets, whole, most_states)
            complete = False
        firsts[unit + 1] = firsts[unit] + len(states)
        states = following[:count]
        layers.append((targets, charges))
    all_targets, all_charges = np.empty((firsts[-1], 2), np.int64), np.empty((firsts[-1], 2))
    for unit, (targets, charges) in enumerate(layers):
        for move in range(len(targets)):
            row = firsts[unit] + (move >> 1)
            all_targets[row, move & 1], all_charges[row, move & 1] = targets[move], charges[move]
    return (firsts, all_targets, all_charges), complete


@compiled
def _minimize(starts: Array, targets: Array, penalties: Array) -> tuple[Array, Array, Array]:
    """From the right: remove the states with no way on, and merge those with the same moves."""
    size = len(starts) - 1
    counts = np.zeros(size, np.int64)
    renamed = np.zeros(1, np.int64)  # no obligation outlives the last unit
    for unit in range(size - 1, -1, -1):
        first = starts[unit]
        names = np.full(starts[unit + 1] - first, -1)
        for state in range(len(names)):
            drop, keep = targets[first + state, 0], targets[first + state, 1]
            drop, keep = renamed[drop] if drop >= 0 else -1, renamed[keep] if keep >= 0 else -1
            if drop < 0 and keep < 0:
                continue
            dropping = penalties[first + state, 0] if drop >= 0 else 0.0
            keeping = penalties[first + state, 1] if keep >= 0 else 0.0
            row, end = first, first + counts[unit]
            while row < end and not (
                targets[row, 0] == drop
                and targets[row, 1] == keep
                and penalties[row, 0] == dropping
                and penalties[row, 1] == keeping
            ):
                row += 1
            targets[row, 0], targets[row, 1] = drop, keep
            penalties[row, 0], penalties[row, 1] = dropping, keeping
            names[state] = row - first
            counts[unit] += row == end
        renamed = names
    packed = np.zeros(size + 1, np.int64)
    for unit in range(size):
        packed[unit + 1] = packed[unit] + counts[unit]
        for state in range(counts[unit]):
            for keep in range(2):
                targets[packed[unit] + state, keep] = targets[starts[unit] + state, keep]
                penalties[packed[unit] + state, keep] = penalties[starts[unit] + state, keep]
    return packed, targets[: packed[-1]], penalties[: packed[-1]]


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
