"""`tersely train`: fit a method to pairs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from tersely.cli import count, options
from tersely.cli.remote_models import stage
from tersely.cli.terminal import say
from tersely.errors import UsageError
from tersely.methods.model_folder import open_model


def train(
    context: Context,
    inputs: Annotated[list[str], Argument(metavar="PAIRS...", help="Files, folders or globs of pairs.")],
    output: options.Output = None,
    method: Annotated[str, Option(metavar="NAME", help="The method to train.")] = "neural",
    dev: Annotated[
        list[str] | None, Option(metavar="PAIRS", help="Pairs to score on. May be repeated.")
    ] = None,
    seed: Annotated[
        int, Option(metavar="N", min=0, max=2**32, help="The same seed gives the same model.")
    ] = 0,
    headline: Annotated[
        list[str] | None,
        Option(
            metavar="PAIRS", help="Pairs for the headline style; PAIRS then teach only edit. May be repeated."
        ),
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="DIR", callback=stage, help="neural: the model to adapt.  [default: the shipped one]"),
    ] = None,
    base: Annotated[
        str | None,
        Option(metavar="NAME|DIR", callback=stage, help="neural: start anew from this uncased BERT."),
    ] = None,
    layers: Annotated[
        int | None,
        Option(metavar="N", min=1, help="neural: keep the lower N layers.  [default: 3 of a base, or all]"),
    ] = None,
    inner_width: Annotated[
        int | None, Option(metavar="N", min=1, help="neural: keep N feed-forward units in each layer.")
    ] = None,
    teacher: Annotated[
        str | None, Option(metavar="DIR", callback=stage, help="neural: also learn this model's chances.")
    ] = None,
    unlabelled: Annotated[
        list[str] | None,
        Option(metavar="INPUT", help="neural: texts for --teacher to label. May be repeated."),
    ] = None,
    text_field: options.TextField = None,
    epochs: Annotated[
        int | None, Option(metavar="N", min=1, help="Passes over the largest corpus.  [default: 3]")
    ] = None,
    siblings: count.Siblings = None,
    ancestors: count.Ancestors = None,
    head_lexicalization: count.HeadLexicalization = None,
    modifier_lexicalization: count.ModifierLexicalization = None,
    trees: count.Trees = None,
    loss: Annotated[
        str | None,
        Option(metavar="words|relations", help="mcdonald: what counts as an error.  [default: words]"),
    ] = None,
    language_model_feature: Annotated[
        bool,
        Option("--language-model-feature", help="mcdonald: add a bigram's log-probability as a feature."),
    ] = False,
    language_model: options.LanguageModel = None,
    spacy_model: options.SpacyModel = None,
    tsv_quoting: options.Quoting = options.TsvQuoting.AUTO,
    encoding: options.Encoding = "utf-8",
    overwrite: options.Overwrite = False,
) -> None:
    """Train a model on pairs of a sentence and its compression."""
    if output is None:
        raise UsageError("The model needs a folder: add -o DIR.")
    given = {"model": model, "base": base, "layers": layers, "epochs": epochs}
    given |= {"inner_width": inner_width, "teacher": teacher}
    given |= {"loss": loss, "language_model_feature": language_model_feature or None}
    given |= {"siblings": siblings, "ancestors": ancestors, "trees": trees}
    given |= {"head_lexicalization": head_lexicalization, "modifier_lexicalization": modifier_lexicalization}

    from tersely.cli.progress import show_progress

    with show_progress() as progress:
        from tersely.pipelines.beam_options import configure_storage
        from tersely.pipelines.result_folder import ResultFolder
        from tersely.pipelines.train import train_model

        configure_storage(context.obj or ())
        manifest, scores = train_model(
            inputs,
            ResultFolder(output, overwrite=overwrite),
            method=method,
            headline=headline or [],
            dev=dev or [],
            unlabelled=unlabelled or [],
            text_field=text_field or "text",
            options={name: value for name, value in given.items() if value is not None},
            seed=seed,
            language_model=language_model,
            spacy_model=spacy_model,
            tsv_quoting=tsv_quoting.value,
            encoding=encoding,
            progress=progress,
        )
    counts = manifest.counts
    used = "{training_pairs:,} used" + (", {dev_pairs:,} held out as dev pairs" if dev else "")
    used += ", {unlabelled_texts:,} texts for the teacher" if unlabelled else ""
    say(("Pairs: {rows_read:,} read, " + used + ", {rows_rejected:,} rejected.").format_map(counts))
    if counts["rows_rejected"]:
        say(f"The rejected pairs are in {output.rstrip('/')}/rejected, each with its reason.")
    if "pairs_without_derivation" in (record := open_model(Path(stage(context, output) or output)).training):
        count.report_derivations(record, trees)
    for name, score in scores.items():
        say(f"Token F1 on the dev pairs, {name}: {score:.3f}")
    say(f"The model is in {output}")
