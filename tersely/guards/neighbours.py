"""A reader ties a phrase to the word before it, wherever the parser hangs it."""

from tersely.constraints import Constraints
from tersely.guards.tree import WordTree

_PENALTY = 2.0
_DEGREES = frozenset("how however".split())


def guard_neighbours(tree: WordTree, constraints: Constraints) -> None:
    for at in tree.positions:
        word, relation = tree.words[at], tree.relations[at]
        if relation in ("appos", "relcl"):
            _hold_anchor(tree, constraints, at)
        if tree.tags[at] in ("VBG", "VBN") and tree.is_noun(at - 1) and relation in ("acl", "advcl", "amod"):
            constraints.need(at, at - 1, "neighbour", _PENALTY)  # "visual question answering"
        if word in _DEGREES and tree.tag(at + 1) == "JJ" and tree.word(at + 2) in (",", "."):
            constraints.tie((at, at + 1), "neighbour")  # "however small"
        elif word == "aged" and tree.tag(at + 1) == "CD":
            constraints.tie((at, at + 1), "neighbour")
        elif word == "so" and tree.tag(at + 1) in ("JJ", "RB", "VBN"):
            for that in [later for later in tree.run_after(at) if tree.words[later] == "that"][:1]:
                if tree.heads[that] > that:  # "so cold that it froze"
                    constraints.need(tree.heads[that], at, "comparison")
    dashes = [at for at, word in enumerate(tree.words) if word in ("-", "--") and tree.tags[at] != "HYPH"]
    if len(dashes) == 2 and tree.word(dashes[1] + 1) in ("of", "to", "for", "in", "that"):
        constraints.need(dashes[1], dashes[0], "neighbour")


def _hold_anchor(tree: WordTree, constraints: Constraints, phrase: int) -> None:
    """In "a state for Palestinians and peace for Israel, a Jewish state" the aside is about Israel."""
    head, first = tree.heads[phrase], tree.extents[phrase][0]
    before = first - 1 - (tree.word(first - 1) == ",")
    if head < before and tree.is_noun(before) and not _in_aside(tree, before, head):
        constraints.need(phrase, before, "neighbour", _PENALTY)
    if tree.words[phrase] == tree.words[head]:  # "values, values that last"
        for clause in tree.dependents(phrase, ("relcl", "acl", "prep"))[:1]:
            constraints.need(phrase, clause, "neighbour")


def _in_aside(tree: WordTree, at: int, head: int) -> bool:
    """Whether commas or brackets part this word from the head, as in "Ann Lee, a nurse, who called"."""
    return not all(tree.is_word[head:at])
