"""What a report is made of. templates/panels.html has a macro for each class, by its name."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from tersely.viewing.edits import Stretch, opening

_SAMPLE_CHARACTERS = 1_500


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    detail: str = ""
    warns: bool = False


@dataclass(frozen=True)
class Table:
    """The first `labels` columns are names, and the rest figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    note: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    shown: str
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Bars:
    """Horizontal, from zero to `end` or to the largest value."""

    title: str
    bars: Sequence[Bar]
    note: str = ""
    end: float = 0

    def percent(self, value: float) -> str:
        largest = max(max([bar.value, *(bar.interval or ())]) for bar in self.bars)
        return _percent(max(value, 0), max(largest, self.end))


@dataclass(frozen=True)
class Histogram:
    """`edges` label the borders of the bins, so there is one more of them than of `counts`."""

    title: str
    edges: Sequence[str]
    counts: Sequence[int]
    axis: str
    noun: str

    @property
    def top(self) -> int:
        """A round number that halves evenly."""
        most = max([2, *self.counts])
        step = 2 * 10 ** max(math.floor(math.log10(most / 2)), 0)
        return math.ceil(most / step) * step

    def percent(self, count: int) -> str:
        return _percent(count, self.top)

    @property
    def label_step(self) -> int:
        return math.ceil((len(self.edges) - 1) / 6)


@dataclass(frozen=True)
class Lines:
    """Both axes are shares, and span the tenths that hold the points."""

    title: str
    series: dict[str, list[tuple[float, float]]]
    axis: str
    note: str = ""

    def extent(self, dimension: int) -> tuple[float, float]:
        values = [point[dimension] for points in self.series.values() for point in points]
        low = math.floor(min(values) * 10) / 10
        return low, max(math.ceil(max(values) * 10) / 10, low + 0.1)

    def place(self, point: tuple[float, float]) -> tuple[str, str]:
        """From the top left, in percent."""
        (left, right), (bottom, top) = self.extent(0), self.extent(1)
        return _percent(point[0] - left, right - left), _percent(top - point[1], top - bottom)


@dataclass(frozen=True)
class Passage:
    stretches: Sequence[Stretch]
    label: str = ""
    left_out: int = 0

    @classmethod
    def of(cls, text: str, spans: Sequence[Sequence[int]] | None = None, label: str = "") -> "Passage":
        """With no `spans`, nothing is struck out."""
        shown, left_out = opening(text, [(0, len(text))] if spans is None else spans, _SAMPLE_CHARACTERS)
        return cls(shown, label, left_out)


@dataclass(frozen=True)
class Sample:
    name: str
    detail: str
    passages: Sequence[Passage]
    badges: Sequence[str] = ()


@dataclass(frozen=True)
class Samples:
    title: str
    samples: Sequence[Sample]
    note: str = ""
    raw: bool = False  # rows as they were read, which are no prose


@dataclass
class Section:
    """One result, or the summary of a build."""

    title: str
    subtitle: str = ""
    tiles: list[Tile] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    plots: list[Bars | Histogram | Lines] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    rejects: list[Table | Samples] = field(default_factory=list)
    samples: list[Samples] = field(default_factory=list)
    details: list[Table] = field(default_factory=list)


def _percent(part: float, whole: float) -> str:
    return f"{100 * part / whole if whole else 0:.2f}"
