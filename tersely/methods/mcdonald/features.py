"""McDonald's features of single words and constituents. `gaps.py` puts them together for two kept words.

A feature is a string, and its weight's slot is the string's hash. Stored models depend on both: to change a
feature, add a new one.
"""

import zlib
from collections.abc import Sequence

import numpy as np

from tersely.decoders.automaton import Array
from tersely.guards.negation import is_negation
from tersely.language_model import LanguageModel
from tersely.methods.mcdonald.gaps import FIRST_HASHED, SLOTS, UNUSED, Features
from tersely.syntax.enclosures import is_quotation_mark
from tersely.syntax.sentence import ROOT, Sentence
from tersely.trees.conversion import from_dependencies
from tersely.trees.tree import Tree

START, END = "-START-", "-END-"
_OPEN_CLASS = ("NN", "JJ", "VB", "CD", "FW")
# Brings a log-probability near the size of the other features, which MIRA's steps are sensitive to.
_LANGUAGE_SCALE, _LEAST_LOG_PROBABILITY = 0.25, -20.0


def extract(sentence: Sentence, language_model: LanguageModel | None) -> Features:
    tags = [START, *sentence.tags, END]
    around = [START, *tags, END]
    contexts = [_tag_context(*around[at : at + 3]) for at in range(len(tags))]
    described = [[], *_describe(sentence), []]
    kept = [
        [f"kept {one}" for one in (*context, *own)] + [f"{adjacent} {one}" for one in context]
        for context, own in zip(contexts, described, strict=True)
        for adjacent in ("apart", "adjacent")
    ]
    dropped = [
        [f"dropped {one}" for one in (*context, *own, *_lexical(word, tag))]
        for context, own, word, tag in zip(contexts, described, ["", *sentence.words, ""], tags, strict=True)
    ]
    nodes = [node for node in from_dependencies(sentence).top_down() if node.parent]
    return Features(
        tags=np.array([_hash(tag) for tag in tags], np.int64),
        kept=_slots(kept),
        dropped=_slots(dropped),
        spans=np.array([_spans(node) for node in nodes], np.int32),
        constituents=_slots([_constituent(node, sentence) for node in nodes]),
        partners=_bracket_partners(sentence),
        language=_language(sentence, language_model),
    )


def _tag_context(before: str, tag: str, after: str) -> list[str]:
    return [f"tag={tag}", f"left={before},{tag}", f"right={tag},{after}", f"both={before},{tag},{after}"]


def _lexical(word: str, tag: str) -> list[str]:
    return [f"verb={word}"] * tag.startswith("VB") + ["negation"] * is_negation(word)


def _describe(sentence: Sentence) -> list[list[str]]:
    """Each unit's place in the dependency tree."""
    paths = [""] * len(sentence)
    depths = [0] * len(sentence)
    for at in sentence.top_down[1:]:
        head = sentence.heads[at]
        depths[at] = depths[head] + 1
        paths[at] = paths[head] if depths[at] > 2 else f"{paths[head]}/{sentence.relations[at]}"
    described = []
    for at, (tag, relation, head) in enumerate(
        zip(sentence.tags, sentence.relations, sentence.heads, strict=True)
    ):
        parent, above = ("ROOT", "") if head == ROOT else (sentence.tags[head], sentence.relations[head])
        leaf = not sentence.children[at]
        described.append(
            [
                f"parent={parent}",
                f"arc={tag},{parent}",
                f"leaf={leaf}",
                f"arc,leaf={tag},{parent},{leaf}",
                # The paper's parser gave no labels, and its corpus was too small for words.
                f"label={relation}",
                f"label,arc={relation},{tag},{parent},{head < at}",
                f"labels={relation},{above}",
                f"label,word={relation},{_closed_class(sentence, at)}",
                f"depth={min(depths[at], 7)}",
                f"path={paths[at]}",
            ]
        )
    return described


def _closed_class(sentence: Sentence, at: int) -> str:
    return sentence.tags[at] if sentence.tags[at].startswith(_OPEN_CLASS) else sentence.words[at]


def _spans(node: Tree) -> tuple[int, int, int, int]:
    assert node.parent is not None
    return node.start + 1, node.end, node.parent.start + 1, node.parent.end


def _constituent(node: Tree, sentence: Sentence) -> list[str]:
    """For a node that is dropped whole, under one that is not."""
    assert node.parent is not None
    label, parent = node.label, node.parent.label
    siblings = [START, *(child.label for child in node.parent.children), END]
    place = node.parent.children.index(node)
    left, right = siblings[place], siblings[place + 2]
    head = node
    while head.children:
        head = head.children[head.head]
    relation, word = sentence.relations[head.start], _closed_class(sentence, head.start)
    return [
        f"node={label}",
        f"node,parent={label},{parent}",
        f"node,left={label},{left}",
        f"node,right={label},{right}",
        f"node,context={label},{parent},{left},{right}",
        # Beyond the paper, as above.
        f"node,label={label},{parent},{relation},{place == node.parent.head}",
        f"node,word={label},{parent},{word}",
        f"node,governor={relation},{node.parent.word}",
        f"node,size={label},{relation},{(node.end - node.start).bit_length()}",
    ]


def _bracket_partners(sentence: Sentence) -> Array:
    partners = np.full(len(sentence) + 2, -1, np.int32)
    for opener, closer in sentence.pairs:
        if opener >= 0 and closer < len(sentence) and not is_quotation_mark(sentence.units[opener]):
            partners[opener + 1], partners[closer + 1] = closer + 1, opener + 1
    return partners


def _language(sentence: Sentence, language_model: LanguageModel | None) -> Array:
    """log P(k | j). The model has no marks: a word after a mark is scored as after the start."""
    if language_model is None:
        return np.zeros((0, 0), np.float32)
    positions = sentence.word_positions
    bigrams = language_model.bigrams([sentence.words[at] for at in positions])
    places = np.zeros(len(sentence) + 2, np.int64)
    places[[at + 1 for at in positions]] = range(1, len(positions) + 1)
    places[-1] = len(positions) + 1
    table = np.maximum(bigrams[np.ix_(places, places)], _LEAST_LOG_PROBABILITY) * (places > 0)
    return (_LANGUAGE_SCALE * table).astype(np.float32)


def _hash(feature: str) -> int:
    return zlib.crc32(feature.encode(errors="replace"))


def _slots(rows: Sequence[list[str]]) -> Array:
    slots = np.full((len(rows), max(map(len, rows))), UNUSED, np.int32)
    for row, features in zip(slots, rows, strict=True):
        row[: len(features)] = [FIRST_HASHED + _hash(one) % (SLOTS - FIRST_HASHED) for one in features]
    return slots
