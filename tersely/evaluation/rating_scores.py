"""From ratings to means, agreement between raters, and each metric's correlation with them."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
from scipy import stats

from tersely.errors import InputError
from tersely.evaluation.formats import Display, figure, probability
from tersely.evaluation.rating_export import ASPECTS
from tersely.evaluation.report import Report, Row
from tersely.evaluation.resampling import Resampling, Scores
from tersely.evaluation.scoreboard import Scoreboard, add_scores
from tersely.evaluation.signature import describe_resampling, digest
from tersely.metrics.registry import RATE

_Output = tuple[int, str]  # a pair, and a compression of it
_Rated = dict[_Output, dict[int, int]]  # each rater's rating

_CORRELATIONS = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}


def add_rating_scores(
    report: Report,
    key: Sequence[Row],
    metrics: Sequence[str],
    ratings: Mapping[tuple[str, str], int],
    resampling: Resampling,
) -> None:
    if not ratings:
        raise InputError("The sheets hold no ratings. Fill them in, or name the filled ones.")
    rated: dict[str, _Rated] = {aspect: {} for aspect in ASPECTS}
    for row in key:
        for aspect in ASPECTS:
            if rating := ratings.get((row["item"], aspect)):
                rated[aspect].setdefault((row["pair"], row["output"]), {})[row["rater"]] = rating
    for rater in sorted({row["rater"] for row in key}):
        cells = {(row["item"], aspect) for row in key if row["rater"] == rater for aspect in ASPECTS}
        if missing := len(cells - ratings.keys()):
            report.warnings.append(f"Rater {rater}: {missing:,} of {len(cells):,} ratings are missing.")

    entries = {(row["system"], row["pair"]): row for row in key}
    _add_means(report, entries, rated, resampling, digest(sorted(ratings.items())))
    _add_agreement(report, rated)
    # A reference would be scored against itself, so only systems' outputs say anything of a metric.
    outputs = {(row["pair"], row["output"]): row for row in key if not row["is_reference"]}
    _add_correlations(report, outputs, metrics, rated)


def _add_means(
    report: Report,
    entries: dict[tuple[str, int], Row],
    rated: dict[str, _Rated],
    resampling: Resampling,
    data: str,
) -> None:
    pairs = sorted({pair for _, pair in entries})
    scores = {}
    for system in dict.fromkeys(system for system, _ in entries):
        values = np.full((len(pairs), len(ASPECTS) + 1), np.nan)
        for index, pair in enumerate(pairs):
            entry = entries[system, pair]
            for column, aspect in enumerate(ASPECTS):
                if given := rated[aspect].get((pair, entry["output"])):
                    values[index, column], values[index, -1] = fmean(given.values()), entry[RATE]
        scores[system] = Scores(np.nan_to_num(values), 1.0 - np.isnan(values), np.arange(len(pairs)))
    fields = {"ratings": data, "sentences": len(pairs)} | describe_resampling(resampling, "sentence")
    board = Scoreboard([*ASPECTS, RATE], resampling, scores, dict.fromkeys(scores, fields))
    add_scores(report, board, f"Mean ratings, from 1 to 5, on {len(pairs):,} sentences.")


def _add_agreement(report: Report, rated: dict[str, _Rated]) -> None:
    rows: list[Row] = []
    for aspect, outputs in rated.items():
        shared = [given for given in outputs.values() if len(given) > 1]
        rows.append(
            {"aspect": aspect, "raters": len({rater for given in outputs.values() for rater in given})}
            | {"outputs": len(shared), "alpha": ordinal_alpha([list(given.values()) for given in shared])}
            | {"leave_one_out": _leave_one_out(shared)}
        )
    cells = [
        [
            row["aspect"],
            str(row["raters"]),
            str(row["outputs"]),
            figure(row["alpha"]),
            figure(row["leave_one_out"]),
        ]
        for row in rows
    ]
    caption = "Agreement between raters: Krippendorff's ordinal alpha, and Pearson's r with the others' mean."
    display = Display(caption, list(rows[0]), cells)
    report.add_table("rater_agreement", rows, [display])
    report.shown.append(display)


def ordinal_alpha(units: Sequence[Sequence[int]]) -> float:
    """Krippendorff's alpha, for units with two or more ratings. The ordinal distance is that of midranks."""
    if len({rating for unit in units for rating in unit}) < 2:
        return math.nan
    ranks = stats.rankdata(np.concatenate(units))
    by_unit = np.split(ranks, np.cumsum([len(unit) for unit in units])[:-1])
    return float(1 - sum(len(unit) * unit.var(ddof=1) for unit in by_unit) / (len(ranks) * ranks.var(ddof=1)))


def _leave_one_out(units: Sequence[dict[int, int]]) -> float:
    """The mean correlation of a rater with the others. It is about the most that a metric could reach."""
    found = []
    for rater in sorted({rater for unit in units for rater in unit}):
        own = [unit for unit in units if rater in unit]
        others = [fmean(rating for other, rating in unit.items() if other != rater) for unit in own]
        found.append(_correlate([unit[rater] for unit in own], others)["pearson"])
    return fmean([value for value in found if not math.isnan(value)] or [math.nan])


def _add_correlations(
    report: Report, outputs: dict[_Output, Row], metrics: Sequence[str], rated: dict[str, _Rated]
) -> None:
    rows: list[Row] = []
    for aspect in ASPECTS:
        for metric in metrics:
            usable = [one for one, row in outputs.items() if one in rated[aspect] and row[metric] is not None]
            means = [fmean(rated[aspect][one].values()) for one in usable]
            found = _correlate([outputs[one][metric] for one in usable], means)
            rows.append({"aspect": aspect, "metric": metric, "outputs": len(usable)} | found)
    cells = [
        [row["aspect"], row["metric"], str(row["outputs"])]
        + [f"{figure(row[name])} ({probability(row[f'{name}_p'])})" for name in _CORRELATIONS]
        for row in rows
    ]
    caption = "Correlation of each metric with an output's mean rating. In brackets, p."
    display = Display(caption, ["aspect", "metric", "outputs", *_CORRELATIONS], cells, labels=2)
    report.add_table("correlations", rows, [display])
    report.shown.append(display)


def _correlate(first: Sequence[float], second: Sequence[float]) -> dict[str, float]:
    is_defined = len(first) > 2 and len(set(first)) > 1 and len(set(second)) > 1
    found = {}
    for name, correlate in _CORRELATIONS.items():
        found[name], found[f"{name}_p"] = correlate(first, second) if is_defined else (math.nan, math.nan)
    return found
