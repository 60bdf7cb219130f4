"""The `tersely` command. Each command's module imports what is heavy only when it runs."""

import logging
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

import tersely
from tersely.cli import (
    align,
    build,
    compress,
    count,
    demo,
    download,
    evaluate,
    lm,
    questions,
    ratings,
    report,
    subtitles,
    summarize,
    train,
    train_rst,
)
from tersely.cli.terminal import printable, report_error
from tersely.errors import TerselyError, UsageError

app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(compress.compress)
app.command()(summarize.summarize)
app.command()(subtitles.subtitles)
app.command()(demo.demo)
app.command()(download.download)
app.command()(align.align)
app.command()(lm.lm)
app.command()(count.count)
app.command()(train.train)
app.command("train-rst")(train_rst.train_rst)
app.command()(evaluate.evaluate)
app.command()(build.build)
app.command()(report.report)
app.command()(questions.questions)
app.add_typer(ratings.app, name="ratings")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tersely {tersely.__version__}")
        raise typer.Exit


@app.callback()
def _tersely(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Shorten text by deleting words, and leave it grammatical and true."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0 when done, 1 on failure, 2 on a wrong call and 130 on Ctrl-C."""
    ours = list(sys.argv[1:] if arguments is None else arguments)
    for_beam: list[str] = []
    if "--" in ours:
        ours, for_beam = ours[: ours.index("--")], ours[ours.index("--") + 1 :]
    # Beam warns on the root logger of cloud libraries that it lacks, as soon as it is imported.
    logging.basicConfig(level=logging.ERROR)
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {printable(str(message))}\n"
    try:
        # Beam's file systems expand globs, on Windows too.
        app(ours, prog_name="tersely", obj=for_beam, windows_expand_args=False)
    except (TerselyError, OSError) as error:
        report_error(error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
