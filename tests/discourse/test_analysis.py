"""Mentions, entities, centres and chains, on short texts whose readings are plain."""

import pytest

from tersely.discourse import coreference, wordnet
from tersely.discourse.analysis import Discourse
from tersely.discourse.antecedents import find_candidates
from tersely.discourse.chains import strong_chains
from tersely.discourse.mentions import Form, Role
from tersely.errors import ModelError
from tersely.syntax.parser import load_parser
from tersely.syntax.spacy_model import locate


def analyse(text):
    return Discourse(load_parser(locate()).parse([text])[0])


def spell(discourse, mention):
    return "+".join(discourse.sentences[mention.sentence].units[at].text for at in mention.units)


def test_mentions_have_a_form_and_a_role():
    discourse = analyse("Mary Jones gave the dogs a bone in her garden.")
    assert [(spell(discourse, one), one.lemma, one.form, one.role) for one in discourse.mentions] == [
        ("Jones", "jones", Form.NAME, Role.SUBJECT),
        ("dogs", "dog", Form.DEFINITE, Role.OBJECT),
        ("bone", "bone", Form.INDEFINITE, Role.OBJECT),
        ("her", "her", Form.SHE, Role.OTHER),
        ("garden", "garden", Form.POSSESSED, Role.OTHER),
    ]


def test_a_quotation_runs_over_sentences():
    discourse = analyse('Smith spoke. "Prices rose. Wages fell. Jobs went," he said (in Leeds).')
    assert [spell(discourse, one) for one in discourse.mentions if one.quoted] == ["Prices", "Wages", "Jobs"]
    assert [spell(discourse, one) for one in discourse.mentions if one.bracketed] == ["Leeds"]


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("Anna Keller opened a shop. Keller's rent is high. She pays.", [["Keller", "Keller's", "She"]]),
        ("Mr. Brown met Mrs. Green. She thanked him.", [["Brown", "him"], ["Green", "She"]]),
        ("The engineers checked the bridge. They're worried.", [["engineers", "They're"]]),
        ("The company hired two lawyers. It lost anyway.", [["company", "It"]]),
        ("Smith and Jones wrote a book. They sold the book.", [["Smith+Jones", "They"], ["book", "book"]]),
        ("The US lost. Nobody told us.", []),
    ],
)
def test_entities(text, entities):
    discourse = analyse(text)
    assert [[spell(discourse, one) for one in own] for own in discourse.entities if len(own) > 1] == entities


@pytest.mark.parametrize(
    ("text", "centre"),
    [
        ("The chef cooked spaghetti with sauce. The sauce ruined the spaghetti.", "spaghetti"),
        ("The chef cooked spaghetti with sauce. The sauce pleased the chef.", "chef"),
        ("The chef cooked spaghetti with sauce. The sauce was cold.", "sauce"),
        ("Mr. Brown bought a farm. He likes the farm.", "He"),
        ("Prices rose on Monday. Monday brought rain.", None),
        ("The chef cooked spaghetti. Rain fell.", None),
    ],
)
def test_the_centre_is_the_highest_ranked_entity_that_recurs(text, centre):
    discourse = analyse(text)
    first, second = discourse.centres
    assert first is None
    assert (second and spell(discourse, second.here[0])) == centre


def test_chains_join_related_senses_and_rank_by_sentences():
    discourse = analyse(
        "A car passed a doctor. An automobile stopped. A physician waved. The limousine left. "
        "Snow lay on snow. Two cars collided."
    )
    found = [([noun.lemma for noun in chain.nouns], chain.span) for chain in discourse.chains]
    assert found[0] == (["car", "automobile", "limousine", "car"], 4)
    assert found[1:] == [(["doctor", "physician"], 2), (["snow", "snow"], 1)]
    assert strong_chains(discourse.chains) == discourse.chains[:1]


def test_the_back_off_takes_centres_then_chains_then_pronouns():
    discourse = analyse(
        "The doctor bought a car. The car broke down. Rain fell. An automobile skidded. We left. Snow melted."
    )
    found = [
        focus and (focus.reason, [sentence.words[at] for (at,) in focus.choices])
        for sentence, focus in zip(discourse.sentences, discourse.foci, strict=True)
    ]
    assert found[:2] == [("centre", ["car"])] * 2
    assert found[2:] == [None, ("chain", ["automobile"]), ("pronoun", ["we"]), None]


def test_a_pronoun_goes_back_through_others_to_the_latest_name():
    discourse = analyse("Mr. Brown sold a farm. Brown moved away. He married. He died.")
    firm = [one for one in discourse.references if one.firm]
    assert [(one.pronoun.sentence, one.antecedents[0].sentence) for one in firm] == [(2, 1), (3, 1)]


@pytest.mark.parametrize("text", ["", "...", "Run!", "Yes. No.", "He left.", "'s 's. ' '"])
def test_a_text_with_nothing_to_link(text):
    discourse = analyse(text)
    assert discourse.centres == [None] * len(discourse.sentences)
    assert not discourse.references and not strong_chains(discourse.chains)


def test_long_documents_have_few_candidates_and_resolve_the_same_in_pieces(monkeypatch):
    text = "Mr. Brown sold the farm. He liked it. " * 40
    whole = analyse(text)
    assert len(find_candidates(whole.mentions * 10).anaphors) < 50 * 10 * len(whole.mentions)
    expected = coreference.resolve(whole.mentions, whole.sentences)
    monkeypatch.setattr(coreference, "_AT_ONCE", 7)
    assert coreference.resolve(whole.mentions, whole.sentences) == expected


@pytest.mark.parametrize(
    ("word", "lemma"),
    [("cities", "city"), ("houses", "house"), ("boxes", "box"), ("wives", "wife"), ("children", "child")],
)
def test_plurals(word, lemma):
    assert wordnet.load_wordnet().lemma(word, plural=True) == lemma


def test_wordnet_that_is_damaged_or_out_of_reach_says_what_to_do(tmp_path, monkeypatch):
    (tmp_path / "nouns.npz").write_bytes(b"PK half a file")
    with pytest.raises(ModelError, match=r"damaged.*Delete it"):
        wordnet.WordNet(tmp_path / "nouns.npz")

    async def offline(*_):
        raise OSError("no route")

    monkeypatch.setattr("tersely.fetching._fetch", offline)
    monkeypatch.setenv("TERSELY_HOME", str(tmp_path / "home"))
    with pytest.raises(ModelError, match=r"WordNet.*no route.*tersely download"):
        wordnet.download()
    assert not list((tmp_path / "home").iterdir())
