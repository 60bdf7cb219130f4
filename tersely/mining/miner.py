"""From one article and its abstract to pairs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tersely.errors import InputError
from tersely.mining.masks import keep_units
from tersely.mining.matching import Matcher
from tersely.mining.passage import Passage, read_passages
from tersely.mining.screening import may_match

# These bound the time that one record can take.
MOST_CHARACTERS = 10_000_000
MOST_WORD_PAIRS = 10**9
LONGEST_ABSTRACT = 20_000  # words and marks
LONGEST_SENTENCE = 500

COUNTS = (
    "articles_without_abstract",
    "articles_without_pair",
    "article_words",
    "abstract_sentences",
    "copied_sentences",
    "unmatched_sentences",
    "overlong_sentences",
    "pairs",
)


@dataclass(frozen=True, slots=True)
class MinedPair:
    text: str
    compression: str
    abstract_sentence: str
    substitutions: int
    tokens: list[str]
    keep: list[bool]


def mine_pairs(
    article: Sequence[str], abstract: Sequence[str], matcher: Matcher, *, pretokenized: bool = False
) -> tuple[list[MinedPair], Counter[str]]:
    """The pairs, in the abstract's order, and COUNTS. No sentence runs from one string into the next."""
    if (size := sum(map(len, [*article, *abstract]))) > MOST_CHARACTERS:
        raise InputError(f"It has {size:,} characters, and the limit is {MOST_CHARACTERS:,}. Split it.")
    lines = [line for text in abstract for line in _split_highlights(text)]
    shorts = list(read_passages(lines, pretokenized=pretokenized))
    if not shorts:
        return [], Counter(articles_without_abstract=1)
    if (size := sum(len(one.units) for one in shorts)) > LONGEST_ABSTRACT:
        raise InputError(
            f"Its abstract has {size:,} words and marks, and the limit is {LONGEST_ABSTRACT:,}. "
            "Are the article and the abstract swapped?"
        )
    counts = Counter(article_words=sum(len(text.split()) for text in article), abstract_sentences=len(shorts))
    if not may_match(article, [one.words for one in shorts], matcher, pretokenized=pretokenized):
        return [], counts + Counter(unmatched_sentences=len(shorts), articles_without_pair=1)
    sentences = list(read_passages(article, pretokenized=pretokenized))
    longs = [one for one in sentences if len(one.units) <= LONGEST_SENTENCE]
    long_words, short_words = (sum(len(one.words) for one in side) for side in (sentences, shorts))
    if long_words * short_words > MOST_WORD_PAIRS:
        raise InputError(
            f"Its article has {long_words:,} words and its abstract {short_words:,}. Their product may be "
            f"{MOST_WORD_PAIRS:,} at most. Split it, by chapter for example."
        )
    counts["overlong_sentences"] = len(sentences) - len(longs)
    matches = matcher.match([one.words for one in longs], [one.words for one in shorts])
    pairs = []
    for short, match in zip(shorts, matches, strict=True):
        if match is None:
            counts["unmatched_sentences"] += 1
        elif len(longs[match.sentence].words) == len(short.words):
            counts["copied_sentences"] += 1
        else:
            pairs.append(_pair(longs[match.sentence], short, match.substitutions))
    counts.update(pairs=len(pairs), articles_without_pair=int(not pairs))
    return pairs, counts


def _split_highlights(text: str) -> list[str]:
    """Highlights stand one a line, often with no full stop. A line in lower case shows wrapped prose."""
    lines = text.splitlines()
    return [text] if not text.islower() and any(line.lstrip()[:1].islower() for line in lines[1:]) else lines


def _pair(long: Passage, short: Passage, substitutions: int) -> MinedPair:
    keep = keep_units(long, short)
    return MinedPair(long.text, long.render(keep), short.text, substitutions, *long.tokenize(keep))
