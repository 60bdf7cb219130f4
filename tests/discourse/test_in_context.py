"""`discourse=True` and `discourse-ilp`, as users call them."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tersely
from tersely.budget import Measure
from tersely.cli.main import main
from tersely.discourse.in_context import InContext
from tersely.discourse.relaxation import NONE, relaxations
from tersely.document import unit_costs
from tersely.evaluation.signature import describe_system
from tersely.evaluation.systems import make_systems
from tersely.methods import NAMES

SHORTENING = [name for name in NAMES if name != "keep-all"]
LAVA = (
    "Bad weather dashed hopes of a quick rescue in the hills above the lava. "
    "Experts from the city say that the lava will reach several farms."
)
STORY = (
    "The council closed the old bridge over the river after a long inspection. "
    "The report was written by Mrs. Keller. "
    "She warned that the old bridge could fall into the river during the next flood. "
    "Buses will take another road."
)


@pytest.mark.parametrize("method", SHORTENING)
def test_every_method_keeps_the_centre(method):
    compressor = tersely.Compressor(method=method, discourse=True, style="headline")
    for budget in ({}, {"max_words": 11, "scope": "sentence"}, {"max_chars": 70, "scope": "sentence"}):
        result = compressor.compress(LAVA, **budget)
        kept = [" ".join(LAVA[start:end] for start, end in one.spans) for one in result.sentences]
        assert all("lava" in one for one in kept if one), budget
        assert all("centre" in one.flags and "relaxed-centre" not in one.flags for one in result.sentences)
        assert result.budget_met


def test_without_discourse_the_centre_goes_and_nothing_is_recorded():
    result = tersely.compress(LAVA, max_words=11, scope="sentence", method="lead")
    assert result.compressed.count("lava") < 2 and result.flags == []


@pytest.mark.parametrize("method", SHORTENING)
def test_a_kept_pronoun_has_its_antecedent_under_any_shared_budget(method):
    compressor = tersely.Compressor(method=method, discourse=True)
    results = [compressor.compress(STORY, max_words=words) for words in (8, 14, 20, 26, 34)]
    assert all(result.budget_met and "relaxed-antecedent" not in result.flags for result in results)
    with_pronoun = [result for result in results if "She" in result.compressed]
    assert with_pronoun or method == "random"
    assert all("Keller" in one.compressed and "antecedent" in one.sentences[1].flags for one in with_pronoun)


def test_without_discourse_the_pronoun_dangles():
    plain, linked = (
        tersely.compress(STORY, max_words=14, protect="She", discourse=on).compressed for on in (False, True)
    )
    assert "She" in plain and "Keller" not in plain
    assert "She" in linked and "Keller" in linked


def test_an_antecedent_that_cannot_fit_is_given_up_and_recorded():
    result = tersely.compress(STORY, max_words=7, protect="She", discourse=True)
    assert result.budget_met and "Keller" not in result.compressed
    assert {"relaxed", "relaxed-antecedent"} <= set(result.sentences[2].flags)


def test_the_weakest_constraint_is_relaxed_first():
    text = "Engineers inspected bridges. Engineers later thanked Mrs. Keller. She smiled."
    compressor = tersely.Compressor(method="lead", guards=False, discourse=True)

    def second(words):
        result = compressor.compress(text, max_words=[3, words, 2], scope="sentence")
        sentence = result.sentences[1]
        return " ".join(text[start:end] for start, end in sentence.spans), sentence.flags

    assert second(2) == ("Engineers Keller.", ["antecedent", "centre"])
    assert second(1) == ("Keller.", ["antecedent", "centre", "relaxed", "relaxed-centre"])


@pytest.mark.parametrize("method", ["neural", "mcdonald", "markov-grammar", "decision-tree", "discourse-ilp"])
def test_a_length_is_relaxed_only_if_no_compression_of_it_keeps_the_constraints(method):
    compressor = tersely.Compressor(method=method, discourse=True)
    (document,) = compressor._parse(["Heavy rain fell on the town. Old people left the town quickly."])
    reader = compressor._load()[1].within([document])
    for sentence in document.sentences:
        clauses, costs = document.constrain(sentence), unit_costs(sentence, Measure.WORDS)
        in_force = reader.constrain(sentence, clauses)
        own = [clause for clause in in_force if clause.reason == "centre"]
        hard = [clause for clause in in_force if clause.penalty == float("inf")]
        masks = ([bool(bits >> at & 1) for at in range(len(sentence))] for bits in range(2 ** len(sentence)))
        possible = {int(costs @ mask) for mask in masks if all(one.holds(mask) for one in (*hard, *own))}
        frontier = reader.propose(sentence, clauses, costs).frontier
        held = set(frontier.costs[relaxations(frontier.masks, own) == NONE].tolist())
        assert own and held and held == possible & set(frontier.costs.tolist())


def test_passages_are_read_apart():
    passages = ["The report was written by Mrs. Keller in the spring.", "She warned that the bridge is weak."]
    results = tersely.Compressor(discourse=True).compress_together(passages, max_words=12)
    assert all(result.compressed and result.budget_met for result in results)
    assert [result.flags for result in results] == [[], ["pronoun"]]


def test_sentences_of_an_evaluated_document_are_read_together():
    systems = make_systems(
        [("plain", "lead"), ("context", "lead")],
        [],
        [],
        style="edit",
        guards=True,
        pretokenized=False,
        spacy_model=None,
        seed=0,
        language_model=None,
        options={"context:discourse": True},
    )
    sentences, budget = (
        LAVA.replace(". ", ".\n").split("\n"),
        tersely.budget.Budget(rate=0.4, scope="sentence"),
    )
    plain, context = (one.compressor._compress_sentences([sentences], [budget])[0] for one in systems)
    assert ["lava" in result.compressed for result in (*plain, *context)] == [False, False, True, True]
    fields = [describe_system(system, "free", []) for system in systems]
    assert [(one["discourse"], "coreference" in one) for one in fields] == [(None, False), ("on", True)]


def test_discourse_ilp_applies_the_back_off_once_and_both_solvers_agree():
    text = "Heavy rain fell on the town. Old people left the town quickly."
    results = [
        tersely.compress(text, max_words=4, scope="sentence", method="discourse-ilp", **settings)
        for settings in ({}, {"options": {"solver": "pulp"}}, {"discourse": True})
    ]
    assert results[0] == results[1] == results[2]
    assert results[0].compressed.count("town") == 2 and results[0].flags == ["centre"]
    wrapped = tersely.Compressor(method="discourse-ilp", discourse=True)._load()[1]
    assert not isinstance(wrapped._method, InContext)


def test_the_sentences_table_records_which_constraint_applied(tmp_path):
    texts = {"story": STORY, "alone": "She left the old town very quickly.", "empty": "Run quickly."}
    rows = (json.dumps({"id": name, "text": text}) for name, text in texts.items())
    (tmp_path / "in.jsonl").write_text("\n".join(rows))
    options = "--method discourse-ilp --discourse --max-words 7 --protect She --sentences --workers 1"
    with pytest.raises(SystemExit, match="0"):
        main(["compress", str(tmp_path / "in.jsonl"), *options.split(), "-o", str(tmp_path / "out")])
    table = pd.read_parquet(tmp_path / "out" / "sentences").sort_values("start")
    flags = {name: [list(one) for one in own["flags"]] for name, own in table.groupby("id")}
    assert (flags["alone"], flags["empty"]) == ([["pronoun"]], [[]])
    assert flags["story"][:2] == [["chain"], ["centre"]]
    assert {"centre", "relaxed", "relaxed-antecedent"} <= set(flags["story"][2])


def test_keep_all_keeps_all():
    assert tersely.compress(STORY, method="keep-all", discourse=True, rate=0.3).compressed == STORY


def test_what_passes_through_is_not_read():
    text = "# Mrs. Keller\n\n```\nshe = it(he)\n```\n\n" + STORY
    result = tersely.compress(text, markup="markdown", discourse=True, rate=0.7)
    assert result.compressed.startswith("# Mrs. Keller\n\n```\nshe = it(he)\n```") and result.budget_met
    assert result.sentences[0].flags == ["passed-through"]


PIECES = [
    *"He she it they I his It's they're Smith Mrs. Keller's the bridge bridges and said left 1999".split(),
    *""", . . ( ) " " ' 's 🙂 ***""".split(),
    "\n\n",
    "Mrs. Keller closed the old bridge (it was weak).",
    '"We are sorry. It is not safe," she said.',
]


@pytest.mark.parametrize(
    "options",
    [{"discourse": True}, {"method": "discourse-ilp", "guards": False, "pretokenized": True}],
    ids=str,
)
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    text=st.lists(st.sampled_from(PIECES), max_size=20).map(" ".join),
    words=st.integers(1, 25),
    scope=st.sampled_from(["document", "sentence"]),
)
def test_discourse_never_costs_a_budget_or_empties_a_text(options, text, words, scope):
    without = {
        **options,
        "discourse": False,
        "method": options.get("method", "neural").removeprefix("discourse-"),
    }
    result, plain = (
        tersely.compress(text, max_words=words, scope=scope, **one) for one in (options, without)
    )
    assert result.budget_met == plain.budget_met
    assert bool(result.compressed.strip()) == bool(plain.compressed.strip())
    assert result.kept_words <= words or scope == "sentence" or not result.budget_met


def test_discourse_ilp_can_be_trained(tmp_path, monkeypatch):
    monkeypatch.setattr("tersely.methods.tuning._MOST_TRIALS", 10)
    pairs = [
        ("Heavy rain fell on the town on Monday.", "Rain fell on the town."),
        ("Old people left the town very quickly.", "People left the town."),
    ]
    rows = [
        json.dumps({"doc_id": "a", "position": at, "text": text, "compressions": [short]})
        for at, (text, short) in enumerate(pairs)
    ]
    (tmp_path / "pairs.jsonl").write_text("\n".join(rows))
    with pytest.raises(SystemExit) as exit:
        main(
            [
                "train",
                str(tmp_path / "pairs.jsonl"),
                "--method",
                "discourse-ilp",
                "-o",
                str(tmp_path / "model"),
            ]
        )
    assert not exit.value.code
    result = tersely.compress(" ".join(dict(pairs)), method="discourse-ilp", model=tmp_path / "model")
    assert result.compressed.count("town") == 2
