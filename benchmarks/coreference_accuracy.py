"""Score coreference on GUM, from raw text, beside the same-head baseline. It takes about 15 seconds.

    python benchmarks/coreference_accuracy.py ../shared/data/gum [--split dev]

A mention is right if it has a gold one's head. Entities of one mention are left out, as the gold layer does.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path

import numpy as np
from gum_coreference import GoldDocument, match, read_split
from scipy.optimize import linear_sum_assignment

from tersely.discourse.coreference import resolve
from tersely.discourse.mentions import Form, Mention, find_mentions
from tersely.syntax.parser import load_parser
from tersely.syntax.sentence import Sentence
from tersely.syntax.spacy_model import locate

Resolver = Callable[[list[Mention], list[Sentence]], Sequence[Hashable]]

RESOLVERS: dict[str, Resolver] = {
    "same head word": lambda mentions, _: [one.lemma for one in mentions],
    "same head word, or pronoun of the same person": lambda mentions, _: [
        one.form if one.is_pronoun else one.lemma for one in mentions
    ],
    "Tersely": lambda mentions, sentences: resolve(mentions, sentences).entities,
}


def clusters(labelled: Iterable[tuple[int, Hashable]]) -> list[set[int]]:
    members = defaultdict(set)
    for mention, entity in labelled:
        members[entity].add(mention)
    return [own for own in members.values() if len(own) > 1]


def count(key: list[set[int]], response: list[set[int]]) -> np.ndarray:
    """For MUC, B-cubed and entity CEAF: recall's numerator and denominator, then precision's."""
    shared = np.array([[len(k & r) for r in response] for k in key]).reshape(len(key), len(response))
    keys, responses = np.array([len(k) for k in key]), np.array([len(r) for r in response])
    links = np.maximum(shared - 1, 0).sum()
    similarity = 2 * shared / np.add.outer(keys, responses)
    best = similarity[linear_sum_assignment(similarity, maximize=True)].sum()
    return np.array(
        [
            [links, (keys - 1).sum(), links, (responses - 1).sum()],
            [((shared**2).sum(1) / keys).sum(), keys.sum(), (shared**2 / responses).sum(), responses.sum()],
            [best, len(key), best, len(response)],
        ]
    )


def score(documents: list[GoldDocument], parses: list[list[Sentence]], resolver: Resolver) -> list[float]:
    """The three F-scores, their mean, and the share of pronouns whose latest name or noun is a right one."""
    totals, pronouns = np.zeros((3, 4)), Counter[bool]()
    for document, sentences in zip(documents, parses, strict=True):
        mentions = find_mentions(sentences)
        matched, entities = match(document, sentences, mentions), resolver(mentions, sentences)
        numbers = [-1 - at if one is None else one for at, one in enumerate(matched)]
        key = clusters(enumerate(one.entity for one in document.mentions))
        totals += count(key, clusters(zip(numbers, entities, strict=True)))
        latest: dict[Hashable, int | None] = {}
        for mention, one, entity in zip(mentions, matched, entities, strict=True):
            gold = None if one is None else document.mentions[one].entity
            if not mention.is_pronoun:
                latest[entity] = gold
            elif mention.form <= Form.THEY and gold is not None:
                pronouns[latest.get(entity) == gold] += 1
    recall, precision = totals[:, 0] / totals[:, 1], totals[:, 2] / totals[:, 3]
    scores = 2 * recall * precision / (recall + precision)
    return [*scores, scores.mean(), pronouns[True] / pronouns.total()]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("gum", type=Path)
    arguments.add_argument("--split", default="test")
    options = arguments.parse_args()
    documents = list(read_split(options.gum, options.split))
    parses = load_parser(locate()).parse([document.text for document in documents])
    print(f"{len(documents)} documents\n\n| Resolver | MUC | B³ | CEAF-e | Mean | Pronouns |\n{'|---' * 6}|")
    for name, resolver in RESOLVERS.items():
        print(f"| {name} |", " | ".join(f"{one:.3f}" for one in score(documents, parses, resolver)), "|")


if __name__ == "__main__":
    main()
