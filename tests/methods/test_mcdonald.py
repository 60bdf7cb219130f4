import itertools

import numpy as np
import pytest

from tersely.decoders.k_best import decode_k_best
from tersely.language_model import load_language_model
from tersely.methods.mcdonald import features, gaps, mira
from tersely.methods.mcdonald.losses import Parse, relation_loss, word_loss
from tersely.syntax.enclosures import pair_marks
from tersely.syntax.sentence import Sentence
from tersely.syntax.units import split_units


def sentence(text, tags, relations, heads):
    units = split_units(text, 0, len(text))
    pair_marks([units])
    return Sentence(units, text.lower().split(), tags.split(), relations.split(), heads)


# The survey's example.
SPAGHETTI = sentence(
    "I really like spaghetti with sauce",
    "PRP RB VBP NN IN NN",
    "nsubj advmod ROOT dobj prep pobj",
    [2, 2, -1, 2, 3, 4],
)
BRACKETS = sentence(
    "Reuters ( RT ) never erred",
    "NNP -LRB- NNP -RRB- RB VBD",
    "nsubj punct appos punct neg ROOT",
    [5, 2, 0, 2, 5, -1],
)
PARSE = Parse(SPAGHETTI.heads, SPAGHETTI.top_down, SPAGHETTI.word_positions)


def count(parsed, j, k, feature):
    """How often a feature, by its name or its slot, is in the gap from j to k."""
    weights = np.zeros(gaps.SLOTS)
    weights[features._slots([[feature]])[0, 0] if isinstance(feature, str) else feature] = 1
    return gaps.score_gaps(features.extract(parsed, None), weights)[j, k]


@pytest.mark.parametrize(
    ("parsed", "j", "k", "feature", "expected"),
    [
        (SPAGHETTI, 4, 7, "dropped parent=NN", 1),
        (SPAGHETTI, 4, 7, "dropped arc,leaf=IN,NN,False", 1),
        (SPAGHETTI, 4, 7, "dropped arc,leaf=NN,IN,True", 1),
        (SPAGHETTI, 4, 7, "dropped both=NN,IN,NN", 1),
        (SPAGHETTI, 4, 7, "node,parent=PP,NP", 1),
        (SPAGHETTI, 4, 7, "node,left=PP,NP", 1),
        (SPAGHETTI, 4, 7, "node=NP", 0),  # "sauce" is under a node that is dropped too
        (SPAGHETTI, 5, 7, "node,parent=NP,PP", 1),
        (SPAGHETTI, 3, 7, "dropped tag=NN", 2),
        (SPAGHETTI, 2, 4, "dropped verb=like", 1),
        (SPAGHETTI, 2, 3, "adjacent both=RB,VBP,NN", 1),
        (SPAGHETTI, 1, 3, "adjacent both=RB,VBP,NN", 0),
        (SPAGHETTI, 1, 3, "apart both=RB,VBP,NN", 1),
        (SPAGHETTI, 1, 3, "kept parent=ROOT", 1),
        (BRACKETS, 4, 6, "dropped negation", 1),
        (BRACKETS, 1, 5, gaps.WHOLE_PARENTHETICAL, 1),
        (BRACKETS, 1, 5, gaps.MISMATCHED_BRACKET, 0),
        (BRACKETS, 1, 6, gaps.WHOLE_PARENTHETICAL, 0),
        (BRACKETS, 1, 3, gaps.MISMATCHED_BRACKET, 1),
    ],
    ids=lambda value: "" if isinstance(value, Sentence) else None,
)
def test_features(parsed, j, k, feature, expected):
    assert count(parsed, j, k, feature) == expected


def path_score(table, keep):
    path = np.flatnonzero([True, *keep, True])
    return table[path[:-1], path[1:]].sum()


def test_training_and_decoding_see_the_same_features():
    extracted = features.extract(BRACKETS, load_language_model())
    weights = np.random.default_rng(0).normal(size=gaps.SLOTS)
    masks = np.array(list(itertools.product([False, True], repeat=6)))

    slots, values = gaps.count_features(extracted, masks)

    table = gaps.score_gaps(extracted, weights)
    assert values @ weights[slots] == pytest.approx([path_score(table, keep) for keep in masks], abs=1e-4)
    assert (values[:, slots == gaps.LANGUAGE] < 0).all()


@pytest.mark.parametrize("size", [1, 3, 7])
def test_k_best_equals_enumeration(size):
    table = np.random.default_rng(size).normal(size=(size + 2, size + 2))
    ranked = sorted(itertools.product([False, True], repeat=size), key=lambda keep: -path_score(table, keep))

    assert list(map(tuple, decode_k_best(table, 10))) == ranked[:10]


def test_the_update_is_the_least_that_meets_every_margin():
    differences = np.array([[1.0, 0, 0], [1, 1, 0], [0, 0, 1]])

    assert mira.least_change(differences, np.array([2.0, 3, -1]), 1e-9) == pytest.approx([2, 1, 0], abs=1e-6)


def test_losses():
    reference = np.array([1, 0, 1, 1, 1, 1], bool)
    rivals = np.array([reference, [1, 1, 1, 1, 0, 0], [1, 0, 1, 1, 0, 1]], bool)

    assert word_loss(rivals, reference, PARSE).tolist() == [0, 3, 1]
    # Without "with", "sauce" hangs on "spaghetti": one relation more is lost, and a wrong one made.
    assert relation_loss(rivals, reference, PARSE).tolist() == [0, 3, 3]


@pytest.mark.parametrize("loss", [word_loss, relation_loss])
def test_mira_learns_its_example(loss):
    example = mira.Example(features.extract(SPAGHETTI, None), np.array([1, 0, 1, 1, 0, 0], bool), PARSE)

    weights = mira.fit([example], loss, 5, 0, lambda done, total: None)

    assert (
        decode_k_best(gaps.score_gaps(example.features, weights), 1)[0].tolist() == example.reference.tolist()
    )
