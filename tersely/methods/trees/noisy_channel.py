"""The `noisy-channel` method (Knight and Marcu 2002): the short tree most likely to have grown into this.

    P(short) * P(long | short)

The source P(short) is a PCFG times word bigrams. The channel expands each short rule to a long one, and grows
each new child with the PCFG. P(word | tag) is left out: every word pays it once, whether it stays or goes.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.forest import Forest, decode_forest
from tersely.language_model.loading import load_language_model
from tersely.methods.method import Setup
from tersely.methods.model_folder import ModelFolder
from tersely.methods.training import Trained, TrainingRun
from tersely.methods.trees.learning import Derivations
from tersely.methods.trees.method import Costs, Decoded, TreeMethod
from tersely.methods.trees.store import SUMMARY, Summary, encode_table, read_table, style_weights
from tersely.schemas.tables import versioned
from tersely.syntax.sentence import Sentence
from tersely.trees.derivation import Derivation
from tersely.trees.tree import Tree

UNSEEN_RULE = 0.01  # the count of a rule that the PCFG lacks
UNSEEN_CHILD = 0.01  # the count of an unseen expansion is this, to the power of its new children
OTHER_STYLE = 0.1
SCALE = 0.1  # from log-probabilities to the scale of the guards' penalties

# `short` is null where the phrase was dropped, or has no synchronous rule.
SCHEMA = versioned(
    "expansions",
    [
        *(pa.field(name, pa.string()) for name in ("style", "parent", "long", "short")),
        pa.field("count", pa.int64()),
    ],
)

Side = tuple[str, ...]  # a rule's right-hand side


class SourceAndChannel:
    def __init__(self, table: pa.Table, style: str) -> None:
        self._rules: dict[tuple[str, Side], float] = defaultdict(float)
        self._parents: dict[str, float] = defaultdict(float)
        self._expansions: dict[tuple[str, Side, Side], float] = defaultdict(float)
        self._expanded: dict[tuple[str, Side], float] = defaultdict(float)
        counts = table["count"].to_numpy() * style_weights(table, style, OTHER_STYLE)
        columns = (table[name].to_pylist() for name in ("parent", "long", "short"))
        for parent, long, short, count in zip(*columns, counts.tolist(), strict=True):
            sides = [tuple(side.split()) for side in (long, short) if side]
            for side in sides:
                self._rules[parent, side] += count
                self._parents[parent] += count
            if short:
                self._expansions[parent, sides[0], sides[1]] += count
                self._expanded[parent, sides[1]] += count
        self._beginnings = {
            (parent, side[:end]) for parent, side in self._rules for end in range(len(side) + 1)
        }

    def source(self, parent: str, side: Side | None) -> float:
        """log P(parent → side). None is any side that the PCFG lacks."""
        count = self._rules.get((parent, side or ()), UNSEEN_RULE)
        return math.log(count / (self._parents.get(parent, 0) + 1))

    def channel(self, parent: str, long: Side, short: Side) -> float:
        """log P(parent → long | parent → short)"""
        count = self._expansions.get((parent, long, short), 0) + UNSEEN_CHILD ** (len(long) - len(short))
        return math.log(count / (self._expanded.get((parent, short), 0) + 1))

    def growth(self, tree: Tree) -> dict[Tree, float]:
        """The PCFG's log-probability of each phrase's whole subtree."""
        growth: dict[Tree, float] = {}
        for phrase in tree.phrases():
            own = self.source(phrase.label, tuple(child.label for child in phrase.children))
            growth[phrase] = own + sum(growth.get(child, 0) for child in phrase.children)
        return growth

    def forest(self, tree: Tree) -> tuple[Forest, NDArray[np.float64]]:
        """Every compression of the tree, and the log-probability of each arc."""
        forest, scores = Forest(tree.end), []
        numbers: dict[Tree, int] = {}
        growth = self.growth(tree)
        start: Side | int = ()
        unseen_child = math.log(UNSEEN_CHILD)

        def move(phrase: Tree, long: Side, step: int, short: Side | int, keep: bool) -> Side | int:
            """The state is the short side so far. Once no rule begins with it, only its length matters."""
            if keep and isinstance(short, tuple) and (phrase.label, (*short, long[step])) in self._beginnings:
                short = (*short, long[step])
            elif keep:
                short = 1 + (len(short) if isinstance(short, tuple) else short)
            score = 0.0 if keep else growth.get(phrase.children[step], 0.0)
            if step == len(long) - 1 and isinstance(short, tuple):
                score += self.source(phrase.label, short) + self.channel(phrase.label, long, short)
            elif step == len(long) - 1 and isinstance(short, int):
                score += self.source(phrase.label, None) + unseen_child * (len(long) - short)
            scores.append(score)
            return short

        for phrase in tree.phrases():
            long = tuple(child.label for child in phrase.children)
            children = [numbers.get(child, child.start) for child in phrase.children]
            numbers[phrase] = forest.add_phrase(children, start, partial(move, phrase, long))
        return forest, np.array(scores)


@lru_cache(maxsize=4)
def _load(model: ModelFolder, style: str) -> SourceAndChannel:
    return SourceAndChannel(read_table(model), style)


class NoisyChannel(TreeMethod):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._models = self._load_models()
        self._language_model = load_language_model(setup.language_model)

    def _load_models(self) -> SourceAndChannel:
        return _load(self.model, self.setup.style)

    def decode(self, sentence: Sentence, tree: Tree, clauses: Sequence[Clause], costs: Costs) -> Decoded:
        forest, scores = self._models.forest(tree)
        words = sentence.word_positions
        bigrams = self._language_model.bigrams([sentence.words[at] for at in words])
        frontier = decode_forest(forest, SCALE * scores, costs, clauses, SCALE * bigrams, words)
        # Each word costs probability, so lengths are compared by the log-probability of a word.
        return frontier, int((frontier.scores / frontier.masks.sum(1)).argmax())


def count_expansions(derivations: Iterable[tuple[str, Derivation]]) -> pa.Table:
    counts: Counter[tuple[str, str, str, str]] = Counter()
    for style, derivation in derivations:
        keeps = {rule.phrase: rule.keep for rule in derivation.rules}
        for phrase in derivation.long.phrases():
            long = [child.label for child in phrase.children]
            short = [label for label, stays in zip(long, keeps.get(phrase, ()), strict=False) if stays]
            counts[style, phrase.label, " ".join(long), " ".join(short)] += 1
    rows = [(*key[:3], key[3] or None, count) for key, count in sorted(counts.items())]
    return pa.table(list(zip(*rows, strict=True)), schema=SCHEMA)


def train(run: TrainingRun) -> Trained:
    derivations = Derivations(run)
    expansions = count_expansions(derivations)
    summary = Summary({}, derivations.tallies)
    return Trained(
        {"expansions.parquet": encode_table(expansions), SUMMARY: summary.encode()}, summary.record
    )
