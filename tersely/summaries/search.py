"""Stack decoding of a summary: for each sentence in turn, drop it or take one of its compressions.

    value = sum over kept sentences of (base + the gain of each fact that is new to the summary - charges)

Each sentence is judged against what the summary holds before it. Partial summaries of one length share a
stack, and the best few of each stack go on. With stacks wide enough the search is exact.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tersely.decoders.knapsack import DROPPED

STACK_WIDTH = 3

Rows = NDArray[np.bool_]


class Need(NamedTuple):
    """These rows pay unless one of the facts came before: anywhere, or else in the last kept sentence."""

    rows: Rows
    facts: Sequence[Hashable]
    missing: float
    distant: float


@dataclass
class Stage:
    """A sentence, with a row for each of its compressions."""

    costs: NDArray[np.int64]
    base: NDArray[np.float64]
    facts: Sequence[Hashable]
    states: Rows  # [rows, facts]
    gains: NDArray[np.float64]  # [rows, facts]
    needs: Sequence[Need] = ()
    requires: Sequence[int] = ()  # other stages, earlier or later
    clashes: Mapping[int, Rows] = field(default_factory=dict)  # with earlier stages: [their rows, our rows]
    required: bool = False


def search(
    stages: Sequence[Stage],
    limit: int,
    known: Collection[Hashable] = (),
    latest: Collection[Hashable] = (),
    width: int = STACK_WIDTH,
) -> list[int] | None:
    """Each stage's row, or DROPPED; None if no summary is found. An empty one is the last resort.

    `known` are the facts of a summary that this continues, and `latest` those of its last sentence.
    """
    numbers: dict[Hashable, int] = {}
    for stage in stages:
        for fact in (*stage.facts, *(fact for need in stage.needs for fact in need.facts)):
            numbers.setdefault(fact, len(numbers))
    said = np.array([[fact in known for fact in numbers]], bool)
    recent = np.array([[fact in latest for fact in numbers]], bool)
    rows = np.full((1, len(stages)), DROPPED)
    owed = np.array([[stage.required for stage in stages]], bool)
    lengths, values = np.zeros(1, np.int64), np.zeros(1)
    least = np.array([stage.costs.min() for stage in stages])

    for index, stage in enumerate(stages):
        columns = [numbers[fact] for fact in stage.facts]
        gains = stage.base + (1.0 - said[:, columns]) @ stage.gains.T
        for need in stage.needs:
            wanted = [numbers[fact] for fact in need.facts]
            charges = np.where(said[:, wanted].any(1), need.distant * ~recent[:, wanted].any(1), need.missing)
            gains -= np.outer(charges, need.rows)
        for other, clash in stage.clashes.items():
            gains[clash[rows[:, other]] & (rows[:, other, None] != DROPPED)] = -np.inf
        earlier = [other for other in stage.requires if other < index]
        gains[(rows[:, earlier] == DROPPED).any(1)] = -np.inf

        # The last column drops the sentence. Room is set aside for the sentences still owed.
        totals = values[:, None] + np.column_stack([gains, np.where(owed[:, index], -np.inf, 0)])
        sizes = lengths[:, None] + np.append(stage.costs, 0)
        owed[:, index] = False
        owed_if_kept = owed.copy()
        owed_if_kept[:, [other for other in stage.requires if other > index]] = True
        debts = np.column_stack([owed_if_kept @ least, owed @ least]).repeat([len(stage.costs), 1], 1)
        parents, taken = np.nonzero((totals > -np.inf) & (sizes + debts <= limit))
        if not len(parents):
            return None
        stacks = 2 * sizes[parents, taken] + (debts[parents, taken] > 0)
        order = np.lexsort((-totals[parents, taken], stacks))
        order = order[np.arange(len(order)) - np.searchsorted(stacks[order], stacks[order]) < width]
        parents, taken = parents[order], taken[order]

        kept = np.flatnonzero(taken < len(stage.costs))
        values, lengths = totals[parents, taken], sizes[parents, taken]
        rows, said, recent, owed = rows[parents], said[parents], recent[parents], owed[parents]
        rows[kept, index], owed[kept], recent[kept] = taken[kept], owed_if_kept[parents[kept]], False
        recent[kept[:, None], columns] = stage.states[taken[kept]]
        said |= recent
    return rows[np.lexsort((values, (rows != DROPPED).any(1)))[-1]].tolist()
