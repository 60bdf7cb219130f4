"""One document's entities, centres, lexical chains and pronouns. Each is worked out when first asked for."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from tersely.discourse import wordnet
from tersely.discourse.chains import Chain, find_chains, strong_chains
from tersely.discourse.coreference import Resolution, load_model, resolve
from tersely.discourse.mentions import Mention, Sort, find_mentions
from tersely.document import Document
from tersely.syntax.sentence import Sentence

CENTRE, CHAIN, PRONOUN, ANTECEDENT = "centre", "chain", "pronoun", "antecedent"

# Chosen on GUM's dev split. The resolver is often wrong, so a shared budget also provides for the other
# readings of a pronoun, down to this chance.
LEAST_CHANCE, FIRM_CHANCE = 0.04, 0.5


class Centre(NamedTuple):
    """A sentence's backward centre: its mentions there, and in the sentence before."""

    here: list[Mention]
    before: list[Mention]


class Reference(NamedTuple):
    """If the pronoun stays, one of the antecedents must. Each likely reading of it has a reference."""

    pronoun: Mention
    # The entity's latest name or noun phrase. If that is in brackets, the one before is put first.
    antecedents: list[Mention]
    firm: bool  # whether it is the reading that the resolver takes


class Focus(NamedTuple):
    """The constraint that the back-off gives a sentence, and what it keeps."""

    reason: str
    choices: list[tuple[int, ...]]  # of each, one unit must stay


class Discourse:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences

    @cached_property
    def mentions(self) -> list[Mention]:
        return find_mentions(self.sentences)

    @cached_property
    def _resolution(self) -> Resolution:
        return resolve(self.mentions, self.sentences)

    @cached_property
    def entities(self) -> list[list[Mention]]:
        entities = defaultdict(list)
        for mention, entity in zip(self.mentions, self._resolution.entities, strict=True):
            entities[entity].append(mention)
        return list(entities.values())

    @cached_property
    def centres(self) -> list[Centre | None]:
        """For each sentence, the previous one's highest-ranked entity that recurs in it.

        As in the paper, a noun that is said again counts as the same entity: "lava" and "the lava".
        """
        ranked: list[list[tuple[Mention, int]]] = [[] for _ in self.sentences]
        for mention, entity in zip(self.mentions, self._resolution.entities, strict=True):
            # A date, an aside or "he said" is not what a sentence is about.
            if not (
                mention.sort is Sort.TIME or mention.bracketed or (mention.speaks and mention.is_pronoun)
            ):
                ranked[mention.sentence].append((mention, entity))
        for own in ranked:
            own.sort(key=lambda one: one[0].role)
        return [None, *(_centre(previous, own) for previous, own in pairwise(ranked))][: len(ranked)]

    @cached_property
    def chains(self) -> list[Chain]:
        return find_chains(self.sentences)

    @cached_property
    def foci(self) -> list[Focus | None]:
        """For each sentence: its centre and the next one's; or else its nouns of strong chains; or else its
        personal pronouns."""
        found: dict[str, dict[int, set[tuple[int, ...]]]] = {
            reason: defaultdict(set) for reason in (CENTRE, CHAIN, PRONOUN)
        }
        for centre in self.centres:
            for mentions in centre or ():
                found[CENTRE][mentions[0].sentence].add(tuple(sorted({one.head for one in mentions})))
        aside = {(mention.sentence, mention.head) for mention in self.mentions if mention.bracketed}
        for chain in strong_chains(self.chains):
            for noun in chain.nouns:
                if (noun.sentence, noun.at) not in aside:
                    found[CHAIN][noun.sentence].add((noun.at,))
        for mention in self.mentions:
            possessive = self.sentences[mention.sentence].tags[mention.head] == "PRP$"
            if mention.is_pronoun and not (possessive or mention.bracketed or mention.speaks):
                found[PRONOUN][mention.sentence].add(mention.units)
        return [
            next((Focus(name, sorted(own[number])) for name, own in found.items() if number in own), None)
            for number in range(len(self.sentences))
        ]

    @cached_property
    def references(self) -> list[Reference]:
        references = []
        entities, sources = self._resolution
        named: dict[int, list[Mention]] = defaultdict(list)
        for mention, entity, own in zip(self.mentions, entities, sources, strict=True):
            if not mention.is_pronoun:
                named[entity].append(mention)
                continue
            chances = defaultdict(float, {entity: 1.0} if named[entity] else {})
            for source, chance in own.items():
                chances[entities[source]] += chance
            for reading, chance in chances.items():
                if chance >= LEAST_CHANCE:
                    latest = named[reading][-1:]
                    if latest[0].bracketed:
                        latest = sorted(named[reading][-2:], key=lambda one: one.bracketed)
                    references.append(Reference(mention, latest, chance >= FIRM_CHANCE))
        return references


def _centre(previous: list[tuple[Mention, int]], own: list[tuple[Mention, int]]) -> Centre | None:
    """Each side has a sentence's mentions, the most salient first, with their entities."""
    for mention, entity in previous:
        here, before = (
            [
                one
                for one, other in side
                if other == entity or (one.lemma == mention.lemma and not one.is_pronoun)
            ]
            for side in (own, previous)
        )
        if here:
            return Centre(here, before)
    return None


def fingerprints() -> dict[str, str]:
    """A hash of each model that is used. It fetches WordNet, so a job has that before its workers start."""
    wordnet.load_wordnet()
    return {"coreference": load_model()[0].fingerprint, "wordnet": wordnet.SHA256}


def group_documents(documents: Sequence[Document]) -> list[Sequence[Document]]:
    """Passages are read apart. In an evaluation, though, each sentence of one document comes as a text."""
    is_split = all(document.one_sentence for document in documents)
    return [documents] if is_split else [[document] for document in documents]


def split_discourses(documents: Sequence[Document]) -> list[Discourse]:
    return [
        Discourse([sentence for part in parts for sentence in part.sentences])
        for parts in group_documents(documents)
    ]
