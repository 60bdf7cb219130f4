import random
from functools import cache

import numpy as np
import pytest

from tersely.methods.trees.actions import read_actions
from tersely.methods.trees.markov_rules import Markovization, count_rules
from tersely.trees.derivation import derive
from tersely.trees.edit_distance import edit_distance, first_leaves
from tersely.trees.tree import leaf, phrase
from tersely.trees.treebank import read_tree

SPAGHETTI = "(S (NP I) (VP (Adv really) (V like) (NP (N spaghetti) (PP (P with) (NP (N sauce))))))"
PLAIN = "(S (NP I) (VP (V like) (NP (N spaghetti))))"


def derived(long, short):
    return derive(read_tree(long), read_tree(short))


@pytest.mark.parametrize(
    ("long", "short", "rules"),
    [
        (SPAGHETTI, PLAIN, ["S → (NP VP, NP VP)", "VP → (Adv V NP, V NP)", "NP → (N PP, N)"]),
        (  # adjunction: the short tree's NP is doubled
            "(S (NP I) (VP (V like) (NP (NP (N spaghetti)) (CC and) (NP (N meatballs)))))",
            PLAIN,
            ["S → (NP VP, NP VP)", "VP → (V NP, V NP)", "NP → (NP CC NP, NP)", "NP → (N, N)"],
        ),
        (  # a substitution, "unit" for "computer", as well as an adjunction
            "(S (NP (DT the) (NN computer)) (VP (VP (VBD started)) (CC and) (VP (VBD ran) (RB well))))",
            "(S (NP (DT the) (NN unit)) (VP (VBD ran) (RB well)))",
            ["S → (NP VP, NP VP)", "NP → (DT NN, DT NN)", "VP → (VP CC VP, VP)", "VP → (VBD RB, VBD RB)"],
        ),
        (  # an auxiliary tree of several levels
            f"(S (NP Jo) (VP (V said) (SBAR (IN that) {PLAIN})))",
            PLAIN,
            [
                *("S → (NP VP, VP)", "VP → (V SBAR, SBAR)", "SBAR → (IN S, S)"),
                *("S → (NP VP, NP VP)", "VP → (V NP, V NP)", "NP → (N, N)"),
            ],
        ),
    ],
)
def test_rules(long, short, rules):
    derivation = derived(long, short)

    assert [str(rule) for rule in derivation.rules] == ["ROOT → (S, S)", *rules]
    assert derivation.is_complete


def test_trees_that_attach_a_phrase_differently_have_no_derivation_but_give_their_other_rules():
    derivation = derived(
        SPAGHETTI, "(S (NP I) (VP (V like) (NP (N spaghetti)) (PP (P with) (NP (N sauce)))))"
    )

    assert not derivation.is_complete
    assert [rule.phrase.label for rule in derivation.rules] == ["ROOT", "S", "PP", "NP"]


def test_markov_rules_hold_the_contexts_of_the_survey():
    rows = count_rules([("both", derived(SPAGHETTI, PLAIN))], Markovization()).to_pylist()

    assert len(rows) == 7
    assert next(row for row in rows if row["modifier"] == "PP") == {
        **{"style": "both", "side": "right", "ancestor_1": "NP", "head_decision": "keep"},
        **{"head": "N", "head_tag": "N", "head_word": "spaghetti"},
        **{"modifier": "PP", "modifier_tag": "P", "modifier_word": "with"},
        **{"sibling_1": "", "sibling_1_decision": "", "kept": 0, "dropped": 1},
    }


def test_actions():
    assert [name for name, _ in read_actions(derived(SPAGHETTI, PLAIN))] == [
        *("SHIFT", "ASSIGNTYPE NP", "DROP Adv", "SHIFT", "ASSIGNTYPE V", "SHIFT", "ASSIGNTYPE N", "DROP PP"),
        *("REDUCE NP 1", "REDUCE VP 2", "REDUCE S 2", "REDUCE ROOT 1"),
    ]


def random_tree(chance, positions, depth=3):
    if not depth or chance.random() < 0.3:
        return leaf("x", "x", next(positions))
    return phrase("X", [random_tree(chance, positions, depth - 1) for _ in range(chance.randint(1, 3))], 0)


def distance_by_definition(trees, delete, insert, relabel):
    number = {node: at for tree in trees for at, node in enumerate(tree.bottom_up())}

    @cache
    def between(ours, theirs):
        ways = []
        if ours:
            ways.append(delete[number[ours[-1]]] + between((*ours[:-1], *ours[-1].children), theirs))
        if theirs:
            ways.append(insert[number[theirs[-1]]] + between(ours, (*theirs[:-1], *theirs[-1].children)))
        if ours and theirs:
            inside = between(tuple(ours[-1].children), tuple(theirs[-1].children))
            ways.append(
                relabel[number[ours[-1]], number[theirs[-1]]] + inside + between(ours[:-1], theirs[:-1])
            )
        return min(ways, default=0)

    return between(trees[:1], trees[1:])


def test_edit_distance_equals_its_definition_and_the_links_cost_that_much():
    chance, numbers = random.Random(0), np.random.default_rng(0)
    for _ in range(60):
        trees = tuple(random_tree(chance, iter(range(99))) for _ in range(2))
        ours, theirs = (first_leaves(tree.bottom_up()) for tree in trees)
        delete, insert, relabel = (
            numbers.integers(0, 9, size) for size in (len(ours), len(theirs), (len(ours), len(theirs)))
        )

        distance, links = edit_distance(ours, theirs, delete, insert, relabel)

        linked = np.flatnonzero(links >= 0)
        assert distance == distance_by_definition(trees, delete, insert, relabel)
        assert (np.diff(links[linked]) > 0).all()
        unlinked = delete[links < 0].sum() + np.delete(insert, links[linked]).sum()
        assert distance == unlinked + relabel[linked, links[linked]].sum()
