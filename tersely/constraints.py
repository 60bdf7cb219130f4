"""Constraints are data: clauses over the positions of a sentence's units. Any method can take them."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

HARD = math.inf


class Clause(NamedTuple):
    """If every unit of `given` stays, one of `any_of` must. A clause with a finite penalty may be broken.

    Penalties are on the scale of one word's probability of being kept.
    """

    given: Sequence[int]
    any_of: Sequence[int]
    reason: str
    penalty: float = HARD

    def holds(self, keep: Sequence[bool]) -> bool:
        return not all(keep[at] for at in self.given) or any(keep[at] for at in self.any_of)


class Constraints(list[Clause]):
    """Each clause added here asks for something to stay, so the whole sentence always meets them all."""

    def keep(self, unit: int, reason: str) -> None:
        self.append(Clause((), (unit,), reason))

    def need(self, unit: int, needed: int, reason: str, penalty: float = HARD) -> None:
        self.append(Clause((unit,), (needed,), reason, penalty))

    def need_any(
        self, given: Sequence[int], any_of: Sequence[int], reason: str, penalty: float = HARD
    ) -> None:
        self.append(Clause(given, any_of, reason, penalty))

    def tie(self, units: Iterable[int], reason: str) -> None:
        """They stay or go together."""
        for left, right in pairwise(units):
            self.append(Clause((left,), (right,), reason))
            self.append(Clause((right,), (left,), reason))
