"""The program as the paper writes it, in PuLP, solved by HiGHS. Numbers are those of P06-2019.

    y_i    1 if unit i stays             p_i   1 if word i starts the compression
    x_ijk  1 if words i, j, k are next   q_ij  1 if words i, j end it
           to each other in it

Word 0 is the start. In the names of the variables, units and words are counted from 1.
"""

import math
import time
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import highspy
import pulp

from tersely.constraints import HARD, Clause
from tersely.errors import TerselyError
from tersely.methods.ilp.linear import Row
from tersely.methods.trigram import Objective, Weights

# Handing a program to HiGHS can't be interrupted. It takes up to this many times as long as building it.
_HANDOVER = 4

Terms = list[tuple[Any, float]]
Export = Callable[[pulp.LpProblem], None]


class Answer(NamedTuple):
    keep: list[bool] | None  # None if nothing is allowed, or nothing was found in time
    proven: bool


class _OutOfTime(Exception):
    pass


class _Highs(pulp.HiGHS):
    """Its clock runs to a deadline, and so counts the handover too."""

    def __init__(self, deadline: float) -> None:
        super().__init__(msg=False, gapRel=0, gapAbs=1e-7, threads=1)
        self._deadline = deadline

    def callSolver(self, lp: Any) -> None:
        lp.solverModel.setOptionValue("time_limit", max(self._deadline - time.monotonic(), 1e-3))
        super().callSolver(lp)
        if lp.solverModel.getModelStatus() == highspy.HighsModelStatus.kNotset:
            # HiGHS won't start if the caller has run it on another number of threads. 0 accepts that number.
            lp.solverModel.setOptionValue("threads", 0)
            super().callSolver(lp)


class Program:
    """The variables y, under clauses and linear constraints."""

    def __init__(self, size: int, clauses: Sequence[Clause], rows: Sequence[Row]) -> None:
        self.problem = pulp.LpProblem("compression", pulp.LpMaximize)
        self.y = [self.variable(f"y_{at + 1}") for at in range(size)]
        self.gains: Terms = [(y, 0.0) for y in self.y]
        self._hard, self._rows = [clause for clause in clauses if clause.penalty == HARD], rows
        for number, clause in enumerate(clauses):
            terms = [(self.y[at], 1.0) for at in set(clause.any_of)]
            terms += [(self.y[at], -1.0) for at in set(clause.given)]
            name = f"{clause.reason.replace(' ', '_')}_{number}"
            if clause.penalty != HARD:
                terms.append((broken := self.variable(f"broken_{name}"), 1.0))
                self.gains.append((broken, -clause.penalty))
            self.require(name, terms, 1 - len(set(clause.given)), math.inf)
        for number, row in enumerate(rows):
            terms = [(self.y[at], factor) for at, factor in row.factors.items()]
            self.require(f"linear_{number}", terms, row.least, row.most)

    def variable(self, name: str) -> Any:
        return self.problem.add_variable(name, cat=pulp.LpBinary)

    def require(self, name: str, terms: Terms, least: float, most: float) -> None:
        total = _sum(terms)
        if least == most:
            self.problem += total == least, name
            return
        if least > -math.inf:
            self.problem += total >= least, name
        if most < math.inf:
            self.problem += total <= most, f"{name}_most"

    def allows(self, keep: Sequence[bool]) -> bool:
        return all(one.holds(keep) for one in self._hard) and all(one.holds(keep) for one in self._rows)

    def solve(self, deadline: float, export: Export | None = None) -> Answer:
        self.problem += _sum(self.gains)
        if export:
            export(self.problem)
        self.problem.solve(_Highs(deadline))
        # PuLP calls a run that was stopped optimal, so HiGHS itself is asked.
        status = self.problem.solverModel.getModelStatus()
        if status == highspy.HighsModelStatus.kInfeasible:
            return Answer(None, True)
        keep = [(y.varValue or 0) > 0.5 for y in self.y]
        if status == highspy.HighsModelStatus.kTimeLimit:
            return Answer(keep if self.allows(keep) else None, False)
        if status != highspy.HighsModelStatus.kOptimal or not self.allows(keep):
            raise TerselyError(f"HiGHS gave no allowed answer ({status.name}). Try the solver 'compiled'.")
        return Answer(keep, True)


def solve_program(
    objective: Objective,
    weights: Weights,
    clauses: Sequence[Clause],
    rows: Sequence[Row],
    deadline: float,
    export: Export | None = None,
) -> Answer:
    """`deadline` is on the clock of `time.monotonic`."""
    started = time.monotonic()
    unary = objective.unary(weights)
    program = Program(len(unary), clauses, rows)
    program.gains += zip(program.y, unary.tolist(), strict=True)
    try:
        _add_trigrams(
            program, objective, weights["language"], started + (deadline - started) / (1 + _HANDOVER)
        )
    except _OutOfTime:
        return Answer(None, False)
    return program.solve(deadline, export)


def _add_trigrams(program: Program, objective: Objective, weight: float, deadline: float) -> None:
    """The language model's part of the objective (1), and the sequential constraints (3) to (7)."""
    scores, end = weight * objective.trigrams, len(objective.positions) + 1
    words = range(1, end)
    # For each word, the variables in which it comes first, in the middle and last.
    first: list[Terms] = [[] for _ in range(end)]
    middle: list[Terms] = [[] for _ in range(end)]
    last: list[Terms] = [[] for _ in range(end)]
    starts: Terms = []
    endings: Terms = []
    for k in words:
        p = program.variable(f"p_{k}")
        program.gains.append((p, float(scores[0, 0, k])))
        for terms in (starts, last[k]):
            terms.append((p, 1))
    for i, j in combinations(range(end), 2):
        if time.monotonic() > deadline:
            raise _OutOfTime
        q = program.variable(f"q_{i}_{j}")
        program.gains.append((q, float(scores[i, j, end])))
        for terms in (endings, first[i], middle[j], first[j]):
            terms.append((q, 1))
        for k in range(j + 1, end):
            x = program.variable(f"x_{i}_{j}_{k}")
            program.gains.append((x, float(scores[i, j, k])))
            for terms in (first[i], middle[j], last[k]):
                terms.append((x, 1))

    program.require("one_start", starts, 1, 1)
    for k in words:
        y = program.y[objective.positions[k - 1]]
        for place, variables in (("last", last), ("middle", middle), ("first", first)):
            program.require(f"{place}_{k}", [*variables[k], (y, -1)], 0, 0)
    program.require("one_end", endings, 1, 1)


def _sum(terms: Terms) -> Any:
    return pulp.lpSum(factor * variable for variable, factor in terms)
