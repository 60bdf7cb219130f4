"""The best compression of each length, under any clauses, for scores on a tree's rules and on bigrams.

    score(keep) = sum of the rule scores of the phrases that keep a unit
                  + sum(bigram[i, j] for neighbours i, j among the kept words) - penalties of broken clauses

The program runs bottom up over the packed forest of all compressions. A phrase takes its children one at a
time, and an automaton scores the decisions. A chart item is a span with a length and a *key*: the automaton's
state, the first and last kept word, and the clauses that nothing in the span has met.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.compiled import compiled
from tersely.decoders.frontier import Frontier
from tersely.decoders.implications import simplify
from tersely.decoders.sequence import MOST_LENGTHS

# Up to this many items a span, the result is exact. Past it, the best item of each length still stays.
MOST_ITEMS = 3000

Array = NDArray[Any]
State = TypeVar("State", bound=Hashable)

_STATE, _FIRST, _LAST, _UNMET = range(4)  # the columns of a key
_NOTHING, _NO_WORD = -2, -1  # in place of a first or last word


@dataclass
class Forest:
    """Nodes are numbered: the units, then the steps. A phrase is its last step, and the root is last."""

    units: int
    steps: list[tuple[int, int, int, bool]] = field(
        default_factory=list
    )  # so far, child, first state, is last
    targets: list[int] = field(default_factory=list)  # of the arcs: each state's drop, then its keep

    @property
    def state(self) -> int:
        """The number of the state whose arcs are being added."""
        return len(self.targets) // 2

    def add_phrase(
        self, children: Sequence[int], start: State, move: Callable[[int, State, bool], State]
    ) -> int:
        """Each child must adjoin those before it. `move(step, state, keep)` is called once for each arc, in
        the order in which `decode_forest` wants their scores. Returns the phrase's number."""
        states, node = {start: 0}, _NOTHING
        for step, child in enumerate(children):
            self.steps.append((node, child, self.state, step == len(children) - 1))
            following: dict[State, int] = {}
            for state in states:
                for keep in (False, True):
                    self.targets.append(following.setdefault(move(step, state, keep), len(following)))
            states, node = following, self.units + len(self.steps) - 1
        return node


def decode_forest(
    forest: Forest,
    arc_scores: Array,
    costs: Array,
    clauses: Sequence[Clause],
    bigrams: Array | None = None,
    words: Sequence[int] = (),
    most_items: int = MOST_ITEMS,
) -> Frontier:
    """Bigrams see only the units in `words`. Their table has those between the start and the end."""
    ranks = np.full(forest.units, _NO_WORD)
    ranks[list(words)] = range(1, len(words) + 1)
    clauses = simplify(clauses, forest.units)
    # meets[unit, keep, clause]
    meets = np.zeros((forest.units, 2, 64 * (len(clauses) // 64 + 1)), bool)
    places = [(at, 0, index) for index, clause in enumerate(clauses) for at in clause.given]
    places += [(at, 1, index) for index, clause in enumerate(clauses) for at in clause.any_of]
    meets[tuple(np.array(places, np.int64).reshape(-1, 3).T)] = True
    penalties = np.zeros(meets.shape[2])
    penalties[: len(clauses)] = [clause.penalty for clause in clauses]
    step = int(costs.sum()) // MOST_LENGTHS + 1
    masks, scores, paid = _search(
        np.array(forest.steps, np.int64),
        np.array(forest.targets, np.int64),
        arc_scores,
        np.zeros((2, 2)) if bigrams is None else np.ascontiguousarray(bigrams, float),
        ranks,
        -(-costs // step),
        np.packbits(meets, axis=2, bitorder="little").view("<i8"),
        penalties,
        most_items,
    )
    totals, rows = np.unique(masks @ costs, return_index=True)
    return Frontier(masks[rows], totals, scores[rows], paid[rows])


@compiled
def _search(
    steps: Array,
    targets: Array,
    arc_scores: Array,
    bigrams: Array,
    ranks: Array,
    costs: Array,
    meets: Array,
    penalties: Array,
    most_items: int,
) -> tuple[Array, Array, Array]:
    size, words, lengths = len(costs), meets.shape[2], costs.sum() + 1
    # The items of key k are items[ends[k]:ends[k + 1]].
    room = 2 * size + 1 + len(steps) * (most_items + 2 * lengths + 1)
    keys, ends = np.empty((room, _UNMET + words), np.int64), np.empty(room + 1, np.int64)
    items, item_scores = np.empty((room, 3), np.int32), np.empty(room)  # a length, and the two parts
    # For each node: its first key, the end of its keys, its start and end, and its greatest length.
    spans = [(2 * unit, 2 * unit + 2, unit, unit + 1, costs[unit]) for unit in range(size)]
    empty_span = (2 * size, 2 * size + 1, size, 0, 0)
    for key in range(2 * size + 1):
        unit, keep = key // 2, key % 2 == 0 and key < 2 * size  # in each span, keeping everything comes first
        keys[key, _STATE] = 0
        keys[key, _FIRST] = keys[key, _LAST] = ranks[unit] if keep else _NOTHING
        for word in range(words):
            keys[key, _UNMET + word] = ~meets[unit, int(keep), word] if unit < size else -1
        items[key, 0], items[key, 1], item_scores[key], ends[key] = (
            costs[unit] if keep else 0,
            _NOTHING,
            0,
            key,
        )
    key_count = item_count = ends[2 * size + 1] = 2 * size + 1

    # A row for each key, one to build the next in, and for each length the best item whose key had no room.
    rows = most_items + 1 + lengths
    found = np.empty((rows, _UNMET + words), np.int64)
    best, parts = np.empty((rows, lengths)), np.empty((rows, lengths, 2), np.int32)
    closed = np.empty(words, np.int64)
    refund, dropping = 0.0, 0
    for index in range(len(steps)):
        so_far, child, first_state, is_last = steps[index]
        ours, theirs = empty_span if so_far == _NOTHING else spans[so_far], spans[child]
        start, end, longest = min(ours[2], theirs[2]), max(ours[3], theirs[3]), ours[4] + theirs[4]
        # A phrase that keeps nothing uses no rule, so it gets back the scores of dropping each child.
        arc = 2 * (first_state + (0 if so_far == _NOTHING else dropping))
        refund, dropping = (0.0 if so_far == _NOTHING else refund) - arc_scores[arc], targets[arc]
        for word in range(words):  # the clauses that lie wholly in the new span
            closed[word] = -1
            for unit in range(size):
                if not start <= unit < end:
                    closed[word] &= ~(meets[unit, 0, word] | meets[unit, 1, word])

        # Join each item of the phrase so far with each of the child's.
        slots = np.full(4 * min((ours[1] - ours[0]) * (theirs[1] - theirs[0]), most_items) + 1, -1)
        count = spare = 0
        for a in range(ours[0], ours[1]):
            for b in range(theirs[0], theirs[1]):
                arc = 2 * (first_state + keys[a, _STATE]) + (keys[b, _FIRST] != _NOTHING)
                gain = arc_scores[arc]
                for word in range(words):
                    unmet = keys[a, _UNMET + word] & keys[b, _UNMET + word]
                    found[count, _UNMET + word] = unmet & ~closed[word]
                    if unmet & closed[word]:
                        gain -= _sum_bits(unmet & closed[word], penalties, 64 * word)
                if gain == -np.inf:
                    continue
                left, right = (a, b) if ours[2] < theirs[2] else (b, a)
                if keys[left, _LAST] > 0 and keys[right, _FIRST] > 0:
                    gain += bigrams[keys[left, _LAST], keys[right, _FIRST]]
                else:  # one side has no word, so the other has both the first and the last
                    left = right = left if keys[left, _FIRST] > keys[right, _FIRST] else right
                if is_last and keys[left, _FIRST] == _NOTHING:
                    gain += refund
                found[count, _STATE] = 0 if is_last else targets[arc]
                found[count, _FIRST], found[count, _LAST] = keys[left, _FIRST], keys[right, _LAST]
                key = _intern(found, count, slots, most_items)
                if key == most_items and not spare:
                    spare = longest + 2
                    best[key : key + spare, : longest + 1] = -np.inf
                elif key == count < most_items:
                    best[key, : longest + 1] = -np.inf
                    count += 1
                for i in range(ends[a], ends[a + 1]):
                    for j in range(ends[b], ends[b + 1]):
                        length, score = items[i, 0] + items[j, 0], item_scores[i] + item_scores[j] + gain
                        row = key if key < most_items else key + 1 + length
                        if score > best[row, length]:
                            best[row, length], parts[row, length, 0], parts[row, length, 1] = score, i, j
                            for column in range(found.shape[1] if row != key else 0):
                                found[row, column] = found[key, column]

        # Store the best of them in the chart.
        floors, tops = _floors(best, count + spare, longest, most_items)
        first_key, limit = key_count, item_count + most_items + lengths
        for key in range(count + spare):
            for length in range(longest + 1):
                is_whole = key == 0 and length == longest and best[key, length] > -np.inf
                if (
                    is_whole
                    or key == tops[length]
                    or (best[key, length] > floors[length] and item_count < limit)
                ):
                    items[item_count, 1], items[item_count, 2] = parts[key, length, 0], parts[key, length, 1]
                    items[item_count, 0], item_scores[item_count] = length, best[key, length]
                    item_count += 1
            if item_count > ends[key_count]:
                for column in range(found.shape[1]):
                    keys[key_count, column] = found[key, column]
                key_count += 1
                ends[key_count] = item_count
        spans.append((first_key, key_count, start, end, longest))

    winners, scores = np.full(lengths, -1), np.full(lengths, -np.inf)
    for key in range(spans[-1][0], spans[-1][1]):
        first, last = keys[key, _FIRST], keys[key, _LAST]
        for item in range(ends[key], ends[key + 1] if first != _NOTHING else 0):
            score = item_scores[item] + (
                bigrams[0, first] + bigrams[last, -1] if first > 0 else bigrams[0, -1]
            )
            if score > scores[items[item, 0]]:
                winners[items[item, 0]], scores[items[item, 0]] = item, score
    return _read_back(winners, scores, items, meets, penalties)


@compiled
def _intern(found: Array, new: int, slots: Array, most: int) -> int:
    """The first row equal to row `new`, by open addressing. Row `most` is never stored."""
    code = 0
    for column in range(found.shape[1]):
        code = (code ^ (code >> 29) ^ found[new, column]) * 0x2545F4914F6CDD1D
    slot = (code >> 24) % len(slots)
    while slots[slot] >= 0:
        same = True
        for column in range(found.shape[1]):
            same &= found[slots[slot], column] == found[new, column]
        if same:
            return slots[slot]
        slot = (slot + 1) % len(slots)
    if new < most:
        slots[slot] = new
    return new


@compiled
def _floors(best: Array, keys: int, longest: int, most_items: int) -> tuple[Array, Array]:
    """For each length, the score that an item must beat to be kept, and the key of the best item."""
    floors, tops = np.full(longest + 1, -np.inf), np.full(longest + 1, -np.inf)
    top_keys = np.full(longest + 1, -1)
    margin = 64.0
    while margin > 1e-3:
        count = 0
        for key in range(keys):
            for length in range(longest + 1):
                count += best[key, length] > floors[length]
                if best[key, length] > tops[length]:
                    tops[length], top_keys[length] = best[key, length], key
        if count <= most_items:
            break
        margin *= 0.6
        for length in range(longest + 1):
            floors[length] = tops[length] - margin
    return floors, top_keys


@compiled
def _sum_bits(bits: int, penalties: Array, offset: int) -> float:
    total = 0.0
    for bit in range(64):
        if bits >> bit & 1:
            total += penalties[offset + bit]
    return total


@compiled
def _read_back(
    winners: Array, scores: Array, items: Array, meets: Array, penalties: Array
) -> tuple[Array, Array, Array]:
    lengths = [length for length in range(len(winners)) if winners[length] >= 0]
    masks = np.zeros((len(lengths), len(meets)), np.bool_)
    own_scores, paid = np.empty(len(lengths)), np.zeros(len(lengths))
    for row, length in enumerate(lengths):
        own_scores[row] = scores[length]
        pending = [winners[length]]
        while pending:
            item = pending.pop()
            if items[item, 1] != _NOTHING:
                pending.append(items[item, 1])
                pending.append(items[item, 2])
            elif item < 2 * len(meets):
                masks[row, item // 2] = item % 2 == 0
        for word in range(meets.shape[2]):
            unmet = -1
            for unit in range(len(meets)):
                unmet &= ~meets[unit, int(masks[row, unit]), word]
            paid[row] += _sum_bits(unmet, penalties, 64 * word)
    return masks, own_scores, paid
