"""What each sentence of a document offers to a shared budget."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from tersely.budget import Measure
from tersely.decoders.knapsack import DROPPED
from tersely.document import Document, unit_costs
from tersely.methods.method import Choice, Method, Proposal
from tersely.outcome import Choices
from tersely.sharing import Offer, make_offer
from tersely.worth import value_words

_LONG_DOCUMENT = 1000  # sentences; from here on, memory counts for more than working something out twice

# As `Proposal.choose`.
Chooser = Callable[[int | None], Choice]


def propose(document: Document, indices: range, method: Method, measure: Measure) -> Iterator[Proposal]:
    for sentence in document.sentences[indices.start : indices.stop]:
        yield method.propose(sentence, document.constrain(sentence), unit_costs(sentence, measure))
        if len(document.sentences) > _LONG_DOCUMENT:
            sentence.release()


def gather(
    document: Document, indices: range, method: Method, measure: Measure
) -> tuple[list[Chooser], list[Offer]]:
    sentences = document.sentences[indices.start : indices.stop]
    weights = method.weigh(sentences) if sentences else []
    if weights is None:
        weights = value_words(sentences)
    choosers, offers = [], []
    blank_line = max(measure.added("\n\nA") - measure.added(" A"), 0)  # the first word pays for a space
    proposals = propose(document, indices, method, measure)
    for sentence, proposal, own in zip(sentences, proposals, weights, strict=True):
        extra = blank_line if sentence.starts_block and sentence is not sentences[0] else 0
        required = not document.protected.isdisjoint(sentence.units)
        offers.append(replace(make_offer(sentence, proposal, own, extra), required=required))
        choosers.append(proposal.settle or _PackedRows(proposal))
    return choosers, offers


class _PackedRows:
    """All that is needed of a proposal once its offer is made, at a bit a unit."""

    __slots__ = ("_bits", "_preferred", "_size")

    def __init__(self, proposal: Proposal) -> None:
        self._bits = np.packbits(proposal.frontier.masks, axis=1)
        self._size, self._preferred = proposal.frontier.masks.shape[1], proposal.preferred

    def __call__(self, row: int | None) -> Choice:
        bits = self._bits[self._preferred if row is None else row]
        return Choice(np.unpackbits(bits, count=self._size).view(bool).tolist())


def choose(choosers: Sequence[Chooser], rows: Sequence[int]) -> Choices:
    return [None if row == DROPPED else chooser(row) for chooser, row in zip(choosers, rows, strict=True)]


def cost(offers: Sequence[Offer], rows: Sequence[int]) -> int:
    return sum(int(offer.costs[row]) for offer, row in zip(offers, rows, strict=True) if row != DROPPED)


def hold_paragraphs(document: Document, offers: list[Offer], *, shortest: bool = False) -> list[Offer]:
    """Markdown keeps its structure: each paragraph and list item keeps its best sentence, or its shortest."""

    def merit(index: int) -> tuple[bool, float]:
        offer = offers[index]
        return offer.has_words, -offer.costs[0] if shortest else (offer.values / offer.costs.clip(1)).max()

    held = list(offers)
    for paragraph in document.paragraphs if document.markup == "markdown" else ():
        if not any(offers[at].required and offers[at].has_words for at in paragraph):
            best = max(paragraph, key=merit)
            held[best] = replace(offers[best], required=True)
    return held
