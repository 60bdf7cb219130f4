"""The commands that a recipe may chain. They are read off the command line's own definitions."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import typer

from tersely.errors import TerselyError, UsageError
from tersely.pipelines.building.commands import Command, Parameter, as_key


def find_commands(group: Any, words: Sequence[str] = ()) -> dict[str, Command]:
    """Every command that takes inputs, and writes one folder or one page. Typer's types are private."""
    commands: dict[str, Command] = {}
    for word, command in group.commands.items():
        name = " ".join([*words, word])
        if hasattr(command, "commands"):
            commands |= find_commands(command, [*words, word])
            continue
        parameters = list(_parameters(command))
        writes = any(one.flag == "--output" and one.metavar in ("DIR", "FILE") for one in parameters)
        if writes and any(one.flag is None for one in parameters) and name != "build":
            commands[name] = Command(name, parameters, partial(_check, command), partial(_run, command))
    return commands


def _parameters(command: Any) -> Iterator[Parameter]:
    first = ["inputs", "input"]
    for one in command.params:
        flag = next((flag for flag in one.opts if flag.startswith("--")), None)
        is_repeated = one.multiple or one.nargs == -1
        if flag is None:
            yield Parameter([*first, one.name], None, is_repeated=is_repeated)
            first = []
            continue
        off_flag = next(iter(one.secondary_opts), None)
        keys = [as_key(flag), one.name, *[f"{as_key(flag)}s"] * is_repeated, *map(as_key, one.secondary_opts)]
        yield Parameter(keys, flag, one.metavar or "", one.is_flag, off_flag, is_repeated)


def _parse(command: Any, words: list[str], beam_args: Sequence[str]) -> Any:
    try:
        return command.make_context(command.name, list(words), obj=list(beam_args))
    except typer.BadParameter as error:
        raise UsageError(error.format_message()) from None


def _check(command: Any, words: list[str], beam_args: Sequence[str]) -> None:
    _parse(command, words, beam_args).close()


def _run(command: Any, words: list[str], beam_args: Sequence[str]) -> None:
    # Standard output is kept for the build's summary.
    with redirect_stdout(sys.stderr), _parse(command, words, beam_args) as context:
        try:
            command.invoke(context)
        except typer.Exit as end:
            if end.exit_code:
                raise TerselyError(f"The command ended with status {end.exit_code}.") from None
