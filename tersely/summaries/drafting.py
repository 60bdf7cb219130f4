"""Choose and compress a summary's sentences together (Pitler 2010, section 7).

The most salient sentences are compressed at every length, and one search picks sentences and lengths. Those
that it picks are compressed again for the summary around them, and the search runs once more.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tersely.decoders.knapsack import DROPPED
from tersely.document import Document
from tersely.methods.method import RELAXED, Choice, Method
from tersely.reachability import reach
from tersely.summaries import salience
from tersely.summaries.candidate import Candidate, clashes, concepts_of
from tersely.summaries.context import UNNAMED_CHARGE, Context, find_links
from tersely.summaries.search import Stage, search

# The candidates have this many times the summary's words, and some more.
POOL_TIMES, POOL_WORDS = 2, 60
# A longer summary is searched a section at a time, so that time and memory grow with its length.
SECTION_WORDS, SECTION_SENTENCES = 120, 40

_SHORT_SENTENCE = 6  # words added to each sentence's length, when sentences are ranked by salience a word
_COMPARED = 8  # of the earlier sections' sentences with a word, the latest few are checked for a repeat
_HIGHEST_PRICE = 2000.0  # far more than a word is ever worth

Rows = dict[int, int]  # the kept sentences, each with its row


class Draft:
    """With no method, sentences are only chosen. A `barred` one stays only if it must, or no other can."""

    def __init__(
        self,
        document: Document,
        method: Method | None,
        limit: int,
        required: Iterable[int] = (),
        barred: Collection[int] = (),
    ):
        sentences = document.sentences
        self._count, self._limit = len(sentences), limit
        sizes = [len(document.text[sentence.start : sentence.end].split()) for sentence in sentences]
        self._method, self._links = method, find_links(document, barred)
        self._required = reach(required, self._links)
        self._barred = set(barred) - self._required
        self.is_shortest = False  # whether nothing fitted the last allowance
        weights = salience.weigh(sentences)
        context = Context(sentences)
        pool = self._pool(document, weights, sizes, context)
        self._candidates = {at: Candidate(document, at, weights[at], context) for at in pool}
        if self._method:
            for candidate in self._candidates.values():
                candidate.compress(self._method)

    def _pool(
        self,
        document: Document,
        weights: Sequence[NDArray[np.float64]],
        sizes: Sequence[int],
        context: Context,
    ) -> list[int]:
        concepts = [frozenset(concepts_of(sentence)) - {""} for sentence in document.sentences]
        ranked = sorted(range(len(sizes)), key=lambda at: -weights[at].sum() / (sizes[at] + _SHORT_SENTENCE))
        pool, seen = set(self._required), set()
        counts: Counter[str] = Counter()
        room = float(POOL_TIMES * self._limit + POOL_WORDS)
        for number in ranked:
            if room <= 0:
                break
            if concepts[number] and concepts[number] in seen:
                continue
            # What has come often takes little room, so that near repeats can't crowd out the rest.
            fresh = sum(counts[one] < 3 for one in concepts[number]) / max(len(concepts[number]), 1)
            room -= sizes[number] * max(fresh, 0.2)
            seen.add(concepts[number])
            counts.update(concepts[number])
            naming = [context.introductions.get(need.fact, number) for need in context.needs[number]]
            pool |= reach([number, *naming], self._links, pool)
        return sorted(pool)

    def write(self, allowance: int) -> list[Choice | None]:
        """A choice for each sentence. If nothing fits the allowance, the shortest that is allowed."""
        rows = self._search(allowance)
        if self._method and rows:
            self._revise(rows)
            rows = self._search(allowance) or rows
        self.is_shortest = not rows
        rows = rows or self._shortest()
        choices: list[Choice | None] = [None] * self._count
        said: set[Hashable] = set()
        for number, row in rows.items():
            candidate = self._candidates[number]
            said |= candidate.says(row)
            keep, flags = candidate.choose(row)
            unmet = (need for need in candidate.needs if keep[need.unit] and need.fact not in said)
            dangles = any(need.missing == UNNAMED_CHARGE for need in unmet)
            choices[number] = Choice(keep, (*flags, RELAXED) if dangles else flags)
        return choices

    def _revise(self, rows: Rows) -> None:
        assert self._method is not None
        said: set[Hashable] = set()
        awaited = Counter(need.fact for number in rows for need in self._candidates[number].needs)
        for number, row in rows.items():
            candidate = self._candidates[number]
            for need in candidate.needs:
                awaited[need.fact] -= 1
                if not awaited[need.fact]:
                    del awaited[need.fact]
            if said or awaited:
                candidate.compress(self._method, said, awaited)
            said |= candidate.says(row)

    def _search(self, allowance: int) -> Rows:
        """Empty if nothing fits."""
        stages = self._stages(allowance)
        rows = self._search_sections(stages, allowance)
        if not rows and any(np.isinf(stage.base).any() for stage in stages.values()):  # a stump, then
            rows = self._search_sections(self._stages(0), allowance)
        return rows

    def _stages(self, allowance: int) -> dict[int, Stage]:
        stages = {number: candidate.stage(allowance) for number, candidate in self._candidates.items()}
        for number, stage in stages.items():
            stage.required = number in self._required
            if number in self._barred:
                stage.base[:] = -np.inf
        return stages

    def _search_sections(self, stages: dict[int, Stage], allowance: int) -> Rows:
        rows: Rows = {}
        said: set[Hashable] = set()
        latest: set[Hashable] = set()
        saying: dict[Hashable, list[Stage]] = defaultdict(list)  # kept sentences, each as its one row
        spare = 0
        for section, share in self._sections(stages, allowance):
            spare += share
            found = search(self._tie(section, stages, rows, saying), spare, said, latest)
            if found is None:
                return {}
            for number, row in zip(section, found, strict=True):
                if row != DROPPED:
                    stage, rows[number] = stages[number], row
                    spare -= int(stage.costs[row])
                    said |= (latest := self._candidates[number].says(row))
                    kept = replace(stage, states=stage.states[row : row + 1])
                    for fact in latest:
                        saying[fact].append(kept)
        return rows

    def _tie(
        self, section: list[int], stages: dict[int, Stage], rows: Rows, saying: dict[Hashable, list[Stage]]
    ) -> list[Stage]:
        """A section's stages, with their ties to each other and to the sentences that are kept already."""
        places = {number: place for place, number in enumerate(section)}
        tied = []
        for place, number in enumerate(section):
            stage, needed = stages[number], self._links.get(number, ())
            base, repeats = stage.base.copy(), {}
            if any(other not in places and other not in rows for other in needed):
                base[:] = -np.inf
            if not stage.required:
                earlier = {id(one): one for fact in stage.facts for one in saying.get(fact, [])[-_COMPARED:]}
                for kept in earlier.values():
                    if (same := clashes(kept, stage)) is not None:
                        base[same[0]] = -np.inf
            for other in range(max(place - SECTION_SENTENCES, 0), place):
                before = stages[section[other]]
                is_bound = (before.required and stage.required) or section[other] in needed
                if not is_bound and (same := clashes(before, stage)) is not None:
                    repeats[other] = same
            requires = [places[other] for other in needed if other in places]
            tied.append(replace(stage, base=base, requires=requires, clashes=repeats))
        return tied

    def _sections(self, stages: dict[int, Stage], allowance: int) -> Iterator[tuple[list[int], int]]:
        """Runs of candidates, each with its share of the words."""
        if allowance <= 2 * SECTION_WORDS and len(stages) <= 2 * SECTION_SENTENCES:
            yield list(stages), allowance
            return
        shares = _plan(list(stages.values()), allowance)
        section: list[int] = []
        words = reach = 0
        for number, share in zip(stages, shares, strict=True):
            is_full = words >= SECTION_WORDS or len(section) >= SECTION_SENTENCES
            if is_full and (number > reach or len(section) >= 5 * SECTION_SENTENCES):
                yield section, words
                section, words = [], 0
            section.append(number)
            words, reach = words + share, max([reach, *self._links.get(number, ())])
        yield section, words + allowance - sum(shares)

    def _shortest(self) -> Rows:
        costs = {number: candidate.costs for number, candidate in self._candidates.items()}
        kept = set(self._required)
        worded = [number for number, one in self._candidates.items() if _has_words(one)] or list(costs)
        if kept.isdisjoint(worded):
            cheapest = min(worded, key=lambda number: (bool(self._links.get(number)), costs[number].min()))
            kept |= reach([cheapest], self._links, kept)
        return {number: int(costs[number].argmin()) for number in sorted(kept)}


def _has_words(candidate: Candidate) -> bool:
    return any(character.isalnum() for word in candidate.sentence.words for character in word)


def _plan(stages: Sequence[Stage], allowance: int) -> list[int]:
    """Each sentence's words at the price a word that spends the allowance, with repeats worth less."""
    sizes = [len(stage.costs) for stage in stages]
    starts = np.cumsum(sizes) - sizes
    seen: set[Hashable] = set()
    worth = []
    for stage in stages:
        worth.append(stage.base + stage.gains @ [0.5 if fact in seen else 1.0 for fact in stage.facts])
        seen.update(stage.facts)
    values, costs = np.concatenate(worth), np.concatenate([stage.costs for stage in stages])
    required = np.array([stage.required for stage in stages])

    def buy(price: float) -> NDArray[np.int64]:
        surplus = values - price * costs
        best = np.maximum.reduceat(surplus, starts)
        return np.maximum.reduceat(costs * (surplus == best.repeat(sizes)), starts) * (required | (best > 0))

    low, high = -_HIGHEST_PRICE, _HIGHEST_PRICE
    for _ in range(40):
        price = (low + high) / 2
        low, high = (price, high) if buy(price).sum() > allowance else (low, price)
    return buy(high).tolist()
