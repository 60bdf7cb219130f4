"""The solver `pulp`: solve the paper's program at the one length that the budget gave a sentence."""

import math
import time
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tersely.constraints import Clause
from tersely.errors import TerselyError, UsageError
from tersely.methods.ilp.export import write_lp
from tersely.methods.ilp.linear import Row, parse_constraint
from tersely.methods.ilp.program import Export, Program, solve_program
from tersely.methods.method import RELAXED, TIMED_OUT, Choice
from tersely.methods.trigram import Objective, Weights
from tersely.syntax.sentence import Sentence

# Programs over y alone take milliseconds. They get this long whatever the limit, to find what is allowed.
_LEAST_SECONDS = 1.0


class ReferenceSolver:
    def __init__(self, options: Mapping[str, Any], weights: Weights) -> None:
        self._weights, self._seconds = weights, options["time_limit"]
        self._constraints = [parse_constraint(text) for text in options["constraints"]]
        self._folder = Path(options["lp_folder"]).expanduser() if options["lp_folder"] else None
        try:
            if self._folder:
                self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"Can't make the lp_folder {self._folder}: {error.strerror}.") from error

    def solve(
        self,
        sentence: Sentence,
        objective: Objective,
        stages: list[list[Clause]],
        length: Row,
        known: list[bool],
    ) -> Choice:
        """`known` meets the first stage and `length`, though perhaps not the user's constraints."""
        deadline = time.monotonic() + self._seconds
        wanted = [row for one in self._constraints if (row := one.row(sentence))]
        clauses, rows, relaxed = stages[0], wanted, False
        if not all(row.holds(known) for row in wanted):
            most = length._replace(least=-math.inf)
            rows, clauses, known = _make_room(len(sentence), stages, wanted, most, known, deadline)
            found = sum(cost for at, cost in length.factors.items() if known[at])
            is_free = length.most == math.inf
            relaxed = rows != wanted or clauses is not stages[0] or (is_free and found < length.least)
            length = length._replace(least=min(length.least, found), most=math.inf if is_free else found)

        export = self._export(sentence, length)
        answer = solve_program(objective, self._weights, clauses, [length, *rows], deadline, export)
        flags = (RELAXED,) * relaxed
        if answer.proven:
            if answer.keep is None:
                raise TerselyError(
                    "HiGHS found nothing, where something is allowed. Try the solver 'compiled'."
                )
            return Choice(answer.keep, flags)
        best = max(
            answer.keep or known, known, key=lambda keep: objective.value(keep, clauses, self._weights)
        )
        return Choice(best, (*flags, TIMED_OUT))

    def _export(self, sentence: Sentence, length: Row) -> Export | None:
        size = "free" if length.most == math.inf else f"{length.most:.0f}"
        return partial(write_lp, self._folder, sentence, size) if self._folder else None


def _make_room(
    size: int, stages: list[list[Clause]], wanted: list[Row], most: Row, known: list[bool], deadline: float
) -> tuple[list[Row], list[Clause], list[bool]]:
    """The user's constraints that can hold, the first stage that allows them, and its longest compression."""
    deadline = max(deadline, time.monotonic() + _LEAST_SECONDS)

    def longest(clauses: Sequence[Clause], rows: list[Row]) -> list[bool] | None:
        program = Program(size, [clause for clause in clauses if clause.penalty == math.inf], [most, *rows])
        program.gains += [(program.y[at], cost) for at, cost in most.factors.items()]
        return program.solve(deadline).keep

    rows: list[Row] = []
    for row in wanted:
        if longest(stages[-1], [*rows, row]):
            rows.append(row)
    for clauses in stages:
        if keep := longest(clauses, rows):
            return rows, clauses, keep
    return [], stages[0], known
