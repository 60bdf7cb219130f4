"""Φ(l, j, k): the features of keeping j and k next to each other, and so of dropping all between them.

Position 0 is -START-, 1 to n are the sentence's units, and n + 1 is -END-.
"""

from typing import NamedTuple

import numpy as np

from tersely.decoders.automaton import Array
from tersely.decoders.compiled import compiled

SLOTS = 2**20
# WORD_BONUS is no feature: with no budget, it is added for each kept word.
UNUSED, WORD_BONUS, LANGUAGE, MISMATCHED_BRACKET, WHOLE_PARENTHETICAL, FIRST_HASHED = range(6)
_EARLIER_TAG, _BOTH_TAGS, _TAGS_AND_DROPPED = range(3)
_EITHER_WAY = 2  # beside 0 and 1, for whether the two words were adjacent in the source


class Features(NamedTuple):
    """Rows of slots are padded with UNUSED."""

    tags: Array  # [position]: a hash
    kept: Array  # [2 * position + whether the word before it is kept]: slots
    dropped: Array  # [position]: slots
    spans: Array  # [node]: its first and last position, and its parent's
    constituents: Array  # [node]: slots
    partners: Array  # [position]: a bracket's other half, or -1
    language: Array  # [j, k]: the value of the feature LANGUAGE; empty if it isn't used


def score_gaps(features: Features, weights: Array) -> Array:
    """[j, k] is w · Φ(l, j, k), for j < k."""
    table = _score_gaps(*features[:-1], weights)
    return table + weights[LANGUAGE] * features.language if len(features.language) else table


def count_features(features: Features, masks: Array) -> tuple[Array, Array]:
    """The slots that any of these compressions uses, and each one's values there."""
    slots, owners = _list_features(*features[:-1], masks)
    slots, columns = np.unique(np.r_[LANGUAGE, slots], return_inverse=True)
    counts = np.bincount(owners * len(slots) + columns[1:], minlength=len(masks) * len(slots))
    values = counts.reshape(len(masks), -1).astype(float)
    for row, mask in zip(values, masks if len(features.language) else (), strict=False):
        path = np.flatnonzero(np.r_[True, mask, True])
        row[columns[0]] = features.language[path[:-1], path[1:]].sum()
    return slots, values


@compiled
def _slot(template: int, first: int, second: int, third: int) -> int:
    mixed = template
    for part in (first, second, third):
        mixed = (mixed * 1_000_003 + part) % 2_147_483_647
    return FIRST_HASHED + mixed % (SLOTS - FIRST_HASHED)


@compiled
def _append(slots: Array, count: int, rows: Array, row: int) -> int:
    for column in range(rows.shape[1]):
        if rows[row, column] != UNUSED:
            slots[count] = rows[row, column]
            count += 1
    return count


@compiled
def _gap(
    tags: Array,
    kept: Array,
    dropped: Array,
    spans: Array,
    constituents: Array,
    partners: Array,
    j: int,
    k: int,
    slots: Array,
    count: int,
) -> int:
    """Write the slots of Φ(l, j, k) from `count` on, and return where they end."""
    adjacent = int(k == j + 1)
    count = _append(slots, count, kept, 2 * k + adjacent)
    for way in (adjacent, _EITHER_WAY):
        slots[count] = _slot(_EARLIER_TAG, way, tags[j], 0)
        slots[count + 1] = _slot(_BOTH_TAGS, way, tags[j], tags[k])
        count += 2
    mismatched = False
    for at in range(j + 1, k):
        slots[count] = _slot(_TAGS_AND_DROPPED, tags[j], tags[k], tags[at])
        count = _append(slots, count + 1, dropped, at)
        mismatched |= partners[at] >= 0 and not j < partners[at] < k
    if mismatched:
        slots[count] = MISMATCHED_BRACKET
        count += 1
    if k > j + 2 and partners[j + 1] == k - 1:
        slots[count] = WHOLE_PARENTHETICAL
        count += 1
    for node in range(0 if adjacent else len(spans)):
        if j < spans[node, 0] and spans[node, 1] < k and not (j < spans[node, 2] and spans[node, 3] < k):
            count = _append(slots, count, constituents, node)
    return count


@compiled
def _room(kept: Array, dropped: Array, constituents: Array) -> int:
    """More slots than any compression has."""
    return len(dropped) * (kept.shape[1] + dropped.shape[1] + constituents.shape[1] + 8)


@compiled
def _score_gaps(
    tags: Array,
    kept: Array,
    dropped: Array,
    spans: Array,
    constituents: Array,
    partners: Array,
    weights: Array,
) -> Array:
    table = np.zeros((len(tags), len(tags)))
    slots = np.empty(_room(kept, dropped, constituents), np.int32)
    for k in range(len(tags)):
        for j in range(k):
            total = 0.0
            for at in range(
                _gap(tags, kept, dropped, spans, constituents, partners, j, k, slots, np.int64(0))
            ):
                total += weights[slots[at]]
            table[j, k] = total
    return table


@compiled
def _list_features(
    tags: Array, kept: Array, dropped: Array, spans: Array, constituents: Array, partners: Array, masks: Array
) -> tuple[Array, Array]:
    slots = np.empty(len(masks) * _room(kept, dropped, constituents), np.int32)
    owners = np.empty(len(slots), np.int64)
    count = np.int64(0)
    for row in range(len(masks)):
        j, first = 0, count
        for k in range(1, len(tags)):
            if k == len(tags) - 1 or masks[row, k - 1]:
                count = _gap(tags, kept, dropped, spans, constituents, partners, j, k, slots, count)
                j = k
        for at in range(first, count):
            owners[at] = row
    return slots[:count], owners[:count]
