"""What the commands that judge systems share: their options, and how they print a result."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tersely.cli.remote_models import stage_named
from tersely.cli.terminal import say
from tersely.errors import UsageError

if TYPE_CHECKING:
    from tersely.evaluation.report import Report
    from tersely.schemas.manifest import Manifest

Methods = Annotated[
    list[str] | None,
    Option("--method", metavar="[NAME=]METHOD", help="A method, with its shipped model. May be repeated."),
]
Models = Annotated[
    list[str] | None,
    Option(
        "--model",
        metavar="NAME=DIR",
        help="A model that `tersely train` wrote. May be repeated.",
        callback=stage_named,
    ),
]
Files = Annotated[
    list[str] | None,
    Option("--system", metavar="NAME=FILE", help="Another system's outputs, one a line. May be repeated."),
]
MethodOptions = Annotated[
    list[str] | None,
    Option(
        "--option",
        metavar="[SYSTEM:]NAME=VALUE",
        help="A method's own option, for one system or for all that have it. May be repeated.",
    ),
]
Guards = Annotated[bool, Option(help="Run methods and models with guards. Baselines never have them.")]
Resamples = Annotated[int, Option(metavar="N", help="Resamples for each interval and test.")]
Seed = Annotated[int, Option(metavar="N", help="The seed of all that is random.")]
Output = Annotated[str, Option("--output", "-o", metavar="DIR", help="The folder for the result.")]


def split_names(option: str, values: list[str] | None) -> list[tuple[str, str]]:
    named = []
    for value in values or ():
        name, _, path = value.partition("=")
        if not name.strip() or not path or not name.isprintable():
            raise UsageError(f"{option} is {value!r}. Give a name for the tables too, as in NAME=PATH.")
        named.append((name.strip(), path))
    return named


def name_methods(values: list[str] | None) -> list[tuple[str, str]]:
    """A method goes by its own name unless given another, as it must be to run twice with other options."""
    return [split_names("--method", [value])[0] if "=" in value else (value, value) for value in values or ()]


def warn_of_time_outs(report: "Report", manifest: "Manifest") -> None:
    if count := manifest.counts.get("outputs_timed_out"):
        report.warnings.append(
            f"{count:,} outputs hit a method's time limit, so another run may score differently. "
            "Raise it with --option time_limit=SECONDS."
        )


def show_report(report: "Report", output: str) -> None:
    """Tables go to standard output. Warnings come after them, where they will be seen."""
    from tersely.evaluation.formats import to_text

    if report.shown:
        say(to_text(report.shown) + "\n", sys.stdout)
    for warning in report.warnings:
        say(f"Warning: {warning}")
    say(f"The result is in {output}")
