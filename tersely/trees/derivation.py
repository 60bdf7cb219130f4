"""Read synchronous rules off a pair of aligned trees (Galley and McKeown 2007, section 4)."""

from collections.abc import Iterator
from dataclasses import dataclass

from tersely.trees.edit_distance import align_trees
from tersely.trees.tree import Tree


@dataclass(frozen=True, slots=True)
class Rule:
    """A phrase of the long tree, and which of its children stay."""

    phrase: Tree
    keep: tuple[bool, ...]

    def __str__(self) -> str:
        labels = [child.label for child in self.phrase.children]
        kept = [label for label, stays in zip(labels, self.keep, strict=True) if stays]
        return f"{self.phrase.label} → ({' '.join(labels)}, {' '.join(kept)})"


@dataclass(frozen=True, slots=True)
class Derivation:
    long: Tree
    short: Tree
    links: dict[Tree, Tree]
    kept: set[Tree]  # the nodes of the long tree that keep a word
    rules: list[Rule]  # for each of those phrases whose kept children are its counterpart's children
    is_complete: bool  # whether the rules derive both trees


def derive(long: Tree, short: Tree) -> Derivation:
    links = align_trees(long, short)
    kept: dict[Tree, list[Tree]] = {}  # each node that keeps a word, with its children that do
    for node in long.bottom_up():
        staying = [child for child in node.children if child in kept]
        if staying or (node in links and not node.children):
            kept[node] = staying
    links = {node: link for node, link in links.items() if node in kept}

    # An adjunction such as NP → NP CC NP leaves two long nodes over the words of one short node. The lowest
    # takes the link, and the short node is doubled for each node between that foot and its root.
    doubled: dict[Tree, Tree] = {}
    for node in long.top_down():
        if node in kept and node not in doubled:
            chain = list(_sole_descendants(node, kept))
            foot = max(at for at, below in enumerate(chain) if below.label == node.label)
            linked = [below for below in chain[: foot + 1] if below in links]
            if foot and len(linked) == 1 and chain[foot].children:
                links[chain[foot]] = links.pop(linked[0])
                doubled |= dict.fromkeys(chain[:foot], links[chain[foot]])

    counterparts = links | doubled
    phrases = [node for node in long.top_down() if kept.get(node)]
    rules = [
        Rule(node, tuple(child in kept for child in node.children))
        for node in phrases
        if node in doubled or (node in links and [*map(counterparts.get, kept[node])] == links[node].children)
    ]
    return Derivation(long, short, links, set(kept), rules, 0 < len(rules) == len(phrases))


def _sole_descendants(node: Tree, kept: dict[Tree, list[Tree]]) -> Iterator[Tree]:
    """The node, and the nodes under it that keep the same words."""
    yield node
    while len(kept[node]) == 1:
        (node,) = kept[node]
        yield node
