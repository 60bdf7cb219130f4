"""Read a recipe, and check all that can be checked without looking at its inputs."""

import io
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tersely.errors import UsageError
from tersely.pipelines.building.commands import Argument, Command, Kind, as_key, make_arguments, unknown
from tersely.pipelines.building.gates import Gates, read_gates
from tersely.pipelines.building.paths import expand_variables, read_path
from tersely.pipelines.inputs import check_location
from tersely.schemas.tables import TABLE_NAMES
from tersely.transforms import storage

FORMAT_VERSION = 1
_MOST_BYTES = 1 << 20
_KEYS = {"format_version": int, "output": str, "keep": int, "workers": int, "copy_tables": bool}
_KEYS |= {"beam": list, "steps": dict}
_TYPES = {
    int: "a whole number, without quotation marks",
    str: "text",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


@dataclass(frozen=True)
class Step:
    name: str
    command: Command
    arguments: list[Argument]
    gates: Gates

    @property
    def references(self) -> list[str]:
        return [argument.value for argument in self.arguments if is_reference(argument)]

    @property
    def needs(self) -> list[str]:
        return list(dict.fromkeys(split_reference(reference)[0] for reference in self.references))


@dataclass(frozen=True, kw_only=True)
class Recipe:
    base: str  # its folder
    output: str | None
    keep: int | None
    workers: int | None
    copy_tables: bool
    beam: list[str]
    steps: list[Step]  # each after those that it needs, and otherwise as written


def is_reference(argument: Argument) -> bool:
    return argument.kind is not Kind.TEXT and argument.value.startswith("@")


def split_reference(reference: str) -> tuple[str, str]:
    """`@pairs/dev` is the step `pairs`, and `dev` in its result."""
    step, _, inside = reference[1:].partition("/")
    return step, inside


@contextmanager
def within(place: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from error


def read_recipe(path: str, commands: Mapping[str, Command]) -> Recipe:
    check_location(path)
    if not storage.is_file(path):
        raise UsageError(f"There is no file {path}. Under a scheduler, give the recipe's full path.")
    base = Path(path).absolute().parent.as_posix() if storage.is_local(path) else path.rpartition("/")[0]
    with within(path):
        fields = _by_key(_parse(path))
        _check_fields(fields)
        steps: dict[str, Step] = {}
        for name, given in fields["steps"].items():
            with within(f"step {name}"):
                if name.casefold() in map(str.casefold, steps):
                    raise UsageError("Another step's name differs only in case. Rename one.")
                steps[name] = _read_step(name, given, commands, base)
        return Recipe(
            base=base,
            output=read_path(fields["output"], base) if "output" in fields else None,
            keep=fields.get("keep"),
            workers=fields.get("workers"),
            copy_tables=fields.get("copy_tables", False),
            beam=[expand_variables(option) for option in fields.get("beam", [])],
            steps=_in_order(steps),
        )


def _parse(path: str) -> dict[str, Any]:
    with storage.open_file(path) as file:
        content = file.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise UsageError("It is over 1 MiB. Is it a recipe?")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise UsageError("It is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    except RecursionError:
        raise UsageError("Its lists or tables are nested too deeply. Is it a recipe?") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"It is not valid TOML: {error}.{_hint(text, str(error))}") from None


def _hint(text: str, message: str) -> str:
    """The line itself isn't shown, since it may hold a credential."""
    number = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    hints = {
        "^```": "Take out the lines with ```.",
        r"\x00": "Save it as UTF-8.",
        r'"[^"]*\\': "Put a Windows path in single quotation marks, or write it with forward slashes.",
        "[“”‘’]": "Use straight quotation marks.",
        "[\xa0\u200b\u202f\ufeff]": "The line has an invisible character or a no-break space. Retype it.",
        r"=\s*(True|False|TRUE|FALSE|yes|no)\b": "Write true or false, in lower case.",
        r"=\s*(\d+,\d|\.\d|[\d.]+\s*%)": "Write a number as in 0.6, and several as in [80, 10, 10].",
        r"^\s*[\w-]+\s*:": "Write key = value.",
        r"=\s*[^\s\d\"'\[{]": "Text needs quotation marks.",
    }
    return next((f" {hint}" for pattern, hint in hints.items() if re.search(pattern, line)), "")


def _by_key(table: Mapping[str, Any]) -> dict[str, Any]:
    fields = {}
    for name, value in table.items():
        if as_key(name) in fields:
            raise UsageError(f"The key {name!r} is given twice, spelt in two ways. Give it once.")
        fields[as_key(name)] = value
    return fields


def _check_fields(fields: Mapping[str, Any]) -> None:
    if isinstance(version := fields.get("format_version"), int) and version > FORMAT_VERSION:
        raise UsageError(
            f"It has format version {version}, and this release reads {FORMAT_VERSION}. Upgrade."
        )
    for key, value in fields.items():
        if key not in _KEYS:
            raise unknown("top-level key", key, _KEYS)
        if key != "steps" and type(value) is not _KEYS[key]:
            raise UsageError(f"{key} must be {_TYPES[_KEYS[key]]}.")
        if type(value) is int and value < 1:
            raise UsageError(f"{key} is {value}. It must be 1 or more.")
    if not all(isinstance(option, str) for option in fields.get("beam", [])):
        raise UsageError('beam must be a list of options, as in ["--runner=FlinkRunner"].')
    if not isinstance(fields.get("steps"), dict) or not fields["steps"]:
        raise UsageError("It needs steps, each under a heading such as [steps.compressed].")


def _read_step(name: str, given: Any, commands: Mapping[str, Command], base: str) -> Step:
    if not isinstance(given, dict):
        raise UsageError("A step needs a name and a heading of its own, such as [steps.compressed].")
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise UsageError("Its name becomes a folder's. Use up to 64 letters, digits, - and _.")
    fields = _by_key(given)
    if "command" not in fields and name not in commands:
        raise UsageError(f"It needs a command: one of {', '.join(commands)}.")
    wanted = " ".join(str(fields.pop("command", name)).lower().split())
    if (command := commands.get(wanted)) is None:
        raise unknown("command", wanted, commands)
    gates = fields.pop("gates", {})
    if not isinstance(gates, dict):
        raise UsageError("gates must be a table, as in gates = { max_rejected = 0.01 }.")
    if misplaced := [key for key in fields if key in _KEYS and key != "output" and not command.find(key)]:
        raise UsageError(f"{misplaced[0]} belongs at the top of the recipe, above the first step.")
    arguments = [_with_path(argument, base) for argument in make_arguments(command, fields)]
    if not any(argument.kind is Kind.PATH for argument in arguments):
        raise UsageError("It needs `inputs`: files, folders, globs or the @name of another step.")
    return Step(name, command, arguments, read_gates(_by_key(gates), command, arguments))


def _with_path(argument: Argument, base: str) -> Argument:
    if is_reference(argument):
        return replace(argument, value=argument.value.replace("\\", "/").rstrip("/"))
    # A name or a method's option is respelt only if it starts as a path does: it may be a pattern.
    looks_like_path = re.match(r"~[/\\]|\.\.?[/\\]|\$\{|\w+\\[\w.\\-]+$", argument.value)
    if argument.kind is Kind.PATH or (argument.kind is Kind.PATH_OR_NAME and looks_like_path):
        with within(argument.key):
            return replace(argument, value=read_path(argument.value, base))
    return argument


def _in_order(steps: Mapping[str, Step]) -> list[Step]:
    ordered: dict[str, Step] = {}

    def visit(name: str, trail: list[str]) -> None:
        if name in trail:
            cycle = " needs ".join([*trail[trail.index(name) :], name])
            raise UsageError(f"The steps form a cycle: {cycle}. Take out one of those references.")
        if name in ordered:
            return
        for reference in steps[name].references:
            needed, inside = split_reference(reference)
            with within(f"step {name}: {reference}"):
                if needed not in steps:
                    raise unknown("step", needed, steps)
                if inside and "." not in inside and inside.partition("/")[0] not in (*TABLE_NAMES, "sheets"):
                    raise unknown("table", inside, TABLE_NAMES)
            visit(needed, [*trail, name])
        ordered[name] = steps[name]

    for name in steps:
        visit(name, [])
    return list(ordered.values())
