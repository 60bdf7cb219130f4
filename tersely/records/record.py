"""A row of an input file: its fields, or the reason that it can't be read."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from tersely.errors import UsageError


@dataclass(frozen=True, slots=True)
class Record:
    """`row` counts records from 1, without the header and empty rows. `line` is None in Parquet."""

    row: int
    line: int | None
    fields: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Unreadable:
    """`fields` holds what could be made out, so that a rejected row may still have its id."""

    row: int
    line: int | None
    content: str
    reason: str
    fields: dict[str, Any] | None = None


def fold(name: str) -> str:
    return name.strip().casefold()


def repeated_names(names: Iterable[str]) -> set[str]:
    """Folded, those that have more than one spelling among `names`."""
    return {name for name, count in Counter(map(fold, names)).items() if count > 1}


def first_spellings(names: Iterable[str], distinct: Collection[str]) -> dict[str, str]:
    """For each name, the first that differs from it only in case or outer spaces, unless it is `distinct`."""
    firsts: dict[str, str] = {}
    return {name: name if fold(name) in distinct else firsts.setdefault(fold(name), name) for name in names}


def find_field(wanted: str, names: Iterable[str]) -> str | None:
    """The name that is `wanted`, or else the only one that differs from it in case or outer spaces."""
    close = [name for name in names if fold(name) == fold(wanted)]
    if wanted in close:
        return wanted
    if len(close) > 1:
        raise UsageError(f"{wanted!r} could be {' or '.join(map(repr, close))}. Give the exact name.")
    return close[0] if close else None
