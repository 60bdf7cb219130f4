"""Whether the quotation marks in a TSV file wrap its cells or belong to its text.

Corpora are usually written the second way; pandas and spreadsheets write the first.
"""

import re
from collections import Counter
from collections.abc import Iterable

from tersely.errors import InputError
from tersely.records.cells import Dialect, Row, split_rows

# One kind of evidence settles the matter when it outnumbers the other this many times.
_MAJORITY = 10
_OPENS_CELL = re.compile(r'(?:^|\t)"')
_LINE_END = re.compile(r"\r\n?|\n")


def is_quoted(lines: Iterable[str], header_line: int, width: int) -> bool:
    """Weigh every row, since the first one with a quotation mark may come late."""
    votes: Counter[str] = Counter()
    first: Row | None = None
    for row in split_rows(lines, Dialect("\t")):
        if row.line < header_line or '"' not in row.raw:
            continue
        if _OPENS_CELL.search(row.raw):
            if row.line == header_line and row.cells is not None:
                return True
            first = first or row
        votes[_evidence(row, width)] += 1
    if first is None or votes["plain"] > _MAJORITY * votes["quoted"]:
        return False
    if votes["quoted"] > _MAJORITY * votes["plain"]:
        return True
    raise InputError(
        f"Can't tell whether quotation marks wrap cells or are text, as in line {first.line}: "
        f"{first.raw.strip()[:60]!r}. Give tsv_quoting 'csv' if they wrap cells, or 'none' if they are text."
    )


def _evidence(row: Row, width: int) -> str:
    if row.cells is None:
        return "plain"
    marked = [cell for cell in row.cells if '"' in cell]
    if marked:
        # A writer that quotes would have wrapped each of these cells, and doubled its marks.
        escaped = all('"' + cell.replace('"', '""') + '"' in row.raw for cell in marked)
        return "quoted" if escaped else "plain"
    fits_unquoted = all(line.count("\t") + 1 == width for line in _LINE_END.split(row.raw.rstrip("\r\n")))
    if fits_unquoted:
        return "either" if len(row.cells) == width else "plain"
    return "quoted" if len(row.cells) == width else "either"
