"""The tables of `evaluate`, `questions` and `ratings`."""

from collections.abc import Sequence

import pyarrow as pa

from tersely.schemas.tables import versioned

WEIGHT_SUFFIX = "_weight"
# A sentence counts once in any other metric.
_WEIGHTED = ("token_f1_micro", "answers_kept")


def _of(type: pa.DataType, names: str) -> list[pa.Field]:
    return [pa.field(name, type) for name in names.split()]


def _text(names: str) -> list[pa.Field]:
    return _of(pa.string(), names)


def _count(names: str) -> list[pa.Field]:
    return _of(pa.int64(), names)


def _number(names: str) -> list[pa.Field]:
    return _of(pa.float64(), names)


_SCORE = _text("metric") + _number("value ci_low ci_high") + _text("signature")

# Each is one file, `<name>.parquet`.
SUMMARIES = {
    name: versioned(name, fields)
    for name, fields in {
        "scores": _text("system") + _SCORE,
        "sweep": _text("system") + _number("sweep_rate") + _SCORE,
        "domains": _text("system corpus") + _SCORE,
        "comparisons": _text("system_a system_b metric")
        + _number("difference ci_low ci_high p_value p_holm rate_words_a rate_words_b"),
        "systems": _text("system")
        + _number("rate_words")
        + _count("outputs not_subsequence empty over_budget seen_in_training"),
        "corpus": _text("reference") + _number("share_compressed rate_words"),
        "dropped_spans": _text("reference") + _count("length spans") + _number("share"),
        "agreement": _text("reference_a reference_b")
        + _count("sentences")
        + _number("token_f1 word_accuracy kappa rate_words_a rate_words_b"),
        "rater_agreement": _text("aspect") + _count("raters outputs") + _number("alpha leave_one_out"),
        "correlations": _text("aspect metric")
        + _count("outputs")
        + _number("pearson pearson_p spearman spearman_p kendall kendall_p"),
        "answer_key": _text("item")
        + _count("reader paragraph")
        + _text("system question answer")
        + _of(pa.bool_(), "survived"),
    }.items()
}


def metric_columns(metrics: Sequence[str]) -> list[str]:
    return [*metrics, *(metric + WEIGHT_SUFFIX for metric in metrics if metric in _WEIGHTED)]


def outputs_schema(metrics: Sequence[str]) -> pa.Schema:
    """A row for each system and pair, and again for each matched reference and each rate of a sweep."""
    return versioned(
        "outputs",
        _text("system")
        + _number("sweep_rate")
        + _count("pair reference")
        + _text("corpus doc_id")
        + _count("position")
        + _text("text")
        + _of(pa.list_(pa.string()), "references")
        + _outcome(metrics),
    )


def answers_schema(metrics: Sequence[str]) -> pa.Schema:
    """The `outputs/` of `questions`: a row for each system and paragraph."""
    return versioned(
        "answers",
        _text("system")
        + _count("paragraph")
        + _text("id text")
        + _of(pa.list_(pa.bool_()), "survived")
        + _outcome(metrics),
    )


def rating_key_schema(metrics: Sequence[str]) -> pa.Schema:
    """A row for each item of each sheet, and each system that gave its output. `metrics` come last."""
    return versioned(
        "rating_key",
        _text("item")
        + _count("rater pair")
        + _text("system")
        + _of(pa.bool_(), "is_reference")
        + _text("output")
        + _number(" ".join(metrics)),
    )


def _outcome(metrics: Sequence[str]) -> list[pa.Field]:
    return (
        _text("output")
        + _of(pa.bool_(), "is_subsequence budget_met")
        + _number(" ".join(metric_columns(metrics)))
    )
