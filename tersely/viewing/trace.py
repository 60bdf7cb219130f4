"""Compress as usual, and note what the method was asked and what it answered."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from tersely.budget import Budget, Measure
from tersely.constraints import Clause
from tersely.discourse.in_context import InContext
from tersely.document import Document, Selection
from tersely.guards.links import Link
from tersely.methods.method import Method, Proposal
from tersely.outcome import Outcome
from tersely.selection import compress_documents
from tersely.sharing import Offer
from tersely.syntax.sentence import Sentence


class Proposed(NamedTuple):
    clauses: Sequence[Clause]  # the method's own too
    proposal: Proposal


class Shared(NamedTuple):
    offers: Sequence[Offer]
    links: Sequence[Link]
    allowance: int
    rows: list[int]
    references: Sequence[Link]  # from a pronoun's sentence to its antecedent's


@dataclass
class Trace:
    """Of one run of a method. A sentence that needed no cut was never proposed."""

    method: Method
    proposed: dict[Sentence, Proposed] = field(default_factory=dict)
    shared: list[Shared] = field(default_factory=list)  # once for each recount
    own_weights: bool = False


def trace_compression(
    document: Document, method: Method, budget: Budget, measure: Measure
) -> tuple[Outcome, Trace]:
    """The trace is of the last run, where a method revises its choice."""
    traces = [Trace(method)]
    (outcome,) = compress_documents([document], cast(Method, _Recorder(traces)), budget, measure)
    return outcome, traces[-1]


class _Recorder:
    """Stands in for the method of the last of `traces`."""

    def __init__(self, traces: list[Trace]) -> None:
        self._traces, self._trace, self._method = traces, traces[-1], traces[-1].method

    def __getattr__(self, name: str) -> Any:
        return getattr(self._method, name)

    def within(self, documents: Sequence[Document]) -> "_Recorder":
        return self._follow(self._method.within(documents))

    def revise(self, selections: Sequence[Selection]) -> "_Recorder | None":
        revised = self._method.revise(selections)
        return None if revised is None else self._follow(revised)

    def propose(self, sentence: Sentence, clauses: Sequence[Clause], costs: NDArray[np.int64]) -> Proposal:
        in_force = self._method.constrain(sentence, list(clauses))
        proposal = self._method.propose(sentence, clauses, costs)
        self._trace.proposed[sentence] = Proposed(in_force, proposal)
        return proposal

    def weigh(self, sentences: Sequence[Sentence]) -> list[NDArray[np.float64]] | None:
        weights = self._method.weigh(sentences)
        self._trace.own_weights = weights is not None
        return weights

    def share(
        self, offers: Sequence[Offer], links: Sequence[Link], allowance: int, measure: Measure
    ) -> list[int]:
        rows = self._method.share(offers, links, allowance, measure)
        references = self._method.links if isinstance(self._method, InContext) else ()
        self._trace.shared.append(Shared(offers, links, allowance, rows, references))
        return rows

    def _follow(self, method: Method) -> "_Recorder":
        self._traces.append(Trace(method))
        return _Recorder(self._traces)
