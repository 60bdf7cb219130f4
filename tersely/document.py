"""A parsed text, with what holds whatever the method: its constraints, and the cost of each unit."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tersely.budget import Measure
from tersely.constraints import Constraints
from tersely.guards import guard
from tersely.guards.links import Link, link_sentences
from tersely.syntax.blocks import Verbatim
from tersely.syntax.sentence import Sentence
from tersely.syntax.units import Kind, Unit

_LINK = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]\([^\s()]+(?:\([^\s()]*\)[^\s()]*)?(?: \"[^\"]*\")?\)")

# For each sentence, which of its units stay; None where it is dropped.
Selection = list[list[bool] | None]


@dataclass(eq=False)
class Document:
    text: str
    sentences: list[Sentence]  # its English prose
    guards: bool
    pretokenized: bool
    one_sentence: bool = False
    markup: str = "text"
    protected: set[Unit] = field(default_factory=set)
    verbatim: list[Verbatim] = field(default_factory=list)  # the rest of the text, in order
    pinned: set[Unit] = field(default_factory=set)  # those of `protected` that markup or layout holds
    references: dict[str, dict[str, str]] = field(default_factory=dict)  # Markdown's link definitions

    def protect(self, patterns: Sequence[re.Pattern[str]]) -> None:
        units = [unit for sentence in self.sentences for unit in sentence.units] if patterns else []
        ends = [unit.end for unit in units]
        for pattern in patterns:
            for match in pattern.finditer(self.text):
                at = bisect(ends, match.start())
                while match[0] and at < len(units) and units[at].start < match.end():
                    self.protected.add(units[at])
                    at += 1

    @cached_property
    def wholes(self) -> list[range]:
        """The sentences that users see. An overlong one was parsed in pieces."""
        starts = [index for index, sentence in enumerate(self.sentences) if not sentence.continues]
        edges = [*(starts[:1] if self.one_sentence else starts), len(self.sentences)]
        return [range(start, end) for start, end in pairwise(edges)]

    @cached_property
    def paragraphs(self) -> list[range]:
        """The sentences of each block."""
        starts = [
            index for index, sentence in enumerate(self.sentences) if sentence.starts_block or not index
        ]
        return [range(start, end) for start, end in pairwise([*starts, len(self.sentences)])]

    @cached_property
    def passed_through(self) -> list[Verbatim]:
        return [part for part in self.verbatim if part.is_passed_through]

    @cached_property
    def introductions(self) -> set[int]:
        """The sentences that lead into passed-through text, as "Never run this:" does."""
        ends = [sentence.end for sentence in self.sentences] if self.passed_through else []
        before = {bisect(ends, part.start) - 1 for part in self.passed_through} - {-1}
        return {index for index in before if self.sentences[index].words[-1] == ":"}

    def constrain(self, sentence: Sentence) -> Constraints:
        constraints = Constraints()
        for at, unit in enumerate(sentence.units):
            if unit in self.protected:
                constraints.keep(at, "markup" if unit in self.pinned else "protect")
            elif unit.kind is Kind.BULLET or not sentence.word_positions:
                constraints.keep(at, "layout")
        for at in sentence.closing_marks:
            constraints.keep(at, "closing mark")
        if not sentence.word_positions:
            return constraints
        if self.guards:
            guard(sentence, constraints)
            self._tie_links(sentence, constraints)
        # Kind.WORD also covers "***" and "&", and the parser may make one of them the root.
        spelt = [at for at in sentence.word_positions if any(map(str.isalnum, sentence.units[at].text))]
        if not self.guards or len(spelt) < len(sentence.word_positions):
            constraints.need_any((), spelt or sentence.word_positions, "not empty")
        return constraints

    def _tie_links(self, sentence: Sentence, constraints: Constraints) -> None:
        """Plain text often holds a Markdown link, which stays or goes whole."""
        if self.markup == "text" and self.text.find("](", sentence.start, sentence.end) >= 0:
            for link in _LINK.finditer(self.text, sentence.start, sentence.end):
                units = enumerate(sentence.units)
                inside = [at for at, unit in units if unit.end > link.start() and unit.start < link.end()]
                constraints.tie(inside, "link")

    def links(self) -> Iterator[Link]:
        for whole in self.wholes:
            for piece in whole[1:] if not self.one_sentence else ():
                yield piece, whole[0]
            if len(whole) > 1 and self.sentences[whole[-1]].closing_marks:
                yield from ((piece, whole[-1]) for piece in whole[:-1])
        if self.guards:
            # What such a sentence introduces is not the next sentence.
            done = {index for index in self.introductions if not self.sentences[index].pairs}
            yield from (link for link in link_sentences(self.sentences, self.text) if link[0] not in done)


def unit_costs(sentence: Sentence, measure: Measure) -> NDArray[np.int64]:
    """About what each unit adds to the rendered text. A word pays for the space before it, or its opener."""
    pieces = (
        unit.written if unit.kind is not Kind.WORD and _is_attached(unit) else f" {unit.written}"
        for unit in sentence.units
    )
    return np.fromiter(map(measure.added, pieces), np.int64, len(sentence))


def _is_attached(mark: Unit) -> bool:
    return mark.joins_right if mark.kind is Kind.OPENER else mark.joins_left
