"""The `discourse-tree` method (Daumé and Marcu 2002): the noisy channel, over a tree of discourse and syntax.

The source multiplies bigrams, a PCFG of syntax and a PCFG of discourse. The channel adds constituents, and
whole discourse units. No score reaches across a sentence's edge but through the tree, so each sentence is
decoded at every length, and the tree above the sentences then takes the best of those.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import groupby

import numpy as np

from tersely.budget import Measure
from tersely.constraints import Clause
from tersely.decoders.document_tree import Array, pack, score_lengths
from tersely.decoders.knapsack import Options
from tersely.discourse.analysis import group_documents
from tersely.discourse.rst.alignment import Analysis, Edu, fit, load_rst_trees
from tersely.discourse.rst.channel import IN_SENTENCE, DiscourseChannel, load_channel
from tersely.discourse.rst.parser import find_parser, load_rst_parser
from tersely.discourse.rst.tree import MULTINUCLEAR, NUCLEUS_LAST, Join, RstTree, concatenate
from tersely.document import Document
from tersely.guards.links import Link
from tersely.methods.method import Setup
from tersely.methods.trees.method import Costs, Decoded
from tersely.methods.trees.noisy_channel import SCALE, NoisyChannel
from tersely.methods.trees.tree_sharing import share_over_tree
from tersely.sharing import Offer
from tersely.syntax.sentence import Sentence
from tersely.syntax.units import Kind
from tersely.trees.tree import Tree, phrase

LENGTH_POWER = 1.2
# With guards, for a satellite that stays without its nucleus. A unit of log-probability then counts as much
# as an average word's importance. Both were chosen on GUM's dev split.
BARE_SATELLITE_CHARGE = 3.0


class DiscourseTree(NoisyChannel):
    reads_whole = True
    _models: DiscourseChannel

    def __init__(self, setup: Setup) -> None:
        self._rst = find_parser(setup.options["rst_parser"])
        super().__init__(setup)
        self._given = load_rst_trees(setup.options["rst"]) if setup.options["rst"] else None
        self._parser = load_rst_parser(self._rst)
        self._sentences: list[Sentence] = []
        self._tree = RstTree(0, [])  # over them
        self._inner: dict[Sentence, Analysis] = {}
        self._growth: dict[Sentence, float] = {}

    def _load_models(self) -> DiscourseChannel:
        return load_channel(self._rst, self.model, self.setup.style)

    def within(self, documents: Sequence[Document]) -> "DiscourseTree":
        method = copy(self)
        method._sentences, method._inner, method._growth = [], {}, {}
        trees = []
        for parts in group_documents(documents):
            if sentences := [sentence for part in parts for sentence in part.sentences]:
                edus, tree = analysis = self._analyse(parts, sentences)
                trees.append(tree.merge([edu.sentence for edu in edus]))
                method._sentences += sentences
                if self.setup.options["leaves"] == "clauses":
                    method._inner |= zip(sentences, split_by_sentence(analysis), strict=True)
        method._tree = concatenate(trees)
        return method

    def _analyse(self, parts: Sequence[Document], sentences: Sequence[Sentence]) -> Analysis:
        if self._given is None:
            return self._parser.parse(sentences)
        return fit(
            self._given.find(" ".join(part.text for part in parts)),
            [(one.text, one.sentences) for one in parts],
        )

    def decode(self, sentence: Sentence, tree: Tree, clauses: Sequence[Clause], costs: Costs) -> Decoded:
        if (inner := self._inner.get(sentence)) and inner.tree.joins:
            tree = graft(tree, sentence, inner, self._models)
        if self._sentences and not self.setup.guards:
            self._growth[sentence] = SCALE * self._models.growth(tree)[tree]
        return super().decode(sentence, tree, clauses, costs)

    def allow(self, offers: Sequence[Offer]) -> int:
        sentences = [offer.sentence for offer in offers if offer.sentence]
        if self.setup.guards:
            return round(sum(np.clip(self.usual_words(one), 1, len(one.word_positions)) for one in sentences))
        tree, outcomes = self._over(offers)
        options = [Options(offer.costs, offer.values) for offer in self._as_in_paper(offers)]
        required = [offer.required for offer in offers]
        kept = SCALE * (outcomes[:, :3] - outcomes[:, 3:])
        lengths, scores = score_lengths(pack(list(tree.children()), kept.tolist(), options, required))
        scores += sum(self._growth[one] for one in sentences) + SCALE * outcomes[:, 3].sum()
        return int(lengths[(scores / np.maximum(lengths, 1) ** LENGTH_POWER).argmax()])

    def share(
        self, offers: Sequence[Offer], links: Sequence[Link], allowance: int, measure: Measure
    ) -> list[int]:
        tree, outcomes = self._over(offers)
        # Scores are taken against dropping everything, which leaves the PCFG to grow the whole tree.
        kept = outcomes[:, :3] - outcomes[:, 3:]
        if self.setup.guards:
            for scores, join in zip(kept, tree.joins, strict=True):
                if join.nuclearity != MULTINUCLEAR:
                    scores[int(join.nuclearity != NUCLEUS_LAST)] -= BARE_SATELLITE_CHARGE
            return share_over_tree(tree, kept, offers, links, allowance, measure, True)
        return share_over_tree(
            tree, SCALE * kept, self._as_in_paper(offers), links, allowance, measure, False
        )

    def _over(self, offers: Sequence[Offer]) -> tuple[RstTree, Array]:
        """The tree over the offers' sentences, and each join's outcomes."""
        places = {offer.sentence: place for place, offer in enumerate(offers)}
        tree = self._tree.merge([places.get(sentence) for sentence in self._sentences])
        return tree, np.array([self._models.outcomes(join) for join in tree.joins]).reshape(-1, 4)

    def _as_in_paper(self, offers: Sequence[Offer]) -> list[Offer]:
        return [
            replace(one, values=one.scores - self._growth[one.sentence]) for one in offers if one.sentence
        ]


def split_by_sentence(analysis: Analysis) -> list[Analysis]:
    """Each sentence's EDUs, and the tree over them. In a user's tree a relation may cross a sentence's edge;
    it then holds between the parts that lie inside."""
    edus, tree = analysis
    firsts = [next(own) for _, own in groupby(range(len(edus)), lambda at: edus[at].sentence)]
    ends = [*firsts[1:], len(edus)]
    inside: list[list[Join]] = [[] for _ in firsts]
    for join in tree.joins:
        first, end = firsts[edus[join.split].sentence], ends[edus[join.split].sentence]
        if join.split > first:
            edges = (max(join.start, first) - first, join.split - first, min(join.end, end) - first)
            inside[edus[join.split].sentence].append(Join(*edges, join.nuclearity, join.relation))
    return [
        Analysis(edus[first:end], RstTree(end - first, joins))
        for first, end, joins in zip(firsts, ends, inside, strict=True)
    ]


def graft(syntax: Tree, sentence: Sentence, inner: Analysis, models: DiscourseChannel) -> Tree:
    """The sentence's discourse tree, with each EDU's part of the syntax tree under it."""
    # The closing marks hang from the root, so that the last EDU can go without them.
    end = len(sentence)
    while sentence.units[end - 1].kind is not Kind.WORD:
        end -= 1
    nodes = [_part(syntax, edu._replace(end=min(edu.end, end))) for edu in inner.edus]
    for join, children in zip(inner.tree.joins, inner.tree.children(), strict=True):
        labels = models.sides(IN_SENTENCE, join)
        sides = [phrase(label, [nodes[child]], 0) for label, child in zip(labels, children, strict=True)]
        nodes.append(phrase(IN_SENTENCE, sides, int(join.nuclearity == NUCLEUS_LAST)))
    return phrase(syntax.label, [nodes[-1], *syntax.leaves()[end:]], 0)


def _part(syntax: Tree, edu: Edu) -> Tree:
    """The smallest phrase that holds an EDU, less all that lies outside it."""
    parts: dict[Tree, Tree] = {}
    for node in syntax.bottom_up():
        if edu.start <= node.start and node.end <= edu.end:
            parts[node] = node
        elif own := [parts[child] for child in node.children if child in parts]:
            parts[node] = phrase(node.label, own, 0) if len(own) > 1 else own[0]
    return parts[syntax]
