"""One document's entities, centres, lexical chains and pronouns. Each is worked out when first asked for."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from tersely.discourse import wordnet
from tersely.discourse.chains import Chain, find_chains, strong_chains
from tersely.discourse.coreference import Resolution, load_model, resolve
from tersely.discourse.mentions import Mention, find_mentions
from tersely.document import Document
from tersely.syntax.sentence import Sentence

CENTRE, CHAIN, PRONOUN, ANTECEDENT = "centre", "chain", "pronoun", "antecedent"

# Chosen on GUM's dev split. The resolver is often wrong, so every reading with this chance is provided for.
LEAST_CHANCE = 0.15
# An entity that was last named further back than this many of its names is out of the reader's mind.
MOST_ANTECEDENTS = 3


class Centre(NamedTuple):
    """A sentence's backward centre: its mention there, and in the sentence before."""

    here: Mention
    before: Mention


class Reference(NamedTuple):
    """If the pronoun stays, one of the antecedents must. A doubtful pronoun has several references."""

    pronoun: Mention
    antecedents: list[Mention]  # names and noun phrases of one entity, the likeliest first


class Focus(NamedTuple):
    """The constraint that the back-off gives a sentence, and the units that it keeps."""

    reason: str
    units: list[int]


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
            if not mention.bracketed:
                ranked[mention.sentence].append((mention, entity))
        for own in ranked:
            own.sort(key=lambda one: one[0].role)
        centres: list[Centre | None] = [None] * min(len(ranked), 1)
        for previous, own in pairwise(ranked):
            by_entity = {entity: mention for mention, entity in reversed(own)}
            by_noun = {mention.lemma: mention for mention, _ in reversed(own) if not mention.is_pronoun}
            recurring = (
                Centre(here, before)
                for before, entity in previous
                if (here := by_entity.get(entity) or by_noun.get(before.lemma))
            )
            centres.append(next(recurring, None))
        return centres

    @cached_property
    def chains(self) -> list[Chain]:
        return find_chains(self.sentences)

    @cached_property
    def foci(self) -> list[Focus | None]:
        """For each sentence: its centre and the next one's; or else its nouns of strong chains; or else its
        personal pronouns."""
        found: dict[str, dict[int, set[int]]] = {name: defaultdict(set) for name in (CENTRE, CHAIN, PRONOUN)}
        for centre in self.centres:
            for mention in centre or ():
                found[CENTRE][mention.sentence].update(mention.units)
        aside = {(mention.sentence, mention.head) for mention in self.mentions if mention.bracketed}
        for chain in strong_chains(self.chains):
            for noun in chain.nouns:
                if (noun.sentence, noun.at) not in aside:
                    found[CHAIN][noun.sentence].add(noun.at)
        for mention in self.mentions:
            possessive = self.sentences[mention.sentence].tags[mention.head] == "PRP$"
            if mention.is_pronoun and not possessive and not mention.bracketed:
                found[PRONOUN][mention.sentence].add(mention.head)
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
                    latest = named[reading][: -MOST_ANTECEDENTS - 1 : -1]
                    references.append(Reference(mention, sorted(latest, key=lambda one: one.bracketed)))
        return references


def fingerprints() -> dict[str, str]:
    """A hash of each model behind the analysis. This fetches WordNet, so a job has it before workers start."""
    wordnet.load_wordnet()
    return {"coreference": load_model()[0].fingerprint, "wordnet": wordnet.SHA256}


def split_discourses(documents: Sequence[Document]) -> list[Discourse]:
    """Passages are read apart. In an evaluation, though, each sentence of one document comes as a text."""
    if all(document.one_sentence for document in documents):
        return [Discourse([sentence for document in documents for sentence in document.sentences])]
    return [Discourse(document.sentences) for document in documents]
