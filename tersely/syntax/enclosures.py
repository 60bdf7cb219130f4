"""Pair brackets and quotation marks over a whole document."""

from collections.abc import Sequence

from tersely.syntax.units import BRACKETS, Kind, Unit

_FAMILIES = {
    **{mark: opener for opener, closer in BRACKETS.items() for mark in (opener, closer)},
    **dict.fromkeys(["-LRB-", "-RRB-", "-lrb-", "-rrb-"], "("),
    **dict.fromkeys(["-LSB-", "-RSB-", "-lsb-", "-rsb-"], "["),
    **dict.fromkeys(['"', "``", "''", "“", "”", "„"], '"'),
    **dict.fromkeys(["'", "`", "‘", "’"], "'"),
    **dict.fromkeys(["«", "»"], "«"),
}


def is_quotation_mark(unit: Unit) -> bool:
    return unit.kind in (Kind.OPENER, Kind.CLOSER) and _FAMILIES[unit.text] not in BRACKETS


def pair_marks(blocks: Sequence[list[Unit]]) -> None:
    """Set each mark's partner, and the way that each straight quotation mark faces."""
    waiting: dict[str, list[Unit]] = {family: [] for family in _FAMILIES.values()}
    for units in blocks:
        # The last closer that may instead be a possessive, as in: 'the players' bus left,' he said.
        doubtful: Unit | None = None
        for index, unit in enumerate(units):
            if unit.kind is not Kind.OPENER and unit.kind is not Kind.CLOSER:
                continue
            family = _FAMILIES[unit.text]
            stack = waiting[family]
            possessive = family == "'" and index > 0 and units[index - 1].text[-1] in "sS"
            if unit.text in ("'", '"', "''", "“"):
                unit.kind = Kind.OPENER if _opens(units, index, stack, possessive) else Kind.CLOSER
            if unit.kind is Kind.OPENER:
                # Quotations of one kind don't nest: the earlier one was never closed.
                if family not in BRACKETS and not (unit.text == "“" and index > 0):
                    stack.clear()
                stack.append(unit)
                doubtful = None if family == "'" else doubtful
                continue
            if family == "'" and not stack and doubtful and doubtful.partner and not possessive:
                stack.append(doubtful.partner)
                doubtful.partner = None
            if stack:
                unit.partner = stack.pop()
                unit.partner.partner = unit
                if family == "'":
                    doubtful = unit if possessive else None
        waiting["'"].clear()


def _opens(units: list[Unit], index: int, waiting: list[Unit], possessive: bool) -> bool:
    unit = units[index]
    if unit.text == "“":
        return not (waiting and waiting[-1].text == "„")
    if unit.joins_left != unit.joins_right:
        return unit.joins_right
    if unit.joins_left:
        return units[index + 1].kind in (Kind.WORD, Kind.OPENER) and not waiting
    return not waiting and not possessive and unit.text != "''" and index + 1 < len(units)
