"""The `decision-tree` method (Knight and Marcu 2002): a decision tree picks each action of a rewriting.

The paper takes the most probable action, and so has no say in the length. A beam over the leaves'
probabilities gives a compression of each length.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.shift_reduce import NONE, Input, Policy, decode_actions, decode_greedily
from tersely.methods.method import Setup
from tersely.methods.model_folder import ModelFolder
from tersely.methods.trees.actions import FEATURES, NUMERIC, encode_actions, encode_input
from tersely.methods.trees.method import Costs, Decoded, TreeMethod
from tersely.methods.trees.store import read_table
from tersely.schemas.tables import versioned
from tersely.syntax.sentence import Sentence
from tersely.trees.tree import Tree

PARENT_COUNT = 10.0  # a node's actions are smoothed with this many drawn from its parent's
SCALE = 0.3  # from log-probabilities to the scale of the guards' penalties

# A row is a node, after its parent. It asks whether a feature is among some values, or at most a number;
# or it is a leaf, with the actions seen there.
SCHEMA = versioned(
    "decisions",
    [
        pa.field("feature", pa.string()),
        pa.field("values", pa.list_(pa.string())),
        pa.field("at_most", pa.int64()),
        pa.field("yes", pa.int64()),
        pa.field("no", pa.int64()),
        pa.field("actions", pa.list_(pa.string())),
        pa.field("counts", pa.list_(pa.int64())),
    ],
)
_NEW_SYMBOL = -2
_LEAST_CHANCE = 1e-6


class Classifier:
    def __init__(self, table: pa.Table) -> None:
        nodes = table.to_pylist()
        seen = {action for node in nodes for action in node["actions"]}
        self.names = ["SHIFT", *sorted(seen - {"SHIFT"}), "DROP"]  # the last is any DROP that was never seen
        self._actions = {name: code for code, name in enumerate(self.names)}
        self._symbols: dict[str, int] = {}

        def symbol(name: str) -> int:
            return self._symbols.setdefault(name, len(self._symbols))

        actions = encode_actions(self.names, symbol)
        tests = np.full((len(nodes), 3), NONE)
        counts = np.zeros((len(nodes), len(self.names)))
        accepted: dict[int, Sequence[int]] = {}
        for number, node in reversed(list(enumerate(nodes))):
            if (feature := node["feature"]) is None:
                counts[number, [self._actions[name] for name in node["actions"]]] = node["counts"]
                continue
            tests[number] = FEATURES.index(feature), node["yes"], node["no"]
            counts[number] = counts[node["yes"]] + counts[node["no"]]
            if feature in NUMERIC:
                accepted[number] = range(node["at_most"] + 1)
            else:
                code = self._actions.__getitem__ if feature.startswith("action") else symbol
                accepted[number] = [NONE if value is None else code(value) for value in node["values"]]
        # The last two columns are for NONE and for a new symbol.
        width = max(len(self._symbols), len(self.names), *map(len, accepted.values())) + 2
        answers = np.zeros((len(nodes), width), bool)
        for number, values in accepted.items():
            answers[number, values] = True

        chances = _smooth(counts, tests)
        scores = (SCALE * np.log(chances.clip(_LEAST_CHANCE))).astype(np.float32)
        favourites = [np.where(actions[:, 0] == kind, chances, -1).argmax(1) for kind in range(4)]
        self.policy = Policy(tests, answers, scores, np.stack(favourites, 1), actions)

    def encode(self, tree: Tree, style: str) -> Input:
        unseen = len(self.names) - 1
        return encode_input(
            tree,
            style,
            lambda name: self._symbols.get(name, _NEW_SYMBOL),
            lambda name: self._actions.get(name, unseen),
        )[0]


def _smooth(counts: NDArray[np.float64], tests: NDArray[np.int64]) -> NDArray[np.float64]:
    chances = np.full(counts.shape, 1 / counts.shape[1])  # each node's prior, until its turn
    for node, (feature, yes, no) in enumerate(tests.tolist()):
        chances[node] = (counts[node] + PARENT_COUNT * chances[node]) / (counts[node].sum() + PARENT_COUNT)
        if feature != NONE:
            chances[yes] = chances[no] = chances[node]
    return chances


@lru_cache(maxsize=4)
def _load(model: ModelFolder) -> Classifier:
    return Classifier(read_table(model))


class DecisionTree(TreeMethod):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._classifier = _load(self.model)

    def decode(self, sentence: Sentence, tree: Tree, clauses: Sequence[Clause], costs: Costs) -> Decoded:
        encoded, policy = self._classifier.encode(tree, self.setup.style), self._classifier.policy
        frontier = decode_actions(encoded, policy, costs, clauses)
        if self.setup.guards:  # the paper's choice isn't used
            return frontier, 0
        return frontier, int(np.abs(frontier.costs - decode_greedily(encoded, policy) @ costs).argmin())
