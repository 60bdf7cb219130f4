"""How people compress: each annotator's habits, and their agreement (Clarke and Lapata 2006)."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from statistics import fmean

from tersely.evaluation.formats import Display, figure
from tersely.evaluation.plots import plot_spans
from tersely.evaluation.report import Report, Row
from tersely.metrics.alignment import align
from tersely.metrics.example import clipped_f1, tokenize
from tersely.pairs.pair import Pair

_LONGEST_SHOWN = 10


@dataclass(frozen=True, slots=True)
class _Edit:
    """One annotator's compression of one sentence."""

    tokens: list[str]
    keep: list[bool] | None
    is_shorter: bool
    rate: float


_Annotator = dict[int, _Edit]  # by sentence


def add_corpus_analysis(
    report: Report, corpora: Mapping[str | None, Sequence[Pair]], pretokenized: bool
) -> None:
    """The nth compression of every pair of a corpus is taken as the work of its nth annotator."""
    annotators: dict[str, _Annotator] = {}
    agreement: list[Row] = []
    for corpus, pairs in corpora.items():
        own = _read_edits(pairs, f"{corpus} " if corpus else "", pretokenized)
        annotators |= own
        agreement += [_agreement(a, b, own[a], own[b]) for a, b in combinations(own, 2)]
    _add_habits(report, annotators)
    _add_spans(report, annotators)
    if agreement:
        _add_agreement(report, agreement)


def _read_edits(pairs: Sequence[Pair], prefix: str, pretokenized: bool) -> dict[str, _Annotator]:
    annotators: dict[str, _Annotator] = {}
    for sentence, pair in enumerate(pairs):
        source = tokenize(pair.text, pretokenized)
        for number, reference in enumerate(pair.compressions, 1):
            tokens = tokenize(reference, pretokenized)
            rate = len(reference.split()) / len(pair.text.split())
            edit = _Edit(tokens, align(source, tokens), len(tokens) < len(source), rate)
            annotators.setdefault(f"{prefix}{number}", {})[sentence] = edit
    return annotators


def _add_habits(report: Report, annotators: dict[str, _Annotator]) -> None:
    rows, cells = [], []
    for name, edits in annotators.items():
        share, rate = (
            fmean(edit.is_shorter for edit in edits.values()),
            fmean(edit.rate for edit in edits.values()),
        )
        rewritten = sum(edit.keep is None for edit in edits.values())
        rows.append({"reference": name, "share_compressed": share, "rate_words": rate})
        cells.append([name, f"{len(edits):,}", figure(share), figure(rate), f"{rewritten:,}"])
    header = ["reference", "sentences", "share_compressed", "rate_words", "not_subsequence"]
    display = Display("The references.", header, cells)
    report.add_table("corpus", rows, [display])
    report.shown.append(display)


def _add_spans(report: Report, annotators: dict[str, _Annotator]) -> None:
    rows: list[Row] = []
    shares = {}
    for name, edits in annotators.items():
        lengths = [
            len(list(run)) for edit in edits.values() for kept, run in groupby(edit.keep or ()) if not kept
        ]
        rows += [
            {"reference": name, "length": length, "spans": spans, "share": spans / len(lengths)}
            for length, spans in sorted(Counter(lengths).items())
        ]
        binned = Counter(min(length, _LONGEST_SHOWN) for length in lengths)
        shares[f"reference {name}"] = [
            binned[length] / (len(lengths) or math.nan) for length in range(1, _LONGEST_SHOWN + 1)
        ]
    bins = [*map(str, range(1, _LONGEST_SHOWN)), f"{_LONGEST_SHOWN}+"]
    cells = [[name, *map(figure, values)] for name, values in zip(annotators, shares.values(), strict=True)]
    report.add_table(
        "dropped_spans",
        rows,
        [Display("Shares of dropped spans, by their length in tokens.", ["reference", *bins], cells)],
    )
    plot_spans(report, bins, shares)


def _agreement(name_a: str, name_b: str, first: _Annotator, second: _Annotator) -> Row:
    both = [(first[sentence], second[sentence]) for sentence in first if sentence in second]
    decisions = [list(zip(a.keep, b.keep, strict=True)) for a, b in both if a.keep and b.keep]
    accuracies = [fmean(a == b for a, b in sentence) for sentence in decisions]
    return {
        "reference_a": name_a,
        "reference_b": name_b,
        "sentences": len(both),
        "token_f1": fmean(clipped_f1(a.tokens, b.tokens) for a, b in both),
        "word_accuracy": fmean(accuracies or [math.nan]),
        "kappa": _cohen_kappa(Counter(decision for sentence in decisions for decision in sentence)),
        "rate_words_a": fmean(a.rate for a, _ in both),
        "rate_words_b": fmean(b.rate for _, b in both),
    }


def _cohen_kappa(table: Counter[tuple[bool, bool]]) -> float:
    both, only_a, only_b, neither = (table[a, b] for a in (True, False) for b in (True, False))
    chance = (both + only_a) * (only_a + neither) + (both + only_b) * (only_b + neither)
    return 2 * (both * neither - only_a * only_b) / chance if chance else math.nan


def _add_agreement(report: Report, rows: list[Row]) -> None:
    figures = ["token_f1", "word_accuracy", "kappa"]
    cells = [
        [
            f"{row['reference_a']} and {row['reference_b']}",
            f"{figure(row['rate_words_a'])}, {figure(row['rate_words_b'])}",
            *(figure(row[name]) for name in figures),
        ]
        for row in rows
    ]
    caption = "Agreement between references. Cohen's kappa is over the decisions to keep or drop a token."
    display = Display(caption, ["references", "rate_words", *figures], cells)
    report.add_table("agreement", rows, [display])
    report.shown.append(display)
