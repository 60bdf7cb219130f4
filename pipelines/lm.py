"""The pipeline behind `tersely lm`: workers count n-grams, and the driver estimates the model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

import pyarrow as pa

from tersely.errors import InputError, UsageError
from tersely.language_model.arpa import write_arpa
from tersely.language_model.counting import sum_counts
from tersely.language_model.kneser_ney import FALLBACK_DISCOUNTS, estimate
from tersely.language_model.loading import ARPA_NAME
from tersely.pipelines.collection import Field, ReadOptions, open_collection
from tersely.pipelines.combining import Combined, ReadParts
from tersely.pipelines.compress import as_text
from tersely.pipelines.inputs import find_files
from tersely.pipelines.job import Job, run_job
from tersely.pipelines.progress import Progress
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.runner import Runner
from tersely.schemas.language_model import FREQUENCIES, NGRAMS
from tersely.schemas.manifest import Manifest
from tersely.transforms.count_ngrams import CountNGrams

# What KenLM loads, as it is usually compiled.
_ORDERS = range(2, 7)


@dataclass(frozen=True, kw_only=True)
class ModelShape:
    order: int = 3
    prune: int = 0
    min_count: int = 1

    def __post_init__(self) -> None:
        if self.order not in _ORDERS:
            raise UsageError(f"--order is {self.order}. It must be from {_ORDERS[0]} to {_ORDERS[-1]}.")
        if self.prune < 0:
            raise UsageError(f"--prune is {self.prune}. It must be 0 or more.")
        if self.min_count < 1:
            raise UsageError(f"--min-count is {self.min_count}. It must be 1 or more.")


def build_language_model(
    inputs: Sequence[str],
    folder: ResultFolder,
    *,
    shape: ModelShape,
    text_field: str = "text",
    pretokenized: bool = False,
    tsv_quoting: str = "auto",
    encoding: str = "utf-8",
    runner: Runner,
    progress: Progress,
) -> Manifest:
    folder.check(runner)
    paths = find_files(inputs, folder.path, progress)
    reading = ReadOptions(columns=(), tsv_quoting=tsv_quoting, encoding=encoding)
    text = Field("text", text_field, pa.string(), as_text, divisible=True)
    collection = open_collection(paths, [text], reading, progress)
    layout = {"text_field": text_field, "pretokenized": pretokenized, "tsv_quoting": tsv_quoting}
    layout["encoding"] = encoding
    job = Job(
        command="lm",
        activity="Counting",
        settings=asdict(shape) | layout,
        models={},
        schemas={"ngrams": NGRAMS},
        process=CountNGrams(shape.order, pretokenized),
        combine=partial(_estimate, shape, progress),
    )
    return run_job(job, collection, folder, runner, progress)


def _estimate(shape: ModelShape, progress: Progress, read: ReadParts, counts: dict[str, int]) -> Combined:
    if not counts["words"]:
        raise InputError("The input has no words. Check the files, and name the right field with text_field.")
    progress.update("Estimating", 0, 1)
    made = estimate(sum_counts(read("ngrams"), shape.order), prune=shape.prune, min_count=shape.min_count)
    if made.fallback_orders:
        progress.note(
            "Warning: the corpus is too small or too repetitive to estimate Kneser-Ney discounts for "
            f"{', '.join(f'{order}-grams' for order in made.fallback_orders)}. They get the fallback "
            f"discounts {FALLBACK_DISCOUNTS}. More text would give a better model."
        )
    sizes = {f"ngrams_{order}": len(level.keys) for order, level in enumerate(made.ngrams.levels, 1)}
    return Combined(
        tables={"ngrams": [], "frequencies": [made.frequencies.cast(FREQUENCIES)]},
        counts=sizes | {"orders_with_fallback_discounts": len(made.fallback_orders)},
        summaries={ARPA_NAME: b"".join(write_arpa(made.ngrams))},
    )
