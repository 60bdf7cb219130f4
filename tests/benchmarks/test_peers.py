"""The parts of benchmarks/peers that make the comparison fair. These need no peer installed."""

import sys
from pathlib import Path

import pytest

from tersely.errors import InputError
from tersely.evaluation.question_files import Paragraph, Question

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT))

from benchmarks.peers import page, quality  # noqa: E402
from benchmarks.peers.output import Output, budget, count_kept, locate  # noqa: E402
from benchmarks.peers.sizes import find_required  # noqa: E402
from benchmarks.peers.systems.system import System  # noqa: E402
from benchmarks.peers.systems.truncation import Truncation  # noqa: E402


def keeping(source, *strings):
    spans = [(source.index(string), source.index(string) + len(string)) for string in strings]
    return Output(" ".join(strings), spans)


def test_a_repeated_word_is_located_where_it_was_kept():
    pieces = [("not", False), ("now", True), (",", False), (" not", True), ("ever", False)]
    assert locate("not now, not ever", pieces) == [(4, 7), (9, 12)]


@pytest.mark.parametrize("pieces", [["It", "doesn", "t", "fit"], ["It", " doesn\ufffd\ufffdt", " fit"]])
def test_a_character_that_a_tokenizer_lost_is_not_kept(pieces):
    assert locate("It doesn’t fit", [(piece, True) for piece in pieces]) == [
        (0, 2),
        (3, 8),
        (9, 10),
        (11, 14),
    ]


@pytest.mark.parametrize(
    ("kept", "words"), [(["well", "-", "known"], 1), (["."], 0), (["&"], 1), (["well", "lab", "."], 2)]
)
def test_words_are_counted_in_the_source(kept, words):
    source = "A well-known & old lab."
    assert count_kept(source, keeping(source, *kept)) == words


def test_a_budget_is_rounded_up_exactly():
    assert [budget("word " * 100, 0.07), budget("word " * 11, 0.6)] == [7, 7]


class Skewed(System):
    def __init__(self, skew):
        self.skew = skew

    def compress(self, text, rate):
        return self.trace(text, rate).text

    def trace(self, text, rate):
        return Truncation().trace(text, self.skew(rate))


@pytest.mark.parametrize(
    ("skew", "words"),
    [(lambda rate: rate**2, 30), (lambda rate: rate**0.5, 30), (lambda rate: max(rate, 0.8), 40)],
)
def test_fitting_spends_the_budget_or_comes_as_near_as_it_can(skew, words):
    assert len(Skewed(skew).fit("word " * 50, 0.6).text.split()) == words


def test_an_answer_without_its_function_words_keeps_only_its_content():
    text = "She ran the Bank of Spain until 1990."
    paragraph = Paragraph(None, text, (Question("What?", (8, 25)), Question("When?", (32, 36))))
    outputs = {(text, quality.RATE): {"fitted": keeping(text, "ran", "Bank", "Spain")}}
    assert quality.score_answers([paragraph], outputs, "fitted").means().tolist() == [0, 0.5]


def test_outputs_that_avoid_damage_by_keeping_all_or_nothing_are_counted():
    text = "Do not restart it now"
    kept = [keeping(text), keeping(text, "restart"), keeping(text, text)]
    outputs = {(text, rate): {"fitted": one} for rate, one in zip(quality.CASE_RATES, kept, strict=True)}
    case = {"text": text, "whole": [], "needs": [["restart", "not"]]}
    assert quality.check_cases([case], outputs) == {"cases": 1, "outputs": 1, "over": 1, "empty": 1}


def test_an_install_holds_only_the_extras_that_are_asked_for(tmp_path):
    needs = {"a": ["B[x]", "d; extra == 'dev'"], "b": ["a", "c; extra == 'x'"], "c": [], "d": []}
    for name, own in needs.items():
        (folder := tmp_path / f"{name}-1.dist-info").mkdir()
        (folder / "METADATA").write_text(
            "\n".join([f"Name: {name}", *(f"Requires-Dist: {one}" for one in own)])
        )
    assert sorted(find_required("a", tmp_path)) == ["a", "b", "c"]


def test_a_table_replaces_the_last_one_and_leaves_the_prose(tmp_path):
    path = tmp_path / "peers.md"
    path.write_text("Before\n<!-- a -->\nold\n<!-- /a -->\nAfter\n")
    page.write(path, {"a": "new"})
    with pytest.raises(InputError, match="<!-- b -->"):
        page.write(path, {"a": "newer", "b": "lost"})
    assert path.read_text() == "Before\n<!-- a -->\nnew\n<!-- /a -->\nAfter\n"
