"""A parsed sentence."""

from dataclasses import dataclass
from functools import cached_property

from tersely.syntax.units import Kind, Unit

ROOT = -1


@dataclass(eq=False)
class Sentence:
    """Units, and a dependency tree over them. The lists run in parallel."""

    units: list[Unit]
    words: list[str]  # lower case, with plain quotation marks and dashes
    tags: list[str]  # Penn Treebank
    relations: list[str]  # spaCy's English labels
    heads: list[int]  # exactly one is ROOT
    starts_block: bool = False
    continues: bool = False  # a later piece of an overlong sentence
    pretokenized: bool = False

    def __len__(self) -> int:
        return len(self.units)

    def release(self) -> None:
        """Free the largest of the cached views. They take as much memory as the sentence."""
        for name in ("children", "top_down", "extents"):
            vars(self).pop(name, None)

    @property
    def start(self) -> int:
        return self.units[0].start

    @property
    def end(self) -> int:
        return self.units[-1].end

    @cached_property
    def word_positions(self) -> list[int]:
        return [index for index, unit in enumerate(self.units) if unit.kind is Kind.WORD]

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.units]
        for index, head in enumerate(self.heads):
            if head != ROOT:
                children[head].append(index)
        return children

    @cached_property
    def top_down(self) -> list[int]:
        """Every position, each after its head. The first is the root."""
        order = [self.heads.index(ROOT)]
        for index in order:
            order += self.children[index]
        return order

    @cached_property
    def extents(self) -> list[tuple[int, int]]:
        """The first and last word of each unit's subtree; for a mark with no word under it, the mark."""
        size = len(self.units)
        first = [at if unit.kind is Kind.WORD else size for at, unit in enumerate(self.units)]
        last = [at if at < size else -1 for at in first]
        for index in reversed(self.top_down[1:]):
            head = self.heads[index]
            first[head], last[head] = min(first[head], first[index]), max(last[head], last[index])
        return [(first[at], last[at]) if last[at] >= 0 else (at, at) for at in range(size)]

    @cached_property
    def closing_marks(self) -> list[int]:
        """The full stop or the like that ends the sentence, or the colon or semicolon that ends its line."""
        tail = range(self.word_positions[-1] + 1 if self.word_positions else 0, len(self.units))
        marks = [at for at in tail if self.units[at].kind is Kind.STOP or self.words[at] in (":", ";")]
        if not marks and self.word_positions and self.words[self.word_positions[-1]].endswith("."):
            return self.word_positions[-1:]
        return marks[-1:]

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The positions of paired marks. A mark in another sentence stands at -1 or at `len(self)`."""
        places = {unit: index for index, unit in enumerate(self.units) if unit.partner}
        return [
            (index, places.get(unit.partner, len(self.units))) if unit.kind is Kind.OPENER else (-1, index)
            for unit, index in places.items()
            if unit.partner and (unit.kind is Kind.OPENER or unit.partner not in places)
        ]
