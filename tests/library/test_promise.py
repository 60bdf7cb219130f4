"""The promise, and the budget, on text made of everything that has caused trouble."""

import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tersely

PIECES = [
    *"The mayor said that it will not open a an old bridge if we and or but of in".split(),
    *"iPhone Dr. U.S. No. 10 élan ß 東京 🙂 [3] *** &".split(),
    *"doesn't n't 's $4.75 12.5% state-of-the-art a@b.org https://x.org/a?b=1 f(x)".split(),
    *""", . . ; : ! ? ... -- — - ( ) [ ] " " “ ” ' ’ `` ''""".split(),
    *["\n", "\n\n", "\r\n", "\n- ", "\n1. ", "\t", "\u00a0", "\u200b", "\0"],
    "The council closed the old bridge on Monday, after engineers found cracks.",
    '"We are sorry. It is not safe," the mayor said.',
]
TEXTS = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", " ", ""])), max_size=25).map(
    lambda parts: "".join(piece + gap for piece, gap in parts)
)
BUDGETS = st.one_of(
    st.just({}),
    st.fixed_dictionaries({"rate": st.sampled_from([0.1, 0.4, 0.6, 0.9, 1])}),
    st.fixed_dictionaries({"max_words": st.integers(1, 30)}),
    st.fixed_dictionaries({"max_chars": st.integers(1, 150)}),
)


def check_promise(result):
    source, spans = result.source, result.spans
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges) and all(start < end for start, end in spans)
    pieces = [source[start:end] for start, end in spans]
    assert "".join("".join(pieces).split()).lower() == "".join(result.compressed.split()).lower()
    runs = re.compile(r"[^\W_]+")
    assert runs.findall(" ".join(pieces).lower()) == runs.findall(result.compressed.lower())
    assert not any(0 < edge < len(source) and source[edge - 1 : edge + 1].isalnum() for edge in edges)
    assert bool(runs.search(result.compressed)) == bool(runs.search(source))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"guards": False},
        {"pretokenized": True},
        {"method": "random", "protect": ["bridge", r"\$\S+"]},
        {"method": "lead", "guards": False, "pretokenized": True},
    ],
    ids=str,
)
@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(text=TEXTS, budget=BUDGETS, scope=st.sampled_from(["document", "sentence"]))
def test_promise_and_budget_hold(options, text, budget, scope):
    result = tersely.compress(text, **budget, scope=scope, **options)

    check_promise(result)
    if scope == "document" and budget:
        size = len(result.compressed) if "max_chars" in budget else result.kept_words
        limit = (
            math.ceil(round(budget["rate"] * result.source_words, 6))
            if "rate" in budget
            else max(budget.values())
        )
        assert result.budget_met == (size <= limit)
    if "protect" in options:
        assert result.compressed.count("bridge") == text.count("bridge")
    if "pretokenized" in options and text.strip():
        assert len((result.compressed + ".").splitlines()) == len((text + ".").splitlines())
    if scope == "sentence":
        assert all(sentence.spans for sentence in result.sentences)
