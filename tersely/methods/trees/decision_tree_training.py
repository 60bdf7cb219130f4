"""Train a `decision-tree` model: replay each pair's actions, and fit a tree to their states."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from tersely.decoders.shift_reduce import NONE, act, describe, start_state
from tersely.methods.training import Trained, TrainingRun
from tersely.methods.trees.actions import FEATURES, NUMERIC, encode_actions, encode_input, read_actions
from tersely.methods.trees.decision_tree import SCHEMA
from tersely.methods.trees.learning import Derivations
from tersely.methods.trees.store import SUMMARY, Summary, encode_table
from tersely.trees.derivation import Derivation

SMALLEST_LEAF = 10
MOST_LEAVES = 3000
RAREST_VALUE = 25  # of a feature, that a node may ask about

_RARE = -2


class Cases:
    """Each state that the machine passed through, and its action. Names get their codes as they are met."""

    def __init__(self, derivations: Iterable[tuple[str, Derivation]]) -> None:
        self.symbols: dict[str, int] = {}
        self.actions: dict[str, int] = {"SHIFT": 0}
        self._table = encode_actions(["SHIFT"], self._symbol)
        features, choices = zip(*(self._replay(*pair) for pair in derivations), strict=True)
        self.features, self.choices = np.concatenate(features), np.concatenate(choices)

    def _symbol(self, name: str) -> int:
        return self.symbols.setdefault(name, len(self.symbols))

    def _action(self, name: str) -> int:
        if name not in self.actions:
            self.actions[name] = len(self.actions)
            self._table = np.vstack([self._table, encode_actions([name], self._symbol)])
        return self.actions[name]

    def _replay(self, style: str, derivation: Derivation) -> tuple[NDArray[np.int32], list[int]]:
        tree, nodes = encode_input(derivation.long, style, self._symbol, self._action)
        steps = [
            (self._action(name), nodes.index(node) if node else NONE)
            for name, node in read_actions(derivation)
        ]
        features = np.empty((len(steps), len(FEATURES)), np.int64)
        state, stack = start_state(), np.empty((len(steps), 3), np.int64)
        for step, (action, node) in enumerate(steps):
            describe(state, stack, tree, features[step])
            act(state, stack, step, tree, self._table, action, node)
        return features.astype(np.int32), [action for action, _ in steps]


def fit(cases: Cases, seed: int) -> pa.Table:
    actions, symbols = list(cases.actions), list(cases.symbols)
    drops = np.array([name.startswith("DROP") for name in actions])[cases.choices]
    columns, orders = cases.features.astype(np.float32, order="F"), {}
    for at, feature in enumerate(FEATURES):
        if feature not in NUMERIC:
            columns[:, at], orders[feature] = _rank(cases.features[:, at], drops)
    classifier = DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=SMALLEST_LEAF, max_leaf_nodes=MOST_LEAVES, random_state=seed
    )
    tree = classifier.fit(columns, cases.choices).tree_

    counts = np.rint(tree.value[:, 0] * tree.n_node_samples[:, None]).astype(np.int64)
    rows: list[dict[str, Any]] = []
    for node, (low, high) in enumerate(zip(tree.children_left, tree.children_right, strict=True)):
        if low < 0:
            seen = np.flatnonzero(counts[node])
            names = [actions[at] for at in classifier.classes_[seen]]
            rows.append({"actions": names, "counts": counts[node, seen]})
            continue
        feature, bound = FEATURES[tree.feature[node]], int(tree.threshold[node])
        row = {"feature": feature, "yes": low, "no": high, "actions": [], "counts": []}
        if feature in NUMERIC:
            rows.append(row | {"at_most": bound})
            continue
        values = orders[feature][: bound + 1]
        if _RARE in values:  # rare and new values can't be listed, so they must answer no
            values, row["yes"], row["no"] = orders[feature][bound + 1 :], high, low
        names = actions if feature.startswith("action") else symbols
        rows.append(row | {"values": [None if value == NONE else names[value] for value in values]})
    return pa.Table.from_pylist(rows, SCHEMA)


def _rank(values: NDArray[np.int32], drops: NDArray[np.bool_]) -> tuple[NDArray[np.intp], list[int]]:
    """scikit-learn splits only on numbers, so a feature's values are ordered by how often a DROP follows."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    distinct, codes = np.unique(np.where(counts[codes] < RAREST_VALUE, _RARE, values), return_inverse=True)
    order = np.argsort(np.bincount(codes, drops) / np.bincount(codes), kind="stable")
    return np.argsort(order)[codes], distinct[order].tolist()


def train(run: TrainingRun) -> Trained:
    derivations = Derivations(run)
    cases = Cases(derivations)
    run.report("Fitting the decision tree", 0, 1)
    decisions = fit(cases, run.seed % 2**32)
    summary = Summary({}, derivations.tallies)
    record = summary.record | {"actions": len(cases.choices), "nodes": len(decisions)}
    return Trained({"decisions.parquet": encode_table(decisions), SUMMARY: summary.encode()}, record)
