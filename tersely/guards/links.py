"""Guards across sentences: which sentences can't stay without which others."""

from collections.abc import Iterator, Sequence

from tersely.guards.negation import is_negation
from tersely.syntax.sentence import Sentence
from tersely.syntax.units import Kind, Unit

# One sentence needs another.
Link = tuple[int, int]

_REVERSING = frozenset("avoid banned except false forbidden if myths prohibited unless untrue".split())
_CONTINUED_CONDITIONS = (
    ["otherwise"],
    ["if", "so"],
    ["if", "not"],
    ["in", "that", "case"],
    ["in", "this", "case"],
)


def link_sentences(sentences: Sequence[Sentence], text: str) -> Iterator[Link]:
    yield from _link_enclosures(sentences)
    yield from _link_lists(sentences, text)
    for index, sentence in enumerate(sentences[1:], 1):
        if any(sentence.words[: len(opening)] == opening for opening in _CONTINUED_CONDITIONS):
            yield index, index - 1


def _link_enclosures(sentences: Sequence[Sentence]) -> Iterator[Link]:
    """The two ends of a quotation or bracket stay together, and what lies between needs them."""
    opened: dict[Unit, int] = {}
    for index, sentence in enumerate(sentences):
        if opened:
            yield index, next(reversed(opened.values()))
        for opener, closer in sentence.pairs:
            if opener < 0 and (partner := sentence.units[closer].partner) in opened:
                start = opened.pop(partner)
                yield from ((start, index), (index, start))
            elif closer == len(sentence):
                opened[sentence.units[opener]] = index


def _link_lists(sentences: Sequence[Sentence], text: str) -> Iterator[Link]:
    """Items need the line that introduces them, which may hold a condition or a negation."""
    header: int | None = None
    for index, sentence in enumerate(sentences):
        introduces = index + 1 < len(sentences) and _introduces(sentence, sentences[index + 1])
        if header is not None and not _has_bullet(sentence):
            gap = text[sentences[index - 1].end : sentence.start]
            if introduces or (index > header + 1 and _ends_list(sentences, header, index, gap)):
                header = None
        if header is not None:
            yield index, header
            if index == header + 1 or not {"all", "both"}.isdisjoint(sentences[header].words):
                yield header, index
        if introduces:
            header = index


def _has_bullet(sentence: Sentence) -> bool:
    return sentence.units[0].kind is Kind.BULLET and sentence.words[0][0] != "#"


def _reverses(sentence: Sentence) -> bool:
    return any(is_negation(word) or word in _REVERSING for word in sentence.words)


def _introduces(sentence: Sentence, following: Sentence) -> bool:
    if sentence.words[-1] == ":":
        return True
    if _has_bullet(following) and not _has_bullet(sentence):
        return not sentence.closing_marks or _reverses(sentence)
    return _reverses(sentence) and sentence.words[:2] == ["the", "following"]


def _ends_list(sentences: Sequence[Sentence], header: int, index: int, gap: str) -> bool:
    sentence = sentences[index]
    if not sentence.starts_block:
        return False
    if _has_bullet(sentences[header + 1]) or sentence.pretokenized or sentence.units[0].kind is Kind.BULLET:
        return True
    # Items without bullets may be paragraphs of one sentence each.
    alone = index + 1 == len(sentences) or sentences[index + 1].starts_block
    return len((gap + ".").splitlines()) > 2 and not (alone and _reverses(sentences[header]))
