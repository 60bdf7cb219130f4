"""Plots, as PNG for a screen and as PDF for a paper."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import TYPE_CHECKING, Any

from tersely.evaluation.report import Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Point = tuple[float, float, float, float]  # rate, score, and the score's interval

# Names are text, never TeX. Publishers refuse the default Type 3 fonts.
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_MARKERS = "os^DvPX<>"  # so that lines differ in black and white too


def plot_spans(report: Report, lengths: Sequence[str], shares: Mapping[str, Sequence[float]]) -> None:
    with _plot(report, "dropped_spans", list(shares)) as axes:
        for values, marker in zip(shares.values(), cycle(_MARKERS)):
            axes.plot(lengths, values, marker=marker)
        axes.set(xlabel="Length of the dropped span, in tokens", ylabel="Share of dropped spans")
        axes.set_ylim(bottom=0)


def plot_sweep(report: Report, metric: str, curves: Mapping[str, Sequence[Point]], human_rate: float) -> None:
    with _plot(report, "sweep", [*curves, "the references' rate"]) as axes:
        for points, marker in zip(curves.values(), cycle(_MARKERS)):
            rates, values, lows, highs = zip(*sorted(points), strict=True)
            (line,) = axes.plot(rates, values, marker=marker)
            axes.vlines(rates, lows, highs, color=line.get_color(), linewidth=1)
        axes.axvline(human_rate, color="grey", linestyle=":")
        axes.set(xlabel="rate_words", ylabel=metric)


@contextmanager
def _plot(report: Report, name: str, labels: list[str]) -> Iterator["Axes"]:
    """`labels` name the lines in the order that they are drawn."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(6, 4))
        axes = figure.add_axes((0.12, 0.13, 0.85, 0.84))
        yield axes
        axes.legend(axes.lines, labels)
        # With no date in it, the same scores give the same bytes.
        for format, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
            content = io.BytesIO()
            figure.savefig(content, format=format, dpi=150, metadata=metadata)
            report.files[f"{name}.{format}"] = content.getvalue()
