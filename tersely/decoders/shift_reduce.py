"""A shift-reduce-drop machine, steered by a decision tree, and a beam over its probabilities.

The machine rewrites a long tree as a short one. SHIFT moves the next unit to the stack, ASSIGNTYPE labels it,
REDUCE joins the top trees under a new label, and DROP deletes a constituent that starts at the next unit.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.compiled import compiled
from tersely.decoders.frontier import Frontier
from tersely.decoders.implications import is_need, simplify
from tersely.decoders.sequence import MOST_LENGTHS

Array = NDArray[Any]

SHIFT, ASSIGNTYPE, REDUCE, DROP = range(4)
NONE = -1
HISTORY, STACK_LABELS = 5, 3
# What `describe` adds after the features of the position.
STACK_FEATURES = (
    "stack_size",
    *(f"action_{back}" for back in range(1, HISTORY + 1)),
    *(f"stack_{down}" for down in range(1, STACK_LABELS + 1)),
    "ended_label",
    "ended_size",
)

# A state is a row: the position, the stack's top and size, and the last actions.
_POSITION, _TOP, _SIZE, _ACTIONS = range(4)
_LABEL, _NODE, _BELOW = range(3)  # the columns of a stack entry
_START, _END, _PARENT, _DROP = range(1, 5)  # the columns of a node, after its label
_STAYS, _GOES = 1, -1
# The hypotheses at one position are shared among its lengths.
_HYPOTHESES, _NARROWEST, _WIDEST = 240, 2, 8
_MOST_REDUCTIONS = 12


class Input(NamedTuple):
    """A long tree in codes."""

    features: Array  # for each position, and the end
    nodes: Array  # label, start, end, parent, and the action that drops it; in preorder
    firsts: Array  # the nodes that start at unit u are firsts[u]:firsts[u + 1]; the last is its leaf


class Policy(NamedTuple):
    tests: Array  # for each node: a feature (NONE at a leaf), and the nodes for yes and no
    answers: Array  # [node, the feature's value]. Negative values count from the end.
    scores: Array  # [node, action]. Action 0 is SHIFT, and the last stands for any that was never seen.
    favourites: Array  # [node, kind]: the most probable action of each kind
    actions: Array  # kind, label, number of trees


@compiled
def describe(state: Array, stack: Array, tree: Input, features: Array) -> None:
    known = tree.features.shape[1]
    for at in range(known):
        features[at] = tree.features[state[_POSITION], at]
    for at in range(1 + HISTORY):
        features[known + at] = state[_SIZE + at]
    entry = state[_TOP]
    for down in range(STACK_LABELS):
        features[known + 1 + HISTORY + down] = NONE if entry == NONE else stack[entry, _LABEL]
        entry = NONE if entry == NONE else stack[entry, _BELOW]
    node, features[-1] = _ended(state, stack, tree.nodes)
    features[-2] = NONE if node == NONE else tree.nodes[node, _LABEL]


@compiled
def _ended(state: Array, stack: Array, nodes: Array) -> tuple[int, int]:
    """The smallest constituent that has been read and not yet rebuilt, and its trees on the stack."""
    top = state[_TOP]
    node = NONE if top == NONE else nodes[stack[top, _NODE], _PARENT]
    while node != NONE and nodes[node, _END] <= state[_POSITION]:
        entry, size = top, 0
        while entry != NONE and nodes[stack[entry, _NODE], _START] >= nodes[node, _START]:
            entry, size = stack[entry, _BELOW], size + 1
        if size > 1 or nodes[node, _LABEL] != stack[top, _LABEL]:
            return node, size
        node = nodes[node, _PARENT]
    return NONE, 0


@compiled
def act(state: Array, stack: Array, free: int, tree: Input, actions: Array, action: int, node: int) -> None:
    """Change the state. `free` is an unused row of the stack, and `node` is what a DROP deletes."""
    kind, top = actions[action, 0], state[_TOP]
    if kind == DROP:
        state[_POSITION] = tree.nodes[node, _END]
    else:
        label = actions[action, 1]
        if kind == SHIFT:  # the unit comes with its tag in the input
            state[_POSITION] += 1
            node = tree.firsts[state[_POSITION]] - 1
            label = tree.nodes[node, _LABEL]
        else:
            node = _ended(state, stack, tree.nodes)[0] if kind == REDUCE else NONE
            node = stack[top, _NODE] if node == NONE else node
        for _ in range(actions[action, 2]):
            top = stack[top, _BELOW]
        stack[free, _LABEL], stack[free, _NODE], stack[free, _BELOW] = label, node, top
        state[_TOP], state[_SIZE] = free, state[_SIZE] + 1 - actions[action, 2]
    for back in range(HISTORY - 1, 0, -1):
        state[_ACTIONS + back] = state[_ACTIONS + back - 1]
    state[_ACTIONS] = action


@compiled
def start_state() -> Array:
    state = np.full(_ACTIONS + HISTORY, NONE)
    state[_POSITION] = state[_SIZE] = 0
    return state


@compiled
def classify(tests: Array, answers: Array, features: Array) -> int:
    node = 0
    while tests[node, 0] != NONE:
        node = tests[node, 1 if answers[node, min(features[tests[node, 0]], answers.shape[1] - 1)] else 2]
    return node


def decode_actions(
    tree: Input, policy: Policy, costs: Array, clauses: Sequence[Clause], width: int | None = None
) -> Frontier:
    """The best compression found at each length. Each meets every hard clause."""
    size = len(costs)
    needs = np.eye(size, dtype=bool)
    others, staying = [], []
    for clause in simplify(clauses, size):
        if is_need(clause):
            needs[clause.given[0], clause.any_of[0]] = True
        elif clause.penalty == np.inf and not clause.given and len(clause.any_of) == 1:
            staying.append(clause.any_of[0])
        else:
            others.append(clause)
    for unit in np.flatnonzero(needs.sum(1) > 1):  # Warshall's closure
        needs[needs[:, unit]] |= needs[unit]
    fates = _STAYS * needs[staying].any(0).astype(np.int8)
    # meeting[clause, unit] is the fate of that unit which meets the clause.
    others = [clause for clause in others if set(clause.given).isdisjoint(clause.any_of)]
    meeting = np.zeros((len(others), size), np.int8)
    for row, clause in zip(meeting, others, strict=True):
        row[list(clause.given)], row[list(clause.any_of)] = _GOES, _STAYS
    lasts = np.array([max((*clause.given, *clause.any_of)) for clause in others], np.int64)
    penalties = np.array([clause.penalty for clause in others], float)

    coarse = -(-costs // (int(costs.sum()) // MOST_LENGTHS + 1))
    width = width or min(max(_HYPOTHESES // (int(coarse.sum()) + 1), _NARROWEST), _WIDEST)
    fates, scores = _search(tree, policy, coarse, fates, needs, meeting, lasts, penalties, width)
    masks = fates[scores > -np.inf] == _STAYS
    totals, rows = np.unique(masks @ costs, return_index=True)
    masks, scores = masks[rows], scores[scores > -np.inf][rows]
    broken = ~(np.where(masks, _STAYS, _GOES)[:, None] == meeting).any(2)
    return Frontier(masks, totals, scores, np.where(broken, penalties, 0).sum(1))


def decode_greedily(tree: Input, policy: Policy) -> Array:
    """The units that stay if the machine always takes its most probable way forward."""
    size, width = len(tree.firsts) - 1, len(start_state())
    mask, state = np.zeros(size, bool), start_state()
    stack, free = np.empty((size * (_MOST_REDUCTIONS + 2), 3), np.int64), 0
    states, scores = np.empty((len(tree.nodes) + 1, width), np.int64), np.empty(len(tree.nodes) + 1)
    features = np.empty(tree.features.shape[1] + len(STACK_FEATURES), np.int64)
    while (position := state[_POSITION]) < size:
        free = _ways_forward(state, stack, free, tree, policy, features, states, scores)
        way = scores[: tree.firsts[position + 1] - tree.firsts[position] + 1].argmax()
        mask[position], state = way == 0, states[way].copy()
    return mask


@compiled
def _ways_forward(
    state: Array,
    stack: Array,
    free: int,
    tree: Input,
    policy: Policy,
    features: Array,
    states: Array,
    scores: Array,
) -> int:
    """The best way to SHIFT, in row 0, and to DROP each constituent that starts here. Returns `free`.

    Before either, the machine may ASSIGNTYPE and REDUCE. It tries only the likeliest of those actions.
    """
    first = tree.firsts[state[_POSITION]]
    ways = tree.firsts[state[_POSITION] + 1] - first + 1
    scores[:ways] = -np.inf
    spent, worst = 0.0, -np.inf
    for _ in range(_MOST_REDUCTIONS + 1):
        describe(state, stack, tree, features)
        leaf = classify(policy.tests, policy.answers, features)
        action = policy.favourites[leaf, ASSIGNTYPE]
        if state[_ACTIONS] != 0:
            action, worst = policy.favourites[leaf, REDUCE], 0.0
            for way in range(ways):
                score = spent + policy.scores[leaf, tree.nodes[first + way - 1, _DROP] if way else 0]
                if score > scores[way]:
                    scores[way] = score
                    for column in range(len(state)):
                        states[way, column] = state[column]
                worst = min(worst, scores[way])
        spent += policy.scores[leaf, action]
        if spent <= worst or policy.actions[action, 2] > state[_SIZE]:
            break
        act(state, stack, free, tree, policy.actions, action, NONE)
        free += 1
    for way in range(ways):
        node = first + way - 1
        act(states[way], stack, free, tree, policy.actions, tree.nodes[node, _DROP] if way else 0, node)
    return free + 1


@compiled
def _search(
    tree: Input,
    policy: Policy,
    costs: Array,
    first_fates: Array,
    needs: Array,
    meeting: Array,
    lasts: Array,
    penalties: Array,
    width: int,
) -> tuple[Array, Array]:
    """A hypothesis has a fate for each unit: those it has passed, and those that its decisions imply."""
    size, lengths, state = len(costs), costs.sum() + 1, start_state()
    # The last place of each beam is for keeping everything, which is never pruned.
    shape = (size + 1, lengths, width + 1)
    scores = np.full(shape, -np.inf)
    states, fates = np.empty((*shape, len(state)), np.int64), np.empty((*shape, size), np.int8)
    stack, free = np.empty((scores.size * (_MOST_REDUCTIONS + 2), 3), np.int64), 0
    ways, gains = np.empty((len(tree.nodes) + 1, len(state)), np.int64), np.empty(len(tree.nodes) + 1)
    features = np.empty(tree.features.shape[1] + len(STACK_FEATURES), np.int64)
    fate = np.empty(size, np.int8)
    scores[0, 0, width] = 0.0
    _copy(state, states[0, 0, width])
    _copy(first_fates, fates[0, 0, width])
    for position in range(size):
        first = tree.firsts[position]
        for length, place in np.ndindex(lengths, width + 1):
            if scores[position, length, place] == -np.inf:
                continue
            free = _ways_forward(
                states[position, length, place], stack, free, tree, policy, features, ways, gains
            )
            for way in range(tree.firsts[position + 1] - first + 1):
                end, longer = ways[way, _POSITION], length + (0 if way else costs[position])
                _copy(fates[position, length, place], fate)
                score = scores[position, length, place] + gains[way]
                score -= _decide(fate, position, end, way == 0, needs, meeting, lasts, penalties)
                is_whole = place == width and way == 0
                target = width if is_whole else _rival(scores[end, longer], fates[end, longer], fate, end)
                if score > scores[end, longer, target]:
                    scores[end, longer, target] = score
                    _copy(ways[way], states[end, longer, target])
                    _copy(fate, fates[end, longer, target])

    best_fates, best = np.zeros((lengths, size), np.int8), np.full(lengths, -np.inf)
    for length, place in np.ndindex(lengths, width + 1):
        if scores[size, length, place] > best[length]:
            best[length] = scores[size, length, place]
            _copy(fates[size, length, place], best_fates[length])
    return best_fates, best


@compiled
def _decide(
    fate: Array,
    start: int,
    end: int,
    keep: bool,
    needs: Array,
    meeting: Array,
    lasts: Array,
    penalties: Array,
) -> float:
    """Keep or drop these units, and all that follows from it. Returns the penalty."""
    wanted = _STAYS if keep else _GOES
    for unit in range(start, end):
        if fate[unit] == -wanted:
            return np.inf
        for other in range(unit, len(fate) if fate[unit] != wanted else 0):
            if needs[unit, other] if keep else needs[other, unit]:
                fate[other] = wanted
    penalty = 0.0
    for clause in range(len(lasts)):
        if start <= lasts[clause] < end:
            unit = lasts[clause]
            while unit >= 0 and meeting[clause, unit] != fate[unit]:
                unit -= 1
            penalty += penalties[clause] if unit < 0 else 0.0
    return penalty


@compiled
def _rival(scores: Array, fates: Array, fate: Array, end: int) -> int:
    """The place in a beam to compete for: that of the same compression, or else the worst."""
    worst = 0
    for place in range(len(scores) - 1):
        unit = end - 1
        while scores[place] > -np.inf and unit >= 0 and fates[place, unit] == fate[unit]:
            unit -= 1
        if unit < 0:
            return place
        worst = place if scores[place] < scores[worst] else worst
    return worst


@compiled
def _copy(source: Array, target: Array) -> None:
    for at in range(len(source)):
        target[at] = source[at]
