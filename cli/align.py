"""`tersely align`: mine compression pairs from articles and their abstracts."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from tersely.cli import options
from tersely.cli.terminal import say
from tersely.errors import UsageError
from tersely.mining import MAX_SUBSTITUTIONS, MIN_OVERLAP

if TYPE_CHECKING:
    from tersely.schemas.manifest import Manifest

Inputs = Annotated[list[str], typer.Argument(metavar="INPUT", help="Files, folders or globs.")]
Abstracts = Annotated[
    list[str] | None,
    Option(metavar="INPUT", help="Abstracts in files of their own, joined by id. May be repeated."),
]
ArticleField = Annotated[str, Option(metavar="FIELD", help="The field with the article: text or a list.")]
AbstractField = Annotated[str, Option(metavar="FIELD", help="The field with the abstract: text or a list.")]
MaxSubstitutions = Annotated[
    int, Option(metavar="N", help="Words of an abstract sentence that may differ from the article's.")
]
MinOverlap = Annotated[
    float, Option(metavar="SHARE", help="Share of an abstract sentence's words that must match.")
]
Percentages = Annotated[
    str | None, Option(metavar="80,10,10", help="Percentages of the articles for train, dev and test.")
]

# Those that are zero are not shown.
_REMARKS = {
    "articles_without_abstract": "Articles with no abstract",
    "articles_without_pair": "Articles whose abstract gave no pair",
    "abstracts_without_article": "Abstracts with no article",
    "overlong_sentences": "Article sentences too long to match",
    "pairs_in_two_splits": "Pairs left out because another split has their sentence",
}


def align(
    context: typer.Context,
    inputs: Inputs,
    output: options.Output = None,
    abstracts: Abstracts = None,
    article_field: ArticleField = "article",
    abstract_field: AbstractField = "abstract",
    id_field: options.IdField = None,
    max_substitutions: MaxSubstitutions = MAX_SUBSTITUTIONS,
    min_overlap: MinOverlap = MIN_OVERLAP,
    split: Percentages = None,
    pretokenized: options.Pretokenized = False,
    tsv_quoting: options.Quoting = options.TsvQuoting.AUTO,
    encoding: options.Encoding = "utf-8",
    workers: options.Workers = None,
    time_limit: options.TimeLimit = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Mine compression pairs from articles and their abstracts.

    For each abstract sentence, finds the article sentence that yields it by deleting words and replacing a
    few. The folder DIR/pairs can be given to train and evaluate. What follows -- goes to Beam.
    """
    if output is None:
        raise UsageError("The pairs need a folder: add -o DIR.")
    from tersely.cli.progress import show_progress
    from tersely.mining.matching import Matcher
    from tersely.mining.splits import Split

    matcher = Matcher(max_substitutions=max_substitutions, min_overlap=min_overlap)
    percentages = None if split is None else Split.parse(split)
    with show_progress() as progress:
        from tersely.pipelines.align import align_collection
        from tersely.pipelines.articles import ArticleFields
        from tersely.pipelines.result_folder import ResultFolder
        from tersely.pipelines.runner import Runner

        runner = Runner(workers, context.obj or (), time_limit=time_limit)
        manifest = align_collection(
            inputs,
            ResultFolder(output, overwrite=overwrite),
            abstracts=abstracts or (),
            fields=ArticleFields(
                article_field=article_field,
                abstract_field=abstract_field,
                id_field=id_field,
                tsv_quoting=tsv_quoting.value,
                encoding=encoding,
            ),
            matcher=matcher,
            split=percentages,
            pretokenized=pretokenized,
            runner=runner,
            progress=progress,
        )
    _report(manifest, output)


def _report(manifest: "Manifest", output: str) -> None:
    from tersely.cli.progress import report_rows
    from tersely.pipelines.align import YIELD_PAGE
    from tersely.schemas.mining import SPLITS
    from tersely.transforms import storage

    counts = manifest.counts
    say(storage.read(storage.join(output, YIELD_PAGE)).decode(), sys.stdout)
    report_rows(manifest, output)
    say(
        f"Abstract sentences: {counts['abstract_sentences']:,}, of which {counts['pairs']:,} gave a pair, "
        f"{counts['copied_sentences']:,} deleted nothing and {counts['unmatched_sentences']:,} had no match."
    )
    for name, remark in _REMARKS.items():
        if counts.get(name):
            say(f"{remark}: {counts[name]:,}.")
    if not counts["pairs"]:
        say("No pair was found. Check the two fields, or try a lower --min-overlap.")
    say(f"The pairs are in {storage.join(output, 'pairs')}")
    for name in SPLITS if manifest.settings["split"] else ():
        say(f"  {counts[f'pairs_{name}']:,} of them are also in {storage.join(output, name)}")
