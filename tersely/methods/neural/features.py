"""What the encoder is shown of a sentence, and what it answers. Stored models depend on every list here."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tersely.methods.neural.wordpiece import WordPiece
from tersely.syntax.sentence import ROOT, Sentence

GRAPH, VOCABULARY = "encoder.onnx", "vocab.txt"

STYLES = ("edit", "headline")
# For each style and unit, the log-odds that the unit is kept: outright, and under three conditions.
OUTRIGHT, HEAD_KEPT, PREVIOUS_KEPT, PREVIOUS_DROPPED = range(4)
OUTPUTS = 4

_TAGS = (
    "$ '' , -LRB- -RRB- . : ADD AFX CC CD DT EX FW HYPH IN JJ JJR JJS LS MD NFP NN NNP NNPS NNS PDT POS PRP "
    "PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX ``"
).split()
_RELATIONS = (
    "ROOT acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp compound conj csubj "
    "csubjpass dative dep det dobj expl intj mark meta neg nmod npadvmod nsubj nsubjpass nummod oprd "
    "parataxis pcomp pobj poss preconj predet prep prt punct quantmod relcl xcomp"
).split()

# Each kind of feature has 64 rows of one table. Row 0 of a kind stands for "none" or "unknown".
KINDS = 5
FEATURE_ROWS = 64 * KINDS
_OFFSETS = np.arange(0, FEATURE_ROWS, 64, dtype=np.int32)
_TAG_IDS = {tag: index for index, tag in enumerate(_TAGS, 1)}
_RELATION_IDS = {relation: index for index, relation in enumerate(_RELATIONS, 1)}


@dataclass(frozen=True, slots=True)
class Encoded:
    pieces: NDArray[np.int32]  # [pieces]
    features: NDArray[np.int32]  # [pieces, KINDS]
    units: NDArray[np.int32]  # [units], each unit's first piece
    heads: NDArray[np.int32]  # [units], its head's first piece; the root's head is piece 0


def encode(sentence: Sentence, wordpiece: WordPiece) -> Encoded:
    heads = sentence.heads
    depths = [0] * len(sentence)
    for index in sentence.top_down[1:]:
        depths[index] = depths[heads[index]] + 1
    pieces, rows, starts = [wordpiece.first], [(0,) * KINDS], []
    for index, word in enumerate(sentence.words):
        first, last = sentence.extents[index]
        row = (
            _TAG_IDS.get(sentence.tags[index], 0),
            _RELATION_IDS.get(sentence.relations[index], 0),
            1 + min(depths[index], 12),
            1 + 2 * (last - first).bit_length() + (heads[index] > index),
            _shape(sentence.units[index].text),
        )
        split = wordpiece.split(word)
        starts.append(len(pieces))
        pieces += split
        rows += [row] * len(split)
    return Encoded(
        np.array([*pieces, wordpiece.last], np.int32),
        np.array([*rows, rows[0]], np.int32) + _OFFSETS,
        np.array(starts, np.int32),
        np.array([0 if head == ROOT else starts[head] for head in heads], np.int32),
    )


def _shape(text: str) -> int:
    first = text[0]
    return 1 if first.islower() else 2 if first.isupper() else 3 if first.isdigit() else 4
