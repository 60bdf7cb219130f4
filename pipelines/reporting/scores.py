"""The results of `evaluate`, `questions` and `ratings`."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from typing import Any

from tersely.evaluation.formats import figure, probability, with_interval
from tersely.metrics.alignment import align
from tersely.pairs.pair import MOST_WORDS
from tersely.pipelines.reporting.pairs import marked
from tersely.pipelines.reporting.survey import Survey
from tersely.pipelines.stored_result import Place, Row
from tersely.viewing.panels import Bar, Bars, Lines, Passage, Sample, Samples, Table, Tile

# The keys of blind sheets are left out, since a report gets passed around.
_TABLES = {
    "comparisons": "Paired comparisons",
    "domains": "Scores on each corpus",
    "systems": "Each system's outputs",
    "corpus": "The references",
    "agreement": "Agreement between references",
    "rater_agreement": "Agreement between raters",
    "correlations": "Correlation of metrics with ratings",
}
_FIRST_METRICS = ("token_f1", "answers_kept", "relation_f1", "rate_words")
_MOST_PLOTS, _MOST_ROWS, _OPEN_ROWS, _MOST_VERSIONS = 4, 500, 12, 16
_TOKEN = re.compile(r"\w+|\S")


def survey_scores(survey: Survey) -> None:
    section = survey.section
    scores = list(survey.result.rows("scores"))
    survey.count_tile("Test rows", "rows_written")
    for name in ("sheets", "ratings", "raters", "sentences", "items"):
        survey.count_tile(name.capitalize(), name)
    if scores:
        section.tiles.append(Tile("Systems", f"{len(_grouped(scores, 'system')):,}"))
        _survey_means(survey, scores)
    survey.count_tile("Not by deletion alone", "outputs_not_subsequence", "outputs", warns=True)
    _plot_sweep(survey)
    _plot_spans(survey)
    for name, title in _TABLES.items():
        if rows := list(islice(survey.result.rows(name), _MOST_ROWS + 1)):
            section.tables.append(_table(title, rows, f"{name}.csv"))
    if survey.result.all_files("outputs"):
        _survey_outputs(survey)


def _grouped(rows: list[Row], column: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def _by_metric(rows: list[Row]) -> dict[str, list[Row]]:
    """The headline ones first."""
    groups = _grouped([row for row in rows if row["value"] is not None], "metric")
    return {metric: groups[metric] for metric in (*_FIRST_METRICS, *groups) if metric in groups}


def _survey_means(survey: Survey, scores: list[Row]) -> None:
    metrics = _by_metric(scores)
    # A variant, such as token_f1_micro, would look the same as its metric.
    distinct = [name for name in metrics if name.rpartition("_")[0] not in metrics]
    for metric in distinct[:_MOST_PLOTS]:
        rows = metrics[metric]
        bars = [Bar(row["system"], row["value"], figure(row["value"]), _interval(row)) for row in rows]
        survey.section.plots.append(Bars(metric, bars, end=1))
    cells = {
        (row["metric"], row["system"]): with_interval(row["value"], row["ci_low"], row["ci_high"])
        for row in scores
    }
    systems = list(_grouped(scores, "system"))
    table = [
        [metric, *(cells.get((metric, one), "") for one in systems)] for metric in _grouped(scores, "metric")
    ]
    note = (
        "Brackets here, and whiskers in the plots, are 95% intervals. scores.csv has each score's signature."
    )
    survey.section.tables.append(Table("Scores", ["Metric", *systems], table, note=note))


def _interval(row: Row) -> tuple[float, float] | None:
    return None if row["ci_low"] is None or row["ci_high"] is None else (row["ci_low"], row["ci_high"])


def _plot_sweep(survey: Survey) -> None:
    metrics = _by_metric(list(survey.result.rows("sweep")))
    reached = {(row["system"], row["sweep_rate"]): row["value"] for row in metrics.pop("rate_words", [])}
    for metric, rows in islice(metrics.items(), 1):
        series: dict[str, list[Any]] = {
            system: [
                (reached.get((system, row["sweep_rate"]), row["sweep_rate"]), row["value"]) for row in own
            ]
            for system, own in _grouped(rows, "system").items()
        }
        survey.section.plots.append(Lines(f"{metric} at each rate", series, "Share of words kept"))


def _plot_spans(survey: Survey) -> None:
    """All references together. Spans of ten tokens or more share the last bar."""
    spans = [0] * 10
    for row in survey.result.rows("dropped_spans"):
        spans[min(row["length"], len(spans)) - 1] += row["spans"]
    if any(spans):
        bars = [
            Bar(f"{at}{'+' * (at == len(spans))}", count, f"{count:,}") for at, count in enumerate(spans, 1)
        ]
        survey.section.plots.append(Bars("Spans that the references drop, by tokens", bars))


def _table(title: str, rows: list[Row], file: str) -> Table:
    def cell(name: str, value: Any) -> str:
        if isinstance(value, str | int):
            return value if isinstance(value, str) else f"{value:,}"
        return probability(value) if name.startswith("p_") or name.endswith("_p") else figure(value)

    names = [name for name in rows[0] if name != "signature"]
    labels = sum(isinstance(rows[0][name], str) for name in names)
    cells = [[cell(name, row[name]) for name in names] for row in rows[:_MOST_ROWS]]
    note = f"The rest is in {file}." if len(rows) > _MOST_ROWS else ""
    return Table(
        title, [name.replace("_", " ") for name in names], cells, labels, note, len(rows) > _OPEN_ROWS
    )


def _survey_outputs(survey: Survey) -> None:
    """Each sample is a test row, with what every system made of it. Those rows lie in one file."""
    is_pairs = "corpus.parquet" in survey.result.files
    key = "pair" if is_pairs else "paragraph"
    sizes = {file: start + len(batch) for file, start, batch in survey.scan("outputs", [key])}
    drawn = survey.result.draw(sizes, survey.samples)
    numbers = {row[key] for row in survey.result.fetch(drawn, [key])}
    places: list[Place] = []
    for file in dict(drawn):
        column = (number for batch in survey.result.batches(file, [key]) for number in batch[key].to_pylist())
        places += [(file, row) for row, number in enumerate(column) if number in numbers]
    columns = ["references", "reference", "sweep_rate"] if is_pairs else ["id", "survived"]
    rows = survey.result.fetch(places, [key, "system", "text", "output", *columns])
    describe: Callable[[int, list[Row]], Sample] = _pair if is_pairs else _paragraph
    samples = [describe(number, own) for number, own in sorted(_grouped(list(rows), key).items())]
    if samples:
        survey.section.samples.append(Samples("Drawn at random", samples))


def _pair(number: int, rows: list[Row]) -> Sample:
    text, references = rows[0]["text"], rows[0]["references"]
    versions = [
        (f"Reference {at}" if len(references) > 1 else "Reference", one)
        for at, one in enumerate(references, 1)
    ]
    shown: set[str] = set()
    for row in rows:  # with --match-length, a system has an output for each reference
        if row["sweep_rate"] is None and row["system"] is not None and row["system"] not in shown:
            shown.add(row["system"])
            versions.append((row["system"], row["output"]))
    return Sample(f"Pair {number:,}", "", [_version(text, *version) for version in versions[:_MOST_VERSIONS]])


def _paragraph(number: int, rows: list[Row]) -> Sample:
    passages = [
        _version(
            row["text"],
            f"{row['system']}: {sum(row['survived'])} of {len(row['survived'])} answers kept",
            row["output"],
        )
        for row in rows[:_MOST_VERSIONS]
    ]
    return Sample(f"Paragraph {number:,}", rows[0]["id"] or "", passages)


def _version(text: str, label: str, output: str) -> Passage:
    """Only the output is stored, so the deletions are found again."""
    tokens = _TOKEN.findall(text)
    if len(tokens) > MOST_WORDS:
        return Passage.of(output, label=f"{label} (output only)")
    keep = align(tokens, _TOKEN.findall(output))
    if keep is None:
        return Passage.of(output, label=f"{label} (not by deletion alone, so shown as it is)")
    return marked(text, tokens, keep, label)
