"""From each system's scores by sentence to the tables that compare systems."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tersely.evaluation.formats import Display, figure, probability, with_interval
from tersely.evaluation.report import Report, Row
from tersely.evaluation.resampling import Resampling, Scores, holm
from tersely.evaluation.signature import Fields, sign
from tersely.metrics.registry import RATE, RATES
from tersely.schemas.evaluation import WEIGHT_SUFFIX

_METRICS_ACROSS = 3  # as many as fit a page or a terminal
_MOST_COMPARISONS_SHOWN = 15
# With n groups, no p-value can be expected below 2 / 2**n.
_ENOUGH_GROUPS = 10


def read_scores(outputs: pa.Table, key: str, metrics: Sequence[str], groups: NDArray[np.int64]) -> Scores:
    """From one system's rows of `outputs/`, in the order of the column `key`.

    At matched length a sentence has a row for each reference. Those are averaged, so that it counts once.
    """
    values = np.column_stack([outputs[metric].to_numpy() for metric in metrics])
    scored = ~np.isnan(values)
    weights = scored.astype(np.float64)
    for column, metric in enumerate(metrics):
        if metric + WEIGHT_SUFFIX in outputs.column_names:
            weights[:, column] = outputs[metric + WEIGHT_SUFFIX].to_numpy()
    _, starts = np.unique(outputs[key].to_numpy(), return_index=True)
    totals, weights, counts = (
        np.add.reduceat(each, starts) for each in (np.nan_to_num(values) * weights, weights, 1.0 * scored)
    )
    return Scores(totals / np.where(weights, weights, 1), weights / np.maximum(counts, 1), groups)


@dataclass(frozen=True)
class Scoreboard:
    """The systems' scores on the same sentences. `fields` and `tools` go into the signatures."""

    metrics: Sequence[str]
    resampling: Resampling
    scores: Mapping[str, Scores]
    fields: Mapping[str, Fields]  # by system
    tools: Mapping[str, Fields] = field(default_factory=dict)  # by metric

    @property
    def qualities(self) -> list[str]:
        return [metric for metric in self.metrics if metric not in RATES]

    def doubt_size(self, where: str = "") -> list[str]:
        """A warning, if there is too little to resample."""
        groups = max((len(np.unique(scores.groups)) for scores in self.scores.values()), default=0)
        if not 0 < groups < _ENOUGH_GROUPS:
            return []
        return [
            f"With only {groups} documents or sentences to resample{where}, intervals and tests say little."
        ]

    def rate(self, system: str) -> float:
        return float(self.scores[system].means()[self.metrics.index(RATE)])

    def estimate(self) -> dict[tuple[str, str], Row]:
        """By system and metric."""
        rows = {}
        for system, scores in self.scores.items():
            columns = zip(self.metrics, *self.resampling.estimate(scores), scores.weights.T, strict=True)
            for metric, value, low, high, weights in columns:
                left_out = {"unscored": int(np.sum(weights == 0)) or None}
                signature = sign(
                    {"metric": metric} | self.fields[system] | self.tools.get(metric, {}) | left_out
                )
                rows[system, metric] = {
                    "system": system,
                    "metric": metric,
                    "value": value,
                    "ci_low": low,
                    "ci_high": high,
                    "signature": signature,
                }
        return rows

    def signatures(self) -> list[str]:
        """One for each system, to go under a table of all its scores."""
        tools = {key: value for fields in self.tools.values() for key, value in fields.items()}
        return [f"Signature of {system}: {sign(self.fields[system] | tools)}" for system in self.scores]


def cell(row: Row) -> str:
    return with_interval(row["value"], row["ci_low"], row["ci_high"])


def add_scores(report: Report, board: Scoreboard, caption: str) -> None:
    rows = board.estimate()
    others = [metric for metric in board.metrics if metric != RATE]
    displays = []
    for start in range(0, max(1, len(others)), _METRICS_ACROSS):
        metrics = others[start : start + _METRICS_ACROSS]
        cells = [
            [system, figure(board.rate(system)), *(cell(rows[system, metric]) for metric in metrics)]
            for system in board.scores
        ]
        displays.append(
            Display(
                "" if start else f"{caption} In brackets, 95% intervals.", ["system", RATE, *metrics], cells
            )
        )
    report.add_table("scores", list(rows.values()), displays, board.signatures())
    if board.scores:
        report.shown += displays
    report.warnings += board.doubt_size()
    if len(board.scores) > 1 and board.qualities:
        _add_comparisons(report, board)


def _add_comparisons(report: Report, board: Scoreboard) -> None:
    matches = list(combinations(board.scores, 2))
    results = [board.resampling.compare(board.scores[a], board.scores[b]) for a, b in matches]
    rates = {system: board.rate(system) for system in board.scores}
    rows: list[Row] = []
    displays = []
    for metric in board.qualities:
        column = board.metrics.index(metric)
        corrected = holm([p_values[column] for _, p_values in results])
        cells = []
        for (a, b), (estimate, p_values), p_holm in zip(matches, results, corrected, strict=True):
            difference, low, high = (numbers[column] for numbers in estimate)
            rows.append(
                {"system_a": a, "system_b": b, "metric": metric}
                | {"difference": difference, "ci_low": low, "ci_high": high}
                | {"p_value": p_values[column], "p_holm": p_holm}
                | {"rate_words_a": rates[a], "rate_words_b": rates[b]}
            )
            both_rates = f"{figure(rates[a])}, {figure(rates[b])}"
            cells.append(
                [
                    a,
                    b,
                    both_rates,
                    with_interval(difference, low, high),
                    probability(p_values[column]),
                    probability(p_holm),
                ]
            )
        # In LaTeX the caption is a comment, so the header must name the metric too.
        header = ["a", "b", RATE, f"{metric}, a less b", "p", "p_holm"]
        displays.append(Display(f"Paired tests of {metric}.", header, cells, labels=2))
    note = "p is two-sided, by approximate randomization. p_holm is corrected for all the tests of its table."
    report.add_table("comparisons", rows, displays, [note, *board.signatures()])
    if len(matches) <= _MOST_COMPARISONS_SHOWN:
        report.shown.append(displays[0])


def add_checks(
    report: Report, board: Scoreboard, outputs: Mapping[str, pa.Table], seen: Mapping[str, int | None]
) -> None:
    """Count, and warn of, what makes a system's score mean less than it seems to."""
    rows = []
    for system, table in outputs.items():
        row: Row = {
            "system": system,
            RATE: board.rate(system),
            "outputs": len(table),
            "not_subsequence": table["is_subsequence"].to_pylist().count(False),
            "empty": table[RATE].to_pylist().count(0),
            "over_budget": table["budget_met"].to_pylist().count(False),
            "seen_in_training": seen.get(system),
        }
        rows.append(row)
        skipped = " word_accuracy leaves them out." if "word_accuracy" in board.metrics else ""
        if seen.get(system):
            report.warnings.append(
                f"{system}: {seen[system]:,} of {len(board.scores[system].groups):,} test sentences were in "
                "its training data. Its scores may be too high."
            )
        for count, finding in (
            ("not_subsequence", f"outputs are not a subsequence of their source.{skipped}"),
            ("empty", "outputs are empty."),
            ("over_budget", "outputs could not be cut to the budget."),
        ):
            # It is no news that keep-all is over its budget.
            if row[count] and (count != "over_budget" or row[RATE] < 1):
                report.warnings.append(f"{system}: {row[count]:,} of {len(table):,} {finding}")
    if rows:
        header = list(rows[0])
        cells = [
            [row["system"], figure(row[RATE]), *(figure(row[name], 0) for name in header[2:])] for row in rows
        ]
        report.add_table("systems", rows, [Display("Counts of outputs.", header, cells)])
