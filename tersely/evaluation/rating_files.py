"""Read rating sheets back, as a spreadsheet saves them."""

import io
import warnings
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from tersely.errors import InputError, UsageError
from tersely.evaluation.formats import to_csv
from tersely.evaluation.rating_export import ASPECTS
from tersely.records import Record, Unreadable, find_field
from tersely.records.decoding import in_encoding
from tersely.records.delimited import read_delimited, read_header
from tersely.records.record import fold

SUFFIXES = (".csv", ".tsv", ".xlsx")

_COLUMNS = ("item", *ASPECTS)
_MOST_PROBLEMS = 10


@dataclass
class _Ratings:
    known: Collection[str]
    found: dict[tuple[str, str], tuple[int, str]] = field(default_factory=dict)  # with where each came from
    problems: list[str] = field(default_factory=list)

    def add(self, place: str, cells: dict[str, str]) -> None:
        item = fold(cells["item"])
        given = {aspect: cells[aspect].strip() for aspect in ASPECTS if cells[aspect].strip()}
        if item == "item" or not given:  # a second sheet's header, or a row left unrated
            return
        if item not in self.known:
            self.problems.append(f"{place}: the item {item[:40]!r} is not in this export's key.")
            return
        for aspect, cell in given.items():
            if (rating := _as_rating(cell)) is None:
                self.problems.append(f"{place}: {aspect} is {cell[:40]!r}, not a whole number from 1 to 5.")
                continue
            first, source = self.found.setdefault((item, aspect), (rating, place))
            if rating != first:
                self.problems.append(
                    f"{place}: {aspect} is {cell}, but {source} has {first} for the same item. "
                    "Each rater needs a sheet of their own."
                )


def read_ratings(sheets: Iterable[tuple[str, bytes]], known: Collection[str]) -> dict[tuple[str, str], int]:
    """Ratings by item and aspect, from each sheet's name and content.

    People's ratings are few and costly, so a doubtful one stops the run rather than being left out.
    """
    ratings = _Ratings(known)
    for name, content in sheets:
        try:
            for record in _records(name, content):
                # Excel's plain CSV isn't UTF-8, but only the sentences suffer, and they aren't needed.
                if record.fields is not None:
                    cells = {
                        column: record.fields[find_field(column, record.fields) or ""] for column in _COLUMNS
                    }
                    ratings.add(f"{name}, line {record.line}", cells)
                elif isinstance(record, Unreadable) and not fold(record.content).lstrip('\ufeff"').startswith(
                    "item"
                ):
                    ratings.problems.append(f"{name}, line {record.line}: {record.reason}")
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
    if problems := ratings.problems:
        more = [f"And {len(problems) - _MOST_PROBLEMS:,} more."] if len(problems) > _MOST_PROBLEMS else []
        raise InputError("\n".join(["Mend or empty these cells.", *problems[:_MOST_PROBLEMS], *more]))
    return {place: rating for place, (rating, _) in ratings.found.items()}


def _as_rating(cell: str) -> int | None:
    try:
        number = float(cell.removeprefix("'").replace(",", "."))
    except ValueError:
        return None
    return int(number) if number in range(1, 6) else None


def _records(name: str, content: bytes) -> Iterator[Record | Unreadable]:
    suffix = PurePath(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise UsageError(f"Can't read {name} as a rating sheet. Save it as {', '.join(SUFFIXES)}.")
    is_sheet, found = False, []
    for table in _worksheets(content) if suffix == ".xlsx" else [content]:
        stream = in_encoding(io.BytesIO(table), "utf-8", name)
        header = read_header(stream, "\t" if suffix == ".tsv" else ",", _COLUMNS, "csv")
        found += header.names if header else []
        if header and all(find_field(column, header.names) for column in _COLUMNS):
            is_sheet = True
            yield from read_delimited(stream, header)
    if not is_sheet:
        names = ", ".join(repr(name[:40]) for name in found[:10]) or "none"
        raise InputError(f"It needs the columns {', '.join(_COLUMNS)}. Its columns are {names}.")


def _worksheets(content: bytes) -> list[bytes]:
    """Each as CSV with a line for each row, so that one reader serves, and lines are the sheet's own."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
            workbook = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    except Exception as error:
        raise InputError(f"It is damaged, or not an Excel workbook ({error}). Save it again.") from error
    return [
        to_csv(
            ["" if cell is None else " ".join(str(cell).split()) for cell in row] for row in sheet.values
        ).encode()
        for sheet in workbook.worksheets
    ]
