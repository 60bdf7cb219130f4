"""Compress the rows of one part into `documents` and `sentences`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from tersely.columns import result_columns
from tersely.errors import InputError, ModelError
from tersely.result import PASSED_THROUGH, Result
from tersely.transforms.child import NOT_THE_TEXTS_FAULT
from tersely.transforms.rows import SAMPLE, Output, Rejection, Rows

if TYPE_CHECKING:
    from tersely.compressor import Compressor


def try_sample(compressor: "Compressor", budget: dict[str, Any]) -> None:
    """Load the models and compile the decoders."""
    if not compressor.settings.get("options", {}).get("lp_folder"):  # It would be among the user's files.
        with suppress(InputError):  # Supplied trees, or a budget for each sentence, may not fit it.
            list(compressor.pipe([SAMPLE], **budget))


@dataclass(frozen=True)
class CompressRows:
    compressor: "Compressor"
    budget: dict[str, Any]
    schemas: dict[str, pa.Schema]
    models: dict[str, str] | None = None  # the driver's hashes, which are in the parts' names

    def warm_up(self) -> None:
        found = self.compressor.fingerprint() if self.models else {}
        if changed := [name for name, digest in (self.models or {}).items() if found.get(name) != digest]:
            raise ModelError(
                f"A worker's {changed[0]} model is not the driver's. If it was replaced during the run, "
                "run the same command again. On a cluster, give every machine the same one."
            )
        try_sample(self.compressor, self.budget)

    def __call__(self, rows: Rows) -> Output:
        texts = rows.values("text")
        positions, results, rejections = [], [], []
        for position, outcome in enumerate(self._compress(texts)):
            if isinstance(outcome, str):
                rejections.append(Rejection(position, texts[position], outcome))
            else:
                positions.append(position)
                results.append(outcome)
        rows = rows.take(positions)
        tables = {"documents": _documents(rows, results, self.schemas["documents"])}
        if "sentences" in self.schemas:
            tables["sentences"] = _sentences(rows, results, self.schemas["sentences"])
        counts = {
            "source_words": sum(result.source_words for result in results),
            "kept_words": sum(result.kept_words for result in results),
            "rows_over_budget": sum(not result.budget_met for result in results),
        }
        counts |= _count_passed(results)
        return Output(tables, counts, rejections)

    def _compress(self, texts: list[str]) -> Iterator[Result | str]:
        """A result for each text, or the reason that it has none."""
        try:
            yield from list(self.compressor.pipe(texts, **self.budget))
        except (*NOT_THE_TEXTS_FAULT, MemoryError):
            raise
        except Exception as error:
            if len(texts) > 1:  # One text spoilt the batch. Find it, and save the rest.
                for text in texts:
                    yield from self._compress([text])
            elif texts:
                yield str(error) if isinstance(error, InputError) else f"Compressing it failed: {error!r}"


def _count_passed(results: list[Result]) -> dict[str, int]:
    passed = [
        result.source[one.start : one.end]
        for result in results
        for one in result.sentences
        if PASSED_THROUGH in one.flags
    ]
    return {
        "rows_passed_through": sum(PASSED_THROUGH in result.flags for result in results),
        "paragraphs_passed_through": len(passed),
        "words_passed_through": sum(len(text.split()) for text in passed),
    }


def _documents(rows: Rows, results: list[Result], schema: pa.Schema) -> pa.Table:
    ours = [[result.source for result in results], *result_columns(results).values()]
    return pa.Table.from_arrays([rows.ids, *ours, *rows.others], schema=schema)


def _sentences(rows: Rows, results: list[Result], schema: pa.Schema) -> pa.Table:
    sentences = [sentence for result in results for sentence in result.sentences]
    owners = [row for row, result in enumerate(results) for _ in result.sentences]
    positions = [position for result in results for position in range(len(result.sentences))]
    rest = [
        [getattr(sentence, name) for sentence in sentences] for name in ("start", "end", "spans", "flags")
    ]
    return pa.Table.from_arrays(
        [rows.ids.take(pa.array(owners, pa.int64())), positions, *rest], schema=schema
    )
