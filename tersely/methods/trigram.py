"""What `word-based` and `ilp` share: a trigram model's log-probability, plus weighted terms for each word."""

import json
import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause, Constraints
from tersely.decoders.frontier import Frontier
from tersely.decoders.ngrams import reweigh, trigram_scorer
from tersely.decoders.sequence import Scorer
from tersely.document import Document
from tersely.errors import ModelError
from tersely.language_model import LanguageModel
from tersely.methods.language import language_model_for
from tersely.methods.method import Method, Setup
from tersely.methods.model_folder import ModelFolder
from tersely.methods.significance import count_words
from tersely.syntax.sentence import Sentence
from tersely.syntax.units import Kind

WEIGHTS = "weights.json"
# A model may give a word no chance at all. The whole sentence must still have a score.
_LEAST_LOG_PROBABILITY = -100.0

Reals = NDArray[np.float64]
Weights = Mapping[str, float]


class Range(NamedTuple):
    """Where tuning looks for a weight."""

    least: float
    start: float
    most: float


@dataclass(frozen=True)
class Objective:
    """One sentence's scores, before they are weighted. The trigrams' weight is named `language`."""

    trigrams: Reals  # over the words; see `LanguageModel.trigrams`
    positions: NDArray[np.int64]  # of the words among the units
    terms: dict[str, Reals]  # for each unit

    def unary(self, weights: Weights) -> Reals:
        return np.sum([weights[name] * term for name, term in self.terms.items()], axis=0)

    def scorer(self, weights: Weights) -> Scorer:
        return reweigh(self._language, weights["language"], self.unary(weights))

    def value(self, keep: Sequence[bool], clauses: Sequence[Clause], weights: Weights) -> float:
        """A compression's score, by the definition. It is -inf if a hard clause is broken."""
        words = [0, 0, *(np.flatnonzero(np.take(keep, self.positions)) + 1), len(self.positions) + 1]
        language = self.trigrams[words[:-2], words[1:-1], words[2:]].sum()
        penalties = sum(clause.penalty for clause in clauses if not clause.holds(keep))
        return float(weights["language"] * language + self.unary(weights) @ np.asarray(keep) - penalties)

    @cached_property
    def _language(self) -> Scorer:
        return trigram_scorer(self.trigrams, self.positions, len(self.terms["mark"]))


class TrigramMethod(Method):
    RANGES: ClassVar[dict[str, Range]]

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.language_model: LanguageModel = language_model_for(setup)
        self.counts: Counter[str] = Counter()  # of the document's words
        self.weights: Weights = {name: bounds.start for name, bounds in self.RANGES.items()}
        if setup.model is not None:
            self.weights = _read_weights(setup.model, setup.style, list(self.RANGES))

    def within(self, documents: Sequence[Document]) -> Self:
        reader = copy(self)
        reader.counts = count_words([sentence for document in documents for sentence in document.sentences])
        return reader

    @abstractmethod
    def terms(self, sentence: Sentence) -> dict[str, Reals]:
        """The parts of each unit's score, by the names of their weights."""

    def objective(self, sentence: Sentence) -> Objective:
        positions = np.array(sentence.word_positions, np.int64)
        trigrams = self.language_model.trigrams([sentence.words[at] for at in positions])
        np.maximum(trigrams, _LEAST_LOG_PROBABILITY, out=trigrams)
        # The language model doesn't see marks, so one weight stands in for their log-probability.
        marks = np.array([unit.kind is not Kind.WORD for unit in sentence.units], float)
        return Objective(trigrams, positions, self.terms(sentence) | {"mark": marks})

    def constrain(self, sentence: Sentence, clauses: Sequence[Clause]) -> list[Clause]:
        """All that the search must meet. With no guards to place the marks, two plain rules do."""
        placed = Constraints(clauses)
        if not self.setup.guards:
            _place_separators(sentence, placed)
            _place_enclosures(sentence, placed)
        return placed

    def least_cost(self, costs: NDArray[np.int64]) -> int:
        """The fewest words to keep when there is no budget."""
        return 0


def best_row(frontier: Frontier, least_cost: int = 0) -> int:
    """The best of those that are long enough, or else the longest."""
    first = min(int(frontier.costs.searchsorted(least_cost)), len(frontier.costs) - 1)
    return first + int(frontier.scores[first:].argmax())


def _place_separators(sentence: Sentence, constraints: Constraints) -> None:
    """A comma or the like stays exactly when the words on both sides do."""
    for before, after in pairwise(sentence.word_positions):
        for mark in range(before + 1, after):
            if sentence.units[mark].kind in (Kind.SEPARATOR, Kind.STOP):
                constraints.need(mark, before, "punctuation")
                constraints.need(mark, after, "punctuation")
                constraints.need_any((before, after), (mark,), "punctuation")


def _place_enclosures(sentence: Sentence, constraints: Constraints) -> None:
    """Brackets and quotation marks stay exactly when a word between them does."""
    for opener, closer in sentence.pairs:
        inside = [at for at in sentence.word_positions if opener < at < closer]
        if inside and opener >= 0 and closer < len(sentence):
            constraints.tie((opener, closer), "pairing")
            constraints.need_any((opener,), inside, "pairing")
            for at in inside:
                constraints.need(at, opener, "pairing")


def _read_weights(model: ModelFolder, style: str, names: list[str]) -> Weights:
    try:
        stored = json.loads(model.read(WEIGHTS))[style]
        weights = {name: float(stored[name]) for name in names}
        if not all(map(math.isfinite, weights.values())):
            raise ValueError("a weight is not finite")
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{model.path / WEIGHTS} is damaged: {error!r}. Train the model again.") from error
    return weights
