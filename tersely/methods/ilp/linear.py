"""Users' own linear constraints, written as text: `tag:JJ + tag:RB <= 1`, or `word:said - word:police <= 0`.

A term counts the kept units that it matches. Terms, signs and factors are separated by spaces.
"""

import math
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tersely.errors import UsageError

if TYPE_CHECKING:
    from tersely.syntax.sentence import Sentence

_NUMBER = r"\d{1,6}(?:\.\d{1,3})?"
_TERM = re.compile(rf"([+-]) (?:({_NUMBER}) )?(?:(word|tag|relation):(\S+)|position:([1-9]\d{{0,5}})) ")
_BOUND = re.compile(rf"(<=|>=|=) (-?{_NUMBER})")
_TOLERANCE = 1e-6


class Row(NamedTuple):
    """least <= the sum of `factors` over the kept units <= most"""

    factors: dict[int, float]
    least: float
    most: float

    def holds(self, keep: Sequence[bool]) -> bool:
        total = sum(factor for at, factor in self.factors.items() if keep[at])
        return self.least - _TOLERANCE <= total <= self.most + _TOLERANCE


def length_row(costs: Iterable[int], least: float, most: float) -> Row:
    return Row(dict(enumerate(map(float, costs))), least, most)


class LinearConstraint(NamedTuple):
    terms: list[tuple[float, str, str]]  # a factor, a property of a unit, and its value
    least: float
    most: float

    def row(self, sentence: "Sentence") -> Row | None:
        """None for a sentence in which no term matches anything."""
        properties = {
            "word": sentence.words,
            "tag": sentence.tags,
            "relation": sentence.relations,
            "position": [str(at) for at in range(1, len(sentence) + 1)],
        }
        factors: dict[int, float] = {}
        for factor, name, wanted in self.terms:
            for at, value in enumerate(properties[name]):
                if value.lower() == wanted:
                    factors[at] = factors.get(at, 0) + factor
        return Row(factors, self.least, self.most) if factors else None


def parse_constraint(text: object) -> LinearConstraint:
    rest = " ".join(text.split()) if isinstance(text, str) else ""
    rest = rest if rest.startswith(("+ ", "- ")) else f"+ {rest}"
    terms = []
    while term := _TERM.match(rest):
        sign, factor, name, value, position = term.groups()
        terms.append((float(sign + (factor or "1")), name or "position", (value or position).lower()))
        rest = rest[term.end() :]
    if not terms or not (bound := _BOUND.fullmatch(rest)):
        raise UsageError(
            f"The constraint {text!r} can't be read. Write it like 'tag:JJ + 2 word:very <= 1', with spaces "
            "between the parts. A term is word:, tag:, relation: or position: (from 1), and the sign is <=, "
            ">= or =."
        )
    sign, number = bound[1], float(bound[2])
    return LinearConstraint(
        terms, -math.inf if sign == "<=" else number, math.inf if sign == ">=" else number
    )
