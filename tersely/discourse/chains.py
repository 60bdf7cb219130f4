"""Lexical chains, after Galley and McKeown (2003): give each noun one sense, then join related senses.

A sense is compared only with the latest other noun of each relation, so the time grows in step with the text.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from tersely.discourse.mentions import noun_lemma
from tersely.discourse.wordnet import TIME, load_wordnet
from tersely.syntax.sentence import Sentence

_MOST_SENSES = 5
# What a relation counts for: up to one sentence apart, up to three, and further.
_SYNONYM, _HYPERNYM, _SIBLING = (1.0, 1.0, 0.5), (1.0, 0.5, 0.3), (1.0, 0.3, 0.0)

# Each synset, with its hypernyms.
Senses = Sequence[tuple[int, list[int]]]


class Noun(NamedTuple):
    sentence: int
    at: int
    lemma: str


class Chain(NamedTuple):
    nouns: list[Noun]
    span: int  # the number of sentences that it is in


def find_chains(sentences: Sequence[Sentence]) -> list[Chain]:
    """The widest first. A noun that is neither repeated nor related to another is in none."""
    nouns = [noun for number, sentence in enumerate(sentences) for noun in _nouns(sentence, number)]
    senses = {noun.lemma: _senses(noun.lemma) for noun in nouns}
    support: dict[tuple[str, int], float] = defaultdict(float)
    for this, that, weight in _relations(nouns, senses):
        support[this] += weight
        support[that] += weight
    # One sense for each discourse. A tie goes to the commonest.
    chosen = {
        lemma: sorted(own, key=lambda sense: -support[lemma, sense[0]])[:1] for lemma, own in senses.items()
    }
    related = DisjointSet(senses)
    for (lemma, _), (other, _), _ in _relations(nouns, chosen):
        related.merge(lemma, other)
    members = defaultdict(list)
    for noun in nouns:
        members[related[noun.lemma]].append(noun)
    chains = [Chain(own, len({noun.sentence for noun in own})) for own in members.values() if len(own) > 1]
    return sorted(chains, key=lambda chain: -chain.span)


def strong_chains(chains: Sequence[Chain]) -> list[Chain]:
    """Those that span at least the average number of sentences, and more than one."""
    total = sum(chain.span for chain in chains)
    return [chain for chain in chains if chain.span > 1 and chain.span * len(chains) >= total]


def _nouns(sentence: Sentence, number: int) -> list[Noun]:
    """Common nouns, but not times, which are no topic. A compound that WordNet has ("legal aid") is one."""
    wordnet, nouns = load_wordnet(), list[Noun]()
    for at in sentence.word_positions:
        if sentence.tags[at] in ("NN", "NNS") and sentence.words[at][0].isalpha():
            lemma = noun_lemma(sentence, at)
            modified = at > 0 and sentence.heads[at - 1] == at
            if modified and (compound := f"{sentence.words[at - 1]}_{lemma}") in wordnet:
                lemma = compound
                if nouns and nouns[-1].at == at - 1:
                    nouns.pop()
            if not any(wordnet.category(synset) == TIME for synset, _ in _senses(lemma)[:1]):
                nouns.append(Noun(number, at, lemma))
    return nouns


@lru_cache(maxsize=50_000)
def _senses(lemma: str) -> Senses:
    wordnet = load_wordnet()
    return [(synset, wordnet.hypernyms(synset)) for synset in wordnet.senses(lemma)[:_MOST_SENSES]]


def _relations(
    nouns: Sequence[Noun], senses: Mapping[str, Senses]
) -> Iterator[tuple[tuple[str, int], tuple[str, int], float]]:
    """Pairs of a lemma and a synset, with the weight of their relation."""
    # By synset, the latest noun that may mean it, and the latest that may mean a kind of it.
    meaning: dict[int, tuple[Noun, int]] = {}
    below: dict[int, tuple[Noun, int]] = {}
    for noun in nouns:
        for synset, hypernyms in senses[noun.lemma]:
            found = [(meaning.get(synset), _SYNONYM), (below.get(synset), _HYPERNYM)]
            for above in hypernyms:
                found += [(meaning.get(above), _HYPERNYM), (below.get(above), _SIBLING)]
            for latest, weights in found:
                if latest and latest[0].lemma != noun.lemma:
                    apart = noun.sentence - latest[0].sentence
                    if weight := weights[(apart > 1) + (apart > 3)]:
                        yield (noun.lemma, synset), (latest[0].lemma, latest[1]), weight
        for synset, hypernyms in senses[noun.lemma]:
            meaning[synset] = noun, synset
            below.update(dict.fromkeys(hypernyms, (noun, synset)))
