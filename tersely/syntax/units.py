"""Units: the pieces of text that are kept or dropped whole.

A unit is a word with everything inside it (`doesn't`, `state-of-the-art`, `$4.75`, a URL), or a mark.
Units are cut from the characters alone, so no parser error can split a word.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from tersely.syntax.abbreviations import is_abbreviation, labels_number


class Kind(IntEnum):
    WORD = 0
    SEPARATOR = 1  # , ; : and dashes
    STOP = 2  # . ! ? and ellipses
    OPENER = 3  # a bracket or quotation mark
    CLOSER = 4
    CITATION = 5  # [12], attached to what it follows
    BULLET = 6  # what starts a list item


@dataclass(slots=True, eq=False)
class Unit:
    text: str
    start: int
    end: int
    kind: Kind
    joins_left: bool = False  # no white space before it
    joins_right: bool = False
    partner: "Unit | None" = None  # the other mark of a pair
    marked_up: str | None = None  # its source, where that has markup which `text` leaves out

    @property
    def written(self) -> str:
        return self.marked_up or self.text

    def __repr__(self) -> str:
        return f"Unit({self.text!r}, {self.start}, {self.kind.name})"


BRACKETS = {"(": ")", "[": "]", "{": "}", "（": "）"}
_OPENERS = {*BRACKETS, "``", "`", "“", "‘", "«", "„", "-LRB-", "-LSB-", "-lrb-", "-lsb-"}
_CLOSERS = {*BRACKETS.values(), "''", "”", "’", "»", "-RRB-", "-RSB-", "-rrb-", "-rsb-"}
_STRAIGHT = {'"', "'"}

_CHUNK = re.compile(r"\S+")
_LEADING = re.compile(
    r"""``|''|-{2,}(?![a-z][\w-]*=|-)|\.{3,}|['’](?!\d\d|(?:em|n|til|cause)\b)|["`“‘«„(\[{（—―…]"""
)
_TRAILING = re.compile(r"""(?:\[\d{1,3}\]|''|-{2,}|[.!?…]+|["'”’»)\]}）,;:—―–])$""")
_INNER_DASH = re.compile(r"(—|―|(?<=[^\s-])-{2,3}(?=[^\s-])|(?<=\w)(?:\.{3}|…)(?=\w))")
_ADDRESS = re.compile(r"://|^www\.|\w@\w")
_SEPARATOR = re.compile(r"[,;:]|[-–—―]+")
_STOP = re.compile(r"[.!?…]+")
_CITATION = re.compile(r"\[\d{1,3}\]")
_CLITIC = re.compile(r"n['’]t|['’](?:s|re|ve|ll|d|m)", re.IGNORECASE)
_FLAG = re.compile(r"--[a-z][\w=-]*")
# Marks are peeled one at a time, so a longer run of them stays on its word.
_MOST_MARKS = 12
_LONGEST_CACHED = 40


def split_units(text: str, start: int, end: int) -> list[Unit]:
    """The units of raw `text[start:end]`."""
    units: list[Unit] = []
    for match in _CHUNK.finditer(text, start, end):
        chunk = match[0]
        position, stop = match.span()
        if chunk.isalnum():
            units.append(Unit(chunk, position, stop, Kind.WORD))
            continue
        first = position
        for piece, kind in (_cached_pieces if len(chunk) <= _LONGEST_CACHED else _pieces)(chunk):
            after = position + len(piece)
            units.append(Unit(piece, position, after, kind, position > first, after < stop))
            position = after
    return _join_parts(text, units)


def split_tokens(text: str, start: int, end: int) -> list[Unit]:
    """The units of pretokenized `text[start:end]`: its tokens, with each clitic joined to its word."""
    tokens = _CHUNK.finditer(text, start, end)
    return _join_parts(text, [Unit(token[0], *token.span(), _kind(token[0])) for token in tokens])


def _join_parts(text: str, units: list[Unit]) -> list[Unit]:
    """Give each clitic to its word, and the full stop of "No. 10" to its label."""
    joined: list[Unit] = []
    for unit in units:
        if joined and joined[-1].kind is Kind.WORD and _CLITIC.fullmatch(unit.text):
            word = joined[-1]
            word.text, word.end, word.joins_right = text[word.start : unit.end], unit.end, unit.joins_right
        elif unit.text[0].isdigit() and _ends_in_label(joined):
            stop, word = joined.pop(), joined[-1]
            word.text, word.end, word.joins_right = word.text + ".", stop.end, stop.joins_right
            joined.append(unit)
        else:
            joined.append(unit)
    return joined


def _ends_in_label(units: list[Unit]) -> bool:
    return len(units) > 1 and units[-1].text == "." and units[-1].joins_left and labels_number(units[-2].text)


def is_address(text: str) -> bool:
    """A URL or an email address."""
    return bool(_ADDRESS.search(text))


def _kind(piece: str) -> Kind:
    if piece.isalnum():
        return Kind.WORD
    # Which way a straight quotation mark faces is settled when marks are paired.
    if piece in _OPENERS or piece in _STRAIGHT:
        return Kind.OPENER
    if piece in _CLOSERS:
        return Kind.CLOSER
    if _SEPARATOR.fullmatch(piece):
        return Kind.SEPARATOR
    return Kind.STOP if _STOP.fullmatch(piece) else Kind.WORD


def _pieces(chunk: str) -> list[tuple[str, Kind]]:
    """Cut a run of characters with no white space in it."""
    if _kind(chunk) is not Kind.WORD or _CLITIC.fullmatch(chunk):
        return [(chunk, _kind(chunk))]
    parts = [chunk] if is_address(chunk) else _INNER_DASH.split(chunk)
    pieces = [piece for part in parts if part for piece in _peel(part)]
    return [
        (piece, Kind.CITATION if index and _CITATION.fullmatch(piece) else _kind(piece))
        for index, piece in enumerate(pieces)
    ]


_cached_pieces = lru_cache(maxsize=50_000)(_pieces)


def _peel(core: str) -> list[str]:
    """Take the marks off both ends of a word."""
    before: list[str] = []
    after: list[str] = []
    while len(before) < _MOST_MARKS and not _FLAG.match(core) and not _CLITIC.fullmatch(core.rstrip(".,")):
        if not (mark := _LEADING.match(core)):
            break
        before.append(mark[0])
        core = core[mark.end() :]
    while len(after) < _MOST_MARKS and (mark := _TRAILING.search(core, max(0, len(core) - 8))):
        if _belongs_to_word(core, mark[0]):
            break
        # In "the U.S.?" the full stop is the word's.
        own = mark[0][:2] in (".?", ".!") and is_abbreviation(core[: mark.start() + 1])
        after.append(mark[0][own:])
        core = core[: mark.start() + own]
    inside = [core] if core else []
    # As in "(CNN)Share": the bracket opened before the word closes within it.
    for opener, closer in BRACKETS.items():
        if opener in before and closer in core and opener not in core.partition(closer)[0]:
            left, _, right = core.partition(closer)
            inside = [piece for piece in (left, closer, right) if piece]
            break
    return [*before, *inside, *reversed(after)]


def _belongs_to_word(core: str, mark: str) -> bool:
    if mark == ".":
        return is_abbreviation(core)
    if _CITATION.fullmatch(mark):
        return core[: -len(mark)][-1:].isalnum()
    # As in "f(x)" or "file(s)".
    return any(
        mark == closer and core.count(opener) >= core.count(closer) for opener, closer in BRACKETS.items()
    )
