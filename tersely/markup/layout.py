"""A document's parts, before any is parsed."""

from array import array
from dataclasses import dataclass, field

from tersely.syntax.blocks import Block, Verbatim
from tersely.syntax.units import Unit, is_address


@dataclass(slots=True)
class Origins:
    """For each character of the prose, its source, with the markup that clings to it."""

    starts: "array[int]" = field(default_factory=lambda: array("i"))
    ends: "array[int]" = field(default_factory=lambda: array("i"))
    pinned: bytearray = field(default_factory=bytearray)

    def extend(self, other: "Origins") -> None:
        self.starts += other.starts
        self.ends += other.ends
        self.pinned += other.pinned

    def place(self, unit: Unit, source: str) -> bool:
        """Move a unit from the prose to the source. Returns whether its markup obliges it to stay."""
        is_pinned = any(self.pinned[unit.start : unit.end]) or is_address(unit.text)
        unit.start, unit.end = self.starts[unit.start], self.ends[unit.end - 1]
        if (written := source[unit.start : unit.end]) != unit.text:
            unit.marked_up = written
        return is_pinned


@dataclass(slots=True)
class Layout:
    prose: str  # what the parser reads; for plain text, the source itself
    blocks: list[Block]  # of `prose`
    verbatim: list[Verbatim]  # of the source
    origins: Origins | None = None
    references: dict[str, dict[str, str]] = field(default_factory=dict)  # Markdown's link definitions


def strip_span(text: str, start: int, end: int) -> tuple[int, int]:
    """The span less the white space at its ends."""
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end
