"""A modifier that says which ones are meant should stay. Without it, the claim is about others too."""

from tersely.constraints import Constraints
from tersely.guards.scope import hold_restrictors
from tersely.guards.tree import WordTree

_SELECTING = frozenset(
    "alternative average exact final last latter median negative net next opposite original previous "
    "relative remaining reverse same second single subsequent third".split()
)
_INDEFINITES = frozenset("somebody someone something".split())
_PENALTY = 1.0


def guard_selectors(tree: WordTree, constraints: Constraints) -> None:
    _hold_contrasts(tree, constraints)
    for at in tree.positions:
        word, head = tree.words[at], tree.heads[at]
        if at == tree.root:
            continue
        if (word in _SELECTING or tree.tags[at] == "JJS") and tree.relations[at] == "amod" and head > at:
            constraints.need(head, at, "selector", _PENALTY)
        elif word in ("every", "each", "any") and tree.relations[at] == "det":
            hold_restrictors(tree, constraints, head, "selector", _PENALTY)
        elif word in ("with", "without", "who") and _is_bare_plural(tree, at - 1):
            constraints.need(at - 1, at, "selector", _PENALTY)  # "patients with asthma"
        elif word in _INDEFINITES and at + 1 in tree.dependents(at, ("prep", "amod", "acl")):
            constraints.need(at, at + 1, "selector", _PENALTY)
        elif word in ("most", "least") and head > at:
            _hold_superlative(tree, constraints, at)


def _hold_superlative(tree: WordTree, constraints: Constraints, most: int) -> None:
    head = tree.heads[most]
    if tree.word(most - 1) == "the":
        constraints.need(head, most, "superlative")
        constraints.need(most, most - 1, "superlative")
    if tree.relations[head] == "amod":  # "his most famous work"
        constraints.need(head, most, "superlative")
        constraints.need(tree.heads[head], head, "selector", _PENALTY)


def _hold_contrasts(tree: WordTree, constraints: Constraints) -> None:
    """In "pruned networks match the original networks" the modifiers tell the two apart."""
    mentions: dict[str, list[int]] = {}
    for at in tree.positions:
        if tree.tags[at] in ("NN", "NNS") and tree.relations[at] != "compound":
            mentions.setdefault(tree.words[at], []).append(at)
    for nouns in (same for same in mentions.values() if len(same) > 1):
        modifiers = [tree.dependents(noun, ("amod", "compound", "acl")) for noun in nouns]
        if all(modifiers):
            for noun, own in zip(nouns, modifiers, strict=True):
                constraints.need_any((noun,), own, "selector", _PENALTY)


def _is_bare_plural(tree: WordTree, at: int) -> bool:
    return tree.tag(at) in ("NNS", "NNPS") and not tree.dependents(at, ("det", "poss", "nummod"))
