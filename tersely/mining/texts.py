"""An article or abstract, as a record holds it: text, a list, or a list written out in a cell."""

import ast
import json
import re
import warnings
from typing import Any

from tersely.errors import InputError
from tersely.records.decoding import NOT_UTF8, is_unicode

# How pandas writes a list, or without the commas a NumPy array.
_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")
_PYTHON_LIST = re.compile(rf"\[\s*(?:(?:{_STRING.pattern})[\s,]*+)*+\]")


def as_texts(name: str, value: Any) -> list[str]:
    """The items are sentences or paragraphs. An item that is itself a list holds a sentence's tokens."""
    if value is None or value != value:  # pandas writes NaN for a missing value
        return []
    if not isinstance(value, list):
        value = _parse_cell(_as_string(name, value))
    texts = [
        " ".join(_as_string(name, token) for token in (item if isinstance(item, list) else [item]))
        for item in value
        if item is not None
    ]
    if not all(map(is_unicode, texts)):
        raise InputError(NOT_UTF8)
    return texts


def _as_string(name: str, value: Any) -> str:
    if isinstance(value, bytes):  # Older Parquet writers store strings as plain binary.
        return value.decode("utf-8", "surrogateescape")
    if not isinstance(value, str):
        raise InputError(
            f"Its {name} holds a value of type {type(value).__name__}, not text or a list of texts."
        )
    return value


def _parse_cell(text: str) -> list[Any]:
    cell = text.strip()
    if cell.startswith("[") and cell.endswith("]"):
        try:
            if all(isinstance(item, str | list | None) for item in json.loads(cell)):
                return json.loads(cell)
        except (ValueError, RecursionError):
            pass
        if _PYTHON_LIST.fullmatch(cell):
            try:
                with warnings.catch_warnings(action="ignore"):  # of escapes that Python doesn't know
                    return [ast.literal_eval(item) for item in _STRING.findall(cell)]
            except (ValueError, SyntaxError):
                pass
    return [text]
