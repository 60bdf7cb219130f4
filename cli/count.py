"""`tersely count`: count lexicalized Markov rules in pairs, or merge such counts."""

from collections.abc import Mapping
from typing import Annotated

import typer
from typer import Option

from tersely.cli import options
from tersely.cli.remote_models import stage
from tersely.cli.terminal import say
from tersely.errors import UsageError

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="PAIRS...", help="Files, folders or globs of pairs; or folders of counts to merge."
    ),
]
Siblings = Annotated[
    str | None, Option(metavar="0-3|all", help="markov-grammar: siblings that a decision sees.  [default: 1]")
]
Ancestors = Annotated[
    int | None, Option(metavar="0-3", help="markov-grammar: ancestors that a decision sees.  [default: 1]")
]
HeadLexicalization = Annotated[
    str | None, Option(metavar="none|tag|word|full", help="markov-grammar: of the head.  [default: full]")
]
ModifierLexicalization = Annotated[
    str | None, Option(metavar="none|tag|word|full", help="markov-grammar: of the modifier.  [default: full]")
]
Trees = Annotated[
    str | None,
    Option(
        metavar="FILE", callback=stage, help="Penn Treebank trees to use for the sentences that they hold."
    ),
]


def count(
    context: typer.Context,
    inputs: Inputs,
    output: options.Output = None,
    siblings: Siblings = None,
    ancestors: Ancestors = None,
    head_lexicalization: HeadLexicalization = None,
    modifier_lexicalization: ModifierLexicalization = None,
    trees: Trees = None,
    spacy_model: options.SpacyModel = None,
    tsv_quoting: options.Quoting = options.TsvQuoting.AUTO,
    encoding: options.Encoding = "utf-8",
    workers: options.Workers = None,
    time_limit: options.TimeLimit = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Count lexicalized Markov rules in pairs, or merge counts.

    The result is a model: use it with --method markov-grammar --model DIR. If a run is stopped, the same
    command continues it. What follows -- goes to Beam.
    """
    if output is None:
        raise UsageError("The counts need a folder: add -o DIR.")
    given = {
        "siblings": siblings,
        "ancestors": ancestors,
        "head_lexicalization": head_lexicalization,
        "modifier_lexicalization": modifier_lexicalization,
    }
    from tersely.cli.progress import report_rows, show_progress
    from tersely.methods.trees.markov_rules import Markovization

    markovization = Markovization.from_options(given)
    with show_progress() as progress:
        from tersely.pipelines.count import count_pairs, is_model, merge_counts
        from tersely.pipelines.result_folder import ResultFolder
        from tersely.pipelines.runner import Runner

        runner, folder = (
            Runner(workers, context.obj or (), time_limit=time_limit),
            ResultFolder(output, overwrite=overwrite),
        )
        if is_merge := any(map(is_model, inputs)):
            if trees or spacy_model:
                raise UsageError("Merging counts parses nothing. Leave out --trees and --spacy-model.")
            manifest = merge_counts(inputs, folder, options=given, runner=runner, progress=progress)
        else:
            manifest = count_pairs(
                inputs,
                folder,
                markovization=markovization,
                trees=trees,
                spacy_model=spacy_model,
                tsv_quoting=tsv_quoting.value,
                encoding=encoding,
                runner=runner,
                progress=progress,
            )
    counts = manifest.counts
    if not is_merge:
        report_rows(manifest, output)
    report_derivations(counts, trees)
    say(f"Rules: {counts['rules']:,}. The model is in {output}")


def report_derivations(counts: Mapping[str, int], trees: str | None) -> None:
    say(
        f"Compressions: {counts['pairs']:,}, of which {counts['pairs_without_derivation']:,} have no whole "
        "derivation, and gave only some of their rules."
    )
    if counts["pairs_too_long"]:
        say(f"Pairs left out as too long to parse whole: {counts['pairs_too_long']:,}.")
    if trees:
        say(f"Sentences and compressions whose tree is in {trees}: {counts['supplied_trees']:,}.")
