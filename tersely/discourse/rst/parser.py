"""An RST parser: cut sentences into EDUs, then shift and reduce them, in time linear in the text.

Three linear classifiers decide: where an EDU starts; whether to shift, or to reduce with which nuclearity;
and each reduction's relation. Every sentence becomes one subtree.
"""

import io
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tersely.discourse.rst.alignment import Analysis, Edu, start_of_edu
from tersely.discourse.rst.features import Leaf, Subtree, boundary_features, describe_leaves, pair_features
from tersely.discourse.rst.tree import NUCLEUS_LAST, Join, RstTree
from tersely.errors import ModelError, UsageError
from tersely.methods.model_folder import SHIPPED, ModelFolder, open_model
from tersely.syntax.sentence import Sentence

NAME = "rst"
FORMAT_VERSION = 1
WEIGHTS = "weights.npz"
CLASSIFIERS = ("boundaries", "actions", "relations")
SHIFT, STARTS = "shift", "starts"


class Classifier:
    def __init__(self, features: Sequence[str], labels: Sequence[str], weights: NDArray[np.floating]) -> None:
        """`weights` has a row for each feature, and then the bias."""
        self.labels = list(labels)
        self._rows = {feature: row for row, feature in enumerate(features)}
        self._weights = weights.astype(np.float32)

    def scores(self, features: Sequence[str]) -> list[float]:
        rows = [row for row in map(self._rows.get, features) if row is not None]
        return np.add.reduce(self._weights.take([*rows, -1], 0)).tolist()

    def best(self, features: Sequence[str]) -> str:
        return max(zip(self.scores(features), self.labels, strict=True))[1]


class RstParser:
    def __init__(self, boundaries: Classifier, actions: Classifier, relations: Classifier) -> None:
        self._boundaries, self._actions, self._relations = boundaries, actions, relations

    def parse(self, sentences: Sequence[Sentence]) -> Analysis:
        edus = self.segment(sentences)
        return Analysis(edus, self.relate(sentences, edus))

    def segment(self, sentences: Sequence[Sentence]) -> list[Edu]:
        edus = []
        for number, sentence in enumerate(sentences):
            starts = [
                start_of_edu(sentence, at)
                for at, features in zip(sentence.word_positions[1:], boundary_features(sentence), strict=True)
                if self._boundaries.best(features) == STARTS
            ]
            edus += [Edu(number, *span) for span in pairwise([0, *starts, len(sentence)])]
        return edus

    def relate(self, sentences: Sequence[Sentence], edus: Sequence[Edu]) -> RstTree:
        leaves = describe_leaves(sentences, edus)
        stack: list[Subtree] = []
        joins: list[Join] = []
        for at in range(len(leaves)):
            stack.append(Subtree(at, at + 1, at))
            while len(stack) > 1 and (join := self._reduction(leaves, *stack[-2:])):
                joins.append(join)
                stack[-2:] = [reduce(stack[-2], stack[-1], join.nuclearity)]
        return RstTree(len(leaves), joins)

    def _reduction(self, leaves: Sequence[Leaf], left: Subtree, right: Subtree) -> Join | None:
        may_shift, may_reduce = allowed(leaves, right)
        if not may_reduce:
            return None
        features = pair_features(leaves, left, right)
        scores = dict(zip(self._actions.labels, self._actions.scores(features), strict=True))
        shift = scores.pop(SHIFT, -np.inf)
        # The three reductions share one chance, so they stand against shifting together.
        if may_shift and shift > np.logaddexp.reduce(list(scores.values())):
            return None
        nuclearity = max(scores, key=scores.__getitem__)
        labels = zip(self._relations.scores(features), self._relations.labels, strict=True)
        _, label = max(pair for pair in labels if pair[1].startswith(nuclearity))
        return Join(left.start, right.start, right.end, nuclearity, label.removeprefix(f"{nuclearity} "))


def allowed(leaves: Sequence[Leaf], top: Subtree) -> tuple[bool, bool]:
    """Whether to shift, and whether to reduce, can still make each sentence a subtree."""
    starts_sentence = leaves[top.start].edge != "clause"
    ends_sentence = top.end == len(leaves) or leaves[top.end].edge != "clause"
    may_shift = top.end < len(leaves) and (starts_sentence or not ends_sentence)
    return may_shift, ends_sentence or not starts_sentence


def reduce(left: Subtree, right: Subtree, nuclearity: str) -> Subtree:
    return Subtree(left.start, right.end, (right if nuclearity == NUCLEUS_LAST else left).head, nuclearity)


def find_parser(folder: str = "") -> ModelFolder:
    """The user's model, or else the shipped one."""
    model = open_model(Path(folder).expanduser() if folder else SHIPPED / NAME)
    if model.method != NAME:
        raise UsageError(f"{model.path} is no RST parser. Give a folder that `tersely train-rst` wrote.")
    return model


@lru_cache(maxsize=2)
def load_rst_parser(model: ModelFolder) -> RstParser:
    with np.load(io.BytesIO(model.read(WEIGHTS))) as arrays:
        if (version := int(arrays["format_version"])) > FORMAT_VERSION:
            raise ModelError(
                f"{model.path / WEIGHTS} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade Tersely."
            )

        def lines(name: str) -> list[str]:
            return arrays[name].tobytes().decode().split("\n")[:-1]

        return RstParser(
            *(
                Classifier(lines(f"{name}_features"), lines(f"{name}_labels"), arrays[f"{name}_weights"])
                for name in CLASSIFIERS
            )
        )
