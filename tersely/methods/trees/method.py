"""The part of compressing that the tree methods share: the tree, and the length when there is no budget."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.frontier import Frontier
from tersely.methods.method import Method, Proposal, Setup
from tersely.methods.trees.store import read_summary
from tersely.syntax.sentence import Sentence
from tersely.trees.tree import Tree
from tersely.trees.treebank import load_treebank

# What a word more or less than the usual length costs, against how awkward that length is.
_CHARGE_A_WORD = 0.4

Costs = NDArray[np.int64]
Decoded = tuple[Frontier, int]


class TreeMethod(Method):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        assert setup.model is not None
        self.model = setup.model
        self._slope, self._intercept = read_summary(setup.model).length_line(setup.style)
        self._treebank = load_treebank(setup.options["trees"] or None)

    @abstractmethod
    def decode(self, sentence: Sentence, tree: Tree, clauses: Sequence[Clause], costs: Costs) -> Decoded:
        """The frontier, and the row that the method's paper would output."""

    def usual_words(self, sentence: Sentence) -> float:
        """What the training pairs of this style keep of a sentence so long."""
        return self._slope * len(sentence.word_positions) + self._intercept

    def propose(self, sentence: Sentence, clauses: Sequence[Clause], costs: Costs) -> Proposal:
        frontier, papers_choice = self.decode(sentence, self._treebank.tree_of(sentence), clauses, costs)
        # A unit that stays at most lengths is one that the model wants.
        chances = frontier.masks.mean(0)
        if not self.setup.guards:
            return Proposal(frontier, papers_choice, chances)
        distances = np.abs(frontier.masks[:, sentence.word_positions].sum(1) - self.usual_words(sentence))
        charges = _CHARGE_A_WORD * distances + frontier.strain() + frontier.penalties
        return Proposal(frontier, int(charges.argmin()), chances)
