"""`discourse=True`: any method, under the discourse constraints, with something for each pronoun to refer to.

Within a sentence the constraints are clauses. Across sentences they are links, added as a shared budget is
found to break them: a sentence with a pronoun needs the one with its antecedent.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tersely.budget import Measure
from tersely.constraints import Clause
from tersely.decoders.knapsack import DROPPED
from tersely.discourse.analysis import ANTECEDENT, Discourse, Reference, split_discourses
from tersely.discourse.coreference import load_model
from tersely.discourse.mentions import Mention
from tersely.discourse.relaxation import (
    ANTECEDENT_PENALTY,
    FOCUS,
    FOCUS_PENALTY,
    NONE,
    REFERENCE,
    relaxations,
    reprice,
)
from tersely.discourse.wordnet import load_wordnet
from tersely.document import Document, Selection
from tersely.guards.links import Link
from tersely.methods.method import RELAXED, Method, Proposal
from tersely.offers import cost
from tersely.sharing import Offer, kept_passages
from tersely.syntax.sentence import Sentence

# Each round leaves a fraction of the last one's pronouns dangling. The final one links them all.
_MOST_ROUNDS = 12

# The kept sentences, and which of their units stay.
Masks = Mapping[Sentence, Sequence[bool] | NDArray[np.bool_]]


class _Attempt(NamedTuple):
    rows: list[int]
    links: list[Link]
    whole: bool  # no pronoun dangles that could be helped


def focus_clauses(discourse: Discourse) -> Iterator[tuple[Sentence, Clause]]:
    for sentence, focus in zip(discourse.sentences, discourse.foci, strict=True):
        if focus:
            yield from ((sentence, Clause((), one, focus.reason, FOCUS_PENALTY)) for one in focus.choices)


def _antecedent_clauses(discourse: Discourse) -> Iterator[tuple[Sentence, Clause]]:
    for pronoun, (antecedent, *_), firm in discourse.references:
        given = pronoun.units if pronoun.sentence == antecedent.sentence else ()
        for at in antecedent.units if firm else ():
            yield (
                discourse.sentences[antecedent.sentence],
                Clause(given, (at,), ANTECEDENT, ANTECEDENT_PENALTY),
            )


class InContext(Method):
    """`back_off` keeps centres, chains or pronouns. `antecedents` keeps what the kept pronouns refer to."""

    def __init__(self, method: Method, *, back_off: bool = True, antecedents: bool = True) -> None:
        super().__init__(method.setup)
        if isinstance(method, InContext):
            back_off, antecedents = back_off or method._back_off, antecedents or method._antecedents
            method = method._method
        self._method: Method = method
        self._back_off: bool = back_off
        self._antecedents: bool = antecedents
        self._clauses: dict[Sentence, dict[Clause, None]] = {}
        self.reads_whole, self.keeps_everything = method.reads_whole, method.keeps_everything
        self.links: list[Link] = []  # those that the latest `share` added
        # If either is missing, a job must stop now, and not reject each row.
        load_wordnet()
        load_model()

    def within(self, documents: Sequence[Document]) -> Self:
        reader = copy(self)
        reader._method = self._method.within(documents)
        reader.discourses = reader._method.discourses or split_discourses(documents)
        reader._clauses = {}
        for discourse in reader.discourses:
            found = [
                *(focus_clauses(discourse) if self._back_off else ()),
                *(_antecedent_clauses(discourse) if self._antecedents else ()),
            ]
            for sentence, clause in found:
                reader._clauses.setdefault(sentence, {})[clause] = None
        return reader

    def _own(self, sentence: Sentence | None) -> list[Clause]:
        return list(self._clauses.get(sentence, ())) if sentence is not None else []

    def constrain(self, sentence: Sentence, clauses: Sequence[Clause]) -> list[Clause]:
        return self._method.constrain(sentence, [*clauses, *self._own(sentence)])

    def propose(self, sentence: Sentence, clauses: Sequence[Clause], costs: NDArray[np.int64]) -> Proposal:
        own = self._own(sentence)
        return reprice(self._method.propose(sentence, [*clauses, *own], costs), own)

    def weigh(self, sentences: Sequence[Sentence]) -> list[NDArray[np.float64]] | None:
        return self._method.weigh(sentences)

    def allow(self, offers: Sequence[Offer]) -> int | None:
        return self._method.allow(offers)

    def revise(self, selections: Sequence[Selection]) -> Method | None:
        revised = self._method.revise(selections)
        if revised is None:
            return None
        reader = copy(self)
        reader._method = revised
        return reader

    def share(
        self, offers: Sequence[Offer], links: Sequence[Link], allowance: int, measure: Measure
    ) -> list[int]:
        """A sentence is dropped sooner than have its constraints relaxed, as long as the text has others."""

        def merit(rows: list[int]) -> int:
            """The passages that keep a word, or -1 if it is too long."""
            return len(kept_passages(offers, rows)) if cost(offers, rows) <= allowance else -1

        levels = [relaxations(offer.masks, self._own(offer.sentence)) for offer in offers]
        wanted = len(kept_passages(offers, [0] * len(offers)))
        unlinked: list[int] = []
        every = list(self._references())
        firm = [one for one in every if one[1].firm]
        for most, references in ((NONE, every), (NONE, firm), (FOCUS, firm), (REFERENCE, firm)):
            allowed = [np.flatnonzero(own <= max(most, own.min())) for own in levels]
            for rows, added, whole in self._attempts(offers, allowed, references, links, allowance, measure):
                if merit(rows) < wanted and not unlinked:
                    unlinked = self._method.share(offers, links, allowance, measure)
                    wanted = merit(unlinked)
                    best, self.links = unlinked, []
                if merit(rows) < max(wanted, 0):
                    break
                best, self.links = rows, added
                if whole:
                    return rows
        return best

    def _attempts(
        self,
        offers: Sequence[Offer],
        allowed: list[NDArray[np.int64]],
        unmet: list[tuple[Discourse, Reference]],
        links: Sequence[Link],
        allowance: int,
        measure: Measure,
    ) -> Iterator[_Attempt]:
        """Share among the `allowed` rows, each time providing for the pronouns that were left dangling."""
        narrowed = [offer.narrow(rows) for offer, rows in zip(offers, allowed, strict=True)]
        places = {offer.sentence: place for place, offer in enumerate(offers)}
        added: set[Link] = set()
        for done in range(1, _MOST_ROUNDS + 1):
            chosen = self._method.share(narrowed, [*links, *sorted(added)], allowance, measure)
            rows = [
                row if row == DROPPED else int(own[row]) for own, row in zip(allowed, chosen, strict=True)
            ]
            masks = {
                offer.sentence: offer.masks[row]
                for offer, row in zip(offers, rows, strict=True)
                if row != DROPPED and offer.sentence is not None
            }
            dangling = [_dangles(discourse, reference, masks) for discourse, reference in unmet]
            yield _Attempt(rows, sorted(added), not any(dangling))
            if done == _MOST_ROUNDS - 1:
                dangling = [True] * len(unmet)
            for discourse, (pronoun, (antecedent, *_), _) in compress(unmet, dangling):
                needing, needed = (
                    places.get(discourse.sentences[one.sentence]) for one in (pronoun, antecedent)
                )
                if needing is None or needed is None:
                    continue
                keeps = narrowed[needed].masks[:, antecedent.units].all(1)
                if needing == needed:
                    keeps |= ~narrowed[needed].masks[:, pronoun.head]
                else:
                    added.add((needing, needed))
                if keeps.any():
                    allowed[needed] = allowed[needed][keeps]
                    narrowed[needed] = offers[needed].narrow(allowed[needed])
            unmet = [one for one, dangles in zip(unmet, dangling, strict=True) if not dangles]

    def _references(self) -> Iterator[tuple[Discourse, Reference]]:
        for discourse in self.discourses if self._antecedents else ():
            yield from ((discourse, reference) for reference in discourse.references)

    def record(self, selections: Sequence[Selection]) -> Mapping[Sentence, Sequence[str]]:
        sentences = (sentence for discourse in self.discourses for sentence in discourse.sentences)
        chosen = (mask for selection in selections for mask in selection)
        masks = {sentence: mask for sentence, mask in zip(sentences, chosen, strict=True) if mask}
        flags: dict[Sentence, set[str]] = defaultdict(set)
        for sentence, own in self._method.record(selections).items():
            flags[sentence].update(own)
        for discourse in self.discourses if self._back_off else ():
            for sentence, clause in focus_clauses(discourse):
                flags[sentence].add(clause.reason)
                if sentence in masks and not clause.holds(masks[sentence]):
                    flags[sentence] |= {RELAXED, f"{RELAXED}-{clause.reason}"}
        for discourse, reference in self._references():
            if not reference.firm or not _stays(discourse, reference.pronoun, masks):
                continue
            if _dangles(discourse, reference, masks):
                flags[discourse.sentences[reference.pronoun.sentence]] |= {RELAXED, f"{RELAXED}-{ANTECEDENT}"}
            else:
                antecedent = next(one for one in reference.antecedents if _stays(discourse, one, masks))
                flags[discourse.sentences[antecedent.sentence]].add(ANTECEDENT)
        return {sentence: sorted(own) for sentence, own in flags.items()}


def _stays(discourse: Discourse, mention: Mention, masks: Masks) -> bool:
    mask = masks.get(discourse.sentences[mention.sentence])
    return mask is not None and all(mask[at] for at in mention.units)


def _dangles(discourse: Discourse, reference: Reference, masks: Masks) -> bool:
    return _stays(discourse, reference.pronoun, masks) and not any(
        _stays(discourse, antecedent, masks) for antecedent in reference.antecedents
    )
