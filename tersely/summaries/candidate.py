"""A sentence that a summary may use: its compressions, and what each of them says and needs."""

from collections.abc import Collection, Hashable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tersely.budget import Measure
from tersely.constraints import Clause
from tersely.document import Document, unit_costs
from tersely.guards.negation import is_negation
from tersely.methods.method import Choice, Method, Proposal
from tersely.summaries.context import Context, Fact
from tersely.summaries.salience import concept, dateline_of
from tersely.summaries.search import Need, Rows, Stage
from tersely.syntax.sentence import Sentence

# On the scale of an average word's salience. Tried on the first 500 articles of cased-1000.csv.
SENTENCE_CHARGE = 1.5
STRAIN_CHARGE = 2.0
PENALTY_CHARGE = 4.0
DATELINE_CHARGE = 2.0
METHOD_SHARE = 0.3  # how much of a word's worth hangs on the method's wish to keep it
REPEAT_SHARE = 0.25  # of its worth, for a word that the summary already has
FILLING = 0.3  # for any word, so that the budget is used
STEERING = 0.15  # from salience to the scale of a method's scores
FLOOR_WORDS, FLOOR_SHARE = 7, 0.25

# A sentence repeats another if this share of what the shorter says is in both.
SAME_SHARE = 0.7


def concepts_of(sentence: Sentence) -> list[str]:
    """For each unit. A negated word says something else."""
    concepts = [concept(word) for word in sentence.words]
    for at in sentence.word_positions:
        if is_negation(sentence.words[at]):
            for negated in (at, sentence.heads[at], min(at + 1, len(concepts) - 1)):
                concepts[negated] = concepts[negated] and f"not {concepts[negated].removeprefix('not ')}"
    return concepts


class Candidate:
    def __init__(self, document: Document, number: int, salience: NDArray[np.float64], context: Context):
        self.number, self.sentence = number, document.sentences[number]
        self.concepts = concepts_of(self.sentence)
        self._document, self._salience = document, salience
        self._gives, self.needs = context.gives[number], context.needs[number]
        self._unit_costs = unit_costs(self.sentence, Measure.WORDS)
        self._dateline = slice(dateline_of(self.sentence))
        # The first row is the whole sentence.
        self.masks: Rows = np.ones((1, len(self.sentence)), bool)
        self._charges = np.zeros(1)
        self._sources: list[tuple[Proposal, int] | None] = [None]
        self._worth = salience

    @cached_property
    def _clauses(self) -> Sequence[Clause]:
        return self._document.constrain(self.sentence)

    @property
    def costs(self) -> NDArray[np.int64]:
        return self.masks @ self._unit_costs

    def compress(
        self, method: Method, said: Collection[Hashable] = (), awaited: Collection[Hashable] = ()
    ) -> None:
        """Add the method's best compression of each length, for a summary that has `said` these facts, and
        whose later sentences need the `awaited` ones. Soft clauses steer it, so any method will do."""
        wishes, seen = STEERING * self._salience, set()
        for at, own in enumerate(self.concepts):
            if own and (own in said or own in seen):
                wishes[at] *= REPEAT_SHARE
            seen.add(own)
        wishes[[unit for unit, fact in self._gives if fact in awaited and fact not in said]] += 1
        wishes[self._dateline] = -1
        given = {fact for _, fact in self._gives}
        for need in self.needs:
            if need.fact in given:
                wishes[[unit for unit, fact in self._gives if fact == need.fact and fact not in said]] += 0.5
            elif need.fact not in said:
                wishes[need.unit] = -1
        steering = [
            Clause((), (at,), "salience", wish) if wish > 0 else Clause((at,), (), "context", -wish)
            for at, wish in enumerate(wishes.tolist())
            if wish
        ]
        proposal = method.propose(self.sentence, [*self._clauses, *steering], self._unit_costs)
        frontier = proposal.frontier
        steered = ~frontier.masks @ wishes.clip(0) - frontier.masks @ wishes.clip(None, 0)
        charges = PENALTY_CHARGE * (frontier.penalties - steered).clip(0)
        if proposal.keep_chances is not None:
            self._worth = self._salience * (1 - METHOD_SHARE + METHOD_SHARE * proposal.keep_chances)
            charges += STRAIN_CHARGE * frontier.strain()
        known = {mask.tobytes() for mask in self.masks}
        new = [row for row, mask in enumerate(frontier.masks) if mask.tobytes() not in known]
        self.masks = np.concatenate([self.masks, frontier.masks[new]])
        self._charges = np.concatenate([self._charges, charges[new]])
        self._sources += [(proposal, row) for row in new]

    def choose(self, row: int) -> Choice:
        source = self._sources[row]
        return source[0].choose(source[1]) if source else Choice(self.masks[row].tolist())

    def says(self, row: int) -> set[Hashable]:
        """The facts that a row gives to a summary."""
        keep = self.masks[row]
        facts: set[Hashable] = {own for own, stays in zip(self.concepts, keep, strict=True) if own and stays}
        return facts | {fact for unit, fact in self._gives if keep[unit]} | {Fact("sentence", self.number)}

    def stage(self, limit: int) -> Stage:
        """Without its ties to other sentences. A stump is worth minus infinity."""
        bearers: dict[Hashable, list[int]] = {Fact("sentence", self.number): list(range(len(self.sentence)))}
        for unit, fact in [*enumerate(self.concepts), *self._gives]:
            bearers.setdefault(fact, []).append(unit)
        plain = bearers.pop("", [])
        units = np.zeros((len(self.sentence), len(bearers)), bool)
        for column, own in enumerate(bearers.values()):
            units[own, column] = True
        states = self.masks @ units
        is_concept = np.array([isinstance(fact, str) for fact in bearers])
        worth = (units * self._worth[:, None]).max(0) * is_concept
        gains = states * worth
        costs = self.costs
        base = self.masks[:, plain] @ self._worth[plain] + REPEAT_SHARE * gains.sum(1) + FILLING * costs
        base -= SENTENCE_CHARGE + self._charges + DATELINE_CHARGE * self.masks[:, self._dateline].any(1)
        base[costs < min(max(FLOOR_WORDS, FLOOR_SHARE * costs[0]), costs[0], limit // 2)] = -np.inf

        columns = {fact: column for column, fact in enumerate(bearers)}
        needs, positions = [], np.arange(len(self.sentence))
        for fact, missing, distant in dict.fromkeys(need[1:] for need in self.needs):
            rows: Rows = self.masks @ np.isin(
                positions, [need.unit for need in self.needs if need.fact == fact]
            )
            rows &= ~states[:, columns[fact]] if fact in columns else True
            needs.append(Need(rows, [fact], missing, 0.0))
            if distant:
                needs.append(Need(rows, [Fact("mentioned", fact.number)], 0.0, distant))
        return Stage(costs, base, list(bearers), states, (1 - REPEAT_SHARE) * gains, needs)


def clashes(first: Stage, second: Stage) -> Rows | None:
    """[first's rows, second's rows]: the two say the same thing. None if they never can."""
    columns = {fact: column for column, fact in enumerate(first.facts) if isinstance(fact, str)}
    pairs = [(columns[fact], column) for column, fact in enumerate(second.facts) if fact in columns]
    # One shared word is a topic, unless it is all that either says.
    if not pairs or len(pairs) == 1 < len(columns):
        return None
    ours, theirs = map(list, zip(*pairs, strict=True))
    shared = first.states[:, ours].astype(int) @ second.states[:, theirs].T
    sizes = [one.states[:, [isinstance(fact, str) for fact in one.facts]].sum(1) for one in (first, second)]
    least = np.minimum(2, np.maximum.outer(*sizes).clip(1))
    same = (shared >= SAME_SHARE * np.minimum.outer(*sizes)) & (shared >= least)
    return same if same.any() else None
