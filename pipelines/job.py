"""Run a job over a collection: cut it into parts, process the unfinished ones, publish the result."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq

from tersely.errors import InputError, TerselyError
from tersely.pipelines.collection import Collection
from tersely.pipelines.combining import Combine, combine_parts
from tersely.pipelines.finished_parts import FinishedParts, part_files
from tersely.pipelines.manifests import find_versions, make_manifest
from tersely.pipelines.parts import Part, cut_parts
from tersely.pipelines.progress import Progress
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.runner import Runner
from tersely.schemas.manifest import InputFile, Manifest
from tersely.schemas.tables import rejected_schema
from tersely.transforms import staging, storage
from tersely.transforms.process_parts import ProcessParts
from tersely.transforms.rows import Output, Rows
from tersely.transforms.work_folder import table_file_name


@dataclass(frozen=True, kw_only=True)
class Job:
    """`settings` and `models` must hold all that decides the output. They go in the manifest: no secrets."""

    command: str
    activity: str  # for the progress bar
    settings: dict[str, Any]
    models: dict[str, str]
    schemas: dict[str, pa.Schema]
    process: Callable[[Rows], Output]
    # Given a reader of the finished tables (table, columns), makes the files that lie beside them.
    summarize: Callable[[Callable[[str, list[str]], pa.Table]], dict[str, bytes]] | None = None
    combine: Combine | None = None  # where the tables themselves depend on all the parts


@dataclass(frozen=True)
class Feed:
    """A job's input. Given the job's key, `cut` gives each part with its encoded rows."""

    cut: Callable[[bytes], Iterator[tuple[Part, bytes]]]
    id_type: pa.DataType
    inputs: list[InputFile]


def run_job(
    job: Job, collection: Collection, folder: ResultFolder, runner: Runner, progress: Progress
) -> Manifest:
    inputs = [member.source.describe() for member in collection.members]
    feed = Feed(partial(cut_parts, collection, progress=progress), collection.stored_id_type, inputs)
    return run_parts(job, feed, folder, runner, progress)


def run_parts(job: Job, feed: Feed, folder: ResultFolder, runner: Runner, progress: Progress) -> Manifest:
    settings = staging.as_given(job.settings)
    key = json.dumps([job.command, settings, job.models, find_versions()], sort_keys=True).encode()
    schemas = job.schemas | {"rejected": rejected_schema(feed.id_type)}
    with folder.held():
        finished = FinishedParts(folder, schemas, runner.time_limit)
        parts, unfinished = _plan(feed, key, finished, folder, progress)
        if unfinished:
            _process(job, parts, unfinished, folder, runner, progress)
        counts, files = _tally(parts, finished, schemas, folder)
        if not counts["rows_written"]:
            raise _nothing_written(counts["rows_read"], files, folder)
        summaries = job.summarize(partial(_read_table, folder, files)) if job.summarize else {}
        if job.combine:
            counts, files, summaries = combine_parts(job.combine, folder, counts, files)
        manifest = make_manifest(
            job.command,
            settings=job.settings,
            models=job.models,
            counts=counts,
            inputs=feed.inputs,
            files=[*files, *summaries],
        )
        folder.publish(files, manifest, summaries)
    for path in folder.foreign_files(list(schemas))[:1]:
        progress.note(
            f"{path} is not part of the result. Move it, or readers of that folder will trip on it."
        )
    return manifest


def _plan(
    feed: Feed, key: bytes, finished: FinishedParts, folder: ResultFolder, progress: Progress
) -> tuple[list[Part], list[Part]]:
    """All the parts, and those still to do, whose rows are now in the work folder."""
    parts, unfinished = [], []
    for cut, rows in feed.cut(key):
        parts.append(part := replace(cut, name=finished.current_name(cut.name)))
        if not finished.has(part.name):
            storage.write(folder.work.rows_path(part.name), rows)
            unfinished.append(part)
    if folder.shared:
        folder.shared.used.update(part.name for part in parts)
    if not parts:
        raise InputError("The input has no rows. Check that these are the right files.")
    if len(unfinished) < len(parts):
        progress.note(
            f"Continuing: {len(parts) - len(unfinished):,} of {len(parts):,} parts were already done."
        )
    return parts, unfinished


def _process(
    job: Job,
    parts: list[Part],
    unfinished: list[Part],
    folder: ResultFolder,
    runner: Runner,
    progress: Progress,
) -> None:
    # The local runner deals parts out in turn, once. In order of weight, the workers' shares come out even.
    names = [part.name for part in sorted(unfinished, key=lambda part: -part.weight)]
    total = sum(part.rows for part in parts)

    def build(pipeline: beam.Pipeline) -> None:
        process = ProcessParts(folder.work, job.process, runner.time_limit)
        _ = pipeline | "Parts" >> beam.Create(names) | job.activity >> process

    def report() -> None:
        recorded = folder.work.recorded()
        progress.update(job.activity, sum(part.rows for part in parts if part.name in recorded), total)

    runner.run(build, report, most_workers=len(names))
    if lost := set(names) - folder.work.recorded():
        raise TerselyError(
            f"The runner finished, but {len(lost):,} of {len(names):,} parts are not in {folder.path}. "
            "Check that the workers can reach that folder, and run the same command again."
        )


def _tally(
    parts: list[Part], finished: FinishedParts, schemas: dict[str, pa.Schema], folder: ResultFolder
) -> tuple[dict[str, int], list[str]]:
    counts: Counter[str] = Counter()
    files, filled = [], set()
    finished.fetch(part.name for part in parts)
    for part in parts:
        record = finished.record(part.name)
        counts.update(record.counts)
        files += part_files(part.name, record)
        filled.update(record.tables)
    # A folder with no files has no columns, and on an object store it doesn't exist.
    for table in schemas.keys() - filled:
        name = hashlib.sha256(schemas[table].serialize()).hexdigest()[:32]
        folder.work.write_table(table, name, schemas[table].empty_table(), keep=bool(folder.shared))
        files.append(f"{table}/{table_file_name(name)}")
    return dict(counts), sorted(files)


def _read_table(folder: ResultFolder, files: list[str], table: str, columns: list[str]) -> pa.Table:
    contents = (storage.read(folder.stored_path(file)) for file in files if file.startswith(f"{table}/"))
    return pa.concat_tables(pq.ParquetFile(pa.BufferReader(content)).read(columns) for content in contents)


def _nothing_written(rows: int, files: list[str], folder: ResultFolder) -> InputError:
    rejected = [file for file in files if file.startswith("rejected/")]
    content = storage.read(folder.stored_path(rejected[0]))
    one = pq.read_table(pa.BufferReader(content), columns=["file", "row", "reason"]).to_pylist()[0]
    message = f"Every row was rejected ({rows:,} in all). {one['file']}, row {one['row']}: {one['reason']}"
    if folder.shared:
        return InputError(message)
    if folder.is_finished:
        folder.clear_work()
        return InputError(f"{message} The result in {folder.path} is as it was.")
    folder.publish(rejected, None)
    return InputError(f"{message} The rows are in {storage.join(folder.path, 'rejected')}.")
