"""Lines of delimited text to rows of cells."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

# The csv module's default, 131,072 characters, is less than a long article.
# Some limit must stay, or one unclosed quotation mark would pull a whole file into memory.
MAX_CELL_CHARACTERS = 1 << 26


@dataclass(frozen=True, slots=True)
class Dialect:
    delimiter: str
    quoted: bool = True
    padded: bool = False  # a space follows each delimiter


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    raw: str
    cells: list[str] | None  # None where the quoting is broken

    @property
    def filled(self) -> int:
        return 1 if self.cells is None else sum(bool(cell.strip()) for cell in self.cells)


def split_rows(lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    """Where quoting is broken only the first line is given up, since those after it may be sound rows."""
    if not dialect.quoted:
        for number, line in enumerate(lines, 1):
            yield Row(number, line, line.rstrip("\r\n").split(dialect.delimiter))
        return

    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    feed = _Feed(lines)
    reader = csv.reader(feed, delimiter=dialect.delimiter, skipinitialspace=dialect.padded, strict=True)
    number = 1
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
            feed.put_back_all_but_first()
        yield Row(number, "".join(feed.taken), cells)
        number += len(feed.taken)
        feed.taken.clear()


class _Feed:
    """Hands lines to the csv module, and remembers those of the current row."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.taken: list[str] = []
        self._again: deque[str] = deque()
        self._lines = iter(lines)

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        self.taken.append(self._again.popleft() if self._again else next(self._lines))
        return self.taken[-1]

    def put_back_all_but_first(self) -> None:
        self._again.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]
