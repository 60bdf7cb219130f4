"""`tersely evaluate`: score systems against human compressions."""

from typing import Annotated

import typer

from tersely.cli import options, systems
from tersely.cli.systems import name_methods, show_report, split_names
from tersely.errors import UsageError

Pairs = Annotated[
    list[str] | None,
    typer.Argument(metavar="PAIRS", help="Files, folders or globs of sentences with their compressions."),
]
Corpora = Annotated[
    list[str] | None,
    typer.Option(
        "--corpus",
        metavar="NAME=PAIRS",
        help="In place of PAIRS: a test corpus, for the table across domains.",
    ),
]
References = Annotated[
    list[str] | None,
    typer.Option(
        "--reference", metavar="FILE", help="Compressions, one a line. PAIRS then has one sentence a line."
    ),
]
Metrics = Annotated[
    list[str] | None,
    typer.Option(
        "--metric", metavar="NAME", help="A metric, or `tokens` or `rouge`. May be repeated.  [default: all]"
    ),
]
MatchLength = Annotated[
    bool, typer.Option("--match-length", help="Give each method the length of each sentence's reference.")
]
Sweep = Annotated[
    str | None, typer.Option(metavar="A,B", help="Also run each method at these rates, such as 0.4,0.6,0.8.")
]


def evaluate(
    context: typer.Context,
    output: systems.Output,
    pairs: Pairs = None,
    methods: systems.Methods = None,
    models: systems.Models = None,
    files: systems.Files = None,
    corpora: Corpora = None,
    references: References = None,
    metrics: Metrics = None,
    match_length: MatchLength = False,
    rate: options.Rate = None,
    sweep: Sweep = None,
    scope: options.Scope = "sentence",
    style: options.Style = "edit",
    guards: systems.Guards = True,
    discourse: options.Discourse = False,
    pretokenized: options.Pretokenized = False,
    language_model: options.LanguageModel = None,
    spacy_model: options.SpacyModel = None,
    method_options: systems.MethodOptions = None,
    resamples: systems.Resamples = 1000,
    seed: systems.Seed = 0,
    tsv_quoting: options.Quoting = options.TsvQuoting.AUTO,
    encoding: options.Encoding = "utf-8",
    workers: options.Workers = None,
    time_limit: options.TimeLimit = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Score methods and outside systems against human compressions.

    Prints the main tables, and writes them all as Parquet, CSV, Markdown and LaTeX. With no system, only
    the references are analysed. If a run is stopped, the same command continues it. What follows -- goes
    to Beam.
    """
    inputs = _find_corpora(pairs or [], corpora or [], references or [])

    from tersely.cli.progress import report_rows, show_progress
    from tersely.evaluation.experiment import Experiment
    from tersely.evaluation.resampling import Resampling
    from tersely.evaluation.systems import make_systems
    from tersely.metrics.registry import choose_metrics

    experiment = Experiment(
        metrics=choose_metrics(
            [name for names in metrics or () for name in options.split_columns(names) or ()]
        ),
        resampling=Resampling(resamples, seed),
        systems=make_systems(
            name_methods(methods),
            split_names("--model", models),
            split_names("--system", files),
            style=style,
            guards=guards,
            discourse=discourse,
            pretokenized=pretokenized,
            spacy_model=spacy_model,
            seed=seed,
            language_model=language_model,
            options=options.split_method_options(method_options),
        ),
        match_length=match_length,
        rate=rate,
        sweep=_split_rates(sweep),
        scope=scope,
        pretokenized=pretokenized,
        spacy_model=spacy_model,
    )
    with show_progress() as progress:
        from tersely.pipelines.evaluate import evaluate_pairs
        from tersely.pipelines.result_folder import ResultFolder
        from tersely.pipelines.runner import Runner

        runner = Runner(workers, context.obj or (), time_limit=time_limit)
        manifest, report = evaluate_pairs(
            inputs,
            ResultFolder(output, overwrite=overwrite),
            experiment,
            references=references or (),
            tsv_quoting=tsv_quoting.value,
            encoding=encoding,
            runner=runner,
            progress=progress,
        )
    report_rows(manifest, output)
    systems.warn_of_time_outs(report, manifest)
    show_report(report, output)


def _find_corpora(pairs: list[str], corpora: list[str], references: list[str]) -> dict[str | None, list[str]]:
    if bool(pairs) == bool(corpora):
        raise UsageError("Give the test data either as PAIRS, or as --corpus NAME=PAIRS for each corpus.")
    if references and len(pairs) != 1:
        raise UsageError("--reference needs PAIRS to be one file, with one sentence a line.")
    inputs: dict[str | None, list[str]] = {None: pairs} if pairs else {}
    for name, path in split_names("--corpus", corpora):
        inputs.setdefault(name, []).append(path)
    return inputs


def _split_rates(sweep: str | None) -> list[float]:
    try:
        rates = [] if sweep is None else sorted({float(rate) for rate in sweep.split(",")})
        if all(0 < rate <= 1 for rate in rates):
            return rates
    except ValueError:
        pass
    raise UsageError(f"--sweep is {sweep!r}. Give rates above 0 and at most 1, such as 0.4,0.6,0.8.")
