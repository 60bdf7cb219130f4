"""Hori and Furui's significance score: how much more a document says a noun or verb than most text does."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tersely.language_model import LanguageModel
from tersely.syntax.sentence import Sentence

_TOPIC_TAGS = ("NN", "VB")


def count_words(sentences: Iterable[Sentence]) -> Counter[str]:
    return Counter(word for sentence in sentences for word in sentence.words)


def document_frequencies(sentence: Sentence, counts: Counter[str]) -> NDArray[np.float64]:
    """1 + log f, where the papers have f: a word's score must not grow in step with its document."""
    return 1 + np.log([max(counts[word], 1) for word in sentence.words])


def significance(sentence: Sentence, counts: Counter[str], background: LanguageModel) -> NDArray[np.float64]:
    """I(w) = f log(F_A / F) for a topic word, and 0 for any other."""
    is_topic = np.zeros(len(sentence))
    for at in sentence.word_positions:
        is_topic[at] = sentence.tags[at].startswith(_TOPIC_TAGS)
    return is_topic * document_frequencies(sentence, counts) * -np.log(background.frequencies(sentence.words))
