"""`tersely ratings`: sheets for human raters, and the tables from their ratings."""

from typing import Annotated

import typer

from tersely.cli import options, systems
from tersely.cli.terminal import say

app = typer.Typer(no_args_is_help=True, help="Export sheets for human raters, and score them.")


@app.command()
def export(
    context: typer.Context,
    result: Annotated[str, typer.Argument(metavar="RESULT", help="A folder that `tersely evaluate` wrote.")],
    output: systems.Output,
    sentences: Annotated[int, typer.Option(metavar="N", min=1, help="Sentences to draw at random.")] = 32,
    raters: Annotated[int, typer.Option(metavar="N", min=1, help="Sheets to write, one for each rater.")] = 4,
    seed: systems.Seed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Write blind, shuffled rating sheets, with their key apart."""
    from tersely.pipelines.beam_options import configure_storage
    from tersely.pipelines.ratings import export_sheets
    from tersely.pipelines.result_folder import ResultFolder

    configure_storage(context.obj or ())
    folder = ResultFolder(output, overwrite=overwrite)
    counts = export_sheets(result, folder, sentences=sentences, raters=raters, seed=seed).counts
    say(f"{raters:,} sheets of {counts['items']:,} versions of {counts['sentences']:,} sentences.")
    say(f"Give each rater one sheet from {output.rstrip('/')}/sheets, with the instructions. Keep the rest.")


@app.command()
def score(
    context: typer.Context,
    export: Annotated[str, typer.Argument(metavar="EXPORT", help="A folder that `ratings export` wrote.")],
    output: systems.Output,
    sheets: Annotated[
        list[str] | None,
        typer.Argument(metavar="SHEETS", help="Filled sheets, or folders of them.  [default: EXPORT/sheets]"),
    ] = None,
    resamples: systems.Resamples = 1000,
    seed: systems.Seed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Read filled sheets: mean ratings, agreement, and each metric's correlation with them."""
    from tersely.evaluation.resampling import Resampling
    from tersely.pipelines.beam_options import configure_storage
    from tersely.pipelines.ratings import score_sheets
    from tersely.pipelines.result_folder import ResultFolder

    configure_storage(context.obj or ())
    folder = ResultFolder(output, overwrite=overwrite)
    systems.show_report(score_sheets(export, sheets or [], folder, Resampling(resamples, seed)), output)
