"""From kept units to spans and text."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

from tersely.document import Document, Selection
from tersely.result import Span
from tersely.syntax.blocks import LINE_END
from tersely.syntax.units import Kind, Unit

_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_BLANK = re.compile(r"\s*")
_MARKDOWN_BLANK = re.compile(r"[^\S\r\n]*(?:[\r\n][\s>]*)?")  # a quote's lines each start with its mark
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
        and units[-1].text == units[-2].written[-1] == "."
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
    if new_after and mark.text == "," and after and after.text in (";", ":"):
        return True
    if new_before and (before is None or before.kind in (*_PAUSES, Kind.OPENER, Kind.BULLET)):
        return True
    if before and before.kind is Kind.CLOSER and after is None:
        return new_before or new_after
    ends = after is None or after.kind is Kind.STOP or (after.kind is Kind.CLOSER and after.text in ")]}")
    return new_after and ends


def spans_of(document: Document, units: list[Unit]) -> list[Span]:
    """Units that only white space parts are one span."""
    spans: list[Span] = []
    for unit in units:
        if spans and _adjacent(document, spans[-1][1], unit.start):
            spans[-1] = (spans[-1][0], unit.end)
        else:
            spans.append((unit.start, unit.end))
    return spans


def add_verbatim(document: Document, spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted([*spans, *((part.start, part.end) for part in document.verbatim)]):
        if merged and (start <= merged[-1][1] or _adjacent(document, merged[-1][1], start)):
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def _adjacent(document: Document, end: int, start: int) -> bool:
    blank = _MARKDOWN_BLANK if document.markup == "markdown" else _BLANK
    return end == start or blank.fullmatch(document.text, end, start) is not None


def render(document: Document, kept: Kept) -> str:
    if document.markup == "markdown":
        return _render_markdown(document, kept)
    text = document.text
    # What stays, in order: a sentence by its number, or a verbatim part as None.
    parts: list[tuple[int, int, int | None]] = [
        (own[0].start, own[-1].end, at) for at, own in enumerate(kept) if own
    ]
    if document.verbatim:
        parts = sorted([*parts, *((part.start, part.end, None) for part in document.verbatim)])
    pieces: list[str] = []
    done, previous = 0, None
    for start, end, index in parts:
        if document.pretokenized:
            pieces.append("\n" * _line_ends(text[done:start]))
        elif index is not None and previous is not None:
            pieces.append(_break(document, previous, index))
        elif pieces or index is None:
            pieces.append(_verbatim_break(text, done if pieces else None, start, index is None))
        if index is None:
            pieces.append(text[start:end])
        else:
            pieces.append(render_sentence(document, document.wholes[index], kept[index]))
        done, previous = end, index
    if document.pretokenized and parts:
        pieces.append("\n" * _line_ends(text[done:]))
    return "".join(pieces)


def _verbatim_break(text: str, end: int | None, start: int, indents: bool) -> str:
    """Beside verbatim text: the source's own line ends, and the indentation of a listing's first line."""
    between = text[end or 0 : start]
    if end is not None and between.isspace():
        return between
    before = between[len(between.rstrip()) :]
    margin = LINE_END.split(before)[-1] if indents else ""
    if end is None:
        return margin
    after = between[: len(between) - len(between.lstrip())]
    line_ends = LINE_END.findall(max(before, after, key=_line_ends))
    return "".join(line_ends) + margin


def _render_markdown(document: Document, kept: Kept) -> str:
    """Only the text of paragraphs is replaced."""
    pieces: list[str] = []
    done = 0
    for paragraph, rendered in zip(document.paragraphs, render_paragraphs(document, kept), strict=True):
        pieces += [document.text[done : document.sentences[paragraph[0]].start], rendered]
        done = document.sentences[paragraph[-1]].end
    return "".join([*pieces, document.text[done:]])


def render_paragraphs(document: Document, kept: Kept) -> Iterator[str]:
    """Each paragraph of Markdown. Where nothing was deleted, its line ends and spaces stay."""
    firsts = [whole.start for whole in document.wholes]
    for paragraph in document.paragraphs:
        pieces: list[str] = []
        end = 0
        for index in range(bisect(firsts, paragraph.start) - 1, bisect(firsts, paragraph[-1])):
            if units := kept[index]:
                if pieces:
                    start = units[0].start
                    pieces.append(document.text[end:start] if _adjacent(document, end, start) else " ")
                pieces.append(render_sentence(document, document.wholes[index], units))
                end = units[-1].end
        yield "".join(pieces)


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
    words = [unit.written for unit in units]
    if not document.pretokenized:
        _capitalize(document, whole, units, words)
    return "".join(_interleave(document, units, words))


def _interleave(document: Document, units: list[Unit], words: list[str]) -> Iterator[str]:
    yield words[0]
    for (left, right), word in zip(pairwise(units), words[1:], strict=True):
        if _adjacent(document, left.end, right.start):
            gap = document.text[left.end : right.start]
            verbatim = (
                gap in ("", " ", "\u00a0", "\u202f")
                or document.markup == "markdown"
                or (left in document.protected and right in document.protected)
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
