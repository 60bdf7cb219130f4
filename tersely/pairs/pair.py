"""A sentence and its reference compressions, from any of the layouts that pairs come in."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from tersely.errors import InputError
from tersely.records import find_field
from tersely.records.record import fold

# Alignment and several metrics take time with the square of the length.
MOST_WORDS = 5_000
FIELDS = ("text", "compressions", "compression", "original", "compressed", "tokens", "keep", "graph")
_LAYOUTS = (
    ("tokens", "keep"),
    ("text", "compressions"),
    ("original", "compressed"),
    ("graph", "compression"),
    ("text", "compression"),
)


@dataclass(frozen=True, slots=True)
class Pair:
    text: str
    compressions: tuple[str, ...]
    doc_id: str | None = None
    position: int | None = None
    keep: tuple[bool, ...] | None = None  # for each token of `text`, where the file says
    tags: tuple[str, ...] | None = None
    abstract_sentence: str | None = None  # of a mined pair: the compression, with its substitutions


def check_length(pair: Pair) -> None:
    if (words := len(pair.text.split())) > MOST_WORDS:
        raise InputError(f"It has {words:,} words. A pair holds one sentence, of at most {MOST_WORDS:,}.")


def find_layout(names: Iterable[str]) -> tuple[str, str]:
    """The two fields that make a pair."""
    names = list(names)
    for layout in _LAYOUTS:
        if all(find_field(name, names) for name in layout):
            return layout
    raise InputError(
        f"Its fields are {', '.join(repr(name[:80]) for name in names[:40]) or 'none'}. Pairs need text and "
        "compressions, or original and compressed, or tokens and keep, or the graph and compression of "
        "Google's published JSON."
    )


def parse_pair(fields: Mapping[str, Any]) -> Pair:
    value = partial(field_value, fields)
    try:
        layout = find_layout(name for name in fields if fields[name] is not None)
    except InputError:
        layout = find_layout(fields)  # The fields are there, but one is null. The checks below name it.
    source, target = map(value, layout)
    doc_id = None if _is_missing(value("doc_id")) else str(value("doc_id")).strip()
    position = as_whole_number("position", value("position"))
    if layout[0] == "tokens":
        tokens, keep = _strings("tokens", source), _mask(target)
        if len(tokens) != len(keep):
            raise InputError(f"It has {len(tokens)} tokens, but {len(keep)} entries in keep.")
        if any(token.split() != [token] for token in tokens):
            raise InputError("One of its tokens is empty or has white space in it.")
        kept = " ".join(token for token, stays in zip(tokens, keep, strict=True) if stays)
        tags = value("pos")
        tags = tuple(map(str, tags)) if isinstance(tags, list) and len(tags) == len(tokens) else None
        abstract = value("abstract_sentence")
        abstract = abstract.strip() if isinstance(abstract, str) else None
        return Pair(as_text("tokens", " ".join(tokens)), (kept,), doc_id, position, keep, tags, abstract)
    if layout[0] == "graph":
        if not isinstance(source, dict) or not isinstance(target, dict):
            raise InputError("Its graph and compression are not JSON objects.")
        source, target = source.get("sentence"), target.get("text")
    references = _strings("compressions", target) if layout[1] == "compressions" else [target]
    if not references:
        raise InputError("Its list of compressions is empty.")
    return Pair(
        as_text(layout[0], source), tuple(as_text(layout[1], one) for one in references), doc_id, position
    )


def field_value(fields: Mapping[str, Any], name: str) -> Any:
    """None if absent. An optional field would be lost silently, so `Doc ID` and `docId` are `doc_id`."""
    found = find_field(name, fields)
    if found is None and "_" in name:
        found = next((key for key in fields if re.fullmatch(name.replace("_", "[ -]?"), fold(key))), None)
    return fields.get(found or name)


def _is_missing(value: Any) -> bool:
    """pandas writes NaN for a missing value."""
    return value is None or value != value or not str(value).strip()


def as_text(name: str, value: Any) -> str:
    if value is None:
        raise InputError(f"Its {name} is null or missing.")
    if not isinstance(value, str):
        raise InputError(f"Its {name} is of type {type(value).__name__}, not a string.")
    if not value.strip():
        raise InputError(f"Its {name} is empty.")
    return value.strip()


def as_list(name: str, value: Any) -> list[Any]:
    if value is None:
        raise InputError(f"Its {name} is null or missing.")
    if isinstance(value, str):  # a cell of CSV or TSV
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise InputError(f'Its {name} is not a list. In a cell, write it as JSON: ["a", "b"].') from None
    if not isinstance(value, list):
        raise InputError(f"Its {name} is of type {type(value).__name__}, not a list.")
    return value


def _strings(name: str, value: Any) -> list[str]:
    items = as_list(name, value)
    if not all(isinstance(item, str) for item in items):
        raise InputError(f"Its {name} must hold only strings.")
    return items


def _mask(value: Any) -> tuple[bool, ...]:
    items = as_list("keep", value)
    if not all(item in (0, 1) for item in items):
        raise InputError("Its keep must hold only 0 and 1, or true and false.")
    return tuple(map(bool, items))


def as_whole_number(name: str, value: Any) -> int | None:
    if _is_missing(value):
        return None
    try:
        if float(value).is_integer() and abs(float(value)) < 2**53:
            return int(float(value))
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"Its {name} is {value!r}, not a whole number.")
