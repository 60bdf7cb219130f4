"""The pipeline behind `tersely evaluate`: workers score each sentence, then one aggregation follows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import BinaryIO

import pyarrow as pa

from tersely.compressor import Compressor, check_text
from tersely.errors import InputError, UsageError
from tersely.evaluation.experiment import Case, Experiment, split_documents
from tersely.evaluation.lines import fit_lines
from tersely.evaluation.report import Report
from tersely.evaluation.summary import Summary
from tersely.evaluation.systems import fingerprints
from tersely.pairs.files import as_unreadable, read_pair_content
from tersely.pairs.pair import Pair, check_length
from tersely.pipelines.job import Job, run_parts
from tersely.pipelines.pair_inputs import find_pair_files
from tersely.pipelines.progress import Progress
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.runner import Runner
from tersely.pipelines.scored_rows import ScoredRows
from tersely.records import Record, Unreadable
from tersely.records.files import Format, find_format
from tersely.schemas.evaluation import outputs_schema
from tersely.schemas.manifest import Manifest
from tersely.transforms.score import PAIR_FIELDS, ScorePairs, pair_fields


def evaluate_pairs(
    corpora: dict[str | None, list[str]],
    folder: ResultFolder,
    experiment: Experiment,
    *,
    references: Sequence[str] = (),
    tsv_quoting: str = "auto",
    encoding: str = "utf-8",
    runner: Runner,
    progress: Progress,
) -> tuple[Manifest, Report]:
    """`corpora` gives the inputs of each test corpus. One that has no name is under None."""
    folder.check(runner)
    rows: ScoredRows[Pair] = ScoredRows(encoding=encoding)
    corpus_of: list[str | None] = []
    for corpus, inputs in corpora.items():
        if references:
            _read_parallel(rows, inputs[0], references)
        else:
            for path in find_pair_files(inputs, "test", folder.path, progress):
                rows.read(path, partial(_read_table, path, tsv_quoting))
        if corpus is not None and max(rows.items, default=0) <= len(corpus_of):
            raise InputError(f"The corpus {corpus!r} has no readable pair. Check its files.")
        corpus_of += [corpus] * (len(rows) - len(corpus_of))
    given = rows.read_outputs(experiment.systems, "pairs")
    cases = [Case(number, corpus_of[number - 1], pair, given[number]) for number, pair in rows.items.items()]

    summary, report = Summary(experiment, cases), Report()

    def summarize(read: Callable[[str, list[str]], pa.Table]) -> dict[str, bytes]:
        outputs = read("outputs", summary.columns)
        scored = set(outputs["pair"].to_pylist())
        # A worker may have rejected some. With no system there are no outputs, and the references are all.
        left = [case for case in cases if case.number in scored or not experiment.systems]
        (summary if len(left) == len(cases) else Summary(experiment, left)).write(report, outputs)
        return report.files

    models = fingerprints(experiment.systems)
    if experiment.spacy_model:  # Metrics parse too, even where no system does.
        parsing = Compressor(method="keep-all", spacy_model=experiment.spacy_model)
        models["parser"] = parsing.fingerprint()["parser"]
    job = Job(
        command="evaluate",
        activity="Scoring",
        settings=experiment.settings,
        models=models,
        schemas={"outputs": outputs_schema(experiment.metrics)},
        process=ScorePairs(experiment),
        summarize=summarize,
    )
    documents = [{case.number: pair_fields(case) for case in document} for document in split_documents(cases)]
    return run_parts(job, rows.feed(documents, PAIR_FIELDS), folder, runner, progress), report


def _read_table(path: str, tsv_quoting: str, content: BinaryIO) -> Iterator[Pair | Unreadable]:
    if find_format(path) is Format.TEXT:
        raise UsageError(f"{path} is plain text. If it has one sentence a line, add --reference FILE.")
    return _screen(read_pair_content(content, path, tsv_quoting))


def _read_parallel(rows: ScoredRows[Pair], path: str, references: Sequence[str]) -> None:
    """A file of sentences, and a file for each reference, line by line."""
    texts = rows.read_lines(path)
    while texts and not texts[-1]:
        texts.pop()
    files = [fit_lines(rows.read_lines(name), name, len(texts), f"lines in {path}") for name in references]
    pairs = (Pair(text, tuple(golds)) for text, *golds in zip(texts, *files, strict=True))
    rows.add(path, _screen(pairs))


def _screen(pairs: Iterable[Pair | Unreadable]) -> Iterator[Pair | Unreadable]:
    """A pair that any system can't be scored on is rejected for all, so that they are judged alike."""
    for row, pair in enumerate(pairs, 1):
        if isinstance(pair, Pair):
            try:
                _check(pair)
            except InputError as error:
                pair = as_unreadable(
                    Record(row, None, {"text": pair.text, "compressions": pair.compressions}), error
                )
        yield pair


def _check(pair: Pair) -> None:
    if not pair.text or not all(pair.compressions):
        raise InputError(f"Its {'reference' if pair.text else 'sentence'} is empty.")
    check_length(pair)
    check_text(pair.text)
