"""What a decoder asks of a language model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Container, Sequence

import numpy as np
import pyarrow as pa

from tersely.language_model.ngrams import END, START, UNKNOWN, Reals

LN_10 = math.log(10)


class LanguageModel(ABC):
    """Shared by threads. Scores are natural logarithms.

    `words` are a sentence's words in lower case, without its marks: `Sentence.words` at `word_positions`.
    In the tables, position 0 is the start, 1 to n are the words, and n + 1 is the end. An entry that no
    subsequence uses is -inf.
    """

    def __init__(self, frequencies: pa.Table, fingerprint: str) -> None:
        self.fingerprint = fingerprint
        counts = frequencies["count"].to_pylist()
        self._counts: dict[str, int] = dict(zip(frequencies["word"].to_pylist(), counts, strict=True))
        self.total_words: int = max(sum(counts), 1)

    @abstractmethod
    def bigrams(self, words: Sequence[str]) -> Reals:
        """[j, k] is log P(k | j), for j < k."""

    @abstractmethod
    def trigrams(self, words: Sequence[str]) -> Reals:
        """[i, j, k] is log P(k | i, j), for i < j < k. [0, 0, k] is log P(k | start)."""

    @abstractmethod
    def score(self, words: Sequence[str]) -> float:
        """log P of the whole sentence and its end, at the model's full order."""

    def frequencies(self, words: Sequence[str]) -> Reals:
        """Each word's share of the background corpus. An unseen word counts as seen once."""
        return np.array([self._counts.get(word, 1) for word in words], np.float64) / self.total_words


def respell(word: str, vocabulary: Container[str]) -> str:
    """Other toolkits' models may be cased, or all in capitals."""
    if word in (START, END):
        return UNKNOWN
    if word in vocabulary:
        return word
    return next((form for form in (word.capitalize(), word.upper()) if form in vocabulary), UNKNOWN)
