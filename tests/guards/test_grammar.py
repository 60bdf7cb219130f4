"""What the guards allow and forbid, on sentences that the parser gets right."""

import numpy as np
import pytest

import tersely
from tersely.constraints import HARD
from tersely.guards.articles import article_for


def broken(marked, soft=False):
    """The reasons of the hard clauses that dropping the [bracketed] parts would break."""
    text, dropped, inside = "", set(), False
    for character in marked:
        if character in "[]":
            inside = character == "["
        else:
            dropped |= {len(text)} if inside else set()
            text += character
    (document,) = tersely.Compressor(method="lead")._parse([text])
    (sentence,) = document.sentences
    keep = np.array([unit.start not in dropped for unit in sentence.units])
    clauses = [one for one in document.constrain(sentence) if soft or one.penalty == HARD]
    return {one.reason for one in clauses if not one.holds(keep)}


@pytest.mark.parametrize(
    "marked",
    [
        "[Officials said on Monday that] the bridge will close.",
        "The bridge will close[, officials said].",
        "Officials said [that] the bridge will close.",
        "The bridge will close[, said Ann Lee].",
        "Sales rose in May[, a survey showed].",
        "[It was confirmed today that] the bridge will close.",
        "A woman forged her mother's name[, the prosecutor announced].",
        "[Reuters said that] a US envoy has arrived.",
        "The president refused to yield[, saying he would talk only if they agree].",
        "[On Monday,] the mayor[, a keen cyclist,] opened the [new] path.",
        "She bought apples[, pears] and plums.",
        "She bought apples[, pears,] and plums.",
        "The mayor [arrived at noon and] opened the path.",
        "[The rain stopped and] the match began.",
        "She bought [a number of] books.",
        "[A lot of] people came.",
        "The man [who was] held by police has left.",
        "Ann Lee, [who is] a nurse, called for help.",
        "[Officials said] he will resign.",
        "The rain fell all day[; the match was short].",
        "[The rain fell all day;] the match was short.",
        "She said[, despite the rain,] the trip was fun.",
        "He washed the car [and painted the fence].",
        "[Prime Minister] Ann Lee resigned.",
        "The plan [(a costly one)] failed.",
        'He wrote a book [called "Night Trains"].',
        "They built an [enormous] engine.",
        "[LONDON (Reuters) --] The pound fell sharply.",
        "[New Delhi, Feb 5] Congress has defended its role.",
        "Prices are stable[, officials are saying].",
    ],
)
def test_allowed(marked):
    assert broken(marked) == set()


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("[Officials denied that] the bridge will close.", "root"),
        ("[It was reported that] the bridge will close.", "root"),
        ("The bridge will close[, say some critics].", "root"),
        ("[Acme said] a rival stole its plans.", "promotion"),
        ("She has two daughters, aged [10 and eight].", "neighbour"),
        ("We will match their gifts, [however] small, every year.", "neighbour"),
        ("He was [so] tired of the noise that he left.", "comparison"),
        ("[Officials said] that the bridge will close.", "promotion"),
        ("[The mayor said] he will resign.", "root"),
        ('"The plan is a disgrace[," she said].', "root"),
        ("[She denied that the firm paid her and] the judge knew.", "root"),
        ("[Perhaps the rain stopped and] the match began.", "root"),
        ("The thief [was caught and] jailed the next day.", "root"),
        ("The mayor opened [the path].", "argument"),
        ("The shop is [in the town].", "argument"),
        ("She bought a number [of books].", "head"),
        ("She didn't buy [a lot of] books.", "argument"),
        ("She counted [the number of] books.", "argument"),
        ("The man [who] called was angry.", "relative"),
        ("She bought apples, pears [and plums].", "coordination"),
        ("Take the bus [or the train].", "coordination"),
        ("The cat [and the dog] are asleep.", "coordination"),
        ("The mayor, a keen cyclist[,] opened the path.", "punctuation"),
        ("The mayor, [a keen cyclist,] opened the path.", "punctuation"),
        ("They built an [enormous] bridge.", "article"),
        ("Prime Minister [Ann] Lee resigned.", "name"),
        ('He won the "Claim [to Fame]" prize.', "name"),
        ("We propose a two [fold] change.", "number"),
        ("A lot of it has to do [with speed].", "idiom"),
        ("Thousands of miles [away,] officers grieved.", "neighbour"),
        ("Our workers are the [most] productive on Earth.", "superlative"),
        ("[To this period] belong two novels.", "argument"),
        ("I mean[, because these cells are small].", "argument"),
        ('She had a message[:] "Sign the deal."', "punctuation"),
        ("He married in 1940[;] they had a son.", "punctuation"),
        ("The earth is flat[, the pamphlet teaches children].", "root"),
        ("We turn hopes into action.From now on we will lead[, not follow].", "run-on"),
        ("It was [during that interview that] the man was shot.", "clause"),
        ("They are working hand [in hand] with the police.", "idiom"),
        ("Audiences differ both [in ability and in interest].", "coordination"),
        ("The results are good (F1: 99%[, precision]: 98%).", "number"),
        ("She met Elia Kazan, Wim Wenders [(Until the End),] Carl Foreman and others.", "punctuation"),
        ("There he wrote his two [most] successful works.", "superlative"),
        ("The dam will collapse[; he lied].", "root"),
        ("The vaccine causes autism[, the leaflet lectures parents].", "root"),
        ("The election was stolen[, he texted his supporters].", "root"),
        ("The election was stolen[, the candidate declared].", "root"),
        ("She is the [most] famous living painter in the country.", "superlative"),
        ("We are [the] most productive workers in the world.", "superlative"),
    ],
)
def test_forbidden(marked, reason):
    assert reason in broken(marked)


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("The [last] prize went to another Kenyan.", "selector"),
        ("We gave relief to every person who pays [income] taxes.", "selector"),
        ("We will improve care for patients [with kidney disease].", "selector"),
        ("It is a choice between protecting our people [and upholding our values].", "coordination"),
        ("We are the [most productive] workers in the world.", "selector"),
        ("The [pruned] networks are as good as the original networks.", "selector"),
        ("It is a view of English by someone [with another native language].", "selector"),
        ("[When paired] training data is not accessible, translation becomes hard.", "clause"),
        ("We announced 500 reforms[, and just] a fraction of them will save $10 billion.", "clause"),
        ("Rick squeezed the guard's neck [then] discharged a round.", "clause"),
        ("It has two parts: (1) message functions; [(2)] a fixed process.", "neighbour"),
        ("We lost one in four [manufacturing] jobs.", "number"),
        ("Sadly, as the number of options is large[, choosing one becomes hard].", "clause"),
        ("These are jobs that you can raise a family [on].", "argument"),
        ("He made a catch to rob Kinsler [of a hit].", "argument"),
    ],
)
def test_discouraged(marked, reason):
    assert reason in broken(marked, soft=True)


@pytest.mark.parametrize(
    ("article", "words"),
    [
        ("an", "apple hour honest 8-hour 11th 18-year-old umbrella unusual ugly $8 idea Oxford"),
        ("a", "book house European one-off university useful 100-year 1980s year BBC"),
        (None, "FBI NATO historic x-ray élan"),
    ],
)
def test_article_for(article, words):
    assert {word: article_for(word) for word in words.split()} == dict.fromkeys(words.split(), article)
