import itertools
import json
import math
import random
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import tersely
from tersely.constraints import HARD, Clause
from tersely.decoders import shift_reduce
from tersely.decoders.forest import decode_forest
from tersely.errors import InputError, ModelError
from tersely.methods.model_folder import describe_model, open_model
from tersely.methods.trees import decision_tree_training, noisy_channel
from tersely.methods.trees.decision_tree import Classifier
from tersely.methods.trees.markov_grammar import Grammar
from tersely.methods.trees.markov_rules import Markovization, count_rules, outward
from tersely.methods.trees.witten_bell import WittenBell
from tersely.trees.derivation import derive
from tersely.trees.treebank import read_tree

SAMPLES = Path(__file__).parents[1] / "samples" / "tree-models-1"
METHODS = ["markov-grammar", "noisy-channel", "decision-tree"]
SENTENCE = "On Monday, the council did not close the old stone bridge over the river, after a long debate."

LONG = "(S (RB now) (NP (DT the) (JJ big) (JJ red) (NN dog)) (VP (VBZ runs) (PP (IN to) (NP (NN town)))))"
SHORTS = [
    "(S (NP (DT the) (NN dog)) (VP (VBZ runs)))",
    "(S (NP (DT the) (NN dog)) (VP (VBZ runs) (PP (IN to) (NP (NN town)))))",
    "(S (RB now) (NP (DT the) (JJ red) (NN dog)) (VP (VBZ runs)))",
]
TREE = read_tree(LONG)
COSTS = np.array([1, 1, 2, 0, 1, 1, 1, 3])
CLAUSES = [Clause((), (4, 5), "test"), Clause((7,), (6,), "test"), Clause((4,), (1, 2), "test", 0.7)]


@pytest.fixture(scope="module")
def derivations():
    return [("both", derive(TREE, read_tree(short))) for short in (*SHORTS, SHORTS[0])]


def check_against_enumeration(frontier, score, clauses=CLAUSES):
    best = {}
    for keep in itertools.product([False, True], repeat=TREE.end):
        value = score(keep) - sum(clause.penalty for clause in clauses if not clause.holds(keep))
        if any(keep) and value > best.get(COSTS @ keep, -HARD):
            best[COSTS @ keep] = value
    assert frontier.costs.tolist() == sorted(best)
    assert frontier.scores.tolist() == pytest.approx([best[cost] for cost in sorted(best)], rel=1e-5)


def rules_of(keep):
    for phrase in TREE.phrases():
        yield phrase, [any(keep[child.start : child.end]) for child in phrase.children]


def test_witten_bell_interpolates_with_the_shorter_context():
    columns = [pa.chunked_array([values]) for values in (["PP", "PP", "NP"], ["of", "with", "of"])]
    model = WittenBell(columns, kept=np.array([3.0, 1, 0]), dropped=np.array([0.0, 2, 1]), diversity=1)
    any_pp = (4 + 2 * 0.5) / (6 + 2)

    chances = model.chances([("PP", "of"), ("PP", "with"), ("PP", "at"), ("VP", "of")])

    assert chances.tolist() == pytest.approx([(3 + any_pp) / 4, (1 + 2 * any_pp) / 5, any_pp, 0.5])


@pytest.mark.parametrize(("siblings", "ancestors"), [(0, 0), (1, 1), (2, 2), (3, 3), ("all", 1)])
def test_markov_grammar_equals_enumeration(derivations, siblings, ancestors):
    settings = Markovization(siblings, ancestors)
    grammar = Grammar(count_rules(derivations, settings), settings, "edit")

    def score(keep):
        total = 0.0
        for phrase, stays in rules_of(keep):
            history = tuple(stays[at] for at in outward(phrase))
            for step, at in enumerate(outward(phrase) if any(stays) and len(stays) > 1 else ()):
                if step:
                    (chance,) = grammar.modifiers.chances(
                        [settings.modifier_context(phrase, at, history[:step])]
                    )
                else:
                    (chance,) = grammar.heads.chances([settings.head_context(phrase)])
                total += math.log(chance if stays[at] else 1 - chance)
        return total

    frontier = decode_forest(*grammar.forest(TREE), COSTS, CLAUSES)

    check_against_enumeration(frontier, score)
    assert np.flatnonzero(frontier.masks[frontier.scores.argmax()]).tolist() == [1, 4, 5]


def test_noisy_channel_equals_enumeration(derivations):
    models = noisy_channel.SourceAndChannel(noisy_channel.count_expansions(derivations), "edit")
    bigrams = -np.random.default_rng(0).random((TREE.end + 2, TREE.end + 2))

    def score(keep):
        total = sum(bigrams[pair] for pair in itertools.pairwise([0, *(np.flatnonzero(keep) + 1), -1]))
        for phrase, stays in rules_of(keep):
            long = tuple(child.label for child in phrase.children)
            short = tuple(itertools.compress(long, stays))
            total += models.source(phrase.label, short or long)
            total += models.channel(phrase.label, long, short) if short else 0
        return total

    check_against_enumeration(
        decode_forest(*models.forest(TREE), COSTS, CLAUSES, bigrams, range(TREE.end)), score
    )
    assert models.channel("VP", ("VBZ", "PP"), ("VBZ",)) == pytest.approx(math.log(3 / 4), abs=0.05)


@pytest.fixture(scope="module")
def machine(derivations):
    classifier = Classifier(
        decision_tree_training.fit(decision_tree_training.Cases(derivations * 30), seed=0)
    )
    return classifier.encode(TREE, "edit"), classifier.policy


def test_the_decision_tree_repeats_the_commonest_rewriting(machine):
    assert np.flatnonzero(shift_reduce.decode_greedily(*machine)).tolist() == [1, 4, 5]


def every_rewriting(tree, policy, state, stack, keep=(), score=0.0):
    """Every run of the machine in which ASSIGNTYPE and REDUCE are the likeliest of their kind."""

    def after(action, node=-1):
        following, grown = state.copy(), np.vstack([stack, stack[:1]])
        shift_reduce.act(following, grown, len(stack), tree, policy.actions, action, node)
        return following, grown

    if len(keep) == TREE.end:
        yield keep, score
        return
    features = np.empty(tree.features.shape[1] + len(shift_reduce.STACK_FEATURES), np.int64)
    spent, ways = 0.0, {}
    for _ in range(13):
        shift_reduce.describe(state, stack, tree, features)
        leaf = shift_reduce.classify(policy.tests, policy.answers, features)
        has_shifted = state[3] == 0
        for node in () if has_shifted else (-1, *range(*tree.firsts[len(keep) : len(keep) + 2])):
            action = 0 if node < 0 else tree.nodes[node, 4]
            ways.setdefault(node, []).append((spent + policy.scores[leaf, action], *after(action, node)))
        action = policy.favourites[leaf, shift_reduce.ASSIGNTYPE if has_shifted else shift_reduce.REDUCE]
        if policy.actions[action, 2] > state[2]:
            break
        spent, (state, stack) = spent + policy.scores[leaf, action], after(action)
    for node, own in ways.items():
        gain, state, stack = max(own, key=lambda way: way[0])
        decided = (node < 0,) * (state[0] - len(keep))
        yield from every_rewriting(tree, policy, state, stack, keep + decided, score + gain)


def test_a_wide_beam_equals_enumeration(machine):
    best = {}
    for keep, score in every_rewriting(*machine, shift_reduce.start_state(), np.zeros((1, 3), np.int64)):
        best[keep] = max(score, best.get(keep, -HARD))

    check_against_enumeration(shift_reduce.decode_actions(*machine, COSTS, CLAUSES, width=1000), best.get)


def test_a_unit_that_two_others_keep_keeps_what_it_needs(machine):
    needs = [((), (4,)), ((), (5,)), ((4, 5), (7,)), ((7,), (0,)), ((7,), (6,))]

    frontier = shift_reduce.decode_actions(*machine, COSTS, [Clause(*sides, "test") for sides in needs])

    assert frontier.masks[:, [0, 4, 5, 6, 7]].all()


def test_a_narrow_beam_meets_every_hard_clause_and_can_keep_everything(machine):
    chance = random.Random(0)
    for _ in range(100):
        sides = [
            (chance.sample(range(8), chance.randint(0, 2)), chance.sample(range(8), chance.randint(1, 2)))
            for _ in range(6)
        ]
        clauses = [Clause(given, any_of, "test", chance.choice([HARD, HARD, 0.5])) for given, any_of in sides]

        frontier = shift_reduce.decode_actions(*machine, COSTS, clauses, width=1)

        paid = [
            sum(clause.penalty for clause in clauses if not clause.holds(mask)) for mask in frontier.masks
        ]
        assert frontier.penalties.tolist() == pytest.approx(paid) and max(paid) < HARD
        assert frontier.costs[-1] == COSTS.sum()


@pytest.mark.parametrize("method", METHODS)
def test_a_shipped_model_meets_budgets_under_guards(method):
    compressor = tersely.Compressor(method=method)
    for budget in ({"max_words": 7}, {"max_words": 12}, {"max_chars": 50}):
        result = compressor.compress(SENTENCE, **budget)

        assert result.budget_met and result.kept_words >= 6
        assert "council did not close" in result.compressed and result.compressed.endswith(".")
    edit, headline = (
        tersely.compress(SENTENCE, method=method, style=style) for style in ("edit", "headline")
    )
    assert headline.kept_words < edit.kept_words < edit.source_words


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("guards", [False, True])
@pytest.mark.parametrize("text", ["Go", "...", "- a ( b", "one, two, " * 90 + "and three."])
def test_odd_texts_keep_something(method, guards, text):
    assert tersely.compress(text, method=method, guards=guards).compressed


def test_a_long_flat_list_meets_its_budget():
    text = ", ".join(["big dogs"] * 48) + " bark."

    assert tersely.compress(text, method="noisy-channel", guards=False, rate=0.3).budget_met


def test_the_fingerprint_follows_the_supplied_trees(tmp_path):
    (file := tmp_path / "own.ptb").write_text("(S (NN rain) (VBD fell))")
    compressor = tersely.Compressor(method="markov-grammar", options={"trees": str(file)})
    before = compressor.fingerprint()

    file.write_text("(S (NP (NN rain)) (VBD fell))")

    assert compressor.fingerprint() != before


def test_bad_trees_are_refused_before_a_job_starts(tmp_path):
    (file := tmp_path / "own.ptb").write_text("(S (NP")

    with pytest.raises(InputError, match="line 1: this tree is never closed"):
        tersely.Compressor(method="markov-grammar", options={"trees": str(file)}).fingerprint()


def test_a_supplied_tree_decides_what_is_a_constituent(tmp_path):
    words = "crews checked roads today"
    for kept, tree in {
        "crews checked": "(S (NP (NNS crews)) (VP (VBD checked) (PRN (NNS roads) (RB today))))",
        "roads today": "(S (PRN (NNS crews) (VBD checked)) (NP (NNS roads)) (VP (VBD today)))",
    }.items():
        (file := tmp_path / f"{kept}.ptb").write_text(tree)
        options = {"trees": str(file)}

        result = tersely.compress(words, method="markov-grammar", guards=False, max_words=2, options=options)

        assert result.compressed.lower() == kept


@pytest.mark.parametrize("method", METHODS)
def test_a_stored_model_of_format_1_still_compresses(method):
    result = tersely.compress(
        "The old bridge closed on Monday.", method=method, model=SAMPLES / method, max_words=3
    )

    assert result.compressed == "The bridge closed."


def test_a_model_of_a_later_format_asks_for_an_upgrade(tmp_path):
    folder = shutil.copytree(SAMPLES / "noisy-channel", tmp_path / "model")
    (folder / "summary.json").write_text(json.dumps({"format_version": 2}))
    describe_model(folder, "noisy-channel", list(open_model(folder).files), {})

    with pytest.raises(ModelError, match="Upgrade Tersely"):
        tersely.compress("The bridge closed.", method="noisy-channel", model=folder)
