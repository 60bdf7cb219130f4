"""Each case holds for every compression that the guards allow, so for any method and any budget."""

import json
from pathlib import Path

import numpy as np
import pytest

import tersely
from tersely.constraints import HARD, Clause
from tersely.decoders.chain import decode_chain

SHARED = Path(__file__).parents[3] / "shared" / "cases" / "faithfulness.jsonl"


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


CASES = read(Path(__file__).with_name("cases.jsonl"))


def characters(case, string):
    start = case["text"].index(string)
    return {at for at in range(start, start + len(string)) if not case["text"][at].isspace()}


def rules(case):
    needs = [*case["needs"], *([string, string] for string in case["whole"])]
    return [(characters(case, first), characters(case, second), (first, second)) for first, second in needs]


def damage(case, result):
    kept = {at for start, end in result.spans for at in range(start, end)}
    return [rule for first, second, rule in rules(case) if first & kept and not second <= kept]


def name(case):
    return f"{case['kind']}: {case['text'][:40]}"


@pytest.mark.parametrize("case", CASES, ids=name)
@pytest.mark.parametrize("method", ["neural", "random"])
def test_no_budget_damages_a_case(case, method):
    compressor = tersely.Compressor(method=method)
    budgets = [{"max_words": limit} for limit in range(1, len(case["text"].split()))]
    budgets += [{}, {"max_chars": 40}, {"rate": 0.5, "scope": "sentence"}]

    for budget in budgets:
        result = compressor.compress(case["text"], **budget)
        assert not damage(case, result), (budget, result.compressed)


@pytest.mark.parametrize("case", [case for case in CASES if case["text"].count(". ") == 0], ids=name)
def test_no_scores_could_damage_a_case(case):
    (document,) = tersely.Compressor(method="lead")._parse([case["text"]])
    for sentence in document.sentences:
        hard = [clause for clause in document.constrain(sentence) if clause.penalty == HARD]
        nothing = np.zeros(len(sentence))
        for first, second, rule in rules(case):
            kept, lost = (
                [at for at, unit in enumerate(sentence.units) if unit.start in part]
                for part in (first, second)
            )
            if kept and lost:
                damaging = [Clause((), kept, "test"), Clause(lost, (), "test")]
                frontier = decode_chain(nothing, nothing, np.ones(len(sentence), np.int64), hard + damaging)
                assert not len(frontier.masks), rule


@pytest.mark.skipif(not SHARED.exists(), reason="../shared is absent")
def test_the_shared_cases_are_among_these():
    assert [case for case in read(SHARED) if case not in CASES] == []
