from collections import Counter

import numpy as np
import pytest

from tersely.errors import InputError, UsageError
from tersely.mining import miner
from tersely.mining.matching import Matcher
from tersely.mining.miner import mine_pairs
from tersely.mining.splits import Split
from tersely.mining.texts import as_texts

LOOSE = Matcher(min_overlap=0.6)


@pytest.mark.parametrize(
    ("text", "abstract", "compression", "substitutions"),
    [
        ("The old mill, built in 1820, will close.", "The mill will close", "The mill will close.", 0),
        ("Ann, 34, and Bo left early.", "ANN, 34, LEFT.", "Ann, 34, left.", 0),
        ("The big dog didn’t bark at all!", "Dog didn't bark.", "dog didn’t bark!", 0),
        ("the big dog did n't bark .", "the dog didn't bark", "the dog did n't bark .", 0),
        ('He called it "a very bad idea."', "He called it “bad idea”", 'He called it "bad idea."', 0),
        ("Sales (up 3%) beat the forecast.", "Sales (beat forecast", "Sales beat forecast.", 0),
        ("The old café shut.", "The cafe\u0301 shut.", "The café shut.", 0),
        ("The dog saw the cat and the bird.", "Dog saw the bird.", "dog saw the bird.", 0),
        ("Floods set off by rain killed ten.", "Floods kill ten.", "Floods killed ten.", 1),
        ("Yet, the old pilot left at ten.", "He left at ten.", "the old pilot left at ten.", 1),
        (
            "The duke and his son left at ten, too.",
            "They left at ten.",
            "The duke and his son left at ten.",
            1,
        ),
        ("The vase, which is old, was sold.", "It was sold.", "The vase was sold.", 1),
        ("It was Ann, who left at ten, sadly.", "She left at ten.", "It was Ann, who left at ten.", 1),
        ("On Monday, Lee won twice.", "Ann Lee won twice.", "Lee won twice.", 1),
        ("She said that rents will rise.", "Lee: rents will rise.", "rents will rise.", 1),
        ("Ann is set to play again soon.", "Ann will play again.", "Ann is set to play again.", 1),
        ("Rents fell in New York, Lee said.", "Rents fell in NYC.", "Rents fell in New York.", 1),
        ("Rents fell in the city.", "Rents fell in Leeds.", "Rents fell in city.", 1),
        ("Ann tried hard to leave.", "Ann tries to leave.", "Ann tried to leave.", 1),
        ("The crew was quickly rescued today.", "The crew is rescued.", "The crew was rescued.", 1),
        (
            "See http://a.example for more news.",
            "See http://b.example for news.",
            "See http://a.example for news.",
            1,
        ),
    ],
)
def test_the_compression_is_the_articles_own_words(text, abstract, compression, substitutions):
    (pair,), _ = mine_pairs([f"Nothing here.\n\n{text}\n\nNor here."], [abstract], LOOSE)
    assert (pair.text, pair.abstract_sentence) == (text, abstract)
    assert (pair.compression, pair.substitutions) == (compression, substitutions)
    assert "".join(pair.tokens) == text.replace(" ", "")
    assert "".join(np.array(pair.tokens)[pair.keep]) == compression.replace(" ", "")


def test_a_sentence_of_substitutions_alone_keeps_as_many_words():
    (pair,), _ = mine_pairs(["Big old dogs bark."], ["Cats purr."], Matcher(min_overlap=0))
    assert (len(pair.compression.split()), pair.substitutions) == (2, 2)


def test_ties_go_to_the_shortest_sentence_and_then_the_earliest():
    article = ["Big old dogs bark loudly.", "Old dogs bark.", "Big dogs bark."]
    assert [pair.text for pair in mine_pairs(article, ["Dogs bark."], LOOSE)[0]] == ["Old dogs bark."]


@pytest.mark.parametrize("abstract", ["The dogs bark.", "the dogs, bark", "The dogs howl."])
def test_a_sentence_with_nothing_deleted_is_no_pair(abstract):
    pairs, counts = mine_pairs(["The dogs bark. The big dogs bark at night."], [abstract], LOOSE)
    assert (pairs, counts["copied_sentences"], counts["articles_without_pair"]) == ([], 1, 1)


def test_no_substitutions_is_knight_and_marcus_rule():
    strict = Matcher(max_substitutions=0, min_overlap=0)
    pairs, counts = mine_pairs(["The big dogs bark."], ["Dogs bark. Dogs howl. Bark dogs."], strict)
    assert ([pair.compression for pair in pairs], counts["unmatched_sentences"]) == (["dogs bark."], 2)


@pytest.mark.parametrize(
    ("abstract", "sentences"),
    [
        ("The first highlight is long enough to pass for a wrapped line\nThe second one", 2),
        ("- A first point\n- A second point", 2),
        (
            "This was wrapped at the width of\nan editor, which is sold in the town of\nLeeds.",
            1,
        ),
    ],
)
def test_highlights_stand_one_a_line_but_wrapped_prose_does_not(abstract, sentences):
    assert mine_pairs(["Text."], [abstract], LOOSE)[1]["abstract_sentences"] == sentences


def test_a_pretokenized_line_is_one_sentence():
    (pair,), _ = mine_pairs(["a b . c d\ne f"], ["a d"], LOOSE, pretokenized=True)
    assert (pair.text, pair.compression) == ("a b . c d", "a d")


def test_text_with_no_sentence_ends_is_counted_and_the_rest_is_mined():
    pairs, counts = mine_pairs(["dogs bark " * 1000, "Big dogs bark."], ["Dogs bark."], LOOSE)
    assert ([pair.text for pair in pairs], counts["overlong_sentences"]) == (["Big dogs bark."], 1)


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MOST_WORD_PAIRS", "product"), ("MOST_CHARACTERS", "characters"), ("LONGEST_ABSTRACT", "swapped")],
)
def test_a_huge_record_is_refused(monkeypatch, limit, message):
    monkeypatch.setattr(miner, limit, 2)
    with pytest.raises(InputError, match=message):
        mine_pairs(["Big dogs bark."], ["Dogs bark."], LOOSE)


@pytest.mark.parametrize(
    ("value", "texts"),
    [
        (None, []),
        (float("nan"), []),
        (b"caf\xc3\xa9", ["café"]),
        (["One.", None, "Two."], ["One.", "Two."]),
        ([["One", "."], ["Two"]], ["One .", "Two"]),
        ('["One.", "Two."]', ["One.", "Two."]),
        (str(["It's one.", "Two\n."]), ["It's one.", "Two\n."]),
        (str(np.array(["One. " * 20, "Two."])), ["One. " * 20, "Two."]),
        ("[Update] It rained [1]", ["[Update] It rained [1]"]),
        ("[1]", ["[1]"]),
    ],
)
def test_a_field_may_be_text_or_a_list_in_any_usual_spelling(value, texts):
    assert as_texts("abstract", value) == texts


@pytest.mark.parametrize("value", [3, {"text": "One."}, [1], b"\xff", '["\\ud800"]'])
def test_any_other_value_is_refused(value):
    with pytest.raises(InputError):
        as_texts("abstract", value)


def test_splits_have_the_asked_shares_and_ignore_layout():
    split = Split.parse("70, 0, 30")
    sizes = Counter(split.assign([f"Article {number}."]) for number in range(2000))
    assert sizes == {"train": pytest.approx(1400, abs=70), "test": pytest.approx(600, abs=70)}
    assert all(split.assign([f"No. {n} won."]) == split.assign([f"no {n}", "won ."]) for n in range(20))


@pytest.mark.parametrize("text", ["80,20", "80,10,5", "110,-10,0", "a,b,c", "nan,0,0", ""])
def test_a_wrong_split_is_a_wrong_call(text):
    with pytest.raises(UsageError, match="80,10,10"):
        Split.parse(text)
