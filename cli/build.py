"""`tersely build`: run a recipe into a dated folder."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from tersely.cli import options
from tersely.cli.terminal import say
from tersely.errors import TerselyError, UsageError

if TYPE_CHECKING:
    from tersely.schemas.build import Summary

RecipePath = Annotated[str, typer.Argument(metavar="RECIPE.toml", help="The steps, and where they go.")]
Output = Annotated[
    str | None,
    Option("--output", "-o", metavar="DIR", help="The folder for builds.  [default: the recipe's]"),
]
DryRun = Annotated[bool, Option("--dry-run", help="Check the recipe and print the plan. Write nothing.")]
Wait = Annotated[float, Option(metavar="MINUTES", min=0, help="How long to wait for another build to end.")]
SummaryFile = Annotated[
    str | None, Option("--summary", metavar="FILE", help="Also write the JSON summary to this file.")
]


def build(
    context: typer.Context,
    recipe: RecipePath,
    output: Output = None,
    dry_run: DryRun = False,
    wait: Wait = 60,
    summary_file: SummaryFile = None,
    workers: options.Workers = None,
) -> None:
    """Run a recipe's chain of commands into a dated folder.

    What has not changed is reused, and `latest` moves only if the build is whole and passes its gates.
    Prints a JSON summary. What follows -- goes to Beam.
    """
    from tersely.cli.steps import find_commands
    from tersely.pipelines.beam_options import configure_storage
    from tersely.pipelines.building.recipe import read_recipe
    from tersely.pipelines.building.run import run_build
    from tersely.pipelines.inputs import check_location
    from tersely.records.decoding import escape_bad_bytes
    from tersely.schemas.build import Summary
    from tersely.transforms.credentials import redact

    summary = Summary(
        recipe=redact(escape_bad_bytes(recipe)), started=datetime.now(UTC).replace(microsecond=0)
    )
    try:
        with _recording(summary):
            if output == "":
                check_location(output)
            if "://" in recipe:
                configure_storage(context.obj or ())
            run_build(
                read_recipe(recipe, find_commands(context.find_root().command)),
                summary,
                output=output,
                workers=workers,
                beam_args=context.obj or (),
                wait_seconds=60 * wait,
                dry_run=dry_run,
                note=say,
            )
    finally:
        _report(summary, dry_run, summary_file)


@contextmanager
def _recording(summary: "Summary") -> Iterator[None]:
    """Put the outcome in the summary. A scheduler stops a job with SIGTERM, which is taken as Ctrl-C."""
    from tersely.pipelines.building.turns import Busy
    from tersely.transforms.credentials import redact

    started, handler = time.monotonic(), signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        summary.status, summary.error = "stopped", "The build was stopped. The next one continues it."
        raise
    except Exception as error:
        summary.error = redact(str(error) if isinstance(error, TerselyError | OSError) else repr(error))
        if isinstance(error, Busy):
            summary.status = "busy"
        elif summary.status not in ("gated", "failed"):  # No step's work is to blame.
            summary.status = "invalid" if isinstance(error, UsageError) else "failed"
        raise
    finally:
        signal.signal(signal.SIGTERM, handler)
        summary.seconds = round(time.monotonic() - started, 1)


def _report(summary: "Summary", dry_run: bool, summary_file: str | None) -> None:
    import json

    from tersely.transforms import storage

    content = json.dumps(summary.model_dump(mode="json"), indent=2)  # ASCII, whatever the scheduler's locale
    if not dry_run:
        say(content, sys.stdout)
    if summary.status == "planned":
        _print_plan(summary)
    elif summary.status == "done":
        say(f"The build is in {summary.folder}, and is now the latest.")
    else:
        if summary.folder and any(step.folder for step in summary.steps):
            say(f"The steps that finished are in {summary.folder}")
        if summary.latest and summary.latest != summary.build:
            say(f"The latest build is still {summary.latest}.")
    if summary_file and storage.is_local(summary_file):
        Path(summary_file).parent.mkdir(parents=True, exist_ok=True)
        Path(summary_file).write_text(content + "\n")  # in place: it may be a pipe, or mounted on its own
    elif summary_file:
        storage.write(summary_file, content.encode() + b"\n")


def _print_plan(summary: "Summary") -> None:
    from tersely.pipelines.building.gates import describe_failure

    width = max(len(f"{step.name} ({step.command})") for step in summary.steps)
    for step in summary.steps:
        plan = "reuse" if step.status == "reused" else f"run, as {step.reason}"
        plan += "".join(f"; it will fail: {describe_failure(one)}" for one in step.gates if not one.passed)
        say(f"{f'{step.name} ({step.command})':{width}}  {plan}", sys.stdout)
