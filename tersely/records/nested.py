"""Fields inside fields, named by a path such as `meta.body` or `messages.0.content`."""

import json
from collections.abc import Iterable
from typing import Any

from tersely.records.record import find_field


def split_path(path: str, names: Iterable[str]) -> tuple[str, str] | None:
    """The name that `path` starts with, and the rest. A name may hold dots itself, so the longest wins."""
    names, keys = list(names), path.split(".")
    for size in range(len(keys), 0, -1):
        if (name := find_field(".".join(keys[:size]), names)) is not None:
            return name, ".".join(keys[size:])
    return None


def find_nested(value: Any, path: str) -> Any:
    """Raises `LookupError` where `value` has nothing at `path`."""
    while path:
        value = _opened(value)
        key, _, rest = path.partition(".")
        if isinstance(value, list) and key.isdecimal():
            value, path = value[int(key)], rest
        elif isinstance(value, dict) and (step := split_path(path, value)):
            value, path = value[step[0]], step[1]
        else:
            raise KeyError(path)
    return value


def _opened(value: Any) -> Any:
    """Databases export an object as JSON in a cell, and Arrow gives a map as pairs."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return None
    if isinstance(value, list) and value and isinstance(value[0], tuple):
        return {str(key): item for key, item in value}
    return value
