"""Make any method keep a sentence's discourse constraints at every length where they fit.

They reach it as soft clauses whose penalties dwarf its scores. So one search gives every length, and at each
the fewest of them are broken, the weakest first.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.frontier import Frontier
from tersely.discourse.analysis import ANTECEDENT
from tersely.methods.method import Proposal

FOCUS_PENALTY, ANTECEDENT_PENALTY = 200.0, 10_000.0
# How far a row relaxes the constraints.
NONE, FOCUS, REFERENCE = 0, 1, 2

# What sharing is charged for each. It is less than `ilp` charges to give up a rule of grammar.
_CHARGES = np.array([0.0, 9.0, 18.0])
_NEEDLESS_CHARGE = 1000.0


def _broken(masks: NDArray[np.bool_], clause: Clause) -> NDArray[np.bool_]:
    return np.asarray(masks[:, clause.given].all(1) & ~masks[:, clause.any_of].any(1))


def relaxations(masks: NDArray[np.bool_], clauses: Sequence[Clause]) -> NDArray[np.int64]:
    """For each row: NONE, FOCUS or REFERENCE."""
    levels = np.full(len(masks), NONE)
    for clause in clauses:
        level = REFERENCE if clause.reason == ANTECEDENT else FOCUS
        levels = np.maximum(levels, level * _broken(masks, clause))
    return levels


def reprice(proposal: Proposal, clauses: Sequence[Clause]) -> Proposal:
    """Put the penalties of the discourse `clauses` on the scale that sharing uses."""
    frontier = proposal.frontier
    levels = relaxations(frontier.masks, clauses)
    if not levels.any():
        return proposal
    paid = sum(clause.penalty * _broken(frontier.masks, clause) for clause in clauses)
    own = np.maximum(frontier.penalties - paid, 0)
    charges = _CHARGES[levels]
    for level in (FOCUS, REFERENCE):
        # Nothing is relaxed merely to fill a budget, where a shorter row that reads about as well would do.
        shorter = np.minimum.accumulate(np.where(levels < level, own, np.inf))
        charges[(levels == level) & (shorter <= own + _CHARGES[FOCUS])] = _NEEDLESS_CHARGE
    scores = frontier.scores + frontier.penalties - own - charges
    repriced = replace(proposal, frontier=Frontier(frontier.masks, frontier.costs, scores, own + charges))
    if levels[proposal.preferred] == levels.min():
        return repriced
    distances = np.abs(frontier.costs - frontier.costs[proposal.preferred])
    preferred = int(np.lexsort((distances, levels))[0])
    return replace(
        repriced, preferred=preferred, settle=lambda row: proposal.choose(preferred if row is None else row)
    )
