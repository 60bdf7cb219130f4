"""The sentences of an article or abstract, in the forms that matching needs."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress

from tersely.segmentation import split_sentences
from tersely.syntax.spelling import spell
from tersely.syntax.units import Kind, Unit, is_address


@dataclass(slots=True)
class Passage:
    """One sentence of `source`."""

    source: str
    units: list[Unit]
    words: list[str]  # the forms of its words alone

    @property
    def text(self) -> str:
        return self.source[self.units[0].start : self.units[-1].end]

    @property
    def word_positions(self) -> list[int]:
        return [at for at, unit in enumerate(self.units) if unit.kind is Kind.WORD]

    def forms(self) -> list[str]:
        return [_form(unit) for unit in self.units]

    def tokenize(self, keep: list[bool]) -> tuple[list[str], list[bool]]:
        """A unit is one token, unless the source has a space inside it: "did n't"."""
        marked = [
            (token, stays)
            for unit, stays in zip(self.units, keep, strict=True)
            for token in unit.text.split()
        ]
        return [token for token, _ in marked], [stays for _, stays in marked]

    def render(self, keep: list[bool]) -> str:
        """The kept units, with each mark attached as it was."""
        pieces: list[str] = []
        previous = None
        for unit in compress(self.units, keep):
            if previous and not _attached(previous, unit):
                pieces.append(" ")
            pieces.append(" ".join(unit.text.split()))
            previous = unit
        return "".join(pieces)


def read_passages(texts: Iterable[str], *, pretokenized: bool) -> Iterator[Passage]:
    word = Kind.WORD  # An enum's member is slow to look up, and this loop sees every word of the corpus.
    for text in texts:
        for units in split_sentences(text, pretokenized=pretokenized):
            words = [u.text.lower() if u.text.isalnum() else _form(u) for u in units if u.kind is word]
            if words:
                yield Passage(text, units, words)


def _form(unit: Unit) -> str:
    """Case and typography make no substitution."""
    if unit.text.isalnum() or is_address(unit.text):
        return unit.text.lower()
    return unicodedata.normalize("NFC", spell([unit])[0]).lower()


def _attached(left: Unit, right: Unit) -> bool:
    if left.end == right.start:
        return True
    if left.kind is Kind.OPENER:
        return left.joins_right
    return right.joins_left and right.kind not in (Kind.WORD, Kind.OPENER)
