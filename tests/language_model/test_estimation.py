import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tersely.language_model import load_language_model
from tersely.language_model.arpa import read_arpa, write_arpa
from tersely.language_model.counting import count_ngrams, merge_rows, split_words, sum_counts
from tersely.language_model.kneser_ney import FALLBACK_DISCOUNTS, estimate, find_discounts

SAMPLES = Path(__file__).parents[1] / "samples/kenlm"


def entries(model):
    return {
        tuple(model.vocabulary[word] for word in gram): (probability, backoff)
        for order, level in enumerate(model.levels, 1)
        for gram, probability, backoff in zip(
            model.spell_out(order, np.arange(len(level.keys))),
            level.log_probabilities,
            level.log_backoffs,
            strict=True,
        )
    }


@pytest.mark.parametrize(("name", "prune"), [("lmplz.arpa", 0), ("lmplz-pruned.arpa", 1)])
def test_the_estimates_are_those_of_kenlms_own_estimator(train, name, prune):
    """The samples are from `lmplz -o 3 [--prune 0 1 1] < corpus.txt`."""
    made = train([line.split() for line in (SAMPLES / "corpus.txt").read_text().splitlines()], prune=prune)
    ours, theirs = entries(made.ngrams), entries(read_arpa((SAMPLES / name).read_bytes()))
    theirs["<s>",] = (ours["<s>",][0], theirs["<s>",][1])  # never predicted, so toolkits differ on it
    assert made.fallback_orders == []
    assert ours.keys() == theirs.keys()
    assert np.array([theirs[gram] for gram in ours]) == pytest.approx(np.array([*ours.values()]), abs=1e-5)


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize("options", [{}, {"prune": 1, "min_count": 3}, {"prune": 10**6}])
@pytest.mark.parametrize("size", [1, 1500])
def test_probabilities_sum_to_one_after_any_context(corpus, train, order, options, size):
    model = read_arpa(b"".join(write_arpa(train(corpus[:size], order, **options).ngrams)))
    ids = {word: at for at, word in enumerate(model.vocabulary)}
    every = np.arange(len(ids))[:, None]
    for sentence in corpus[:8]:
        words = [ids.get(word, ids["<unk>"]) for word in ["<s>", *sentence, "unseen", *sentence[:2]]]
        for end in range(1, len(words) + 1):
            grams = np.hstack([np.tile(words[:end], (len(ids), 1)), every])
            assert (10 ** model.score(grams)).sum() == pytest.approx(1, abs=1e-6)


def test_discounts_follow_chen_and_goodman():
    assert find_discounts(np.repeat([1, 2, 3, 4, 9], [12, 4, 2, 1, 3])) == pytest.approx((0.6, 1.1, 1.8))


@pytest.mark.parametrize("times_seen", [[5, 0, 1, 1], [5, 1, 9, 1]])
def test_counts_that_give_no_discount_or_a_negative_one_are_refused(times_seen):
    assert find_discounts(np.repeat([1, 2, 3, 4], times_seen)) is None


def test_a_tiny_corpus_gets_the_fallback_discounts(train):
    made = train([["dogs", "bark"]])
    assert (made.fallback_orders, made.discounts) == ([1, 2, 3], [FALLBACK_DISCOUNTS] * 3)


def test_pruning_and_the_vocabulary_go_by_plain_counts(corpus, train):
    words = Counter(word for sentence in corpus for word in sentence)
    made = train(corpus, prune=2, min_count=3)
    known = [["<s>", *(word if words[word] >= 3 else "<unk>" for word in one), "</s>"] for one in corpus]
    seen = Counter(tuple(one[at : at + n]) for one in known for n in (2, 3) for at in range(len(one) - n + 1))
    assert {gram for gram in entries(made.ngrams) if gram[1:]} == {gram for gram in seen if seen[gram] > 2}
    assert dict(zip(*made.frequencies.to_pydict().values(), strict=True)) == words


def test_the_model_is_the_same_however_the_text_is_cut_and_ordered(corpus, train):
    parts = [count_ngrams(corpus[start : start + 100], 3) for start in reversed(range(0, len(corpus), 100))]
    merged = estimate(sum_counts([count_ngrams([], 3), *parts], 3))
    assert b"".join(write_arpa(merged.ngrams)) == b"".join(write_arpa(train(corpus).ngrams))


@pytest.mark.parametrize("largest", [1, 2**20, 2**31 - 1])
def test_rows_merge_whether_or_not_they_fit_one_key(largest):
    rows = np.random.default_rng(0).choice([0, largest // 2, largest], (400, 5)).astype(np.int32)
    distinct, times = np.unique(rows, axis=0, return_counts=True)
    merged, sums, _ = merge_rows(rows, np.full(400, 2))
    assert (merged.tolist(), sums.tolist()) == (distinct.tolist(), (2 * times).tolist())


def test_held_out_text_is_likelier_than_under_unigrams(corpus, arpa_file):
    model = load_language_model(arpa_file(corpus[:1300]))
    seen = Counter(word for sentence in corpus[:1300] for word in [*sentence, "</s>"])
    words = [word for sentence in corpus[1300:] for word in [*sentence, "</s>"]]
    unigrams = sum(math.log((seen[word] + 1) / (seen.total() + len(seen) + 1)) for word in words)
    assert sum(map(model.score, corpus[1300:])) > unigrams


@pytest.mark.parametrize(
    ("text", "pretokenized", "sentences"),
    [
        ("Dr. Lee didn’t go (sadly). We did!", False, ["dr. lee didn't go sadly", "we did"]),
        ("he did n't go . we did .", False, ["he didn't go", "we did"]),
        ("a well-known\nwrapped line. ...\n\nTitle", False, ["a well-known wrapped line", "title"]),
        ("one . line\ntwo lines", True, ["one line", "two lines"]),
        ("<s> strike </s> <UNK>", True, ["<unk> strike <unk> <unk>"]),
    ],
)
def test_words_are_cut_as_the_decoders_see_them(text, pretokenized, sentences):
    assert [" ".join(words) for words in split_words(text, pretokenized=pretokenized)] == sentences
