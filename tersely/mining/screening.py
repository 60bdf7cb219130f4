"""Rule out an article before it is cut into words, which is most of the work. This loses no match."""

import re
from collections.abc import Iterator, Sequence

from tersely.mining.matching import Matcher
from tersely.syntax.abbreviations import is_abbreviation
from tersely.syntax.boundaries import LONGEST_ASIDE
from tersely.syntax.units import BRACKETS

_FULL_STOP = re.compile(r"\.(?=\s+[A-Za-z])")
_LONGEST_WORD = 30
# With more words, nearly every article would pass.
_LONGEST_ABSTRACT = 200


def may_match(
    article: Sequence[str], abstract: Sequence[list[str]], matcher: Matcher, *, pretokenized: bool
) -> bool:
    """False if no stretch of whole sentences has enough of any abstract sentence's words."""
    # An invisible character may lie inside a word that still matches.
    if sum(map(len, abstract)) > _LONGEST_ABSTRACT or not all(
        "".join(t.split()).isprintable() for t in article
    ):
        return True
    cut = str.splitlines if pretokenized else split_at_sure_ends
    stretches = [stretch.lower() for text in article for stretch in cut(text)]
    for sentence in abstract:
        allowed = matcher.allowed(len(sentence))
        # Any other word has several spellings, and is taken to be there.
        plain = [word for word in sentence if word.isascii() and word.isalnum()]
        plain.sort(key=len, reverse=True)
        if any(_lacks_at_most(allowed, plain, stretch) for stretch in stretches):
            return True
    return False


def split_at_sure_ends(text: str) -> Iterator[str]:
    """Cut only where `split_sentences` is certain to: at a full stop between two plain words."""
    start = 0
    for stop in _FULL_STOP.finditer(text):
        before = text[max(stop.start() - _LONGEST_WORD, 0) : stop.start()]
        if before.endswith(" "):
            is_sure = before[-2:-1].isalnum()
        else:
            _, space, word = before.rpartition(" ")
            is_sure = bool(space) and word.isalnum() and not is_abbreviation(word + ".")
        if is_sure and not _may_be_bracketed(text, stop.start()):
            yield text[start : stop.end()]
            start = stop.end()
    yield text[start:]


def _may_be_bracketed(text: str, place: int) -> bool:
    before, after = text[max(place - LONGEST_ASIDE, 0) : place], text[place : place + LONGEST_ASIDE]
    return any(opener in before and closer in after for opener, closer in BRACKETS.items())


def _lacks_at_most(allowed: int, words: list[str], stretch: str) -> bool:
    for word in words:
        if word not in stretch:
            allowed -= 1
            if allowed < 0:
                return False
    return True
