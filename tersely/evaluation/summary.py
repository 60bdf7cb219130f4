"""The one aggregation of `tersely evaluate`: from `outputs/` to every table."""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tersely.evaluation.corpus import add_corpus_analysis
from tersely.evaluation.experiment import Case, Experiment
from tersely.evaluation.formats import Display, figure
from tersely.evaluation.plots import Point, plot_sweep
from tersely.evaluation.report import Report, Row
from tersely.evaluation.scoreboard import Scoreboard, add_checks, add_scores, cell, read_scores
from tersely.evaluation.signature import describe_resampling, describe_system, describe_tools, digest
from tersely.metrics.registry import RATE
from tersely.schemas.evaluation import metric_columns

_SPLIT_STOP = re.compile(r"\s[.!?]$")
_JOINED_STOP = re.compile(r"\w[.!?]$")


class Summary:
    """Making one checks the models and the parser, so do it before any work."""

    def __init__(self, experiment: Experiment, cases: Sequence[Case]) -> None:
        self._experiment = experiment
        self._cases = cases
        self._tools = describe_tools(experiment.metrics, experiment.spacy_model)
        self._corpora: dict[str | None, list[Case]] = {}
        for case in cases:
            self._corpora.setdefault(case.corpus, []).append(case)
        self._seen = {
            corpus: {
                system.name: system.count_seen(case.pair.text for case in own)
                for system in experiment.systems
            }
            for corpus, own in ({None: cases} | self._corpora).items()
        }

    @property
    def columns(self) -> list[str]:
        """Those of `outputs/` that `write` needs."""
        return [
            "system",
            "sweep_rate",
            "pair",
            "reference",
            "corpus",
            "is_subsequence",
            "budget_met",
            *metric_columns(self._experiment.metrics),
        ]

    def write(self, report: Report, outputs: pa.Table) -> None:
        # In a fixed order, sums round the same way however the work was shared out.
        outputs = outputs.sort_by([("pair", "ascending"), ("reference", "ascending")])
        board, tables = self._board(outputs)
        add_scores(report, board, f"Scores on {len(self._cases):,} pairs.")
        report.warnings += self._doubts() if board.scores else []
        add_checks(report, board, tables, self._seen[None])
        if board.scores and None not in self._corpora:
            self._add_domains(report, outputs)
        if self._experiment.sweep:
            self._add_sweep(report, outputs, board)
        pairs = {corpus: [case.pair for case in own] for corpus, own in self._corpora.items()}
        add_corpus_analysis(report, pairs, self._experiment.pretokenized)

    def _doubts(self) -> Iterator[str]:
        """Settings that are allowed, but probably not what was meant."""
        experiment, cases = self._experiment, self._cases
        # Even in raw text some full stops stand apart, and even in tokenized text some sentences have none.
        apart = sum(bool(_SPLIT_STOP.search(case.pair.text)) for case in cases)
        joined = sum(bool(_JOINED_STOP.search(case.pair.text)) for case in cases)
        if apart > joined and not experiment.pretokenized:
            yield "The sentences look tokenized. To compare with published scores, add --pretokenized."
        if joined > apart and experiment.pretokenized:
            yield "The sentences don't look tokenized, but --pretokenized splits them only at spaces."
        if experiment.match_length and (fixed := [one.name for one in experiment.systems if one.file]):
            yield f"--match-length can't change the outputs of {', '.join(fixed)}. Compare their rates."
        wordless = sum(_has_word(c.pair.text) and not all(map(_has_word, c.pair.compressions)) for c in cases)
        if wordless:
            yield (
                f"{wordless:,} pairs have a reference with no word in it. "
                "Tersely's methods keep a word of each sentence, so they can't match it."
            )
        places = [(case.document, case.pair.position) for case in cases if case.pair.position is not None]
        if repeats := len(places) - len(set(places)):
            yield f"{repeats:,} pairs repeat a doc_id and position. Do two documents share an id?"

    def _board(
        self, outputs: pa.Table, corpus: str | None = None, sweep_rate: float | None = None
    ) -> tuple[Scoreboard, dict[str, pa.Table]]:
        experiment = self._experiment
        cases = self._cases if corpus is None else self._corpora[corpus]
        chosen = (
            pc.field("sweep_rate").is_null() if sweep_rate is None else pc.field("sweep_rate") == sweep_rate
        )
        outputs = outputs.filter(chosen if corpus is None else chosen & (pc.field("corpus") == corpus))
        groups, unit = _find_groups(cases)
        data = {
            "data": digest(
                [(c.pair.text, c.pair.compressions, c.pair.doc_id, c.pair.position) for c in cases]
            ),
            "pairs": len(cases),
            "references": max(len(case.pair.compressions) for case in cases),
            "tokens": "pretokenized" if experiment.pretokenized else "raw",
        } | describe_resampling(experiment.resampling, unit)

        outside = [system.name for system in experiment.systems if not system.compressor]
        tables, fields = {}, {}
        for system in experiment.systems:
            if system.compressor or sweep_rate is None:
                tables[system.name] = outputs.filter(pc.field("system") == system.name)
                given = (
                    [] if system.compressor else [case.given[outside.index(system.name)] for case in cases]
                )
                fields[system.name] = describe_system(system, experiment.describe_length(sweep_rate), given)
                fields[system.name] |= data | {"seen-in-training": self._seen[corpus][system.name] or None}
        scores = {
            name: read_scores(table, "pair", experiment.metrics, groups) for name, table in tables.items()
        }
        return Scoreboard(experiment.metrics, experiment.resampling, scores, fields, self._tools), tables

    def _add_domains(self, report: Report, outputs: pa.Table) -> None:
        boards = {str(corpus): self._board(outputs, corpus=corpus)[0] for corpus in self._corpora}
        estimates = {corpus: board.estimate() for corpus, board in boards.items()}
        names = [system.name for system in self._experiment.systems]

        def entry(corpus: str, name: str, metric: str) -> str:
            score, rate = (figure(estimates[corpus][name, one]["value"]) for one in (metric, RATE))
            return f"{'*' if self._seen[corpus][name] else ''}{score} at {rate}"

        is_marked = any(self._seen[None].values())
        legend = " A star marks a corpus with sentences that the model was trained on." if is_marked else ""
        displays = [
            Display(
                f"Across test corpora: {metric} at rate_words.{legend}",
                [f"system ({metric})", *boards],
                [[name, *(entry(corpus, name, metric) for corpus in boards)] for name in names],
            )
            for metric in next(iter(boards.values())).qualities or [RATE]
        ]
        if len(boards) > 1:
            for corpus, board in boards.items():
                report.warnings += board.doubt_size(f" in {corpus}")
        rows = [row | {"corpus": corpus} for corpus, own in estimates.items() for row in own.values()]
        notes = [f"On {corpus}. {line}" for corpus, board in boards.items() for line in board.signatures()]
        report.add_table("domains", rows, displays, notes)
        report.shown.append(displays[0])

    def _add_sweep(self, report: Report, outputs: pa.Table, main: Scoreboard) -> None:
        boards = {rate: self._board(outputs, sweep_rate=rate)[0] for rate in self._experiment.sweep}
        estimates = {rate: board.estimate() for rate, board in boards.items()}
        swept = [system.name for system in self._experiment.systems if system.compressor]
        metrics = main.qualities or [RATE]
        displays = []
        for metric in metrics:
            cells = [
                [name, str(rate), figure(rows[name, RATE]["value"]), cell(rows[name, metric])]
                for name in swept
                for rate, rows in estimates.items()
            ]
            displays.append(Display(f"Sweep of {metric}.", ["system", "sweep_rate", RATE, metric], cells))
        rows = [row | {"sweep_rate": rate} for rate, own in estimates.items() for row in own.values()]
        report.add_table(
            "sweep", rows, displays, [line for board in boards.values() for line in board.signatures()]
        )
        report.shown.append(displays[0])

        fixed = [main.estimate()]  # An outside system is one point.
        curves = {
            name: [
                _point(rows, name, metrics[0]) for rows in (estimates.values() if name in swept else fixed)
            ]
            for name in main.scores
        }
        human_rate = fmean(
            fmean(len(text.split()) for text in case.pair.compressions) / len(case.pair.text.split())
            for case in self._cases
        )
        plot_sweep(report, metrics[0], curves, human_rate)


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def _point(rows: dict[tuple[str, str], Row], system: str, metric: str) -> Point:
    score = rows[system, metric]
    return rows[system, RATE]["value"], score["value"], score["ci_low"], score["ci_high"]


def _find_groups(cases: Sequence[Case]) -> tuple[np.ndarray, str]:
    """What the bootstrap draws. One document alone can only be drawn by its sentences."""
    numbers: dict[object, int] = {}
    groups = [numbers.setdefault(case.document, len(numbers)) for case in cases]
    if 1 < len(numbers) < len(cases):
        return np.array(groups), f"{len(numbers)}-documents"
    return np.arange(len(cases)), "sentence"
