"""Every expected value here is worked by hand."""

import math
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc

from tersely import metrics
from tersely.errors import UsageError
from tersely.metrics.answers_kept import find_survivors
from tersely.metrics.registry import NAMES, choose_metrics
from tersely.metrics.relation_f1 import find_relations

PUBLISHED = Path(__file__).parents[3] / "shared/data/google/published"
FERGIE = "Fergie wants a career in television ."


@pytest.mark.parametrize(
    ("metric", "output", "reference", "expected"),
    [
        ("token_f1", "the the cat .", "the cat sat down .", 2 * 3 / (4 + 5)),
        ("token_f1_unclipped", "the the cat .", "the cat sat down .", 2 * 1 * 0.6 / 1.6),
        ("token_f1", "", "the cat", 0),
        ("token_f1", "cafe\u0301", "caf\u00e9", 1),
        ("token_f1_unclipped", "", "the cat", 0),
        ("token_f1", "a b", ["a b", "a c"], (1 + 0.5) / 2),
        ("token_f1_micro", "a b", ["a b", "a c d e"], 2 * (2 + 1) / (4 + 6)),
        ("ssa", FERGIE, FERGIE, 1),
        ("ssa", "Fergie wants to have a career in television .", FERGIE, 1 - 2 / 7),  # two insertions
        ("ssa", "A career in television .", FERGIE, 1 - 2 / 7),  # two deletions
        ("ssa", "Fergie needs a new career .", FERGIE, 1 - 4 / 7),  # one of each kind, and a deletion
        ("ssa", "a b c d e", "a b", 1 - 3 / 2),
        ("ssa", "", FERGIE, 0),
        ("rouge_1", "the cat sat.", "The cat sat down", 2 * 3 / (3 + 4)),
        ("rouge_2", "the cat sat.", "The cat sat down", 2 * 2 / (2 + 3)),
        ("rouge_l", "sat the cat", "the cat sat down", 2 * 2 / (3 + 4)),
    ],
)
def test_one_sentence(metric, output, reference, expected):
    assert getattr(metrics, metric)(output, reference) == pytest.approx(expected)


def test_raw_text_is_split_and_lowered_but_pretokenized_text_is_not():
    assert metrics.token_f1("Don't go.", "don ' t go .") == 1
    assert metrics.token_f1("The cat sat.", "the cat sat .", pretokenized=True) == pytest.approx(2 / 7)


def test_micro_sums_where_the_others_average():
    outputs, references = ["a", "a b c d"], ["a", ["e f g h"]]
    assert metrics.token_f1(outputs, references) == 0.5
    assert metrics.token_f1_micro(outputs, references) == pytest.approx(2 / 10)


def test_rates_are_means_over_sentences():
    outputs, sources = ["ab", "a b c"], ["ab cd", "a b c"]
    assert metrics.rate_words(outputs, sources=sources) == (1 / 2 + 1) / 2
    assert metrics.rate_chars(outputs, sources=sources) == pytest.approx((2 / 5 + 1) / 2)


def test_word_accuracy_compares_decisions_and_skips_rewritten_text():
    source = "the old dog saw the cat"
    assert metrics.word_accuracy("The cat", "dog saw the cat", sources=source) == pytest.approx(4 / 6)
    assert metrics.word_accuracy("the cat", ["the cat", "a cat"], sources=source) == 1
    assert metrics.word_accuracy(["dog", "hound"], ["dog", "dog"], sources=[source] * 2) == 1
    assert math.isnan(metrics.word_accuracy("hound", "dog", sources=source))


def test_relations_are_triples_without_punctuation():
    doc = Doc(
        spacy.blank("en").vocab,
        ["I", "like", "apples", "."],
        heads=[1, 1, 1, 1],
        deps=["nsubj", "ROOT", "dobj", "punct"],
    )
    assert find_relations(doc) == [("nsubj", "like", "i"), ("ROOT", "", "like"), ("dobj", "like", "apples")]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        # The reference: det(dog, the), nsubj(chased, dog), ROOT(chased), det(cat, a) and dobj(chased, cat).
        ("The dog chased a cat.", 1),
        ("The old dog chased a black cat.", 2 * 5 / (7 + 5)),  # two amods more
        ("A cat chased the dog.", 2 * 3 / (5 + 5)),  # the same tokens, with subject and object swapped
        ("", 0),
    ],
)
@pytest.mark.parametrize("pretokenized", [False, True])
def test_relation_f1(output, expected, pretokenized):
    texts = [text.replace(".", " ." if pretokenized else ".") for text in (output, "The dog chased a cat.")]
    assert metrics.relation_f1(*texts, pretokenized=pretokenized) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Ann Lee scored four goals, and Bo scored four.", [True, True]),
        ("ann lee scored four goals", [True, False]),  # that is the other "four"
        ("Ann scored goals, Bo scored four.", [False, True]),
        ("Ann B. Lee and Bo each hit four", [False, True]),
        ("", [False, False]),
    ],
)
def test_an_answer_survives_whole_and_in_its_place(output, expected):
    source = "Ann Lee scored four goals, and Bo scored four."
    assert find_survivors(source, output, [(0, 7), (41, 45)]) == expected


@pytest.mark.parametrize(
    ("outputs", "references", "message"),
    [
        (["a", "b"], ["a"], "2 outputs, but references for 1"),
        (["a", "b"], "ab", "2 outputs, but references for 1"),
        (["a"], [[]], "empty list of references"),
        ([None], ["a"], "NoneType among the outputs"),
    ],
)
def test_wrong_arguments_are_refused(outputs, references, message):
    with pytest.raises(UsageError, match=message):
        metrics.token_f1(outputs, references)


def test_every_metric_is_public_and_the_rate_is_always_chosen():
    assert sorted(NAMES) == metrics.__all__
    assert choose_metrics(["ssa", "rouge", "ssa"]) == ("ssa", "rouge_1", "rouge_2", "rouge_l", "rate_words")
    with pytest.raises(UsageError, match="no metric 'bleu'"):
        choose_metrics(["bleu"])


@pytest.mark.skipif(not PUBLISHED.is_dir(), reason="needs the published Google outputs in ../shared")
def test_the_published_runs_get_their_published_scores():
    def lines(name):
        return (PUBLISHED / name).read_text(encoding="utf-8").splitlines()

    runs, gold = [lines(f"slahan_w_syn_{run}.comp") for run in range(3)], lines("gold.txt")
    for name, expected in {"token_f1_unclipped": 0.855, "token_f1": 0.851, "token_f1_micro": 0.848}.items():
        scores = [getattr(metrics, name)(run, gold, pretokenized=True) for run in runs]
        assert sum(scores) / 3 == pytest.approx(expected, abs=0.001)
    rates = [metrics.rate_chars(run, sources=lines("input.txt")) for run in runs]
    assert sum(rates) / 3 == pytest.approx(0.407, abs=0.001)
