"""What every method gives: a sentence's best compression of each length, under its constraints."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.frontier import Frontier
from tersely.methods.model_folder import ModelFolder
from tersely.syntax.sentence import Sentence


@dataclass(frozen=True, slots=True)
class Proposal:
    frontier: Frontier
    preferred: int  # the row to take when there is no budget
    keep_chances: NDArray[np.float64] | None = None  # for each unit, where the method has probabilities


@dataclass(frozen=True, kw_only=True)
class Setup:
    model: ModelFolder | None
    style: str
    guards: bool
    options: dict[str, Any]


class Method(ABC):
    """Built once a process, and shared by threads."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @abstractmethod
    def propose(
        self, sentence: Sentence, clauses: Sequence[Clause], costs: NDArray[np.int64]
    ) -> Proposal: ...

    def weigh(self, sentences: Sequence[Sentence]) -> list[NDArray[np.float64]] | None:
        """Each unit's worth when a budget is shared. None leaves that to its importance in the document."""
        return None
