"""One result being read for a report: its tables, and the section that it fills."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tersely.pipelines.progress import Progress
from tersely.pipelines.stored_result import StoredResult
from tersely.viewing.panels import Histogram, Section, Tile

_RATE_BINS = 20


@dataclass
class Survey:
    result: StoredResult
    counts: dict[str, int]
    section: Section
    samples: int
    progress: Progress

    def scan(
        self, table: str, columns: list[str], size: int = 8_192
    ) -> Iterator[tuple[str, int, pa.RecordBatch]]:
        """Each batch, with its file and the row at which it starts there."""
        files, total = self.result.chosen_files(table), len(self.result.all_files(table))
        if len(files) < total:
            self.section.notices.append(
                f"What is shown of {table}/ comes from {len(files):,} of its {total:,} files, "
                "drawn at random. The totals are exact."
            )
        for done, file in enumerate(files):
            self.progress.update(f"Reading {table}", done, len(files))
            start = 0
            for batch in self.result.batches(file, columns, size):
                yield file, start, batch
                start += len(batch)

    def count_tile(self, label: str, name: str, detail: str = "", warns: bool = False) -> None:
        if name in self.counts:
            self.section.tiles.append(
                Tile(label, f"{self.counts[name]:,}", detail, warns and self.counts[name] > 0)
            )


class Rates:
    """How many texts keep each twentieth of their words. A bin holds its upper edge."""

    def __init__(self) -> None:
        self._counts = np.zeros(_RATE_BINS, np.int64)

    def add(self, kept: NDArray[np.int64], words: NDArray[np.int64]) -> None:
        kept, words = kept[words > 0].astype(np.int64), words[words > 0]
        bins = np.clip((kept * _RATE_BINS - 1) // words, 0, _RATE_BINS - 1)
        self._counts += np.bincount(bins, minlength=_RATE_BINS)

    def plots(self, noun: str) -> list[Histogram]:
        edges = [f"{edge / _RATE_BINS:.0%}" for edge in range(_RATE_BINS + 1)]
        plot = Histogram(
            f"{noun.capitalize()} by share kept", edges, self._counts.tolist(), "Words kept", noun
        )
        return [plot] if self._counts.any() else []


class Doublings:
    """How many positive numbers lie between each power of two and the next."""

    def __init__(self) -> None:
        self._counts = np.zeros(64, np.int64)

    def add(self, numbers: NDArray[np.int64]) -> None:
        self._counts += np.bincount(np.log2(numbers[numbers > 0]).astype(int), minlength=64)

    def plots(self, title: str, axis: str, noun: str) -> list[Histogram]:
        filled = np.flatnonzero(self._counts).tolist()
        if not filled:
            return []
        first = max(filled[0] - 1, 0)
        last = max(filled[-1] + 1, first + 5)
        edges = [_short(2**power) for power in range(first, last + 2)]
        return [Histogram(title, edges, self._counts[first : last + 1].tolist(), axis, noun)]


def _short(number: int) -> str:
    for size, mark in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if number >= 10 * size or (number >= size > 10**3):
            return f"{number / size:.0f}{mark}"
    return f"{number:,}"


def share(part: int, whole: int) -> str:
    """Never 0% or 100% unless it is exactly that."""
    if not whole:
        return "n/a"
    shown = f"{part / whole:.1%}".replace(".0%", "%")
    return {"0%": "<0.1%", "100%": ">99.9%"}.get(shown, shown) if 0 < part < whole else shown
