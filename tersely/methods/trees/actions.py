"""Knight and Marcu's actions and features: what a decision tree sees of a long tree, and does with it."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from tersely.decoders.shift_reduce import ASSIGNTYPE, DROP, NONE, REDUCE, SHIFT, STACK_FEATURES, Input
from tersely.trees.derivation import Derivation
from tersely.trees.tree import Tree

_CONSTITUENTS = 3
_POSITION_FEATURES = (
    "input_size",
    "constituent_size",
    "depth",
    "style",
    *(f"constituent_{inward}" for inward in range(1, _CONSTITUENTS + 1)),
    "tag",
    "word",
    "head_tag",
    "head_word",
    "side",
    "parent",
    "grandparent",
    "previous_sibling",
    "next_sibling",
)
FEATURES = (*_POSITION_FEATURES, *STACK_FEATURES)
NUMERIC = ("input_size", "constituent_size", "depth", "stack_size", "ended_size")

Coder = Callable[[str], int]


def encode_input(tree: Tree, style: str, symbol: Coder, action: Coder) -> tuple[Input, list[Tree]]:
    """The input list: each unit, with the constituents that start at it. The nodes come with their codes."""
    nodes = list(tree.top_down())[1:]
    numbers = {node: number for number, node in enumerate(nodes)}
    starting: list[list[Tree]] = [[] for _ in range(tree.end)]
    depths = {tree: 0}
    for node in nodes:
        starting[node.start].append(node)
        depths[node] = depths[node.parent or tree] + 1
    rows = [
        (symbol(node.label), node.start, node.end, numbers.get(node.parent or tree, len(nodes)), action(name))
        for own in starting
        for node, name in zip(own, _drop_names(own), strict=True)
    ]
    rows.append((symbol(tree.label), 0, tree.end, NONE, NONE))
    features = [
        [
            tree.end - own[0].start,
            own[0].end - own[0].start,
            depths[own[0]],
            *map(symbol, (style, *_symbols(own))),
        ]
        for own in starting
    ]
    features.append([0, 0, 0, symbol(style), *[NONE] * (len(_POSITION_FEATURES) - 4)])
    firsts = np.cumsum([0, *map(len, starting)])
    return Input(np.array(features, np.int64), np.array(rows, np.int64), firsts), nodes


def _symbols(starting: list[Tree]) -> list[str]:
    """Of the constituents that start at a unit, the largest comes first."""
    largest, unit = starting[0], starting[-1]
    parent = largest.parent
    assert parent is not None
    at = parent.children.index(largest)
    labels = [node.label for node in starting] + [""] * _CONSTITUENTS
    siblings = ["", *(child.label for child in parent.children), ""]
    side = "head" if at == parent.head else "left" if at < parent.head else "right"
    return [
        *labels[:_CONSTITUENTS],
        *(unit.tag, unit.word, largest.tag, largest.word, side),
        *(parent.label, parent.parent.label if parent.parent else "", siblings[at], siblings[at + 2]),
    ]


def _drop_names(starting: list[Tree]) -> Iterator[str]:
    """`DROP NP` deletes the largest NP that starts here, and `DROP NP 2` the next."""
    seen: Counter[str] = Counter()
    for node in starting:
        seen[node.label] += 1
        yield f"DROP {node.label}" + (f" {seen[node.label]}" if seen[node.label] > 1 else "")


def read_actions(derivation: Derivation) -> Iterator[tuple[str, Tree | None]]:
    """The actions that rewrite the long tree as the short one, and what each DROP deletes.

    A phrase is reduced once all of its counterpart has been read.
    """
    long, kept = derivation.long, derivation.kept
    starting: list[list[Tree]] = [[] for _ in range(long.end)]
    for node in list(long.top_down())[1:]:
        starting[node.start].append(node)
    counterparts = {short: node for node, short in derivation.links.items()}
    position, sizes = 0, {}  # how many trees each short node leaves on the stack

    def drop_until(end: int) -> Iterator[tuple[str, Tree]]:
        nonlocal position
        while position < end:
            names = zip(_drop_names(starting[position]), starting[position], strict=True)
            name, node = next((name, node) for name, node in names if node not in kept)
            position = node.end
            yield name, node

    for short in derivation.short.bottom_up():
        counterpart = counterparts.get(short)
        if not short.children:
            sizes[short] = int(counterpart is not None)  # an inserted word has no action
            if counterpart:
                yield from drop_until(counterpart.start)
                yield from (("SHIFT", None), (f"ASSIGNTYPE {short.label}", None))
                position += 1
            continue
        size = sum(sizes[child] for child in short.children)
        sizes[short] = min(size, 1)
        if size:
            yield from drop_until(long.end if short.parent is None else counterpart.end if counterpart else 0)
            yield f"REDUCE {short.label} {size}", None


def encode_actions(names: list[str], symbol: Coder) -> NDArray[np.int64]:
    """Each action's kind, its label, and the number of trees that it takes off the stack."""
    rows = []
    for kind, *arguments in map(str.split, names):
        if kind == "REDUCE":
            rows.append((REDUCE, symbol(arguments[0]), int(arguments[1])))
        elif kind == "ASSIGNTYPE":
            rows.append((ASSIGNTYPE, symbol(arguments[0]), 1))
        else:
            rows.append((SHIFT if kind == "SHIFT" else DROP, NONE, 0))
    return np.array(rows, np.int64)
