"""How much each word matters in its document: the chance that an abstract would use it.

A logistic model over position and recurrence. benchmarks/fit_importance.py fits it.
"""

import json
import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tersely.methods.model_folder import SHIPPED, ModelFolder, open_model
from tersely.syntax.sentence import Sentence

WEIGHTS = "weights.json"
_CONTENT_TAGS = ("NN", "VB", "JJ", "CD", "RB")
_AUXILIARIES = frozenset("am are be been being did do does had has have is said says was were".split())
_PERSONAL = frozenset("i me my we our us you your i'm i've we're it's that's don't".split())

WORD_FEATURES = ("content", "noun", "number", "recurrence", "earlier_mentions", "first_mention", "in_opening")
SENTENCE_FEATURES = (
    "position",
    "share",
    "first",
    "length",
    "centrality",
    "novelty",
    "personal",
    "quoted",
    "open",
)
FEATURES = (*WORD_FEATURES, *SENTENCE_FEATURES, "document_length")


def describe(sentences: Sequence[Sentence]) -> NDArray[np.float32]:
    """A row of FEATURES for each word of the document."""
    stems = [[stem(sentence, at) for at in sentence.word_positions] for sentence in sentences]
    counts = Counter(one for own in stems for one in own if one)
    opening = {one for own in stems[:2] for one in own if one}
    total = sum(map(len, stems))
    table = np.zeros((total, len(FEATURES)), np.float32)
    table[:, -1] = math.log(min(max(total, 100), 3000))
    seen: Counter[str] = Counter()
    done = 0
    for sentence, own in zip(sentences, stems, strict=True):
        if not own:
            continue
        rows = []
        for at, one in zip(sentence.word_positions, own, strict=True):
            if not one:
                rows.append((0.0,) * len(WORD_FEATURES))
                continue
            tag, earlier = sentence.tags[at], seen[one]
            seen[one] += 1
            recurrence = math.log(min(counts[one], 30))
            is_noun, is_number = tag[0] == "N", tag == "CD"
            rows.append(
                (1, is_noun, is_number, recurrence, math.log1p(min(earlier, 30)), not earlier, one in opening)
            )
        block = table[done : done + len(own)]
        block[:, : len(WORD_FEATURES)] = rows
        content, _, _, recurrences, _, firsts, _ = block[:, : len(WORD_FEATURES)].sum(0).tolist()
        block[:, len(WORD_FEATURES) : -1] = (
            # News articles, on which this is fitted, say nothing of what lies further in.
            math.log(20 + min(done, 2000)),
            done / total,
            done == 0,
            math.log(len(own)),
            recurrences / (content + 1),
            firsts / (content + 1),
            not _PERSONAL.isdisjoint(sentence.words),
            '"' in sentence.words or "'" in sentence.words,
            not sentence.closing_marks,
        )
        done += len(own)
    return table


def stem(sentence: Sentence, at: int) -> str:
    """Empty for a function word."""
    word = sentence.words[at]
    if not sentence.tags[at].startswith(_CONTENT_TAGS) or word in _AUXILIARIES:
        return ""
    return word.removesuffix("'s").removesuffix("s")[:7] or word


@cache
def load_model() -> tuple[ModelFolder, NDArray[np.float64], float]:
    model = open_model(SHIPPED / "importance")
    weights = json.loads(model.read(WEIGHTS))
    return model, np.array([weights[name] for name in FEATURES]), weights["intercept"]


def weigh(sentences: Sequence[Sentence]) -> list[NDArray[np.float64]]:
    """The importance of each unit of each sentence. A mark has none."""
    _, weights, intercept = load_model()
    chances = 1 / (1 + np.exp(-(describe(sentences) * weights).sum(1) - intercept))
    weighed, done = [], 0
    for sentence in sentences:
        own = np.zeros(len(sentence))
        own[sentence.word_positions] = chances[done : done + len(sentence.word_positions)]
        weighed.append(own)
        done += len(sentence.word_positions)
    return weighed
