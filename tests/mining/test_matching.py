"""The matcher against brute force, which has no filter and fills the whole edit table."""

import math
import random
from fractions import Fraction
from itertools import combinations, islice
from pathlib import Path

import pytest

from tersely.errors import UsageError
from tersely.mining.masks import place_words
from tersely.mining.matching import Match, Matcher
from tersely.mining.passage import read_passages
from tersely.records import read_records

ARTICLES = Path(__file__).parents[3] / "shared/data/cnndm/lower/train_000.jsonl.gz"
SETTINGS = [(6, "0.9"), (0, "0.9"), (3, "0.7"), (6, "0.5"), (6, "0")]


def fewest_substitutions(long, short):
    """Infinite where `short` is the longer."""
    costs = [0.0] + [math.inf] * len(short)  # of each prefix of `short`, from the words read so far
    for word in long:
        for at in range(len(short), 0, -1):
            costs[at] = min(costs[at], costs[at - 1] + (word != short[at - 1]))
    return costs[-1]


def closest(article, short):
    ranked = [(fewest_substitutions(long, short), len(long), at) for at, long in enumerate(article)]
    substitutions, _, at = min(ranked, default=(math.inf, 0, 0))
    return substitutions, at


def allowed(found, words, most, overlap):
    substitutions, at = found
    fits = substitutions <= most and Fraction(words - int(substitutions), words) >= Fraction(overlap)
    return Match(at, int(substitutions)) if fits else None


def compare(article, abstract):
    """The matcher's answer and brute force's, for each abstract sentence under each of SETTINGS."""
    best = [closest(article, short) for short in abstract]
    for most, overlap in SETTINGS:
        matches = Matcher(max_substitutions=most, min_overlap=float(overlap)).match(article, abstract)
        for match, found, short in zip(matches, best, abstract, strict=True):
            yield match, allowed(found, len(short), most, overlap)


def random_sentences(chance, count, longest):
    return [
        chance.choices(["the", "is", "cat", "cats", "x"], k=chance.randint(1, longest)) for _ in range(count)
    ]


def test_small_random_inputs_give_what_brute_force_does():
    chance = random.Random(0)
    answers = [
        answer
        for _ in range(400)
        for answer in compare(
            random_sentences(chance, chance.randint(0, 6), 14), random_sentences(chance, 3, 11)
        )
    ]
    assert {theirs and theirs.substitutions for _, theirs in answers} == {None, *range(7)}
    assert [ours for ours, _ in answers] == [theirs for _, theirs in answers]


@pytest.mark.skipif(not ARTICLES.exists(), reason="The CNN/Daily Mail articles are not beside this checkout.")
def test_200_real_articles_give_what_brute_force_does():
    def words(texts):
        return [one.words for one in read_passages(texts, pretokenized=False)]

    rows = [record.fields for record in islice(read_records(ARTICLES), 200)]
    answers = [one for row in rows for one in compare(words([row["article"]]), words(row["highlights"]))]
    assert any(theirs for _, theirs in answers)
    assert [ours for ours, _ in answers] == [theirs for _, theirs in answers]


def test_words_are_placed_with_the_fewest_substitutions_of_any_subsequence():
    chance = random.Random(1)
    for _ in range(300):
        short, long = sorted(random_sentences(chance, 2, 9), key=len)
        costs = {
            places: sum(long[at] != word for at, word in zip(places, short, strict=True))
            for places in combinations(range(len(long)), len(short))
        }
        assert (
            costs[tuple(place_words(long, short))] == min(costs.values()) == fewest_substitutions(long, short)
        )


def test_an_abstract_with_more_words_than_a_byte_or_two_can_number():
    abstract = [[f"w{at}-{word}" for word in range(10)] for at in range(7000)]
    matches = list(Matcher().match([["other"], [*abstract[5530], "more"]], abstract))
    assert {at: match for at, match in enumerate(matches) if match} == {5530: Match(1, 0)}


@pytest.mark.parametrize(
    "options", [{"max_substitutions": -1}, {"min_overlap": 80}, {"min_overlap": math.nan}]
)
def test_a_wrong_limit_is_a_wrong_call(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        Matcher(**options)
