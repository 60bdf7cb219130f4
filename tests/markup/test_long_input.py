import itertools

import pytest

import tersely
from tersely import limits
from tersely.errors import InputError
from tersely.syntax.parser import Parser

CLAUSE = "the mayor opened a new bridge and the people cheered "


@pytest.fixture(scope="module")
def long_sentence():
    compressor = tersely.Compressor(method="lead", guards=False, tokenizer=lambda text: len(text) // 4)
    (document,) = compressor._parse([CLAUSE * 500 + "."])
    compressor._parse = lambda texts: [document]
    return compressor, document.text


@pytest.mark.parametrize("scope", ["document", "sentence"])
@pytest.mark.parametrize(
    ("budget", "count", "limit"),
    [
        ({"rate": 0.5}, lambda text: len(text.split()), 2501),
        ({"max_words": 40}, lambda text: len(text.split()), 40),
        ({"max_chars": 9000}, len, 9000),
        ({"max_tokens": 3000}, lambda text: len(text) // 4, 3000),
    ],
)
def test_a_sentence_of_five_thousand_words_meets_each_budget(long_sentence, budget, count, limit, scope):
    compressor, text = long_sentence

    result = compressor.compress(text, **budget, scope=scope)

    assert result.budget_met and 0.95 * limit <= count(result.compressed) <= limit
    assert len(result.sentences) == 1 and result.compressed.endswith(".")


def test_the_limits_admit_ten_megabytes():
    assert limits.MOST_CHARACTERS >= 10 * 2**20 and limits.MOST_SENTENCE_UNITS > 10_000


@pytest.mark.parametrize(
    ("piece", "times", "message"),
    [
        ("a", limits.MOST_CHARACTERS + 1, "12,000,001 characters, and the limit is 12,000,000"),
        ("it, the, ", 800_000, "3,200,000 words and marks, and the limit is 3,000,000"),
        (CLAUSE, 5001, "for 50,010 words and marks, and the limit is 50,000. Give it full stops"),
        ("a\r\n", 600_001, "600,001 lines, and the limit is 600,000"),
    ],
    ids=["characters", "words", "sentence", "lines"],
)
def test_past_a_limit_nothing_is_parsed(piece, times, message, monkeypatch):
    monkeypatch.setattr(Parser, "_tokenize", None)

    with pytest.raises(InputError, match=message):
        tersely.compress(piece * times)


def test_long_sentences_in_a_row_are_not_taken_for_one(monkeypatch):
    monkeypatch.setattr("tersely.syntax.parser.MOST_SENTENCE_UNITS", 201)

    assert len(tersely.compress(f"Then {CLAUSE * 19}again. " * 3, method="keep-all").sentences) == 3


def test_too_many_sentences_are_refused(monkeypatch):
    monkeypatch.setattr("tersely.syntax.parser.MOST_SENTENCES", 3)

    with pytest.raises(InputError, match="4 sentences, and the limit is 3"):
        tersely.compress("It rained. " * 4)


def test_the_texts_before_a_refused_one_get_their_results():
    results = tersely.Compressor().pipe(["It rained.", CLAUSE * 5001])

    assert next(results).compressed == "It rained."
    with pytest.raises(InputError):
        next(results)


def test_past_a_limit_the_parser_forgets_the_words_that_it_has_read(monkeypatch):
    monkeypatch.setattr("tersely.syntax.parser._REMEMBERED_WORDS", 100)
    compressor = tersely.Compressor()
    vocabulary = compressor._load()[0]._nlp.vocab
    compressor.compress("The mayor met Anna in the town.")
    before = len(list(vocabulary)), len(vocabulary.strings)

    names = map("".join, itertools.product("BCDFG", "aeiou", "klmn", ["zq"]))
    list(compressor.pipe(f"The mayor met {name} in the town." for name in names))

    assert (len(list(vocabulary)), len(vocabulary.strings)) == before
