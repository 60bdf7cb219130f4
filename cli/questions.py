"""`tersely questions`: how many answers survive compression."""

from typing import Annotated

import typer

from tersely.budget import Budget
from tersely.cli import options, systems
from tersely.cli.systems import name_methods, show_report, split_names
from tersely.errors import UsageError

Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT", help="Files, folders or globs of paragraphs with questions.")
]
Sheets = Annotated[bool, typer.Option("--sheets", help="Also write blind sheets for human readers.")]


def questions(
    context: typer.Context,
    inputs: Inputs,
    output: systems.Output,
    methods: systems.Methods = None,
    models: systems.Models = None,
    files: systems.Files = None,
    rate: options.Rate = None,
    max_words: options.MaxWords = None,
    scope: options.Scope = "document",
    style: options.Style = "edit",
    guards: systems.Guards = True,
    discourse: options.Discourse = False,
    language_model: options.LanguageModel = None,
    spacy_model: options.SpacyModel = None,
    method_options: systems.MethodOptions = None,
    sheets: Sheets = False,
    resamples: systems.Resamples = 1000,
    seed: systems.Seed = 0,
    encoding: options.Encoding = "utf-8",
    workers: options.Workers = None,
    time_limit: options.TimeLimit = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Measure the share of answers that survive compression.

    Each row of INPUT has a `text` and `questions`, a list of objects with `question`, `answer` and
    `answer_start`. No system sees the questions. What follows -- goes to Beam.
    """
    budget = Budget(rate=rate, max_words=max_words, scope=scope)
    if not (methods or models or files):
        raise UsageError("Name what to test, with --method, --model or --system.")
    if not (methods or models or budget.is_free):
        raise UsageError("A budget needs a --method or --model: a file's lengths are fixed.")

    from tersely.cli.progress import report_rows, show_progress
    from tersely.evaluation.resampling import Resampling
    from tersely.evaluation.systems import make_systems

    resampling = Resampling(resamples, seed)
    tested = make_systems(
        name_methods(methods),
        split_names("--model", models),
        split_names("--system", files),
        style=style,
        guards=guards,
        discourse=discourse,
        pretokenized=False,
        spacy_model=spacy_model,
        seed=seed,
        language_model=language_model,
        options=options.split_method_options(method_options),
    )
    with show_progress() as progress:
        from tersely.pipelines.questions import evaluate_questions
        from tersely.pipelines.result_folder import ResultFolder
        from tersely.pipelines.runner import Runner

        runner = Runner(workers, context.obj or (), time_limit=time_limit)
        manifest, report = evaluate_questions(
            inputs,
            ResultFolder(output, overwrite=overwrite),
            systems=tested,
            budget=budget,
            resampling=resampling,
            sheets=sheets,
            encoding=encoding,
            runner=runner,
            progress=progress,
        )
    report_rows(manifest, output)
    systems.warn_of_time_outs(report, manifest)
    show_report(report, output)
