import re

import pytest

import tersely
from tersely.constraints import Clause
from tersely.viewing.word_reasons import _decided_unit

TEXT = (
    "Officials said on Monday that the old bridge will not reopen before March. "
    '"We are very sorry about the delay. It is really a shame," said Maria Lopez, the mayor. '
    "She added that about 4,000 drivers use the bridge on an ordinary day. The weather was cloudy."
)
SENTENCE = "The old café beside the river will not open on Monday."
METHODS = ["neural", "markov-grammar", "word-based", "mcdonald", "ilp", "keep-all", "lead", "random"]
METHODS += ["noisy-channel", "decision-tree", "discourse-ilp", "discourse-tree"]


def by_text(explanation):
    return {word.text: word for word in explanation.words}


def check(compressor, text, **budget):
    """The explanation is of the real result, and all that it says of other words and sentences holds."""
    explanation = compressor.explain(text, **budget)
    assert explanation.result == compressor.compress(text, **budget)
    kept = "".join(text[start:end] for start, end in explanation.result.spans)
    assert "".join(word.text for word in explanation.words if word.kept) == "".join(kept.split())
    assert "".join(word.text for word in explanation.words) == "".join(text.split())
    fates = {sentence.number: sentence.kept for sentence in explanation.sentences}
    for sentence in explanation.sentences:
        assert sentence.kept == any(word.kept for word in sentence.words)
        for other in re.findall(r"entence (\d+)", sentence.why):
            assert fates[int(other)] == sentence.kept
        length = sum(word.kept and word.text[0].isalnum() for word in sentence.words)
        for word in sentence.words:
            assert word.kept or word.cause not in ("needed", "required", "fits")
            assert not word.kept or word.cause not in ("needs", "sentence", "stray")
            for name in re.findall(r'"(\w+)"', word.why):
                assert any(one.text == name and one.kept == word.kept for one in sentence.words)
            for words in re.findall(r"(?:version of|down to) (\d+) word", word.why):
                assert int(words) <= length if word.kept else int(words) > length
    return explanation


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_explained_under_each_kind_of_budget(method):
    compressor = tersely.Compressor(method=method)
    for budget in ({}, {"rate": 0.5}, {"max_chars": 120}, {"rate": 0.6, "scope": "sentence"}):
        check(compressor, TEXT, **budget)


@pytest.mark.parametrize(
    "settings", [{"discourse": True}, {"guards": False}, {"method": "lead", "guards": False}]
)
def test_other_settings_are_explained(settings):
    for words in (1, 12, 30):
        check(tersely.Compressor(**settings), TEXT, max_words=words)


def test_the_length_at_which_a_word_would_come_or_go_is_right():
    compressor = tersely.Compressor(guards=False)
    claims = 0
    for word in compressor.explain(SENTENCE, max_words=7).words:
        for words in map(int, re.findall(r"(?:version of|down to) (\d+) word", word.why)):
            there, below = (compressor.compress(SENTENCE, max_words=n).spans for n in (words, words - 1))
            assert any(start <= word.start < end for start, end in there)
            assert not any(start <= word.start < end for start, end in below)
            claims += 1
    assert claims >= 5


def test_guards_and_protection_are_named():
    words = by_text(tersely.Compressor(protect="old").explain(SENTENCE, max_words=6))
    assert (words["not"].cause, words["not"].rule) == ("needed", "negation")
    assert words["not"].why.startswith('"open" needs it (negation).')
    assert (words["old"].cause, words["old"].rule) == ("required", "protect")
    assert words["."].rule == "closing mark"
    assert not words["river"].kept and 0 < words["river"].score < words["not"].score <= 1


def test_text_that_fits_is_not_put_down_to_the_method():
    explanation = tersely.Compressor().explain(TEXT, max_words=500)
    assert {(word.cause, word.score) for word in explanation.words} == {("fits", None)}


def test_a_sentence_kept_for_a_pronoun_says_so():
    text = "The bridge closed on Monday. A woman was there too. She wants repairs for the bridge."
    _, antecedent, last = check(
        tersely.Compressor(discourse=True, protect="She"), text, max_words=11
    ).sentences
    assert last.cause == "required"
    assert "Sentence 3 needs it (for what a pronoun refers to)" in antecedent.why


def test_text_that_is_passed_through_says_what_it_was_read_as():
    text = f"# Notice\n\n{SENTENCE}\n\n```\nrm -r build\n```\n"
    heading, prose, code = tersely.Compressor(markup="markdown").explain(text, max_words=13).sentences
    assert (heading.cause, prose.number, code.cause) == ("passed-through", 1, "passed-through")
    assert "a heading" in heading.why and "code" in code.why


def test_prose_that_passed_through_text_crowds_out_says_so():
    german = "Der Bürgermeister sagte am Montag, dass die alte Brücke nicht wieder geöffnet wird."
    prose, _ = tersely.Compressor().explain(f"{SENTENCE}\n\n{german}", max_words=13).sentences
    assert prose.why == "Dropped. The text that is passed through leaves no room for it."


@pytest.mark.parametrize("text", ["", " \n", "...", "word " * 400])
def test_odd_texts_are_explained(text):
    explanation = check(tersely.Compressor(method="lead"), text, rate=0.3)
    assert bool(str(explanation)) == bool(text.strip())


def test_a_clause_decides_just_the_unit_whose_change_would_break_it():
    subsets = [[at for at in range(4) if bits >> at & 1] for bits in range(16)]
    for given in subsets:
        for any_of in subsets:
            for keep in ([at in kept for at in range(4)] for kept in subsets):
                if (clause := Clause(given, any_of, "")).holds(keep):
                    flips = ([stays != (at == one) for one, stays in enumerate(keep)] for at in range(4))
                    breaking = [at for at, flipped in enumerate(flips) if not clause.holds(flipped)]
                    assert [_decided_unit(clause, keep)] == (breaking or [None])
