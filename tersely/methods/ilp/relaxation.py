"""Give up rules, the weakest first: those that contradict stronger ones, and those that overrun a budget."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tersely.constraints import HARD, Clause
from tersely.decoders.automaton import Array, build_automaton
from tersely.decoders.frontier import Frontier
from tersely.decoders.sequence import Scorer, decode_sequence
from tersely.errors import TerselyError
from tersely.methods.ilp.rules import Rule

# Added to a row's penalty for each stage, so that sharing takes such a row only for want of another.
_RELAXING_PENALTY = 20.0


class Solution(NamedTuple):
    frontier: Frontier
    stages: list[int]  # for each row, the first that allows so short a compression
    exact: bool


def reconcile(size: int, clauses: Sequence[Clause], rules: list[Rule]) -> list[Rule]:
    """Those of `rules`, which come strongest first, that contradict neither `clauses` nor a stronger one."""

    def allowed(chosen: list[Rule]) -> bool:
        added = [clause for rule in chosen for clause in rule]
        # Unless a clause only asks for a deletion, keeping everything meets them all.
        return all(clause.any_of for clause in added) or build_automaton(size, [*clauses, *added]).allows_any

    if allowed(rules):
        return rules
    accepted: list[Rule] = []
    for rule in rules:
        if allowed([*accepted, rule]):
            accepted.append(rule)
    return accepted


def make_stages(clauses: Sequence[Clause], rules: list[Rule]) -> list[list[Clause]]:
    """All the clauses; then without the rules of the weakest reason; and so on, until none is left."""
    stages = [list(clauses)]
    for _, same in groupby(rules, key=lambda rule: rule[0].reason):
        stages.append(stages[-1] + [clause for rule in same for clause in rule])
    return stages[::-1]


def solve_stages(scorer: Scorer, costs: Array, stages: list[list[Clause]], most_cells: int) -> Solution:
    """Each stage adds the rows that are shorter than any before it."""

    def solve(stage: int) -> tuple[Frontier, bool]:
        return decode_sequence(scorer, costs, stages[stage], most_cells=most_cells)

    loosest = solve(len(stages) - 1)
    parts: list[tuple[Array, ...]] = []
    origins: list[int] = []
    shortest, exact = np.inf, True
    for stage in range(len(stages)):
        frontier, is_exact = loosest if stage == len(stages) - 1 else solve(stage)
        exact &= is_exact
        if new := int((frontier.costs < shortest).sum()):
            _verify(frontier.masks[:new], stages[stage])
            penalties = frontier.penalties + stage * _RELAXING_PENALTY
            parts.insert(
                0, tuple(one[:new] for one in (frontier.masks, frontier.costs, frontier.scores, penalties))
            )
            origins[:0] = [stage] * new
            shortest = frontier.costs[0]
        if shortest <= loosest[0].costs[0]:
            break
    return Solution(Frontier(*map(np.concatenate, zip(*parts, strict=True))), origins, exact)


def _verify(masks: Array, clauses: Sequence[Clause]) -> None:
    """Check every row at once: a unit's number has a bit for each row that keeps it."""
    kept = [int.from_bytes(column.tobytes(), "little") for column in np.packbits(masks.T, 1, "little")]
    for given, any_of, reason, penalty in clauses:
        broken = 2 ** len(masks) - 1 if penalty == HARD else 0
        for at in given:
            broken &= kept[at]
        for at in any_of:
            broken &= ~kept[at]
        if broken:
            raise TerselyError(
                f"The compiled solver broke a constraint ({reason}). Please report this sentence."
            )
