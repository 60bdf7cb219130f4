import itertools
import pickle
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tersely
from tersely.compressor import MOST_CHARACTERS
from tersely.methods.model_folder import SHIPPED

FIRST = "The city council voted on Tuesday to close the old river bridge for urgent repairs."
SECOND = "Engineers, who inspected it last month, found deep cracks in two of its stone arches."
THIRD = "Buses will take a longer route through the northern suburbs until the work is finished."
ARTICLE = f"{FIRST} {SECOND}\n\n{THIRD}"


@pytest.fixture(scope="module")
def compressor():
    return tersely.Compressor()


@pytest.mark.parametrize("limit", [8, 15, 22, 30, 44])
def test_word_budget_is_a_ceiling_and_nearly_full(compressor, limit):
    result = compressor.compress(ARTICLE, max_words=limit)

    assert result.budget_met and limit - 1 <= result.kept_words <= limit


@pytest.mark.parametrize("limit", [60, 120, 200])
def test_character_budget_is_a_ceiling_and_nearly_full(compressor, limit):
    assert limit - 12 <= len(compressor.compress(ARTICLE, max_chars=limit).compressed) <= limit


def test_text_that_fits_comes_back_as_it_was(compressor):
    text = f"  {FIRST}  {SECOND}\r\n"

    assert compressor.compress(text, rate=1).compressed == text


def test_sentences_are_dropped_sooner_than_left_as_stumps(compressor):
    result = compressor.compress(ARTICLE, max_words=14)

    lengths = [sum(len(ARTICLE[start:end].split()) for start, end in one.spans) for one in result.sentences]
    assert 0 in lengths and all(length == 0 or length >= 6 for length in lengths)


def test_sentence_scope_gives_each_its_own_budget(compressor):
    result = compressor.compress(ARTICLE, max_words=[9, 15, 12], scope="sentence")

    first, second, third = re.split(r"(?<=\.)\s+", result.compressed)
    assert (len(first.split()), second, len(third.split())) == (9, SECOND, 12)
    assert f"{SECOND}\n\n" in result.compressed


def test_when_nothing_fits_the_result_is_the_shortest_allowed(compressor):
    result = compressor.compress("The pilots did not see the tower in the fog.", max_words=2)

    assert (result.compressed, result.budget_met) == ("Pilots did not see tower.", False)


def test_white_space_counts_against_a_sentences_characters(compressor):
    assert (
        compressor.compress("Dogs     bark    loudly.", max_chars=18, scope="sentence").compressed
        == "Dogs bark loudly."
    )


def test_sections_under_colons_are_dropped_one_by_one(compressor):
    result = compressor.compress(f"Decision:\n{FIRST}\nCause:\n{SECOND}\nTraffic:\n{THIRD}", max_words=16)

    assert result.budget_met and re.fullmatch(r"(\w+:\n[^:\n]+\.\n?){1,2}", result.compressed)


def test_headline_keeps_less_than_edit():
    text = f"{FIRST[:-1]}, a spokesman for the mayor said in a statement, ending months of bitter debate."

    edit, headline = (tersely.compress(text, style=style).kept_words for style in ("edit", "headline"))

    assert headline < edit < len(text.split())


def test_passages_share_a_budget_and_each_keeps_a_sentence(compressor):
    results = compressor.compress_together([ARTICLE, "", THIRD], max_words=20)

    assert [bool(result.compressed) for result in results] == [True, False, True]
    assert 19 <= sum(result.kept_words for result in results) <= 20


def test_passages_are_dropped_sooner_than_break_the_budget(compressor):
    results = compressor.compress_together([FIRST, SECOND, THIRD] * 3, max_words=8)

    assert 0 < sum(result.kept_words for result in results) <= 8


def test_protected_matches_stay_even_over_budget():
    result = tersely.compress(ARTICLE, max_words=5, protect=[re.compile("NORTHERN", re.I), "last month"])

    assert "northern" in result.compressed and "last month" in result.compressed
    assert not result.budget_met


def test_pretokenized_lines_stay_in_place():
    lines = [re.sub(r"([,.])", r" \1", sentence) for sentence in (FIRST, SECOND, THIRD)]

    result = tersely.compress("\n".join(lines), max_words=10, pretokenized=True)

    kept = result.compressed.split("\n")
    assert len(kept) == 3 and kept.count("") == 2 and max(kept).endswith(" .")


@pytest.mark.parametrize(
    ("text", "limit", "expected"),
    [
        ("However, the plan failed.", 3, "The plan failed."),
        ("However, iPhones sold well.", 3, "iPhones sold well."),
        ("The plan, a costly one, failed.", 3, "The plan failed."),
        ("The plan (a costly one) failed!", 3, "The plan failed!"),
        ("The plan—a very costly one—failed.", 3, "The plan failed."),
        ("They sold the firm last week in the U.S.", 4, "They sold the firm."),
        ("Did she really fly to the U.S.?", 3, "Did she fly?"),
        ("- However, the plan failed.", 4, "- The plan failed."),
    ],
)
def test_rendering(compressor, text, limit, expected):
    assert compressor.compress(text, max_words=limit).compressed == expected


@pytest.mark.parametrize("seed", range(5))
def test_without_guards_no_mark_is_left_stray(seed):
    text = 'The plan, a costly (and slow) one, was called "a mess, a joke" by Ann, Bob, and Eve.'

    for limit in range(1, 17):
        kept = tersely.compress(text, max_words=limit, method="random", guards=False, options={"seed": seed})

        assert not re.search(r'^,|,,|,\.|\(\)|""|\(,|,\)', kept.compressed), kept.compressed
        assert (
            kept.compressed.count("(") == kept.compressed.count(")") and kept.compressed.count('"') % 2 == 0
        )
        assert kept.compressed.endswith(".")


def test_lead_truncates_and_keeps_the_closing_mark():
    result = tersely.compress(ARTICLE, max_words=23, method="lead", guards=False)

    assert result.compressed == f"{FIRST} Engineers, who inspected it last month, found deep."


def test_keep_all_ignores_the_budget_and_says_so():
    result = tersely.compress(ARTICLE, rate=0.5, method="keep-all")

    assert (result.compressed, result.budget_met) == (ARTICLE, False)


def test_an_endless_sentence_meets_its_budget(compressor):
    result = compressor.compress("the mayor opened a bridge and the people cheered " * 60, rate=0.3)

    assert result.budget_met and len(result.sentences) == 1 and result.kept_words > 150


def test_a_result_does_not_depend_on_its_neighbours_or_on_threads(compressor):
    texts = [ARTICLE, FIRST, THIRD, SECOND] * 2
    alone = [compressor.compress(text, rate=0.6) for text in texts]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda text: compressor.compress(text, rate=0.6), texts)) == alone
    assert list(compressor.pipe(texts, rate=0.6)) == alone


def test_pipe_is_lazy(compressor):
    assert next(compressor.pipe(itertools.repeat(ARTICLE * 40), rate=1)).budget_met


def test_pickles_as_its_settings():
    original = tersely.Compressor(style="headline", protect=re.compile("bridge", re.I))
    expected = original.compress(ARTICLE)

    pickled = pickle.dumps(original)

    assert len(pickled) < 500 and pickle.loads(pickled).compress(ARTICLE) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rate": 60}, "share of words kept"),
        ({"rate": 0.5, "max_words": 3}, "Give one budget"),
        ({"max_words": [3]}, "scope='sentence'"),
        ({"max_words": [3], "scope": "sentence"}, "1 entries, but the text has 3"),
        ({"method": "magic"}, "Choose one of neural"),
        ({"style": "short"}, "'edit' or 'headline'"),
        ({"guards": "false"}, "True or False"),
        ({"protect": 5}, "as strings"),
        ({"protect": ["("]}, "no regular expression"),
        ({"options": {"beam": 3}}, "no option 'beam'"),
        ({"model": "no such folder"}, "has no model.json"),
        ({"spacy_model": "no_such_pipeline"}, "neither an installed"),
    ],
)
def test_wrong_calls_say_what_to_do(arguments, message):
    with pytest.raises(tersely.UsageError, match=message):
        tersely.compress(ARTICLE, **arguments)


def test_bad_texts_are_refused(compressor):
    with pytest.raises(tersely.InputError, match="type bytes"):
        compressor.compress(b"text")
    with pytest.raises(tersely.InputError, match="the limit is"):
        compressor.compress("a" * (MOST_CHARACTERS + 1))
    with pytest.raises(tersely.UsageError, match="Put it in a list"):
        compressor.pipe("text")


def test_a_damaged_or_newer_model_is_named(tmp_path):
    shutil.copy(SHIPPED / "neural" / "model.json", tmp_path)
    (tmp_path / "encoder.onnx").write_bytes(b"cut short")
    with pytest.raises(tersely.ModelError, match=r"encoder\.onnx is damaged"):
        tersely.compress(FIRST, model=tmp_path)

    (tmp_path / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(tersely.ModelError, match="Upgrade Tersely"):
        tersely.Compressor(model=tmp_path)


def test_a_model_of_format_1_still_opens():
    # A tiny network with random weights. Its choice is arbitrary, but must never change.
    model = Path(__file__).parents[1] / "samples" / "neural-model-1"

    assert (
        tersely.compress(FIRST, model=model, max_words=7, guards=False).compressed
        == "The city council the bridge urgent repairs."
    )
