"""From kept units to spans and text."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tersely.document import Document, Selection
from tersely.result import Span
from tersely.syntax.blocks import LINE_END
from tersely.syntax.units import Kind, Unit

_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_PAUSES = (Kind.SEPARATOR, Kind.STOP)

# For each sentence that users see, its kept units.
Kept = list[list[Unit]]


def tidy(
    document: Document, selection: Selection | dict[int, list[bool] | None], only: range | None = None
) -> Kept:
    """The kept units, less the marks that deletion has left with nothing to do."""
    kept: Kept = []
    successors: dict[Unit | None, Unit | None] = {}
    for whole in document.wholes if only is None else [only]:
        units = [unit for index in whole for unit in document.sentences[index].units]
        masks = [selection[index] or [False] * len(document.sentences[index]) for index in whole]
        stays = (flag for mask in masks for flag in mask)
        own = [unit for unit, flag in zip(units, stays, strict=True) if flag]
        # Scores on tokenized text are of the method as its paper has it.
        if own and len(own) < len(units) and (document.guards or not document.pretokenized):
            successors = dict(pairwise([None, *units, None]))
            closing = document.sentences[whole[-1]]
            fixed = {closing.units[at] for at in closing.closing_marks}
            own = _drop_strays(own, successors, fixed, document.protected)
            if (
                _doubles_full_stop(own, successors)
                and not document.pretokenized
                and own[-1] not in document.protected
            ):
                own.pop()
        kept.append(own)
    if only is None and not document.guards and not document.pretokenized:
        present = {unit for own in kept for unit in own if unit.partner}
        lost = {unit for unit in present if unit.partner not in present} - document.protected
        kept = [[unit for unit in own if unit not in lost] for own in kept]
    return kept


def _doubles_full_stop(units: list[Unit], successors: dict[Unit | None, Unit | None]) -> bool:
    """An abbreviation's full stop also closes its sentence."""
    return (
        len(units) > 1
        and units[-1].text == units[-2].text[-1] == "."
        and successors[units[-2]] is not units[-1]
    )


def _drop_strays(
    units: list[Unit], successors: dict[Unit | None, Unit | None], fixed: set[Unit], protected: set[Unit]
) -> list[Unit]:
    while True:
        present = set(units)
        strays = set()
        for before, unit, after in zip([None, *units], units, [*units[1:], None], strict=False):
            if unit.kind is not Kind.WORD and unit not in fixed and unit not in protected:
                moved = successors[before] is not unit, successors[unit] is not after
                if before not in strays and _is_stray(before, unit, after, *moved, present, successors):
                    strays.add(unit)
        if not strays:
            return units
        units = [unit for unit in units if unit not in strays]


def _is_stray(
    before: Unit | None,
    mark: Unit,
    after: Unit | None,
    new_before: bool,
    new_after: bool,
    present: set[Unit],
    in_sentence: dict[Unit | None, Unit | None],
) -> bool:
    """Only a new neighbour makes a mark stray. What the author wrote is left alone."""
    if mark.partner:
        empty = mark.kind is Kind.OPENER and new_after and after is mark.partner
        return empty or (mark.partner in in_sentence and mark.partner not in present)
    if mark.kind is Kind.OPENER:
        return new_after and (after is None or after.kind in _PAUSES)
    if mark.kind in (Kind.CLOSER, Kind.CITATION):
        return new_before
    if mark.kind is Kind.BULLET:
        return False
    if new_before and (before is None or before.kind in (*_PAUSES, Kind.OPENER, Kind.BULLET)):
        return True
    if before and before.kind is Kind.CLOSER and after is None:
        return new_before or new_after
    ends = after is None or after.kind is Kind.STOP or (after.kind is Kind.CLOSER and after.text in ")]}")
    return new_after and ends


def spans_of(text: str, units: list[Unit]) -> list[Span]:
    """Units that only white space parts are one span."""
    spans: list[Span] = []
    for unit in units:
        if spans and _adjacent(text, spans[-1][1], unit.start):
            spans[-1] = (spans[-1][0], unit.end)
        else:
            spans.append((unit.start, unit.end))
    return spans


def _adjacent(text: str, end: int, start: int) -> bool:
    return end == start or text[end:start].isspace()


def render(document: Document, kept: Kept) -> str:
    pieces: list[str] = []
    previous: int | None = None
    for index, units in enumerate(kept):
        if not units:
            continue
        if document.pretokenized:
            start = 0 if previous is None else kept[previous][-1].end
            pieces.append("\n" * _line_ends(document.text[start : units[0].start]))
        elif previous is not None:
            pieces.append(_break(document, previous, index))
        pieces.append(render_sentence(document, document.wholes[index], units))
        previous = index
    if document.pretokenized and previous is not None:
        pieces.append("\n" * _line_ends(document.text[kept[previous][-1].end :]))
    return "".join(pieces)


def _line_ends(text: str) -> int:
    return len(LINE_END.findall(text))


def _break(document: Document, left: int, right: int) -> str:
    """The strongest break between two kept sentences."""
    lines, indent = 0, ""
    for whole in document.wholes[left + 1 : right + 1]:
        sentence, indent = document.sentences[whole[0]], ""
        if sentence.starts_block:
            gap = LINE_END.split(document.text[document.sentences[whole[0] - 1].end : sentence.start])
            lines = max(lines, min(len(gap) - 1, 2))
            indent = gap[-1] if sentence.units[0].kind is Kind.BULLET else ""
    return "\n" * lines + indent if lines else " "


def render_sentence(document: Document, whole: range, units: list[Unit]) -> str:
    words = [unit.text for unit in units]
    if not document.pretokenized:
        _capitalize(document, whole, units, words)
    return "".join(_interleave(document, units, words))


def _interleave(document: Document, units: list[Unit], words: list[str]) -> Iterator[str]:
    yield words[0]
    for (left, right), word in zip(pairwise(units), words[1:], strict=True):
        if _adjacent(document.text, left.end, right.start):
            gap = document.text[left.end : right.start]
            verbatim = gap in ("", "\u00a0", "\u202f") or (
                left in document.protected and right in document.protected
            )
            yield gap if verbatim else " "
        else:
            yield "" if _hugs(left, right) else " "
        yield word


def _hugs(left: Unit, right: Unit) -> bool:
    """Whether two units that deletion has brought together take no space between them."""
    if right.kind is not Kind.WORD and right.kind is not Kind.OPENER:
        return right.joins_left
    if left.kind is Kind.SEPARATOR and left.text[0] in "-—―":
        # "1—" and "5" would make a range that the source doesn't have.
        return left.joins_left and left.joins_right and not right.text[0].isdigit()
    return left.kind is Kind.OPENER and left.joins_right


def _capitalize(document: Document, whole: range, units: list[Unit], words: list[str]) -> None:
    """Only a plain word takes a capital: not "iPhone", an address or "x86"."""
    opening = document.sentences[whole[0]]
    at = next((at for at, unit in enumerate(units) if unit.kind is Kind.WORD), None)
    if at is None or not opening.word_positions or units[at] in document.protected:
        return
    original, word = opening.units[opening.word_positions[0]], words[at]
    is_plain = word.islower() and _PLAIN_WORD.fullmatch(word) and word[0].upper().lower() == word[0]
    # With no vowel it is a name such as "npm", or a list's label.
    is_plain = is_plain and not set(word).issubset("bcdfghjklmnpqrstvwxz")
    if original is not units[at] and not original.text.islower() and is_plain:
        words[at] = word[0].upper() + word[1:]
