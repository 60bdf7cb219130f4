"""Which paragraphs are in another language than English."""

import re
import threading
from collections.abc import Sequence
from enum import Enum
from itertools import groupby

import regex

# Frequent in English, and rare in other languages.
_ENGLISH = frozenset(
    "the and that with this from were been it its it's you your she his they their them our which who what "
    "when where why how would could should said says about after before into than then there those if does "
    "did don't i'm that's".split()
)
# Each of these is also a word somewhere else.
_SHARED = frozenset(
    "of to in a an is was are be has have had he her we not but or on for as at by will can out up".split()
)
_PARTICLES = frozenset("al bin da de del della der di du el la le van von y".split())  # of names
_ENDINGS = ("ed", "ing", "ly", "'s")
_SURE_SHARE, _SIGN_SHARE = 0.04, 0.2
_SAMPLE = 1200  # characters
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
_NOT_WORDS = re.compile(r"(?<!\S)\S*?(?:://|\w@\w|<unk>)\S*")
_LATIN = regex.compile(r"\p{Latin}")
_OTHER_LETTER = regex.compile(r"[\p{L}--[\p{Latin}\p{Common}]]", regex.V1)
_SYLLABLE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_OTHER_SCRIPT_SHARE = 0.3
# How much likelier than English the best language must be, in nats. Chosen by benchmarks/pass_through.py.
_MARGIN = 8.0
_MARGIN_FOR_FEW_WORDS = 16.0
_MARGIN_FOR_NAMES = 30.0
_LIKE_ENGLISH = ("en", "pcm", "zxx")  # with Nigerian Pidgin, and "no language"
_LOADING = threading.Lock()


class _Verdict(Enum):
    ENGLISH = 0
    DOUBTFUL = 1
    FOREIGN = 2


def find_foreign(paragraphs: Sequence[str]) -> list[bool]:
    """One that is too short to tell, such as a greeting or a title, goes with a foreign neighbour."""
    verdicts = [_judge(paragraph) for paragraph in paragraphs]
    foreign: list[bool] = []
    for verdict, run in groupby(verdicts):
        start = len(foreign)
        end = start + len(list(run))
        if verdict is _Verdict.DOUBTFUL and _Verdict.FOREIGN in verdicts[max(start - 1, 0) : end + 1]:
            foreign += [_margin(paragraph[:_SAMPLE]) > 0 for paragraph in paragraphs[start:end]]
        else:
            foreign += [verdict is _Verdict.FOREIGN] * (end - start)
    return foreign


def _judge(paragraph: str) -> _Verdict:
    text = _NOT_WORDS.sub(" ", _sample(paragraph)).replace("’", "'")
    words = _WORD.findall(text)
    is_english = is_plainly_english(text)
    if not text.isascii() and (others := len(_OTHER_LETTER.findall(text))) > 1:
        others += 2 * len(_SYLLABLE.findall(text))  # each says as much as three letters
        share = others / (others + len(_LATIN.findall(text)))
        if share > (2 if is_english else 1) * _OTHER_SCRIPT_SHARE:
            return _Verdict.FOREIGN
    if is_english:
        return _Verdict.ENGLISH
    distinct = len({word.lower() for word in words if len(word) > 1})
    common = (
        len(words) if text.isupper() else sum(word.islower() and word not in _PARTICLES for word in words)
    )
    if distinct < (2 if common else 3):
        return _Verdict.DOUBTFUL
    if common < len(words) / 4:  # a line of names may look like any language
        needed = _MARGIN_FOR_NAMES
    else:
        needed = _MARGIN if distinct > 3 else _MARGIN_FOR_FEW_WORDS
    margin = _margin(text)
    return _Verdict.FOREIGN if margin > needed else _Verdict.DOUBTFUL if margin > 0 else _Verdict.ENGLISH


def is_plainly_english(text: str) -> bool:
    words = _WORD.findall(text.replace("’", "'").lower())
    signs = [word for word in words if word in _ENGLISH or word in _SHARED or word.endswith(_ENDINGS)]
    sure = sum(word in _ENGLISH for word in signs)
    return len(set(signs)) > 1 and sure >= _SURE_SHARE * len(words) and len(signs) >= _SIGN_SHARE * len(words)


def _sample(paragraph: str) -> str:
    """Of a long paragraph, its start, middle and end."""
    if len(paragraph) <= _SAMPLE:
        return paragraph
    third, middle = _SAMPLE // 3, len(paragraph) // 2
    return " ".join([paragraph[:third], paragraph[middle : middle + third], paragraph[-third:]])


def _margin(text: str) -> float:
    # The model takes a second to load, and most English never gets here.
    import py3langid

    with _LOADING:
        scores = dict(py3langid.rank(text))
    return float(max(scores.values()) - max(scores.get(label, scores["en"]) for label in _LIKE_ENGLISH))
