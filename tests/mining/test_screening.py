"""The screen must never change what is mined."""

import random
from itertools import accumulate, islice
from pathlib import Path

import pytest

from tersely.mining import miner
from tersely.mining.matching import Matcher
from tersely.mining.screening import may_match, split_at_sure_ends
from tersely.mining.texts import as_texts
from tersely.records import read_records
from tersely.segmentation import split_sentences

ARTICLES = Path(__file__).parents[3] / "shared/data/cnndm"
PIECES = [
    *"dog Dog cat bark The dog. Cat. . . Dr. etc. e.g. No. A. I. ii. 3 3.".split(),
    *"n't didn’t 's , \" ' ( ) ... ? -".split(),
    *["\n", "\n\n", "ba\u00adrk", "cafe\u0301", "café", "dog—cat"],
]


def random_text(chance, longest):
    return " ".join(chance.choices(PIECES, k=chance.randint(1, longest)))


def assert_same_pairs(monkeypatch, records, matcher, **options):
    def mine():
        mined = (miner.mine_pairs([article], abstract, matcher, **options) for article, abstract in records)
        return [(pairs, counts["copied_sentences"], counts["unmatched_sentences"]) for pairs, counts in mined]

    screened = mine()
    monkeypatch.setattr(miner, "may_match", lambda *_, **__: True)
    assert screened == mine()
    assert any(pairs for pairs, _, _ in screened)


def test_a_sure_end_never_lies_inside_a_sentence():
    chance, cuts = random.Random(0), 0
    for _ in range(3000):
        text = random_text(chance, 20)
        ends = list(accumulate(map(len, split_at_sure_ends(text))))[:-1]
        cuts += len(ends)
        for units in split_sentences(text):
            assert not any(units[0].start < end < units[-1].end for end in ends), text
    assert cuts > 100


@pytest.mark.parametrize("pretokenized", [False, True])
def test_random_records_give_the_same_pairs_without_it(monkeypatch, pretokenized):
    chance = random.Random(1)
    records = [(random_text(chance, 20), [random_text(chance, 5)]) for _ in range(1500)]
    assert_same_pairs(monkeypatch, records, Matcher(min_overlap=0.6), pretokenized=pretokenized)


@pytest.mark.skipif(not ARTICLES.exists(), reason="The CNN/Daily Mail articles are not beside this checkout.")
@pytest.mark.parametrize("name", ["lower/train_000.jsonl.gz", "cased-1000.csv"])
def test_real_articles_give_the_same_pairs_without_it(monkeypatch, name):
    rows = [record.fields for record in islice(read_records(ARTICLES / name), 200)]
    records = [(row["article"], as_texts("abstract", row["highlights"])) for row in rows]
    assert_same_pairs(monkeypatch, records, Matcher())


def test_words_that_lie_in_different_sentences_are_ruled_out():
    assert not may_match(
        ["The dogs sleep. The seals bark."], [["dogs", "bark"]], Matcher(), pretokenized=False
    )
