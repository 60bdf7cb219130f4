"""A binary RST tree. It is flat, since a document's tree can be thousands of levels deep."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

NUCLEUS_FIRST, NUCLEUS_LAST, MULTINUCLEAR = NUCLEARITIES = ("NS", "SN", "NN")
JOINT = "joint"

Span = tuple[int, int]


class Join(NamedTuple):
    """The leaves from `start` up to `split`, related to those from there up to `end`."""

    start: int
    split: int
    end: int
    nuclearity: str
    relation: str


@dataclass(frozen=True)
class RstTree:
    leaves: int
    joins: Sequence[Join]  # in postorder

    def children(self) -> Iterator[tuple[int, int]]:
        """For each join. Nodes are numbered: the leaves, then the joins."""
        widest = list(range(self.leaves))  # the node that starts at each leaf, so far
        for number, join in enumerate(self.joins, self.leaves):
            yield widest[join.start], widest[join.split]
            widest[join.start] = number

    def heads(self) -> list[int]:
        """Each node's most nuclear leaf; of several, the first."""
        heads = list(range(self.leaves))
        for join, (left, right) in zip(self.joins, self.children(), strict=True):
            heads.append(heads[right if join.nuclearity == NUCLEUS_LAST else left])
        return heads

    def merge(self, groups: Sequence[int | None]) -> "RstTree":
        """The tree over groups of adjacent leaves, numbered in order. A leaf in no group is left out.

        A group needn't be a subtree. It stands where its most nuclear leaf stood: the one that heads most.
        """
        heads = self.heads()
        reach = [0] * self.leaves
        for join, head in zip(self.joins, heads[self.leaves :], strict=True):
            reach[head] = join.end - join.start
        chosen = {groups[leaf]: leaf for leaf in sorted(range(self.leaves), key=lambda at: (reach[at], -at))}
        spans: list[Span | None] = [
            (group, group + 1) if group is not None and chosen[group] == leaf else None
            for leaf, group in enumerate(groups)
        ]
        joins = []
        for join, (left, right) in zip(self.joins, self.children(), strict=True):
            first, second = spans[left], spans[right]
            if first and second:
                joins.append(Join(*first, second[1], join.nuclearity, join.relation))
            spans.append((first[0], second[1]) if first and second else first or second)
        return RstTree(len(chosen.keys() - {None}), joins)


def from_joins(leaves: int, joins: Sequence[Join]) -> RstTree:
    """The joins may come in any order."""
    return RstTree(leaves, sorted(joins, key=lambda join: (join.end, -join.start)))


def list_joins(edges: Sequence[int], relation: str = JOINT) -> list[Join]:
    """Nuclei that lie between the edges, joined from the right."""
    return [Join(start, split, edges[-1], MULTINUCLEAR, relation) for start, split in pairwise(edges[:-1])]


def concatenate(trees: Sequence[RstTree]) -> RstTree:
    edges, joins = [0], []
    for tree in trees:
        at = edges[-1]
        joins += [Join(at + start, at + split, at + end, *label) for start, split, end, *label in tree.joins]
        edges += [at + tree.leaves] * bool(tree.leaves)
    return from_joins(edges[-1], joins + list_joins(edges))
