"""Meet a budget: frontiers, then sharing, then a recount of the rendered text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from tersely.budget import Budget, Measure
from tersely.decoders.knapsack import DROPPED
from tersely.document import Document
from tersely.methods.method import Choice, Method
from tersely.offers import Chooser, choose, cost, gather, hold_paragraphs, propose
from tersely.outcome import Choices, Outcome, add_flags, masks, outcome_of
from tersely.rendering import render_sentence, tidy
from tersely.sharing import Offer, share_budget

_RECOUNTS = 4


def compress_documents(
    documents: Sequence[Document], method: Method, budget: Budget, measure: Measure
) -> list[Outcome]:
    """One budget for them all."""
    method = method.within(documents)
    while True:
        outcomes = _meet_budget(documents, method, budget, measure)
        selections = [outcome.selection for outcome in outcomes]
        revised = method.revise(selections)
        if revised is None:
            break
        method = revised
    if flags := method.record(selections):
        return [add_flags(*pair, flags) for pair in zip(documents, outcomes, strict=True)]
    return outcomes


def _meet_budget(
    documents: Sequence[Document], method: Method, budget: Budget, measure: Measure
) -> list[Outcome]:
    if budget.is_free:
        return [outcome_of(document, _preferred(document, method, budget), True) for document in documents]
    if budget.scope == "document":
        return _share_over_documents(documents, method, budget, measure)
    # A passed-through paragraph has a budget too, since it is an entry of the result's sentences.
    entries = [
        sorted(
            [
                *(
                    (document.sentences[own[0]].start, document.sentences[own[-1]].end)
                    for own in document.wholes
                ),
                *((part.start, part.end) for part in document.passed_through),
            ]
        )
        for document in documents
    ]
    sizes = [
        measure.count(document.text[start:end])
        for document, own in zip(documents, entries, strict=True)
        for start, end in own
    ]
    limits = zip(sizes, budget.limits(sizes), strict=True)
    outcomes = []
    for document, own in zip(documents, entries, strict=True):
        over = {start: limit for (start, _), (size, limit) in zip(own, limits, strict=False) if size > limit}
        outcomes.append(_each_sentence(document, method, measure, over))
    return outcomes


def _preferred(document: Document, method: Method, budget: Budget) -> Choices:
    indices = range(len(document.sentences))
    if not (method.reads_whole and budget.scope == "document" and len(document.wholes) > 1):
        return [proposal.choose(None) for proposal in propose(document, indices, method, Measure.WORDS)]
    choosers, offers = gather(document, indices, method, Measure.WORDS)
    if (allowance := method.allow(offers)) is None:
        return [chooser(None) for chooser in choosers]
    offers = hold_paragraphs(document, offers)
    return choose(choosers, method.share(offers, list(document.links()), allowance, Measure.WORDS))


def _everything(document: Document) -> Choices:
    return [Choice([True] * len(sentence)) for sentence in document.sentences]


def _recount(
    offers: list[Offer],
    share: Callable[[int], list[int]],
    limit: int,
    count: Callable[[list[int]], int],
    spent: int = 0,
) -> list[int]:
    """Costs only estimate the rendered length. Move the allowance by their error, until the text fits."""
    allowance = max(limit - spent, 0)
    tried: set[int] = set()
    sizes: list[tuple[int, list[int]]] = []
    while allowance not in tried and (len(tried) < _RECOUNTS or min(sizes)[0] > limit):
        tried.add(allowance)
        rows = share(allowance)
        size = count(rows)
        sizes.append((size, rows))
        estimate = cost(offers, rows)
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
    if size <= limit or method.keeps_everything or not any(document.sentences for document in documents):
        texts = (document.text for document in documents if document.sentences or document.verbatim)
        met = sum(map(measure.count, texts)) <= limit
        return [outcome_of(document, _everything(document), met) for document in documents]

    choosers: list[Chooser] = []
    offers: list[Offer] = []
    links, parts = [], []
    for passage, document in enumerate(documents):
        own_choosers, own_offers = gather(document, range(len(document.sentences)), method, measure)
        links += [(needing + len(offers), needed + len(offers)) for needing, needed in document.links()]
        parts.append(slice(len(offers), len(offers) + len(own_offers)))
        choosers += own_choosers
        offers += [replace(offer, passage=passage) for offer in own_offers]

    def hold(shortest: bool) -> list[Offer]:
        pairs = zip(documents, parts, strict=True)
        return [
            offer
            for document, part in pairs
            for offer in hold_paragraphs(document, offers[part], shortest=shortest)
        ]

    def share(allowance: int) -> list[int]:
        rows = method.share(hold(False), links, allowance, measure)
        if documents[0].markup == "markdown" and cost(offers, rows) > allowance:
            return method.share(hold(True), links, allowance, measure)
        return rows

    # Only the latest is kept, since a long document's takes much memory.
    @lru_cache(maxsize=1)
    def render(rows: tuple[int, ...]) -> tuple[list[Outcome], int]:
        outcomes = [
            outcome_of(document, choose(choosers[part], rows[part]), True, verbatim=False)
            for document, part in zip(documents, parts, strict=True)
        ]
        return outcomes, sum(measure.count(outcome.result.compressed) for outcome in outcomes)

    verbatim = [document.text[start:end] for document in documents for start, end, _ in document.verbatim]
    spent = measure.count("\n\n".join(verbatim)) if verbatim else 0
    outcomes, size = render(tuple(_recount(offers, share, limit, lambda rows: render(tuple(rows))[1], spent)))
    may_go = documents[0].markup == "text" and not any(offer.required for offer in offers)
    if size > limit and may_go and any(character.isalnum() for part in verbatim for character in part):
        # What passes through may fill the budget by itself.
        bare, bare_size = render((DROPPED,) * len(offers))
        if bare_size <= limit:
            outcomes, size = bare, bare_size
    return [Outcome(replace(result, budget_met=size <= limit), selection) for result, selection in outcomes]


def _each_sentence(document: Document, method: Method, measure: Measure, over: dict[int, int]) -> Outcome:
    """`over` has the limit of each sentence that is too long, by where it starts."""
    choices, met = _everything(document), not any(part.start in over for part in document.passed_through)
    for whole in document.wholes:
        if (limit := over.get(document.sentences[whole[0]].start)) is not None:
            met &= _shorten(document, whole, choices, method, measure, limit) <= limit
    # White space alone may have put a sentence over.
    result, selection = outcome_of(document, choices, met, verbatim=not over)
    return Outcome(replace(result, budget_met=met and selection == masks(choices)), selection)


def _shorten(
    document: Document, whole: range, choices: Choices, method: Method, measure: Measure, limit: int
) -> int:
    """Set one sentence's part of `choices`, and return its length."""
    choosers, offers = gather(document, whole, method, measure)
    # Of an overlong sentence, the pieces with its start, its closing mark or a quotation's end stay.
    for at, sentence in enumerate(document.sentences[whole.start : whole.stop]):
        crossed = any(opener < 0 or closer == len(sentence) for opener, closer in sentence.pairs)
        closes = at == len(whole) - 1 and bool(sentence.closing_marks)
        if at == 0 or closes or (crossed and document.guards) or method.keeps_everything:
            offers[at] = replace(offers[at], required=True)

    def count(rows: list[int]) -> int:
        choices[whole.start : whole.stop] = own = choose(choosers, rows)
        selection = dict(zip(whole, masks(own), strict=True))
        return measure.count(render_sentence(document, whole, tidy(document, selection, whole)[0]))

    return count(_recount(offers, partial(share_budget, offers, [], measure=measure), limit, count))
