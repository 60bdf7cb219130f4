"""The work of `tersely ratings`. It is small, so it needs no workers, only the result folders."""

import glob
import hashlib
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tersely.errors import InputError, UsageError
from tersely.evaluation.rating_export import KEY_NAME, add_rating_sheets
from tersely.evaluation.rating_files import read_ratings
from tersely.evaluation.rating_scores import add_rating_scores
from tersely.evaluation.report import Report
from tersely.evaluation.resampling import Resampling
from tersely.evaluation.sheets import INSTRUCTIONS_NAME, SHEETS_FOLDER
from tersely.pipelines.inputs import check_location
from tersely.pipelines.manifests import make_manifest
from tersely.pipelines.result_folder import ResultFolder
from tersely.schemas.manifest import MANIFEST_NAME, InputFile, Manifest
from tersely.transforms import storage

_EXPORT = "ratings export"


def export_sheets(result: str, folder: ResultFolder, *, sentences: int, raters: int, seed: int) -> Manifest:
    inputs: list[InputFile] = []
    source = _open(result, "evaluate", folder, inputs)
    files = [storage.join(result, file) for file in source.files if file.startswith("outputs/")]
    # The sheets show the first reference, so at matched length they get the outputs of its length.
    wanted = pc.field("sweep_rate").is_null() & (
        pc.field("reference").is_null() | (pc.field("reference") == 1)
    )
    table = pa.concat_tables(_read_table(path, inputs) for path in files).filter(wanted)
    if not len(table):
        raise UsageError(f"{result} holds no outputs. Run `tersely evaluate` with a --method or --system.")
    order = [system["name"] for system in source.settings["systems"]]
    outputs = sorted(table.to_pylist(), key=lambda row: (order.index(row["system"]), row["pair"]))
    report, metrics = Report(), source.settings["metrics"]
    counts = add_rating_sheets(report, outputs, metrics, sentences=sentences, raters=raters, seed=seed)
    settings = {"sentences": sentences, "raters": raters, "seed": seed, "metrics": metrics}
    return _publish(_EXPORT, settings, counts, inputs, report, folder)


def score_sheets(export: str, sheets: Sequence[str], folder: ResultFolder, resampling: Resampling) -> Report:
    inputs: list[InputFile] = []
    metrics = _open(export, _EXPORT, folder, inputs).settings["metrics"]
    key = _read_table(storage.join(export, KEY_NAME), inputs).to_pylist()
    paths = [
        path for given in sheets or [storage.join(export, SHEETS_FOLDER)] for path in _find_sheets(given)
    ]
    ratings = read_ratings(((path, _read(path, inputs)) for path in paths), {row["item"] for row in key})
    report = Report()
    add_rating_scores(report, key, metrics, ratings, resampling)
    settings = {"resamples": resampling.resamples, "seed": resampling.seed}
    _publish(
        "ratings score", settings, {"sheets": len(paths), "ratings": len(ratings)}, inputs, report, folder
    )
    return report


def _find_sheets(given: str) -> list[str]:
    check_location(given)
    if storage.is_file(given):
        return [given]
    paths = list(storage.list_files(given))
    if not paths:  # Windows leaves a pattern to us.
        paths = glob.glob(given) if storage.is_local(given) else storage.match(given)  # noqa: PTH207
    # An open spreadsheet keeps a lock file beside its own, named .~lock or ~$.
    paths = [path for path in paths if not PurePath(path).name.startswith((".", "~$", INSTRUCTIONS_NAME))]
    if not paths:
        raise UsageError(f"Found no sheets in {given}. Check the path.")
    return sorted(paths)


def _open(folder: str, command: str, output: ResultFolder, inputs: list[InputFile]) -> Manifest:
    check_location(folder)
    if storage.resolve(folder) == storage.resolve(output.path):
        raise UsageError(f"{folder} is both the input and the output. Choose another output.")
    path = storage.join(folder, MANIFEST_NAME)
    if not storage.is_file(path):
        raise UsageError(f"{folder} has no {MANIFEST_NAME}. Give a folder that `tersely {command}` wrote.")
    try:
        manifest = Manifest.model_validate_json(_read(path, inputs))
    except ValueError as error:
        raise InputError(f"{path} is damaged, or from a later release of Tersely.") from error
    if manifest.command != command:
        raise UsageError(
            f"`tersely {manifest.command}` wrote {folder}. Give one that `tersely {command}` wrote."
        )
    return manifest


def _read(path: str, inputs: list[InputFile]) -> bytes:
    content = storage.read(path)
    inputs.append(InputFile(path=path, bytes=len(content), sha256=hashlib.sha256(content).hexdigest()))
    return content


def _read_table(path: str, inputs: list[InputFile]) -> pa.Table:
    try:
        return pq.ParquetFile(pa.BufferReader(_read(path, inputs))).read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is missing or damaged ({error}). Copy the whole folder again.") from error


def _publish(
    command: str,
    settings: dict[str, Any],
    counts: dict[str, int],
    inputs: list[InputFile],
    report: Report,
    folder: ResultFolder,
) -> Manifest:
    manifest = make_manifest(command, settings=settings, counts=counts, inputs=inputs, files=report.files)
    with folder.held():
        folder.publish([], manifest, report.files)
    return manifest
