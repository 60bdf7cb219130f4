"""A constituency tree with heads, over the units of a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(slots=True, eq=False)
class Tree:
    """A phrase, or a leaf: one unit, labelled with its tag. `word` and `tag` are its lexical head's."""

    label: str
    word: str
    tag: str
    start: int
    end: int
    children: list["Tree"] = field(default_factory=list)
    head: int = 0  # among the children
    parent: "Tree | None" = None

    def top_down(self) -> Iterator["Tree"]:
        """Preorder."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)

    def bottom_up(self) -> list["Tree"]:
        """Postorder."""
        order, pending = [], [self]
        while pending:
            order.append(pending.pop())
            pending += order[-1].children
        return order[::-1]

    def phrases(self) -> list["Tree"]:
        """Each after those inside it."""
        return [node for node in self.bottom_up() if node.children]

    def leaves(self) -> list["Tree"]:
        return [node for node in self.top_down() if not node.children]

    def __repr__(self) -> str:
        return f"({self.label} {' '.join(map(repr, self.children)) or self.word})"


def leaf(tag: str, word: str, position: int) -> Tree:
    return Tree(tag, word, tag, position, position + 1)


def phrase(label: str, children: list[Tree], head: int) -> Tree:
    lexical = children[head]
    made = Tree(label, lexical.word, lexical.tag, children[0].start, children[-1].end, children, head)
    for child in children:
        child.parent = made
    return made
