"""`tersely report`: one HTML page for a result or a build."""

from typing import Annotated

import typer
from typer import Option

from tersely.cli.terminal import say

Folder = Annotated[str, typer.Argument(metavar="DIR", help="What any command wrote with -o, or a build.")]
Page = Annotated[
    str | None, Option("--output", "-o", metavar="FILE", help="The page.  [default: DIR/report.html]")
]
Samples = Annotated[int, Option(metavar="N", min=0, max=1000, help="How many texts to show.")]
Seed = Annotated[int, Option(metavar="N", help="Another seed draws other samples.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace FILE even if it is not a report.")]


def report(
    context: typer.Context,
    folder: Folder,
    output: Page = None,
    samples: Samples = 12,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Write one offline HTML page about a result.

    It has counts, plots, rejected rows, and samples with their deletions struck out. What follows -- goes
    to Beam's file systems.
    """
    from tersely.cli.progress import show_progress

    with show_progress(resumable=False) as progress:
        from tersely.pipelines.beam_options import configure_storage
        from tersely.pipelines.report import write_report

        configure_storage(context.obj or ())
        path = write_report(
            folder, output, samples=samples, seed=seed, overwrite=overwrite, progress=progress
        )
    say(f"The report is in {path}")
