"""Blocks: the paragraphs, headings and list items that no sentence runs across."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

# Every character that `str.splitlines` breaks at.
LINE_END = re.compile(r"\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_BULLET = re.compile(r"\s*(?P<bullet>[-*+•‣▪◦·–]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|#{1,6})\s+(?=\S)")
_FINISHED = re.compile(r"""[.!?:…]["'”’)\]]*$""")
_DANGLING = re.compile(
    r"(?:,|n['’]t|\b(?:(?-i:a)|an|the|of|to|in|on|at|by|for|from|with|without|and|or|that|not|no|never|if|unless))$",
    re.IGNORECASE,
)
# Text is rarely wrapped narrower, so a shorter line that stops before a capital was meant to stop.
_NARROWEST_WRAP = 50
_WIDEST_WRAP = 130


@dataclass(slots=True)
class Block:
    start: int
    end: int
    bullet: tuple[int, int] | None = None


class Reason(StrEnum):
    """Why some text is not compressed."""

    LANGUAGE = "another language"
    CODE = "code"
    LOG = "log"
    TABLE = "table"
    FORMULA = "formula"
    HTML = "HTML"
    FRONT_MATTER = "front matter"
    HEADING = "heading"
    LAYOUT = "layout"  # Markdown's list markers, rules and link definitions


class Verbatim(NamedTuple):
    """Text that comes through as it is. It starts and ends with no white space."""

    start: int
    end: int
    reason: Reason

    @property
    def is_passed_through(self) -> bool:
        """Whether it is content, which users are told of. The rest is Markdown's structure."""
        return self.reason not in (Reason.HEADING, Reason.LAYOUT)


def split_lines(text: str, start: int = 0, end: int | None = None) -> Iterator[Block]:
    end = len(text) if end is None else end
    for line_end in LINE_END.finditer(text, start, end):
        yield Block(start, line_end.start())
        start = line_end.end()
    if start < end:
        yield Block(start, end)


def split_blocks(text: str, start: int = 0, end: int | None = None) -> list[Block]:
    """Group lines into blocks. A line end inside a hard-wrapped paragraph is only a space."""
    blocks: list[Block] = []
    previous = ""
    for block in split_lines(text, start, end):
        line = text[block.start : block.end]
        if line.strip():
            bullet = _BULLET.match(line)
            if previous and _wraps(previous, line.strip(), bool(bullet), blocks[-1]):
                blocks[-1].end = block.end
            elif bullet:
                left, right = (block.start + edge for edge in bullet.span("bullet"))
                blocks.append(Block(right, block.end, (left, right)))
            else:
                blocks.append(block)
        previous = line.strip()
    return blocks


def _wraps(previous: str, line: str, bulleted: bool, block: Block) -> bool:
    ending = previous[-12:]
    full = _NARROWEST_WRAP <= len(previous) + len(line.split(maxsplit=1)[0]) <= _WIDEST_WRAP
    if previous.startswith("#") or (bulleted and (block.bullet or not line[0].isdigit() or line[:2] == "1.")):
        return False
    if _FINISHED.search(ending):
        if line.endswith(":") and len(line) < _NARROWEST_WRAP:  # a heading
            return False
        # After a full line, a full stop may be an abbreviation's. The sentence splitter decides.
        return full and not bulleted and not block.bullet and not ending.endswith(":")
    return line[0].islower() or full or bool(_DANGLING.search(ending))
