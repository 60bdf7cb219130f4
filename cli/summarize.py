"""`tersely summarize`: the pipeline of `compress`, with a summarizer in it."""

from typing import Annotated

import typer

import tersely
from tersely.budget import Budget
from tersely.cli import options
from tersely.cli.compress import Inputs, Sentences, run
from tersely.records.decoding import UTF8


def summarize(
    context: typer.Context,
    max_words: Annotated[int, typer.Option(metavar="N", help="The most words in a summary.")],
    inputs: Inputs = None,
    output: options.Output = None,
    method: Annotated[str, typer.Option(metavar="NAME", help="How to compress the sentences.")] = "neural",
    model: options.Model = None,
    style: options.Style = "edit",
    guards: options.Guards = True,
    protect: options.Protect = None,
    pretokenized: options.Pretokenized = False,
    markup: options.Markup = "text",
    language_model: options.LanguageModel = None,
    spacy_model: options.SpacyModel = None,
    method_options: options.MethodOptions = None,
    text_field: options.TextField = None,
    id_field: options.IdField = None,
    columns: options.Columns = None,
    tsv_quoting: options.Quoting = options.TsvQuoting.AUTO,
    encoding: options.Encoding = UTF8,
    sentences: Sentences = False,
    diff: options.Diff = False,
    workers: options.Workers = None,
    time_limit: options.TimeLimit = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Summarize each document of a collection, or standard input.

    Sentences are chosen and compressed together, and nothing is said twice. INPUT and the result are as for
    compress. What follows -- goes to Beam.
    """
    budget = Budget(max_words=max_words)
    summarizer = tersely.Summarizer(
        method=method,
        model=model,
        style=style,
        guards=guards,
        protect=protect or (),
        pretokenized=pretokenized,
        markup=markup,
        language_model=language_model,
        spacy_model=spacy_model,
        options=options.split_method_options(method_options),
    )
    run(
        context,
        summarizer,
        budget,
        inputs=inputs,
        output=output,
        text_field=text_field,
        id_field=id_field,
        columns=columns,
        tsv_quoting=tsv_quoting,
        encoding=encoding,
        sentences=sentences,
        diff=diff,
        workers=workers,
        time_limit=time_limit,
        overwrite=overwrite,
    )
