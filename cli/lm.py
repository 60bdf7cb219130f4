"""`tersely lm`: estimate an n-gram language model from a collection."""

from typing import Annotated

import typer
from typer import Option

from tersely.cli import options
from tersely.cli.terminal import say
from tersely.errors import UsageError

Inputs = Annotated[list[str], typer.Argument(metavar="INPUT", help="Files, folders or globs.")]
Order = Annotated[int, Option(metavar="N", help="The longest n-grams, 2 to 6. The methods use up to 3.")]
Prune = Annotated[
    int, Option(metavar="N", help="Leave out n-grams of two or more words seen at most N times.")
]
MinCount = Annotated[int, Option(metavar="N", help="A word seen fewer times becomes <unk>.")]


def lm(
    context: typer.Context,
    inputs: Inputs,
    output: options.Output = None,
    order: Order = 3,
    prune: Prune = 0,
    min_count: MinCount = 1,
    pretokenized: options.Pretokenized = False,
    text_field: options.TextField = None,
    tsv_quoting: options.Quoting = options.TsvQuoting.AUTO,
    encoding: options.Encoding = "utf-8",
    workers: options.Workers = None,
    time_limit: options.TimeLimit = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Estimate a Kneser-Ney language model from a collection.

    Writes model.arpa, and the word counts in frequencies/. INPUT is as for compress. What follows -- goes
    to Beam.
    """
    if output is None:
        raise UsageError("The model needs a folder: add -o DIR.")
    from tersely.cli.progress import report_rows, show_progress

    with show_progress() as progress:
        from tersely.pipelines.lm import ModelShape, build_language_model
        from tersely.pipelines.result_folder import ResultFolder
        from tersely.pipelines.runner import Runner

        runner = Runner(workers, context.obj or (), time_limit=time_limit)
        manifest = build_language_model(
            inputs,
            ResultFolder(output, overwrite=overwrite),
            shape=ModelShape(order=order, prune=prune, min_count=min_count),
            text_field="text" if text_field is None else text_field,
            pretokenized=pretokenized,
            tsv_quoting=tsv_quoting.value,
            encoding=encoding,
            runner=runner,
            progress=progress,
        )
    report_rows(manifest, output)
    counts = manifest.counts
    sizes = ", ".join(f"{counts[f'ngrams_{size}']:,} {size}-grams" for size in range(1, order + 1))
    say(f"Words: {counts['words']:,}, in {counts['sentences']:,} sentences. The model has {sizes}.")
    say(f"The model is in {output}")
