"""`tersely train-rst`: fit the RST parser to annotated documents."""

from typing import Annotated

from typer import Argument, Option

from tersely.cli import options
from tersely.cli.terminal import say
from tersely.errors import UsageError


def train_rst(
    inputs: Annotated[
        list[str], Argument(metavar="TREES...", help="Local .rs3, .rs4 or .dis files, or folders.")
    ],
    output: options.Output = None,
    dev: Annotated[
        list[str] | None, Option(metavar="TREES", help="Trees to score on. May be repeated.")
    ] = None,
    spacy_model: options.SpacyModel = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train the RST parser that the method discourse-tree uses.

    Beside NAME.rs3, NAME.txt may hold its text with the paragraphs, and NAME.abstract an abstract, which
    teaches what each relation can do without.
    """
    if output is None:
        raise UsageError("The model needs a folder: add -o DIR.")

    from tersely.cli.progress import show_progress

    with show_progress() as progress:
        from tersely.pipelines.result_folder import ResultFolder
        from tersely.pipelines.train_rst import train_parser

        folder = ResultFolder(output, overwrite=overwrite)
        record = train_parser(inputs, folder, dev=dev or [], spacy_model=spacy_model, progress=progress)
    say("Trained on {documents:,} trees, with {edus:,} EDUs and {abstracts:,} abstracts.".format_map(record))
    if not record["abstracts"]:
        say("With no abstracts, what each relation can do without is taken from the shipped model.")
    for name, scores in record.get("dev", {}).items():
        say(
            f"F1 on the dev trees, {name}: "
            + ", ".join(f"{kind} {score:.3f}" for kind, score in scores.items())
        )
    say(f"The model is in {output}. Use it with --method discourse-tree --option rst_parser={output}")
