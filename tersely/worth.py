"""What each word is worth to a shared budget: its importance, and the facts that a reader may ask for."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tersely import importance
from tersely.syntax.sentence import Sentence

# For a word's first mention, by its tag. An abstract leaves out most names and numbers, but they are the
# answers to half of the questions that people ask of a text (Rajpurkar et al. 2016, table 2).
# Chosen on GUM's paragraphs, with spans drawn in that table's mix of types standing in for answers.
NOVELTY = {"CD": 3.0, "NNP": 1.5, "NN": 1.0, "JJ": 0.5}


def value_words(sentences: Sequence[Sentence]) -> list[NDArray[np.float64]]:
    """For each unit of each sentence. The average word is worth 1, so charges mean the same in any text."""
    words = max(sum(len(sentence.word_positions) for sentence in sentences), 1)
    weights = _rescale(importance.weigh(sentences), words)
    seen: set[str] = set()
    for sentence, own in zip(sentences, weights, strict=True):
        for at in sentence.word_positions:
            if (word := sentence.words[at]) not in seen:
                seen.add(word)
                own[at] += NOVELTY.get(sentence.tags[at].removesuffix("S"), 0)
    return _rescale(weights, words)


def _rescale(weights: list[NDArray[np.float64]], total: float) -> list[NDArray[np.float64]]:
    scale = total / (sum(own.sum() for own in weights) or 1)
    for own in weights:
        own *= scale
    return weights
