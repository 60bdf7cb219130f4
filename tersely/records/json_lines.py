"""JSON objects: one a line, in an array, or indented one after another as Google publishes them."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from tersely.records.decoding import decoded, escape_bad_bytes, is_unicode, wrong_encoding
from tersely.records.json_layouts import split_values
from tersely.records.record import Record, Unreadable

_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def read_json_lines(stream: BinaryIO) -> Iterator[Record | Unreadable]:
    with decoded(stream) as file:
        for row, (number, content) in enumerate(split_values(file), 1):
            yield _parse(stream, row, number, content)


def _parse(stream: BinaryIO, row: int, number: int, line: str) -> Record | Unreadable:
    def unreadable(reason: str, fields: dict[str, Any] | None = None) -> Unreadable:
        return Unreadable(row, number, escape_bad_bytes(line), reason, fields)

    try:
        fields = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        if not is_unicode(line) or "\0" in line:
            return unreadable(wrong_encoding(stream, line))
        place = f"line {number + error.lineno - 1}" if "\n" in line else f"column {error.colno}"
        return unreadable(f"It is not valid JSON: {error.msg.removesuffix(' at')} at {place}.")
    except (ValueError, RecursionError) as error:
        return unreadable(f"It is not usable JSON: {error}.")
    if not isinstance(fields, dict):
        return unreadable('It is not a JSON object, such as {"text": "..."}.')
    if not is_unicode(line):
        return unreadable(wrong_encoding(stream, line), fields)
    if _ESCAPED_SURROGATE.search(line) and not is_unicode(json.dumps(fields, ensure_ascii=False)):
        return unreadable("It holds half of a surrogate pair, which is no Unicode character.", fields)
    return Record(row, number, fields)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for key, value in pairs:
            if fields[key] != value:
                raise ValueError(f"the key {key!r} has two values")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)
