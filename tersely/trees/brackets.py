"""Compare converted trees with a treebank's, by their brackets."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from tersely.syntax.parser import Parser
from tersely.syntax.sentence import Sentence
from tersely.trees.conversion import from_dependencies
from tersely.trees.tree import Tree
from tersely.trees.treebank import fit_tree, read_tree


def count_brackets(bracketed: Sequence[str], parser: Parser) -> Counter[str]:
    """How many brackets each side has, and how many match: in span, in label too, and in head word too."""
    golds = [read_tree(one) for one in bracketed]
    texts = [" ".join(token.word for token in gold.leaves()) for gold in golds]
    counts: Counter[str] = Counter()
    for gold, sentences in zip(golds, parser.parse(texts, pretokenized=True), strict=True):
        if len(sentences) != 1:
            continue
        (sentence,) = sentences
        ours, theirs = (
            _brackets(tree, sentence) for tree in (from_dependencies(sentence), fit_tree(gold, sentence))
        )
        counts.update(sentences=1, ours=len(ours), theirs=len(theirs))
        for name, size in (("unlabelled", 2), ("labelled", 3), ("same_head", 4)):
            counts[name] += (
                Counter(one[:size] for one in ours) & Counter(one[:size] for one in theirs)
            ).total()
    return counts


def _brackets(tree: Tree, sentence: Sentence) -> list[tuple[int, int, str, str]]:
    words = sentence.word_positions
    found = [
        (bisect_left(words, node.start), bisect_left(words, node.end), node.label, node.word)
        for node in tree.phrases()[:-1]
    ]
    return [one for one in found if one[0] < one[1]]
