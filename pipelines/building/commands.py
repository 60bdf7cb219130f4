"""A command as a recipe sees it, and a step's keys as that command's arguments."""

import difflib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from tersely.errors import UsageError

_PATH_WORDS = {"DIR", "FILE", "INPUT", "PAIRS"}


class Kind(Enum):
    TEXT = "text"
    PATH = "path"
    PATH_OR_NAME = "path or name"  # a path if there is such a file


@dataclass(frozen=True)
class Parameter:
    keys: Sequence[str]  # what a recipe may call it. Messages use the first
    flag: str | None  # None if it is given by position
    metavar: str = ""
    is_switch: bool = False
    off_flag: str | None = None
    is_repeated: bool = False

    @property
    def kind(self) -> Kind:
        """The help's placeholder tells: DIR, NAME=FILE and DIR|FILE are paths, and NAME|DIR may be one."""
        words = set(re.findall("[A-Z]+", self.metavar.rpartition("=")[2]))
        if self.flag is None or (words and words <= _PATH_WORDS):
            return Kind.PATH
        return Kind.PATH_OR_NAME if words & (_PATH_WORDS | {"VALUE"}) else Kind.TEXT


@dataclass(frozen=True)
class Command:
    name: str
    parameters: Sequence[Parameter]
    # Each is given the command's own arguments, and Beam's.
    check: Callable[[list[str], Sequence[str]], None]  # raises `UsageError` if it can't parse them
    run: Callable[[list[str], Sequence[str]], None]

    def find(self, key: str) -> Parameter | None:
        return next((parameter for parameter in self.parameters if key in parameter.keys), None)


@dataclass(frozen=True)
class Argument:
    key: str
    prefix: str  # such as `--model=mine=`
    value: str = ""
    kind: Kind = Kind.TEXT


def as_key(name: str) -> str:
    return name.strip().lstrip("-").replace("-", "_").lower()


def unknown(what: str, name: str, known: Iterable[str]) -> UsageError:
    known = list(known)
    if close := difflib.get_close_matches(as_key(name), known, 1):
        return UsageError(f"There is no {what} {name!r}. Did you mean {close[0]!r}?")
    return UsageError(f"There is no {what} {name!r}. Choose among {', '.join(known)}.")


def make_arguments(command: Command, given: Mapping[str, Any]) -> list[Argument]:
    """In the command's order, so that the order of a step's keys doesn't count as a change."""
    values: dict[str, tuple[str, Any]] = {}
    for key, value in given.items():
        if key in ("output", "o", "overwrite"):
            raise UsageError(f"A step takes no {key!r}: the build places its result. Leave it out.")
        if (parameter := command.find(key)) is None:
            known = [one.keys[0] for one in command.parameters if one.keys[0] not in ("output", "overwrite")]
            raise unknown(f"{command.name} option", key, [*known, "gates"])
        if parameter.keys[0] in values:
            raise UsageError(f"{values[parameter.keys[0]][0]!r} and {key!r} are one option. Give it once.")
        values[parameter.keys[0]] = key, value
    return [
        argument
        for parameter in command.parameters
        if parameter.keys[0] in values
        for argument in _arguments(parameter, *values[parameter.keys[0]])
    ]


def _arguments(parameter: Parameter, key: str, value: Any) -> Iterator[Argument]:
    if parameter.is_switch:
        if not isinstance(value, bool):
            raise UsageError(f"{key} is {value!r}. It must be true or false, without quotation marks.")
        is_on = value != (key == as_key(parameter.off_flag or ""))
        if flag := parameter.flag if is_on else parameter.off_flag:
            yield Argument(key, flag)
        return
    prefix = f"{parameter.flag}=" if parameter.flag else ""
    for name, text in _items(parameter, key, value):
        yield Argument(key, prefix + name, text, parameter.kind)


def _items(parameter: Parameter, key: str, value: Any) -> Iterator[tuple[str, str]]:
    """Each value that the command line would get, apart from its `NAME=`."""
    is_named = "=" in parameter.metavar
    if isinstance(value, dict) and is_named:
        for name, own in value.items():
            if parameter.metavar.endswith("VALUE"):
                yield f"{name}=", _as_json(own)
            else:
                yield from (
                    (f"{name}=", _text(key, one)) for one in (own if isinstance(own, list) else [own])
                )
    elif isinstance(value, list) and not parameter.is_repeated:
        if "," not in parameter.metavar:
            raise UsageError(f"{key} is a list. It takes one value.")
        yield "", ",".join(_text(key, one) for one in value)
    else:
        for one in value if isinstance(value, list) else [value]:
            name, equals, text = _text(key, one).partition("=")
            yield (f"{name}=", text) if is_named and equals else ("", name + equals + text)


def _text(key: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise UsageError(
            f"{key} is of type {type(value).__name__}. Give a number, or text in quotation marks."
        )
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _as_json(value: Any) -> str:
    """A command reads a method's option as JSON, or else as text."""
    try:
        if isinstance(value, str):
            json.loads(value)
    except ValueError:
        return value
    return json.dumps(value, default=str)
