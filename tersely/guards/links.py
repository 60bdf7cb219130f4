"""Guards across sentences: which sentences can't stay without which others."""

from collections.abc import Iterator, Sequence

from tersely.syntax.sentence import Sentence
from tersely.syntax.units import Kind, Unit

# One sentence needs another.
Link = tuple[int, int]


def link_enclosures(sentences: Sequence[Sentence]) -> Iterator[Link]:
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


def link_lists(sentences: Sequence[Sentence], text: str) -> Iterator[Link]:
    """What follows a colon needs the line that ends in it, which may hold a condition or a negation."""
    header: int | None = None
    bulleted = False
    for index, sentence in enumerate(sentences):
        has_bullet = sentence.units[0].kind is Kind.BULLET
        if header is not None and index == header + 1:
            bulleted = has_bullet
            yield header, index
        elif header is not None and sentence.starts_block and not has_bullet:
            gap = text[sentences[index - 1].end : sentence.start]
            if bulleted or sentence.pretokenized or len((gap + ".").splitlines()) > 2:
                header = None
        if header is not None:
            yield index, header
        if sentence.words[-1] == ":":
            header = index
