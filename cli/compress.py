"""`tersely compress`: a collection through Beam, or standard input without it."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import tersely
from tersely.budget import Budget
from tersely.cli import options
from tersely.cli.terminal import printable, say
from tersely.errors import InputError, UsageError

if TYPE_CHECKING:
    from tersely.schemas.manifest import Manifest

Inputs = Annotated[
    list[str] | None,
    typer.Argument(metavar="INPUT", help="Files, folders or globs. With none, or -, standard input."),
]
Sentences = Annotated[bool, typer.Option("--sentences", help="Also write a row for each sentence.")]


def compress(
    context: typer.Context,
    inputs: Inputs = None,
    output: options.Output = None,
    rate: options.Rate = None,
    max_words: options.MaxWords = None,
    max_chars: options.MaxChars = None,
    max_tokens: options.MaxTokens = None,
    scope: options.Scope = "document",
    method: options.Method = "neural",
    model: options.Model = None,
    style: options.Style = "edit",
    guards: options.Guards = True,
    protect: options.Protect = None,
    discourse: options.Discourse = False,
    pretokenized: options.Pretokenized = False,
    markup: options.Markup = "text",
    tokenizer: options.Tokenizer = None,
    language_model: options.LanguageModel = None,
    spacy_model: options.SpacyModel = None,
    method_options: options.MethodOptions = None,
    text_field: options.TextField = None,
    id_field: options.IdField = None,
    columns: options.Columns = None,
    tsv_quoting: options.Quoting = options.TsvQuoting.AUTO,
    sentences: Sentences = False,
    workers: options.Workers = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Compress a collection into Parquet, or standard input.

    INPUT may be Parquet, JSON Lines, CSV, TSV or text files, gzipped or not. If a run is stopped, the
    same command continues it. What follows -- goes to Beam.
    """
    budget = Budget(rate=rate, max_words=max_words, max_chars=max_chars, max_tokens=max_tokens, scope=scope)
    compressor = tersely.Compressor(
        method=method,
        model=model,
        style=style,
        guards=guards,
        protect=protect or (),
        discourse=discourse,
        pretokenized=pretokenized,
        markup=markup,
        tokenizer=tokenizer,
        language_model=language_model,
        spacy_model=spacy_model,
        options=options.split_method_options(method_options),
    )
    if (max_tokens is None) != (tokenizer is None):
        raise UsageError("--max-tokens and --tokenizer go together. Give both, or neither.")
    if not inputs or inputs == ["-"]:
        for_collections = {
            "--output": output is not None,
            "--text-field": text_field is not None,
            "--id-field": id_field is not None,
            "--columns": columns is not None,
            "--tsv-quoting": tsv_quoting != options.TsvQuoting.AUTO,
            "--sentences": sentences,
            "--workers": workers is not None,
            "--overwrite": overwrite,
            "What follows --": bool(context.obj),
        }
        for option, given in for_collections.items():
            if given:
                raise UsageError(
                    f"{option} needs an INPUT. Name one, or leave it out to read standard input."
                )
        _compress_standard_input(compressor, budget)
        return
    if output is None:
        raise UsageError("INPUT needs a folder for the result: add -o DIR. To print one text, use `< FILE`.")

    from tersely.cli.progress import show_progress

    with show_progress() as progress:
        from tersely.pipelines.collection import ReadOptions
        from tersely.pipelines.compress import compress_collection
        from tersely.pipelines.result_folder import ResultFolder
        from tersely.pipelines.runner import Runner

        runner = Runner(workers, context.obj or ())
        manifest = compress_collection(
            inputs,
            ResultFolder(output, overwrite=overwrite),
            compressor=compressor,
            budget=budget,
            text_field="text" if text_field is None else text_field,
            reading=ReadOptions(
                id_field=id_field, columns=options.split_columns(columns), tsv_quoting=tsv_quoting.value
            ),
            sentences=sentences,
            runner=runner,
            progress=progress,
        )
    report_result(manifest, output)


def report_result(manifest: "Manifest", output: str) -> None:
    from tersely.cli.progress import report_rows

    report_rows(manifest, output)
    kept, source = manifest.counts["kept_words"], manifest.counts["source_words"]
    if source:
        say(f"Words: {kept:,} kept of {source:,} ({kept / source:.0%}).")
    if over := manifest.counts["rows_over_budget"]:
        say(f"Rows that could not be cut to the budget: {over:,}. They have budget_met false.")
    say(f"The result is in {output}")


def _compress_standard_input(compressor: "tersely.Compressor", budget: Budget) -> None:
    if sys.stdin.isatty():
        say("Reading standard input. End it with Ctrl-D, or on Windows with Ctrl-Z and Enter.")
    try:
        text = sys.stdin.buffer.read().decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise InputError(f"Standard input is not UTF-8, at byte {error.start:,}. Convert it first.") from None
    result = compressor.compress(text, **asdict(budget))
    compressed = result.compressed
    if compressor.settings["pretokenized"]:
        # Lines match one to one, and the last may be that of a dropped sentence.
        compressed += "\n" * (_count_lines(text) - compressed.count("\n"))
    elif compressed and not compressed.endswith("\n"):
        compressed += "\n"
    sys.stdout.buffer.write((printable(compressed) if sys.stdout.isatty() else compressed).encode())
    sys.stdout.flush()
    if not result.budget_met:
        say("Nothing that is allowed fits the budget. This is the shortest that is.")


def _count_lines(text: str) -> int:
    return text.removesuffix("\n").count("\n") + 1 if text else 0
