"""What every method gives: a sentence's best compression of each length, under its constraints."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.frontier import Frontier
from tersely.methods.model_folder import ModelFolder
from tersely.syntax.sentence import Sentence

if TYPE_CHECKING:
    from tersely.budget import Measure
    from tersely.discourse.analysis import Discourse
    from tersely.document import Document, Selection
    from tersely.guards.links import Link
    from tersely.sharing import Offer

RELAXED, TIMED_OUT = "relaxed", "timed-out"


class Choice(NamedTuple):
    keep: list[bool]
    flags: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Proposal:
    frontier: Frontier
    preferred: int  # the row to take when there is no budget
    keep_chances: NDArray[np.float64] | None = None  # for each unit, where the method has probabilities
    # For a method that flags its rows, or that solves only those that are chosen. It must repeat its answers.
    settle: Callable[[int | None], Choice] | None = None

    def choose(self, row: int | None) -> Choice:
        """A row of the frontier, or None where there is no budget."""
        if self.settle:
            return self.settle(row)
        return Choice(self.frontier.masks[self.preferred if row is None else row].tolist())


@dataclass(frozen=True, kw_only=True)
class Setup:
    model: ModelFolder | None
    style: str
    guards: bool
    options: dict[str, Any]
    language_model: str | None = None  # a path; None is the shipped one


class Method(ABC):
    """Built once a process, and shared by threads."""

    reads_whole = False  # whether, with no budget, `allow` is to be asked for the document's length
    keeps_everything = False  # whether it leaves every text as it is, whatever the budget
    discourses: Sequence["Discourse"] = ()  # those that `within` has analysed, so that it is done once

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def within(self, documents: Sequence["Document"]) -> "Method":
        """The method for these documents, which share a budget. One that reads context returns a copy."""
        return self

    def constrain(self, sentence: Sentence, clauses: Sequence[Clause]) -> list[Clause]:
        """The clauses in force: those given, and the method's own."""
        return list(clauses)

    @abstractmethod
    def propose(
        self, sentence: Sentence, clauses: Sequence[Clause], costs: NDArray[np.int64]
    ) -> Proposal: ...

    def weigh(self, sentences: Sequence[Sentence]) -> list[NDArray[np.float64]] | None:
        """Each unit's worth when a budget is shared. None leaves that to its importance in the document."""
        return None

    def allow(self, offers: Sequence["Offer"]) -> int | None:
        """With no budget: the words that the whole document keeps. None leaves each sentence its own."""
        return None

    def share(
        self, offers: Sequence["Offer"], links: Sequence["Link"], allowance: int, measure: "Measure"
    ) -> list[int]:
        """Under a document's budget: each sentence's row of its frontier, or DROPPED, in reading order."""
        from tersely.sharing import share_budget

        return share_budget(offers, links, allowance, measure)

    def revise(self, selections: Sequence["Selection"]) -> "Method | None":
        """Given what each document keeps, the method to run again, or None if that will do."""
        return None

    def record(self, selections: Sequence["Selection"]) -> Mapping[Sentence, Sequence[str]]:
        """Given what each document keeps in the end, more flags for some of its sentences."""
        return {}
