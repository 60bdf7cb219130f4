"""Share one budget over sentences, and drop a sentence whole sooner than leave a stump."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tersely.budget import Measure
from tersely.decoders.knapsack import DROPPED, Bundle, Options
from tersely.decoders.pricing import share
from tersely.guards.links import Link
from tersely.methods.method import Proposal
from tersely.syntax.sentence import Sentence

# On the scale of an average word's worth. Chosen on articles that the importance model wasn't fitted on.
SENTENCE_CHARGE = 0.5
STRAIN_CHARGE = 1.0
PENALTY_CHARGE = 2.0
# How much of a word's worth hangs on the method's wish to keep it. Chosen as `worth.NOVELTY` was.
METHOD_SHARE = 0.2

_FLOOR_WORDS, _FLOOR_SHARE = 6, 0.3
_WORTH_OF_FILLING = 1.8  # the penalty that one more word of the budget is worth


@dataclass(frozen=True, slots=True)
class Offer:
    """What a sentence would cost, and be worth, at each row of its frontier."""

    costs: NDArray[np.int64]
    values: NDArray[np.float64]
    words: NDArray[np.int64]
    penalties: NDArray[np.float64]
    passage: int = 0
    required: bool = False
    has_words: bool = True
    # For a method that shares in its own way: whose frontier it is, and what each row keeps and scores.
    sentence: Sentence | None = None
    masks: NDArray[np.bool_] = field(default_factory=lambda: np.zeros((0, 0), bool))
    scores: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))

    def narrow(self, rows: NDArray[np.int64]) -> "Offer":
        """With only these rows."""
        columns = ("costs", "values", "words", "penalties", "masks", "scores")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})


def make_offer(sentence: Sentence, proposal: Proposal, importance: NDArray[np.float64], extra: int) -> Offer:
    frontier = proposal.frontier
    worth, charge = importance, SENTENCE_CHARGE + PENALTY_CHARGE * frontier.penalties
    if proposal.keep_chances is not None:
        worth = importance * (1 - METHOD_SHARE + METHOD_SHARE * proposal.keep_chances)
        charge += STRAIN_CHARGE * frontier.strain()
    words = frontier.masks[:, sentence.word_positions].sum(1)
    has_words = any(character.isalnum() for unit in sentence.units for character in unit.text)
    values = frontier.masks @ worth - charge
    return Offer(
        frontier.costs + extra,
        values,
        words,
        frontier.penalties,
        has_words=has_words,
        sentence=sentence,
        masks=frontier.masks,
        scores=frontier.scores,
    )


def _fit_sentence(offer: Offer, limit: int, measure: Measure) -> int:
    """The longest row that fits, unless one a little shorter breaks fewer soft clauses."""
    fitting = max(int(np.searchsorted(offer.costs, limit, "right")), 1)
    costs, penalties = offer.costs[:fitting], offer.penalties[:fitting]
    if measure.word_size == 1:
        return int((_WORTH_OF_FILLING * costs - penalties).argmax())
    merits = _WORTH_OF_FILLING * costs / measure.word_size - penalties
    close = merits >= merits.max() - _WORTH_OF_FILLING
    return int(np.where(close, offer.values[:fitting], -np.inf).argmax())


@dataclass(frozen=True, slots=True)
class _Group:
    core: list[int]
    satellites: list[int]
    required: bool


def share_budget(offers: Sequence[Offer], links: Iterable[Link], limit: int, measure: Measure) -> list[int]:
    """Each sentence's row of its frontier, or DROPPED. If nothing fits, the shortest that is allowed."""
    if len(offers) == 1:
        return [_fit_sentence(offers[0], limit, measure)]
    groups = _group(offers, links)
    most_words = limit // measure.word_size
    # The last word of a budget is not worth a broken sentence.
    tolerance = measure.word_size
    floors = [first_whole_row(offer, most_words) for offer in offers]
    for firsts in (floors, [0] * len(offers)):
        rows = _fill(offers, groups, firsts, limit, tolerance)
        if not rows or not kept_passages(offers, rows):
            continue
        if kept_passages(offers, rows) == kept_passages(offers, firsts):
            return rows
        # Every passage keeps a sentence, if there is room.
        for starts, best in ((firsts, True), (firsts, False), ([0] * len(offers), False)):
            insisted = _insist(offers, groups, starts, rows if best else None)
            if fair := _fill(offers, insisted, starts, limit, tolerance):
                return fair
        return rows
    return _shortest(offers, groups)


def first_whole_row(offer: Offer, most_words: int) -> int:
    """The first row that is no stump."""
    size = int(offer.words[-1])
    floor = max(_FLOOR_WORDS, math.ceil(_FLOOR_SHARE * size)) if size >= 10 else math.ceil(0.6 * size)
    floor = min(floor, max(_FLOOR_WORDS, most_words // 2))
    stumps = np.flatnonzero(offer.words[:-1] < floor)
    return int(stumps[-1]) + 1 if len(stumps) else 0


def kept_passages(offers: Sequence[Offer], rows: list[int]) -> set[int]:
    """Those that keep a word."""
    return {
        offer.passage for offer, row in zip(offers, rows, strict=True) if row != DROPPED and offer.has_words
    }


def _group(offers: Sequence[Offer], links: Iterable[Link]) -> list[_Group]:
    """Linked sentences form a group. Its core is those that another needs."""
    leaders = list(range(len(offers)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    needed = {index for index, offer in enumerate(offers) if offer.required}
    for needing, other in links:
        needed.add(other)
        first, second = sorted((leader(needing), leader(other)))
        leaders[second] = first
    members: dict[int, list[int]] = {}
    for index in range(len(offers)):
        members.setdefault(leader(index), []).append(index)
    return [
        _Group(
            [index for index in own if index in needed or len(own) == 1],
            [index for index in own if index not in needed and len(own) > 1],
            any(offers[index].required for index in own),
        )
        for own in members.values()
    ]


def _fill(
    offers: Sequence[Offer], groups: list[_Group], firsts: list[int], limit: int, tolerance: int
) -> list[int] | None:
    def options(indices: list[int]) -> list[Options]:
        return [Options(offers[at].costs[firsts[at] :], offers[at].values[firsts[at] :]) for at in indices]

    bundles = [Bundle(options(group.core), options(group.satellites), group.required) for group in groups]
    if sum(bundle.least_cost for bundle in bundles if bundle.required) > limit:
        return None
    rows = [DROPPED] * len(offers)
    order = [index for group in groups for index in (*group.core, *group.satellites)]
    for index, option in zip(order, share(bundles, limit, tolerance), strict=True):
        if option != DROPPED:
            rows[index] = firsts[index] + option
    return rows


def _insist(
    offers: Sequence[Offer], groups: list[_Group], firsts: list[int], rows: list[int] | None
) -> list[_Group]:
    """Require a group in each passage: the best of those in `rows`, or without `rows` the cheapest."""

    def merit(group: _Group) -> tuple[float, ...]:
        if rows is None:
            return group.required, -sum(int(offers[at].costs[firsts[at]]) for at in group.core)
        offer = offers[group.core[0]]
        density = (offer.values / np.maximum(offer.costs, 1)).max()
        return group.required, rows[group.core[0]] != DROPPED, -len(group.core), density

    worded = [index for index, group in enumerate(groups) if any(offers[at].has_words for at in group.core)]
    best = {
        offers[groups[index].core[0]].passage: index
        for index in sorted(worded, key=lambda at: merit(groups[at]))
    }
    chosen = set(best.values())
    return [replace(group, required=True) if index in chosen else group for index, group in enumerate(groups)]


def _shortest(offers: Sequence[Offer], groups: list[_Group]) -> list[int]:
    def cost(group: _Group) -> tuple[bool, int]:
        wordless = not any(offers[at].has_words for at in group.core)
        return wordless, sum(int(offers[at].costs[0]) for at in group.core)

    chosen = [group for group in groups if group.required]
    if all(cost(group)[0] for group in chosen):
        chosen.append(min(groups, key=cost))
    kept = {index for group in chosen for index in group.core}
    return [0 if index in kept else DROPPED for index in range(len(offers))]
