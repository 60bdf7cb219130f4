"""Find the header of a CSV or TSV file, and with it the delimiter."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from tersely.errors import InputError
from tersely.records.cells import Dialect, Row, split_rows
from tersely.records.decoding import is_unicode
from tersely.records.record import fold

SEARCHED_LINES = 50
_DELIMITERS = ",;\t|"

# Given a line with bad bytes and what to call it, the message.
Misread = Callable[[str, str], str]


@dataclass(frozen=True, slots=True)
class Header:
    line: int
    names: list[str]
    dialect: Dialect


def find_header(
    lines: Sequence[str], usual_delimiter: str, expect: Collection[str], misread: Misread
) -> Header | None:
    """The first row that names an expected field, or else the first row. None if there are no rows."""
    wanted = {fold(name) for name in expect}
    named, firsts = [], []
    for delimiter in dict.fromkeys(usual_delimiter + _DELIMITERS):
        rows = [row for row in split_rows(lines, Dialect(delimiter, padded=True)) if row.filled]
        firsts += [(row, delimiter) for row in rows[:1]]
        for index, row in enumerate(rows):
            if wanted & {fold(cell) for cell in row.cells or ()}:
                named.append((row, delimiter, rows[:index]))
                break
    if named:
        row, delimiter, above = min(named, key=lambda found: (found[0].line, -found[0].filled))
        # A title is narrower than the table. Under a row as wide, the name may be a mere value.
        if all(title.filled < row.filled for title in above):
            return _header(row, delimiter, wanted, misread)
        raise InputError(
            f"Line {row.line} names the field {' or '.join(map(repr, expect))}, but the header seems to be "
            f"line {above[0].line}: {above[0].raw.strip()[:200]!r}. "
            "Name one of its fields, or delete the lines above the real header."
        )
    if not any(line.strip(_DELIMITERS + " \r\n") for line in lines):
        return None
    return _header(*max(firsts, key=lambda found: found[0].filled), wanted, misread)


def _header(row: Row, delimiter: str, wanted: set[str], misread: Misread) -> Header:
    if not is_unicode(row.raw) or "\0" in row.raw:
        raise InputError(misread(row.raw, f"Its header, line {row.line},"))
    if row.cells is None:
        raise InputError(f"Its header, line {row.line}, has a stray quotation mark. Remove or close it.")
    cells = [cell.strip() for cell in row.cells]
    while not cells[-1]:
        cells.pop()
    names: list[str] = []
    for position, cell in enumerate(cells, 1):
        if cell in names and fold(cell) in wanted:
            raise InputError(f"It has two columns named {cell!r}. Rename one.")
        name = cell or f"column_{position}"
        while name in names:
            name += f"_{position}"
        names.append(name)
    dialect = Dialect(delimiter)
    if len(names) > 1 and row.raw.count(delimiter + " ") >= len(names) - 1:
        dialect = replace(dialect, padded=True)
    return Header(row.line, names, dialect)
