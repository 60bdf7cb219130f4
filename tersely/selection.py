"""Meet a budget: frontiers, then sharing, then a recount of the rendered text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from tersely import importance
from tersely.budget import Budget, Measure
from tersely.decoders.knapsack import DROPPED
from tersely.document import Document, Selection, unit_costs
from tersely.methods.baselines import KeepAll
from tersely.methods.method import Choice, Method, Proposal
from tersely.rendering import Kept, render, render_sentence, spans_of, tidy
from tersely.result import Result, SentenceResult
from tersely.sharing import Offer, make_offer, share_budget
from tersely.syntax.sentence import Sentence

_RECOUNTS = 4
# The importance of an average word in a news article. Dividing by it puts charges on a scale of words.
_TYPICAL_IMPORTANCE = 0.06

# For each sentence; None where it is dropped.
Choices = list[Choice | None]


class Outcome(NamedTuple):
    result: Result
    selection: Selection


def compress_documents(
    documents: Sequence[Document], method: Method, budget: Budget, measure: Measure
) -> list[Outcome]:
    """One budget for them all."""
    method = method.within(documents)
    while True:
        outcomes = _meet_budget(documents, method, budget, measure)
        revised = method.revise([outcome.selection for outcome in outcomes])
        if revised is None:
            return outcomes
        method = revised


def _meet_budget(
    documents: Sequence[Document], method: Method, budget: Budget, measure: Measure
) -> list[Outcome]:
    if budget.is_free:
        return [_outcome(document, _preferred(document, method), True) for document in documents]
    if budget.scope == "document":
        return _share_over_documents(documents, method, budget, measure)
    sizes = [measure.count(_source(document, whole)) for document in documents for whole in document.wholes]
    limits = iter(budget.limits(sizes))
    return [
        _each_sentence(document, method, measure, [next(limits) for _ in document.wholes])
        for document in documents
    ]


def _propose(document: Document, sentence: Sentence, method: Method, measure: Measure) -> Proposal:
    return method.propose(sentence, document.constrain(sentence), unit_costs(sentence, measure))


def _preferred(document: Document, method: Method) -> Choices:
    proposals = (_propose(document, sentence, method, Measure.WORDS) for sentence in document.sentences)
    return [proposal.choose(None) for proposal in proposals]


def _everything(document: Document) -> Choices:
    return [Choice([True] * len(sentence)) for sentence in document.sentences]


def _source(document: Document, whole: range) -> str:
    return document.text[document.sentences[whole[0]].start : document.sentences[whole[-1]].end]


def _offers(
    document: Document, indices: range, method: Method, measure: Measure
) -> tuple[list[Proposal], list[Offer]]:
    sentences = document.sentences[indices.start : indices.stop]
    proposals = [_propose(document, sentence, method, measure) for sentence in sentences]
    weights = method.weigh(sentences) if sentences else []
    if weights is None:
        weights = [own / _TYPICAL_IMPORTANCE for own in importance.weigh(sentences)]
    offers = []
    blank_line = max(measure.added("\n\nA") - measure.added(" A"), 0)  # the first word pays for a space
    for sentence, proposal, own in zip(sentences, proposals, weights, strict=True):
        extra = blank_line if sentence.starts_block and sentence is not sentences[0] else 0
        required = not document.protected.isdisjoint(sentence.units)
        offers.append(replace(make_offer(sentence, proposal, own, extra), required=required))
    return proposals, offers


def _choose(proposals: Sequence[Proposal], rows: Sequence[int]) -> Choices:
    return [
        None if row == DROPPED else proposal.choose(row)
        for proposal, row in zip(proposals, rows, strict=True)
    ]


def _masks(choices: Choices) -> Selection:
    return [choice.keep if choice else None for choice in choices]


def _flags(choices: Choices) -> list[str]:
    return sorted({flag for choice in choices if choice for flag in choice.flags})


def _recount(
    offers: list[Offer], share: Callable[[int], list[int]], limit: int, count: Callable[[list[int]], int]
) -> list[int]:
    """Costs only estimate the rendered length. Move the allowance by their error, until the text fits."""
    allowance = limit
    tried: set[int] = set()
    sizes: list[tuple[int, list[int]]] = []
    while allowance not in tried and (len(tried) < _RECOUNTS or min(sizes)[0] > limit):
        tried.add(allowance)
        rows = share(allowance)
        size = count(rows)
        sizes.append((size, rows))
        estimate = sum(
            int(offer.costs[row]) for offer, row in zip(offers, rows, strict=True) if row != DROPPED
        )
        if size <= limit:
            allowance = allowance if size == limit else limit + estimate - size
        else:
            allowance = max(
                min(allowance, estimate) - (size - limit) * 2 ** max(len(tried) - _RECOUNTS, 0), 0
            )
    fitting = [entry for entry in sizes if entry[0] <= limit]
    return max(fitting, key=lambda entry: entry[0])[1] if fitting else min(sizes)[1]


def _share_over_documents(
    documents: Sequence[Document], method: Method, budget: Budget, measure: Measure
) -> list[Outcome]:
    size = sum(measure.count(document.text) for document in documents)
    (limit,) = budget.limits([size])
    if size <= limit or isinstance(method, KeepAll) or not any(document.sentences for document in documents):
        met = sum(measure.count(document.text) for document in documents if document.sentences) <= limit
        return [_outcome(document, _everything(document), met) for document in documents]

    proposals: list[Proposal] = []
    offers: list[Offer] = []
    links, parts = [], []
    for passage, document in enumerate(documents):
        own_proposals, own_offers = _offers(document, range(len(document.sentences)), method, measure)
        links += [(needing + len(offers), needed + len(offers)) for needing, needed in document.links()]
        parts.append(slice(len(offers), len(offers) + len(own_offers)))
        proposals += own_proposals
        offers += [replace(offer, passage=passage) for offer in own_offers]

    outcomes: dict[tuple[int, ...], list[Outcome]] = {}

    def count(rows: list[int]) -> int:
        if tuple(rows) not in outcomes:
            outcomes[tuple(rows)] = [
                _outcome(document, _choose(proposals[part], rows[part]), True, verbatim=False)
                for document, part in zip(documents, parts, strict=True)
            ]
        return sum(measure.count(outcome.result.compressed) for outcome in outcomes[tuple(rows)])

    rows = _recount(offers, lambda allowance: method.share(offers, links, allowance, measure), limit, count)
    met = count(rows) <= limit
    return [
        Outcome(replace(result, budget_met=met), selection) for result, selection in outcomes[tuple(rows)]
    ]


def _each_sentence(document: Document, method: Method, measure: Measure, limits: list[int]) -> Outcome:
    choices, met, verbatim = _everything(document), True, True
    for whole, limit in zip(document.wholes, limits, strict=True):
        if measure.count(_source(document, whole)) > limit:
            verbatim = False  # white space alone may have put it over
            met &= _shorten(document, whole, choices, method, measure, limit) <= limit
    return _outcome(document, choices, met, verbatim)


def _shorten(
    document: Document, whole: range, choices: Choices, method: Method, measure: Measure, limit: int
) -> int:
    """Set one sentence's part of `choices`, and return its length."""
    proposals, offers = _offers(document, whole, method, measure)
    # Of an overlong sentence, the pieces with its start, its closing mark or a quotation's end stay.
    for at, sentence in enumerate(document.sentences[whole.start : whole.stop]):
        crossed = any(opener < 0 or closer == len(sentence) for opener, closer in sentence.pairs)
        closes = at == len(whole) - 1 and bool(sentence.closing_marks)
        if at == 0 or closes or (crossed and document.guards) or isinstance(method, KeepAll):
            offers[at] = replace(offers[at], required=True)

    def count(rows: list[int]) -> int:
        choices[whole.start : whole.stop] = own = _choose(proposals, rows)
        selection = dict(zip(whole, _masks(own), strict=True))
        return measure.count(render_sentence(document, whole, tidy(document, selection, whole)[0]))

    return count(_recount(offers, partial(share_budget, offers, [], measure=measure), limit, count))


def _outcome(document: Document, choices: Choices, met: bool, verbatim: bool = True) -> Outcome:
    selection = _masks(choices)
    kept: Kept = tidy(document, selection)
    untouched = verbatim and bool(selection) and all(mask and all(mask) for mask in selection)
    sentences = [
        SentenceResult(
            start=document.sentences[whole[0]].start,
            end=document.sentences[whole[-1]].end,
            spans=spans_of(document.text, units),
            flags=_flags(choices[whole.start : whole.stop]),
        )
        for whole, units in zip(document.wholes, kept, strict=True)
    ]
    result = Result(
        compressed=document.text if untouched else render(document, kept),
        source=document.text,
        spans=spans_of(document.text, [unit for units in kept for unit in units]),
        budget_met=met,
        flags=_flags(choices),
        sentences=sentences,
    )
    return Outcome(result, selection)
