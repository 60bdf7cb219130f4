"""The `ilp` method: maximize a trigram log-probability plus significance, under linguistic constraints.

    sum of log P(w_k | w_i, w_j) over the compression  +  λ sum of y_i (d / N) I(w_i)

I is the significance score, d the number of clauses above the word, and N the most in its sentence.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.sequence import MOST_CELLS
from tersely.methods.ilp.linear import length_row
from tersely.methods.ilp.relaxation import make_stages, reconcile, solve_stages
from tersely.methods.ilp.rules import Rule, find_rules
from tersely.methods.method import RELAXED, TIMED_OUT, Choice, Proposal, Setup
from tersely.methods.significance import significance
from tersely.methods.trigram import Range, Reals, TrigramMethod, best_row
from tersely.syntax.sentence import ROOT, Sentence

_LEAST_SHARE, _LEAST_WORDS = 0.4, 5
_CLAUSES = frozenset("acl advcl ccomp csubj csubjpass parataxis pcomp relcl xcomp".split())
# The compiled solver counts time in cells of its table, so that it stops at the same point on any machine.
_CELLS_A_SECOND = 50_000_000


class Ilp(TrigramMethod):
    # Only the ratios matter to the paper's objective. The scale weighs it against the soft guards.
    RANGES: ClassVar[dict[str, Range]] = {
        "significance": Range(0, 0.3, 3),
        "language": Range(0.02, 0.1, 0.6),
        "mark": Range(-3, -0.3, 1),
    }

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._reference = None
        if setup.options.get("solver") == "pulp":
            from tersely.methods.ilp.reference import ReferenceSolver

            self._reference = ReferenceSolver(setup.options, self.weights)

    def terms(self, sentence: Sentence) -> dict[str, Reals]:
        depths = _clause_depths(sentence)
        return {
            "significance": depths / depths.max() * significance(sentence, self.counts, self.language_model)
        }

    def rules(self, sentence: Sentence) -> list[Rule]:
        """The strongest first."""
        return find_rules(sentence)

    def least_cost(self, costs: NDArray[np.int64]) -> int:
        words = int(costs.sum())
        return min(max(math.ceil(round(_LEAST_SHARE * words, 6)), _LEAST_WORDS), words)

    def constrain(self, sentence: Sentence, clauses: Sequence[Clause]) -> list[Clause]:
        return self._stages(sentence, clauses)[0][0]

    def propose(self, sentence: Sentence, clauses: Sequence[Clause], costs: NDArray[np.int64]) -> Proposal:
        stages, contradicted = self._stages(sentence, clauses)
        seconds = math.inf if self._reference else self.setup.options["time_limit"]
        cells = int(min(seconds * _CELLS_A_SECOND / len(stages), MOST_CELLS))
        scorer = self.objective(sentence).scorer(self.weights)
        frontier, origins, exact = solve_stages(scorer, costs, stages, cells)
        least = self.least_cost(costs)
        preferred = best_row(frontier, max(least, frontier.costs[origins.index(origins[-1])]))

        # A document's proposals are all held at once, so this must not refer to the scores or the clauses.
        def compiled(chosen: int | None) -> Choice:
            row = preferred if chosen is None else chosen
            relaxed = (
                contradicted or origins[row] > 0 or (chosen is None and int(frontier.costs[row]) < least)
            )
            return Choice(frontier.masks[row].tolist(), (RELAXED,) * relaxed + (TIMED_OUT,) * (not exact))

        reference = self._reference
        if reference is None or not sentence.word_positions:
            return Proposal(frontier, preferred, settle=compiled)

        @cache
        def in_pulp(chosen: int | None) -> Choice:
            row = preferred if chosen is None else chosen
            known, cost = compiled(chosen), int(frontier.costs[row])
            length = length_row(costs, *((min(least, cost), math.inf) if chosen is None else (cost, cost)))
            choice = reference.solve(
                sentence, self.objective(sentence), stages[origins[row] :], length, known.keep
            )
            return Choice(choice.keep, (*{*known.flags} - {TIMED_OUT}, *choice.flags))

        return Proposal(frontier, preferred, settle=in_pulp)

    def _stages(self, sentence: Sentence, clauses: Sequence[Clause]) -> tuple[list[list[Clause]], bool]:
        """The clauses of each stage of relaxation, and whether even the first lacks a rule."""
        clauses, wanted = super().constrain(sentence, clauses), self.rules(sentence)
        rules = reconcile(len(sentence), clauses, wanted)
        return make_stages(clauses, rules), len(rules) < len(wanted)


def _clause_depths(sentence: Sentence) -> Reals:
    """The main clause counts as one."""
    depths = np.ones(len(sentence))
    for at in sentence.top_down:
        if (head := sentence.heads[at]) != ROOT:
            depths[at] = depths[head] + (sentence.relations[at] in _CLAUSES)
    return depths
