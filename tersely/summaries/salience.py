"""How likely an abstract is to use each word of a document, and what counts as saying the same thing.

Salience is the product of two models' chances: that of `importance`, which reads tags, and that of a network
with one hidden layer over position, recurrence and rarity. benchmarks/fit_salience.py fits the network.
"""

import json
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tersely import importance
from tersely.language_model.loading import shipped_frequencies
from tersely.methods.model_folder import SHIPPED, ModelFolder, open_model
from tersely.syntax.boundaries import dateline_length
from tersely.syntax.sentence import Sentence

WEIGHTS = "weights.json"
FEATURES = (
    *(
        "rarity",
        "content",
        "digit",
        "letters",
        "recurrence",
        "density",
        "debut",
        "in_opening",
        "pair_recurrence",
    ),
    *("place", "offset", "rarity_before", "rarity_after", "recurrence_before", "recurrence_after"),
    *("position", "rank", "share", "first", "length", "centrality", "novelty", "echo", "personal", "quoted"),
    *("reported", "anaphoric", "digits", "question", "document_length"),
)
_FUNCTION_WORDS = frozenset(
    """a about after also am an and any are as at be because been before being both but by can could did do
    does for from had has have he her here him his how i if in into is it its just may me more my no not of on
    one or our out over said say says she so some such than that the their them then there these they this
    those to told up us very was we were what when where which while who will with would you your""".split()
)
_PERSONAL = frozenset("i me my we our us you your i'm i've we're it's that's don't".split())
_ANAPHORIC = frozenset("he she they it his her their this that these but and".split())
_REPORTING = frozenset("said says told according".split())
_STEM_LETTERS = 7
_OPENING_WORDS = 60
_TYPICAL_PRODUCT = 0.012

Array = NDArray[np.float32]


class Network(NamedTuple):
    folder: ModelFolder
    hidden: Array  # [features + 1, width]; the last row is the bias
    output: Array  # [width + 1]


@lru_cache(maxsize=50_000)
def concept(word: str) -> str:
    """What two words share if they say the same thing. Empty for a function word or a mark."""
    word = word.removesuffix("'s")
    if word in _FUNCTION_WORDS or not any(map(str.isalnum, word)):
        return ""
    return word if word[0].isdigit() else word.removesuffix("s")[:_STEM_LETTERS] or word


def describe(sentences: Sequence[Sequence[str]]) -> Array:
    """A row of FEATURES for each unit, given each sentence's units in lower case."""
    words = [word.removesuffix("'s") for sentence in sentences for word in sentence]
    sizes = np.array([len(sentence) for sentence in sentences])
    starts, total = np.cumsum(sizes) - sizes, len(words)
    numbers: dict[str, int] = {}
    kinds = np.array([numbers.setdefault(concept(word) or word, len(numbers)) for word in words])
    content = np.array([bool(concept(word)) for word in words])
    rarities = _rarities()
    rarity = np.array([rarities.get(word, 1.0) for word in words])
    digit = np.array([word[:1].isdigit() for word in words])
    positions = np.arange(total)
    debuts = np.unique(kinds, return_index=True)[1][kinds]
    counts = np.bincount(kinds)[kinds]
    # News articles, on which this is fitted, say nothing of longer texts.
    recurrence = np.log(np.minimum(counts, 30)) * content
    _, pairs, pair_counts = np.unique(kinds[:-1] * total + kinds[1:], return_inverse=True, return_counts=True)
    pair_counts = np.log(np.minimum(pair_counts[pairs], 10)) * (content[:-1] | content[1:])
    offsets = positions - np.repeat(starts, sizes)

    def mean_of_content(values: NDArray[np.generic]) -> NDArray[np.float64]:
        return np.add.reduceat(values * content, starts, dtype=float) / (np.add.reduceat(content, starts) + 1)

    of_words = (
        rarity,
        content,
        digit,
        np.minimum([len(word) for word in words], 12),
        recurrence,
        np.minimum(100 * counts / max(total, 100), 5) * content,
        np.log(10 + np.minimum(debuts, 2000)),
        (debuts < _OPENING_WORDS) & content,
        np.maximum(np.append(pair_counts, 0), np.append(0, pair_counts)),
        offsets / np.repeat(sizes, sizes),
        np.log1p(offsets),
        *(np.roll(values, shift) for values in (rarity, recurrence) for shift in (1, -1)),
    )
    of_sentences = (
        np.log(20 + np.minimum(starts, 2000)),
        np.log1p(np.minimum(np.arange(len(sizes)), 80)),
        starts / total,
        starts == 0,
        np.log(sizes),
        mean_of_content(recurrence),
        mean_of_content(debuts == positions),
        mean_of_content((debuts == positions) * recurrence),  # it brings in what the text goes on about
        [not _PERSONAL.isdisjoint(sentence) for sentence in sentences],
        ['"' in sentence or "'" in sentence for sentence in sentences],
        [not _REPORTING.isdisjoint(sentence) for sentence in sentences],
        [sentence[0] in _ANAPHORIC for sentence in sentences],
        mean_of_content(digit),
        ["?" in sentence for sentence in sentences],
        np.full(len(sizes), math.log(min(max(total, 100), 3000))),
    )
    table = np.empty((total, len(FEATURES)), np.float32)
    for column, values in enumerate(of_words):
        table[:, column] = values
    for column, values in enumerate(of_sentences, len(of_words)):
        table[:, column] = np.repeat(values, sizes)
    return table


@cache
def _rarities() -> dict[str, float]:
    """From 0 for the commonest word to 1 for an unknown one."""
    table = shipped_frequencies()
    logs = np.log(table["count"].to_numpy())
    return dict(zip(table["word"].to_pylist(), (1 - logs / logs.max()).tolist(), strict=True))


@cache
def load_network() -> Network:
    folder = open_model(SHIPPED / "salience")
    weights = json.loads(folder.read(WEIGHTS))
    hidden = [weights["hidden"][name] for name in (*FEATURES, "bias")]
    return Network(folder, np.array(hidden, np.float32), np.array(weights["output"], np.float32))


def predict(sentences: Sequence[Sequence[str]]) -> list[NDArray[np.float64]]:
    """The network's chance of each unit of each sentence."""
    _, hidden, output = load_network()
    odds = np.maximum(describe(sentences) @ hidden[:-1] + hidden[-1], 0) @ output[:-1] + output[-1]
    return np.split(1 / (1 + np.exp(-odds.astype(float))), np.cumsum([len(one) for one in sentences[:-1]]))


def dateline_of(sentence: Sentence) -> int:
    """How many of its first units are a dateline, such as "LONDON (Reuters) --"."""
    return min(dateline_length(sentence.units), len(sentence) - 1) if sentence.starts_block else 0


def weigh(sentences: Sequence[Sentence]) -> list[NDArray[np.float64]]:
    """Each unit's salience, where an average word's is about 1. Marks and datelines have none."""
    firsts = [dateline_of(sentence) for sentence in sentences]
    chances = predict([sentence.words[first:] for sentence, first in zip(sentences, firsts, strict=True)])
    return [
        np.append(np.zeros(first), own) * theirs / _TYPICAL_PRODUCT
        for first, own, theirs in zip(firsts, chances, importance.weigh(sentences), strict=True)
    ]
