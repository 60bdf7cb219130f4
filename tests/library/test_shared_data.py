"""The shipped model on real data. These are floors against regression; docs/results.md has the scores."""

import math
from itertools import islice
from pathlib import Path

import pytest

import tersely
from tersely.metrics import token_f1
from tersely.pairs.files import read_pairs
from tersely.records import read_records

DATA = Path(__file__).parents[3] / "shared" / "data"

pytestmark = pytest.mark.skipif(not DATA.exists(), reason="../shared is absent")


def test_headlines_match_googles():
    pairs = list(islice(read_pairs(DATA / "google" / "dev.tsv"), 400))

    results = tersely.Compressor(style="headline").pipe(pair.text for pair in pairs)

    assert token_f1([result.compressed for result in results], [pair.compressions for pair in pairs]) > 0.78


def test_articles_fill_their_budget_and_keep_the_promise():
    articles = [
        record.fields["article"] for record in islice(read_records(DATA / "cnndm" / "cased-1000.csv"), 15)
    ]

    for result in tersely.Compressor().pipe(articles, rate=0.6):
        limit = math.ceil(0.6 * result.source_words)
        kept = "".join(result.source[start:end] for start, end in result.spans)
        assert limit - 3 <= result.kept_words <= limit
        assert "".join(kept.lower().split()) == "".join(result.compressed.lower().split())
