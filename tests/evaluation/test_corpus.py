import io

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from tersely.evaluation.corpus import add_corpus_analysis
from tersely.evaluation.report import Report
from tersely.pairs.pair import Pair

PAIRS = [
    Pair("a b c d e", ("a d e", "a c")),
    Pair("f g h", ("f g h", "f h")),
    Pair("i j", ("x",)),  # rewritten, and by the first annotator alone
]


@pytest.fixture(scope="module")
def report():
    report = Report()
    add_corpus_analysis(report, {None: PAIRS}, pretokenized=True)
    return report


def rows(report, name):
    return pd.read_parquet(io.BytesIO(report.files[f"{name}.parquet"])).values.tolist()


def test_each_annotators_share_and_rate(report):
    assert rows(report, "corpus") == [
        ["1", pytest.approx(2 / 3), pytest.approx((3 / 5 + 1 + 1 / 2) / 3)],
        ["2", 1, pytest.approx((2 / 5 + 2 / 3) / 2)],
    ]


def test_dropped_spans_are_counted_by_length_and_plotted(report):
    assert rows(report, "dropped_spans") == [["1", 2, 1, 1], ["2", 1, 2, 2 / 3], ["2", 2, 1, 1 / 3]]
    assert report.files["dropped_spans.png"].startswith(b"\x89PNG")
    assert report.files["dropped_spans.pdf"].startswith(b"%PDF")


def test_agreement_is_over_the_sentences_that_both_compressed(report):
    kappa = cohen_kappa_score([1, 0, 0, 1, 1, 1, 1, 1], [1, 0, 1, 0, 0, 1, 0, 1])
    ((*names, sentences, f1, accuracy, found, _, _),) = rows(report, "agreement")
    assert (names, sentences) == (["1", "2"], 2)
    assert (f1, accuracy, found) == pytest.approx(((2 / 5 + 4 / 5) / 2, (2 / 5 + 2 / 3) / 2, kappa))


def test_the_broadcast_annotators_compress_about_as_often_as_published(cli, shared):
    cli("evaluate --pretokenized -o out", shared / "clarke-lapata/broadcast-*.jsonl")
    shares = pd.read_parquet("out/corpus.parquet").share_compressed
    assert sorted(shares) == pytest.approx([0.79, 0.87, 0.88], abs=0.015)
    assert pd.read_parquet("out/scores.parquet").empty
