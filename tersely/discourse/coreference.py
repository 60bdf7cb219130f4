"""Resolve mentions to entities, with a log-linear model that ranks each one's candidate antecedents.

benchmarks/fit_coreference.py fits it, on the likelihood of choosing any mention of the right entity.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tersely.discourse.antecedents import Candidates, describe, find_candidates, tabulate
from tersely.discourse.mentions import Mention, Sort
from tersely.methods.model_folder import SHIPPED, ModelFolder, open_model
from tersely.syntax.sentence import Sentence

WEIGHTS = "weights.json"
_AT_ONCE = 2000  # mentions, whose pairs' features are in memory together
_LEAST_CHANCE = 0.01
_GENDERS = (Sort.MALE, Sort.FEMALE)
# Chosen on GUM's dev split. The likeliest reading alone would leave too many mentions on their own.
_NEW_WEIGHT = 0.35

# By feature: [form of the anaphor, value]
Weights = Mapping[str, NDArray[np.float64]]


class Resolution(NamedTuple):
    """For each mention."""

    entities: list[int]  # numbered in the order of their first mentions
    # For a pronoun, the chance that it goes back to each name or noun phrase, through any other pronouns.
    sources: list[dict[int, float]]


@cache
def load_model() -> tuple[ModelFolder, Weights]:
    model = open_model(SHIPPED / "coreference")
    return model, {name: np.array(rows) for name, rows in json.loads(model.read(WEIGHTS)).items()}


def resolve(
    mentions: Sequence[Mention], sentences: Sequence[Sentence], weights: Weights | None = None
) -> Resolution:
    """Left to right, a mention joins the entity whose mentions are likeliest together."""
    entities: list[int] = []
    sources: list[dict[int, float]] = []
    genders: list[Sort | None] = []  # of each entity
    for number, options in enumerate(_chances(mentions, sentences, weights or load_model()[1])):
        mention = mentions[number]
        gender = mention.sort if mention.sort in _GENDERS else None
        masses = defaultdict(float, {len(genders): _NEW_WEIGHT * options.pop(number, 0.0)})
        own: dict[int, float] = defaultdict(float)
        for antecedent, chance in options.items():
            if gender is not None and genders[entities[antecedent]] not in (None, gender):
                continue
            masses[entities[antecedent]] += chance
            if mention.is_pronoun:
                through = sources[antecedent] if mentions[antecedent].is_pronoun else {antecedent: 1.0}
                for source, share in through.items():
                    own[source] += chance * share
        entity = max(masses, key=masses.__getitem__)
        if entity == len(genders):
            genders.append(None)
        if gender is not None:
            genders[entity] = gender
        entities.append(entity)
        sources.append({source: chance for source, chance in own.items() if chance >= _LEAST_CHANCE})
    return Resolution(entities, sources)


def _chances(
    mentions: Sequence[Mention], sentences: Sequence[Sentence], weights: Weights
) -> Iterator[dict[int, float]]:
    """For each mention, its likely candidates."""
    table, candidates = tabulate(mentions, sentences), find_candidates(mentions)
    for first in range(0, len(mentions), _AT_ONCE):
        numbers = np.arange(first, min(first + _AT_ONCE, len(mentions)) + 1)
        starts = candidates.anaphors.searchsorted(numbers)
        pairs = Candidates(*(side[starts[0] : starts[-1]] for side in candidates))
        forms = table["form"][pairs.anaphors]
        scores = np.zeros(len(forms))
        for name, feature in describe(mentions, table, pairs).items():
            scores += weights[name][forms, feature.values]
        odds = np.exp(scores)
        chances = odds / np.add.reduceat(odds, starts[:-1] - starts[0])[pairs.anaphors - first]
        likely = chances >= _LEAST_CHANCE
        antecedents, kept = pairs.antecedents[likely].tolist(), chances[likely].tolist()
        for start, end in pairwise(pairs.anaphors[likely].searchsorted(numbers).tolist()):
            yield dict(zip(antecedents[start:end], kept[start:end], strict=True))
