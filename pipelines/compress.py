"""The pipeline behind `tersely compress`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from tersely.budget import Budget
from tersely.compressor import Compressor, check_text
from tersely.errors import InputError
from tersely.pipelines.collection import Field, ReadOptions, open_collection
from tersely.pipelines.inputs import find_files
from tersely.pipelines.job import Job, run_job
from tersely.pipelines.progress import Progress
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.runner import Runner
from tersely.records.decoding import NOT_UTF8
from tersely.schemas.manifest import Manifest
from tersely.schemas.tables import documents_schema, sentences_schema
from tersely.transforms.compress import CompressRows


def compress_collection(
    inputs: Sequence[str],
    folder: ResultFolder,
    *,
    compressor: Compressor,
    budget: Budget,
    text_field: str,
    reading: ReadOptions,
    sentences: bool,
    runner: Runner,
    progress: Progress,
) -> Manifest:
    folder.check(runner)
    paths = find_files(inputs, folder.path, progress)
    collection = open_collection(paths, [Field("text", text_field, pa.string(), as_text)], reading, progress)
    schemas = {"documents": documents_schema(collection.stored_id_type, collection.others)}
    if sentences:
        schemas["sentences"] = sentences_schema(collection.stored_id_type)
    layout = {"text_field": text_field, **asdict(reading), "sentences": sentences}
    command, models = compressor._command, compressor.fingerprint()
    job = Job(
        command=command,
        activity="Summarizing" if command == "summarize" else "Compressing",
        settings=compressor.settings | asdict(budget) | layout,
        models=models,
        schemas=schemas,
        process=CompressRows(compressor, asdict(budget), schemas, models),
    )
    return run_job(job, collection, folder, runner, progress)


def as_text(value: Any) -> str:
    if isinstance(value, bytes):  # Older Parquet writers store strings as plain binary.
        try:
            value = value.decode("utf-8")
        except UnicodeDecodeError:
            raise InputError(NOT_UTF8) from None
    if not isinstance(value, str):
        raise InputError(f"Its text is of type {type(value).__name__}, not a string.")
    check_text(value)
    return value
