"""Align two trees by the edit distance of Zhang and Shasha (1989).

With nodes in postorder, and l(i) the first leaf under node i, the distance between two forests is

    D(..i, ..j) = min(D(..i-1, ..j) + delete(i),
                      D(..i, ..j-1) + insert(j),
                      D(..l(i)-1, ..l(j)-1) + tree(i, j))

where tree(i, j) links the two roots, and is known from a smaller pair of forests.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tersely.decoders.compiled import compiled
from tersely.trees.tree import Tree

Array = NDArray[Any]

# Words decide the alignment, and phrases follow: a word of the compression is linked wherever it can be.
_DELETE, _INSERT_PHRASE, _INSERT_WORD = 10, 10, 1000
_OTHER_LABEL, _OTHER_WORD, _OTHER_HEAD = 10, 100, 1
_NEVER = 10**6


def align_trees(long: Tree, short: Tree) -> dict[Tree, Tree]:
    """The nodes of the long tree that have a counterpart in the short one."""
    ours, theirs = long.bottom_up(), short.bottom_up()

    def differ(attribute: str) -> Array:
        codes: dict[str, int] = {}
        rows, columns = (
            [codes.setdefault(getattr(node, attribute).casefold(), len(codes)) for node in nodes]
            for nodes in (ours, theirs)
        )
        return np.not_equal.outer(rows, columns)

    our_leaves, their_leaves = (np.array([not node.children for node in nodes]) for nodes in (ours, theirs))
    relabel = _OTHER_LABEL * differ("label") + np.where(their_leaves, _OTHER_WORD, _OTHER_HEAD) * differ(
        "word"
    )
    relabel[np.not_equal.outer(our_leaves, their_leaves)] = _NEVER
    delete, insert = np.full(len(ours), _DELETE), np.where(their_leaves, _INSERT_WORD, _INSERT_PHRASE)
    _, links = edit_distance(first_leaves(ours), first_leaves(theirs), delete, insert, relabel)
    return {node: theirs[link] for node, link in zip(ours, links.tolist(), strict=True) if link >= 0}


def first_leaves(postorder: list[Tree]) -> Array:
    places: dict[int, int] = {}
    return np.array([places.setdefault(node.start, at) for at, node in enumerate(postorder)])


@compiled
def edit_distance(first: Array, other_first: Array, delete: Array, insert: Array, relabel: Array) -> tuple:
    """The distance, and for each node of the first tree its counterpart or -1."""
    trees = np.zeros(relabel.shape, np.int64)
    forests = np.zeros((len(first) + 1, len(other_first) + 1), np.int64)
    other_roots = _keyroots(other_first)
    for root in _keyroots(first):
        for other_root in other_roots:
            _fill(root, other_root, first, other_first, delete, insert, relabel, trees, forests)

    links = np.full(len(first), -1)
    pending = [(len(first) - 1, len(other_first) - 1)]
    while pending:
        i, j = root, other_root = pending.pop()
        _fill(root, other_root, first, other_first, delete, insert, relabel, trees, forests)
        while i >= first[root] and j >= other_first[other_root]:
            if forests[i + 1, j + 1] == forests[i, j + 1] + delete[i]:
                i -= 1
            elif forests[i + 1, j + 1] == forests[i + 1, j] + insert[j]:
                j -= 1
            elif first[i] == first[root] and other_first[j] == other_first[other_root]:
                links[i] = j
                i, j = i - 1, j - 1
            else:
                pending.append((i, j))
                i, j = first[i] - 1, other_first[j] - 1
    return trees[-1, -1], links


@compiled
def _keyroots(first: Array) -> list[int]:
    """The highest node over each first leaf."""
    highest = np.full(len(first), -1)
    for node in range(len(first)):
        highest[first[node]] = node
    return [node for node in range(len(first)) if highest[first[node]] == node]


@compiled
def _fill(
    root: int,
    other_root: int,
    first: Array,
    other_first: Array,
    delete: Array,
    insert: Array,
    relabel: Array,
    trees: Array,
    forests: Array,
) -> None:
    """forests[i + 1, j + 1] is the distance between the forests that end at i and j, under these roots."""
    top, left = first[root], other_first[other_root]
    forests[top, left] = 0
    for j in range(left, other_root + 1):
        forests[top, j + 1] = forests[top, j] + insert[j]
    for i in range(top, root + 1):
        forests[i + 1, left] = forests[i, left] + delete[i]
        for j in range(left, other_root + 1):
            best = min(forests[i, j + 1] + delete[i], forests[i + 1, j] + insert[j])
            if first[i] == top and other_first[j] == left:
                best = trees[i, j] = min(best, forests[i, j] + relabel[i, j])
            else:
                best = min(best, forests[first[i], other_first[j]] + trees[i, j])
            forests[i + 1, j + 1] = best
