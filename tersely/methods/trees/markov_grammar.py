"""The `markov-grammar` method (Galley and McKeown 2007): the most probable deletion of each length.

P(compression | sentence) is the product of its rules' probabilities. `markov_rules` has their factors.
"""

from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.forest import Forest, decode_forest
from tersely.methods.method import Setup
from tersely.methods.model_folder import ModelFolder
from tersely.methods.training import Trained, TrainingRun
from tersely.methods.trees.learning import Derivations
from tersely.methods.trees.markov_rules import (
    ALL,
    HEAD,
    Context,
    History,
    Markovization,
    count_rules,
    outward,
    whole_rule,
)
from tersely.methods.trees.method import Costs, Decoded, TreeMethod
from tersely.methods.trees.store import (
    SUMMARY,
    Summary,
    encode_table,
    read_summary,
    read_table,
    style_weights,
)
from tersely.methods.trees.witten_bell import WittenBell
from tersely.syntax.sentence import Sentence
from tersely.trees.tree import Tree

# Chosen on the dev sets.
DIVERSITY = 5.0
OTHER_STYLE = 0.1
SCALE = 0.5  # from log-probabilities to the scale of the guards' penalties

_SUREST = 1e-9


class Grammar:
    def __init__(self, rules: pa.Table, markovization: Markovization, style: str) -> None:
        self.markovization = markovization

        def smooth(own: pa.Table, columns: list[str]) -> WittenBell:
            weights = style_weights(own, style, OTHER_STYLE)
            kept, dropped = (own[name].to_numpy() * weights for name in ("kept", "dropped"))
            return WittenBell([own[name] for name in columns], kept, dropped, DIVERSITY)

        self.heads = smooth(rules.filter(pc.field("side") == HEAD), markovization.head_columns)
        self.modifiers = smooth(rules.filter(pc.field("side") != HEAD), markovization.modifier_columns)
        self._seen = set(rules["whole_rule"].to_pylist()) if markovization.siblings == ALL else set()

    def forest(self, tree: Tree) -> tuple[Forest, NDArray[np.float64]]:
        """Every compression of the tree, and the log-probability of each arc."""
        forest = Forest(tree.end)
        numbers: dict[Tree, int] = {}
        heads: dict[int, Context] = {}  # by the state that the two arcs leave
        modifiers: dict[int, Context] = {}
        start: History = ()

        def move(phrase: Tree, order: list[int], step: int, history: History, keep: bool) -> History:
            if keep and step:
                modifiers[forest.state] = self.markovization.modifier_context(phrase, order[step], history)
            elif keep:
                heads[forest.state] = self.markovization.head_context(phrase)
            return self._remember(phrase, order[step], step, (*history, keep))

        for phrase in tree.phrases():
            order = outward(phrase)
            children = [numbers.get(phrase.children[at], phrase.children[at].start) for at in order]
            if len(order) > 1:
                numbers[phrase] = forest.add_phrase(children, start, partial(move, phrase, order))
            elif phrase.parent:
                numbers[phrase] = children[0]
            else:  # the root needs a step of its own
                forest.add_phrase(children, (), lambda *_: ())
        # An only child's arcs score nothing.
        scores = np.zeros((forest.state, 2))
        for contexts, model in ((heads, self.heads), (modifiers, self.modifiers)):
            chances = model.chances(list(contexts.values())).clip(_SUREST, 1 - _SUREST)
            scores[list(contexts)] = np.log([1 - chances, chances]).T
        return forest, scores.ravel()

    def _remember(self, phrase: Tree, at: int, step: int, history: History) -> History:
        """Forget what no later decision depends on, so that derivations share their states."""
        if self.markovization.siblings == ALL:
            # A history that training never saw is backed off from, and so are all that continue it.
            is_whole = len(history) == step + 1 and whole_rule(phrase, history) in self._seen
            return history if is_whole else history[:1]
        nearer = history[1:] if at else ()  # after the leftmost child, the right side starts afresh
        return (history[0], *nearer[max(len(nearer) - self.markovization.order, 0) :])


@lru_cache(maxsize=4)
def _load_grammar(model: ModelFolder, style: str) -> Grammar:
    return Grammar(read_table(model), Markovization(**read_summary(model).settings), style)


class MarkovGrammar(TreeMethod):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._grammar = _load_grammar(self.model, setup.style)

    def decode(self, sentence: Sentence, tree: Tree, clauses: Sequence[Clause], costs: Costs) -> Decoded:
        forest, scores = self._grammar.forest(tree)
        frontier = decode_forest(forest, SCALE * scores, costs, clauses)
        return frontier, int(frontier.scores.argmax())


def train(run: TrainingRun) -> Trained:
    markovization = Markovization.from_options(run.options)
    derivations = Derivations(run)
    rules = count_rules(derivations, markovization)
    summary = Summary(asdict(markovization), derivations.tallies)
    return Trained({"rules.parquet": encode_table(rules), SUMMARY: summary.encode()}, summary.record)
