"""The pipeline behind `tersely count`.

driver:   read pairs -> cut into parts                                                  -> publish a model
workers:                  part -> parse -> align trees -> count -> combine by shard -> write rules
"""

import hashlib
import tempfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, MutableSequence, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tersely import methods
from tersely.compressor import Compressor
from tersely.errors import InputError, TerselyError, UsageError
from tersely.methods.model_card import write_card
from tersely.methods.model_folder import DESCRIPTION, describe_model
from tersely.methods.trees.learning import NO_RULES
from tersely.methods.trees.markov_rules import Markovization
from tersely.methods.trees.store import BOTH_STYLES, SUMMARY, Summary, read_summary
from tersely.pairs import hashes
from tersely.pipelines import shared_parts
from tersely.pipelines.combining import Combined, ReadParts
from tersely.pipelines.inputs import check_location
from tersely.pipelines.job import Feed, Job, run_parts
from tersely.pipelines.manifests import make_manifest
from tersely.pipelines.pair_inputs import find_pair_files
from tersely.pipelines.parts import Part, make_part
from tersely.pipelines.progress import Progress
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.runner import Runner
from tersely.pipelines.source import describe_file, rejected_row
from tersely.pipelines.train import read_deletions
from tersely.records import Unreadable
from tersely.records.decoding import escape_bad_bytes
from tersely.schemas.manifest import Manifest
from tersely.schemas.tables import rejected_schema
from tersely.transforms import staging, storage
from tersely.transforms.count_rules import PAIR_FIELDS, SHARDS, CountRules, SumRules
from tersely.transforms.rows import FIELD_PREFIX
from tersely.transforms.work_folder import WorkFolder, table_file_name
from tersely.trees.pairs import TALLY, as_texts
from tersely.trees.treebank import Treebank

METHOD = "markov-grammar"
_PART_PAIRS = 250
_PART_SCHEMA = pa.schema(
    [*rejected_schema(pa.int64()), *((FIELD_PREFIX + name, type) for name, type in PAIR_FIELDS.items())]
)


def is_model(path: str) -> bool:
    check_location(path)
    return storage.is_file(storage.join(path, DESCRIPTION))


def count_pairs(
    inputs: Sequence[str],
    folder: ResultFolder,
    *,
    markovization: Markovization,
    trees: str | None = None,
    spacy_model: str | None = None,
    tsv_quoting: str = "auto",
    encoding: str = "utf-8",
    runner: Runner,
    progress: Progress,
) -> Manifest:
    folder.check(runner)
    paths = find_pair_files(inputs, "train", folder.path, progress)
    treebank = Treebank(trees)
    sentences = array("Q")

    def cut(key: bytes) -> Iterator[tuple[Part, bytes]]:
        is_empty = True
        for rows in _read_parts(paths, treebank, tsv_quoting, encoding, progress, sentences):
            is_empty, table = False, pa.Table.from_pylist(rows, _PART_SCHEMA)
            yield make_part(table, key, table.nbytes)
        if is_empty:
            raise InputError("The input has no pair to count. Check that these are the right files.")

    def combine(read: ReadParts, counts: dict[str, int]) -> Combined:
        summary = Summary(
            asdict(markovization), {BOTH_STYLES: Counter({name: counts[name] for name in TALLY})}
        )
        names = ", ".join(escape_bad_bytes(storage.base_name(given.rstrip("/"))) for given in inputs)
        data = [{"file": names, "styles": ["edit", "headline"], "pairs": counts["rows_written"]}]
        files = list(read.paths("rules"))
        if len(files) == 1 and not len(next(read("rules"))):  # what stands in for an empty table
            files = []
        return _make_model(files, summary, data, sentences, folder, runner, progress)

    job = Job(
        command="count",
        activity="Counting",
        settings=asdict(markovization)
        | {"spacy_model": spacy_model, "tsv_quoting": tsv_quoting, "encoding": encoding},
        models={"parser": Compressor(method="keep-all", spacy_model=spacy_model).fingerprint()["parser"]},
        schemas={"rules": markovization.schema},
        process=CountRules(markovization, spacy_model),
        combine=combine,
    )
    measured = [describe_file(path) for path in (*paths, *([trees] if trees else []))]
    return run_parts(job, Feed(cut, pa.int64(), measured), folder, runner, progress)


def merge_counts(
    inputs: Sequence[str],
    folder: ResultFolder,
    *,
    options: Mapping[str, Any],
    runner: Runner,
    progress: Progress,
) -> Manifest:
    """`options` are those of `Markovization` that the user gave. The folders must agree with them."""
    folder.check(runner)
    for path in inputs:
        if not is_model(path):
            raise UsageError(f"{path} holds no counts, and other inputs do. Count it first, and then merge.")
        if storage.resolve(path) == storage.resolve(folder.path):
            raise UsageError(f"{path} is both an input and the output. Choose another output.")
    models = [
        one
        for path in dict.fromkeys(map(storage.resolve, inputs))
        if (one := methods.find_model(METHOD, staging.stage(path)))
    ]
    summaries = [read_summary(model) for model in models]
    given = {name: value for name, value in options.items() if value is not None}
    settings = asdict(Markovization.from_options(summaries[0].settings | given))
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for model, summary in zip(models, summaries, strict=True):
        for name in (name for name, value in settings.items() if summary.settings[name] != value):
            other = "the option" if name in given else models[0].path
            raise UsageError(
                f"These counts can't be merged: --{name.replace('_', '-')} is {summary.settings[name]} in "
                f"{model.path}, and {settings[name]} in {other}. Count them again with the same settings."
            )
        for style, tally in summary.tallies.items():
            tallies[style].update(tally)
    # Reading a file checks its hash.
    files = [
        staging.as_given((model.path / name).as_posix())
        for model in models
        for name in model.files
        if name.endswith(".parquet") and model.read(name)
    ]
    merged = Summary(settings, tallies)
    data = [one for model in models for one in model.training["data"]]
    sentences = np.concatenate([hashes.read_hashes(model.path) for model in models])
    with folder.held():
        made = _make_model(files, merged, data, sentences, folder, runner, progress)
        manifest = make_manifest(
            "count",
            settings=settings,
            counts=merged.total | made.counts,
            inputs=[*map(describe_file, files)],
            files=[*made.written, *made.summaries],
        )
        folder.publish(made.written, manifest, made.summaries)
    return manifest


def _read_parts(
    paths: list[str],
    treebank: Treebank,
    tsv_quoting: str,
    encoding: str,
    progress: Progress,
    sentences: MutableSequence[int],
) -> Iterator[list[dict[str, Any]]]:
    """Rows are numbered through all the files. That number is their id. `sentences` gets each pair's hash.

    In a build, each file has parts and numbers of its own.
    """
    rows: list[dict[str, Any]] = []
    number = 0
    for done, path in enumerate(paths):
        progress.update("Reading files", done, len(paths))
        for row, pair in enumerate(read_deletions(path, tsv_quoting, encoding), 1):
            number += 1
            if isinstance(pair, Unreadable):
                rows.append(rejected_row(pair, number, path))
            else:
                sentences.append(hashes.sentence_hash(pair.text))
                fields = asdict(as_texts(pair, treebank))
                place = {"id": number, "file": escape_bad_bytes(path), "row": row}
                rows.append(place | {FIELD_PREFIX + name: fields[name] for name in PAIR_FIELDS})
            if len(rows) == _PART_PAIRS:
                yield rows
                rows = []
        if shared_parts.current():
            yield from [rows] if rows else []
            rows, number = [], 0
    if rows:
        yield rows


def _make_model(
    counted: list[str],
    summary: Summary,
    data: list[dict[str, Any]],
    sentences: Iterable[int],
    folder: ResultFolder,
    runner: Runner,
    progress: Progress,
) -> Combined:
    """Sum files of counts into the work folder, and describe them as a model."""
    if not counted:
        raise InputError(NO_RULES)
    key = " ".join(map(storage.base_name, counted)).encode() + summary.encode()
    names = [hashlib.sha256(b"%d " % shard + key).hexdigest()[:32] for shard in range(SHARDS)]
    paths = [storage.resolve(path) for path in counted]

    def build(pipeline: beam.Pipeline) -> None:
        summed = pipeline | "Counts" >> beam.Create(paths) | "Sum" >> SumRules()
        _ = summed | "Write" >> beam.Map(_write_shard, folder.work, names)

    runner.run(build, lambda: progress.update("Summing", 0, 1), most_workers=min(len(paths), SHARDS))
    files, rules = [f"rules/{table_file_name(name)}" for name in names], 0
    record = summary.record | {"data": data}
    with tempfile.TemporaryDirectory() as scratch:
        staged = Path(scratch)
        (staged / "rules").mkdir()
        (staged / SUMMARY).write_bytes(summary.encode())
        for name, file in zip(names, files, strict=True):
            if not storage.is_file(path := folder.work.table_path("rules", name)):
                raise TerselyError(f"The runner finished, but {path} is missing. Run the same command again.")
            (staged / file).write_bytes(storage.read(path))
            rules += pq.read_metadata(staged / file).num_rows
        describe_model(staged, METHOD, [SUMMARY, *files], record)
        hashes.write_hashes(staged, sentences)
        summaries = {name: (staged / name).read_bytes() for name in (SUMMARY, DESCRIPTION, hashes.FILE_NAME)}
    summaries["README.md"] = write_card(METHOD, record).encode()
    return Combined(tables={"rules": []}, counts={"rules": rules}, summaries=summaries, written=files)


def _write_shard(summed: tuple[int, pa.Table], work: WorkFolder, names: list[str]) -> None:
    shard, rules = summed
    work.write_table("rules", names[shard], rules)
