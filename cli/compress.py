"""`tersely compress`: a collection through Beam, or standard input without it."""

import io
import re
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import tersely
from tersely.budget import Budget
from tersely.cli import options
from tersely.cli.terminal import printable, say
from tersely.cli.views import View
from tersely.errors import InputError, UsageError
from tersely.limits import MOST_CHARACTERS
from tersely.records import Unreadable
from tersely.records.decoding import UTF8
from tersely.records.files import is_markdown, unpacked
from tersely.records.text import TOO_LONG, read_text
from tersely.result import PASSED_THROUGH

if TYPE_CHECKING:
    from tersely.schemas.manifest import Manifest

Inputs = Annotated[
    list[str] | None,
    typer.Argument(metavar="INPUT", help="Files, folders or globs. With none, or -, standard input."),
]
Sentences = Annotated[bool, typer.Option("--sentences", help="Also write a row for each sentence.")]

_MARKDOWN = re.compile(r"^(?:```|#{2,6} \w)|\w\]\(\S", re.MULTILINE)
_MOST_BYTES = 4 * (MOST_CHARACTERS + 1)  # in UTF-32, with its mark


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
    encoding: options.Encoding = "utf-8",
    sentences: Sentences = False,
    diff: options.Diff = False,
    explain: options.Explain = False,
    workers: options.Workers = None,
    time_limit: options.TimeLimit = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Compress a collection into Parquet, or standard input.

    INPUT may be Parquet, JSON Lines, CSV, TSV or text files, gzipped or not. If a run is stopped, the
    same command continues it. What follows -- goes to Beam.

    With --diff or --explain and no -o, each document is printed, and nothing is written.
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
    run(
        context,
        compressor,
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
        explain=explain,
        workers=workers,
        time_limit=time_limit,
        overwrite=overwrite,
    )


def run(
    context: typer.Context,
    compressor: "tersely.Compressor",
    budget: Budget,
    *,
    inputs: list[str] | None,
    output: str | None,
    text_field: str | None = None,
    id_field: str | None = None,
    columns: str | None = None,
    tsv_quoting: options.TsvQuoting = options.TsvQuoting.AUTO,
    encoding: str = UTF8,
    sentences: bool = False,
    diff: bool = False,
    explain: bool = False,
    workers: int | None = None,
    time_limit: float | None = None,
    overwrite: bool = False,
) -> None:
    """All that a command does once it has its compressor. The keywords are its options."""
    for_tables = {
        "--output": output is not None,
        "--text-field": text_field is not None,
        "--id-field": id_field is not None,
        "--tsv-quoting": tsv_quoting != options.TsvQuoting.AUTO,
    }
    for_results = {
        "--columns": columns is not None,
        "--sentences": sentences,
        "--workers": workers is not None,
        "--time-limit": time_limit is not None,
        "--overwrite": overwrite,
        "What follows --": bool(context.obj),
    }
    view = View(compressor, budget, diff, explain) if diff or explain else None
    if not inputs or inputs == ["-"]:
        _refuse(for_tables | for_results, "an INPUT. Name one, or leave it out to read standard input.")
        text = read_standard_input(encoding, keep_line_ends=compressor.settings["markup"] == "markdown")
        if _MARKDOWN.search(text):
            _suggest_markup(compressor, "The text looks like Markdown")
        result = view.show(text) if view else _print_compressed(compressor, budget, text)
        if passed := sum(PASSED_THROUGH in sentence.flags for sentence in result.sentences):
            say(f"Paragraphs passed through unchanged, as other languages, code, logs or tables: {passed:,}.")
        if not result.budget_met:
            say("Nothing that is allowed fits the budget. This is the shortest that is.")
        return
    if output is None and view is None:
        raise UsageError("INPUT needs a folder for the result: add -o DIR. To print one text, use `< FILE`.")
    if output is None:
        _refuse(for_results, "a folder for the result. Add -o DIR, or leave it out to print the documents.")

    from tersely.cli.progress import show_progress

    with show_progress(bar=output is not None, resumable=output is not None) as progress:
        from tersely.pipelines.collection import ReadOptions
        from tersely.pipelines.compress import compress_collection
        from tersely.pipelines.preview import read_texts
        from tersely.pipelines.result_folder import ResultFolder
        from tersely.pipelines.runner import Runner

        text_field = "text" if text_field is None else text_field
        reading = ReadOptions(
            id_field=id_field,
            columns=options.split_columns(columns),
            tsv_quoting=tsv_quoting.value,
            encoding=encoding,
        )
        if output is None:
            assert view is not None
            view.show_each(read_texts(inputs, text_field, reading, progress))
            _check_names(compressor, inputs)
            return
        runner = Runner(workers, context.obj or (), time_limit=time_limit)
        manifest = compress_collection(
            inputs,
            ResultFolder(output, overwrite=overwrite),
            compressor=compressor,
            budget=budget,
            text_field=text_field,
            reading=reading,
            sentences=sentences,
            runner=runner,
            progress=progress,
        )
    if view:
        view.show_written(output, manifest)
    report_result(manifest, output)
    _check_names(compressor, [file.path for file in manifest.inputs])


def _check_names(compressor: "tersely.Compressor", paths: list[str]) -> None:
    if path := next(filter(is_markdown, paths), None):
        _suggest_markup(compressor, f"{path} is Markdown")


def _suggest_markup(compressor: "tersely.Compressor", finding: str) -> None:
    if compressor.settings["markup"] == "text" and not compressor.settings["pretokenized"]:
        say(f"{finding}, but is read as plain text. To keep its structure, add --markup markdown.")


def _refuse(given: dict[str, bool], need: str) -> None:
    for option in filter(given.get, given):
        raise UsageError(f"{option} needs {need}")


def report_result(manifest: "Manifest", output: str) -> None:
    from tersely.cli.progress import report_rows

    report_rows(manifest, output)
    kept, source = manifest.counts["kept_words"], manifest.counts["source_words"]
    if source:
        say(f"Words: {kept:,} kept of {source:,} ({kept / source:.0%}).")
    if passed := manifest.counts.get("paragraphs_passed_through"):
        words, rows = (manifest.counts[f"{noun}_passed_through"] for noun in ("words", "rows"))
        say(
            f"Paragraphs passed through unchanged, as other languages, code, logs or tables: {passed:,} "
            f"({words:,} words, in {rows:,} of the rows)."
        )
    if over := manifest.counts["rows_over_budget"]:
        say(f"Rows that could not be cut to the budget: {over:,}. They have budget_met false.")
    say(f"The result is in {output}")


def read_standard_input(encoding: str, keep_line_ends: bool = False) -> str:
    if sys.stdin.isatty():
        say("Reading standard input. End it with Ctrl-D, or on Windows with Ctrl-Z and Enter.")
    given = sys.stdin.buffer.read(_MOST_BYTES + 1)
    with unpacked(io.BytesIO(given), "Standard input", encoding) as content:
        if len(given) > _MOST_BYTES:
            raise InputError(TOO_LONG)
        (record,) = read_text(content, keep_line_ends=keep_line_ends)
        if isinstance(record, Unreadable):
            raise InputError(record.reason)
    return record.fields["text"]


def _print_compressed(compressor: "tersely.Compressor", budget: Budget, text: str) -> "tersely.Result":
    result = compressor.compress(text, **asdict(budget))
    compressed = result.compressed
    if compressor.settings["pretokenized"]:
        # Lines match one to one, and the last may be that of a dropped sentence.
        compressed += "\n" * (_count_lines(text) - compressed.count("\n"))
    elif compressed and not compressed.endswith("\n"):
        compressed += "\n"
    sys.stdout.buffer.write((printable(compressed) if sys.stdout.isatty() else compressed).encode())
    sys.stdout.flush()
    return result


def _count_lines(text: str) -> int:
    return text.removesuffix("\n").count("\n") + 1 if text else 0
