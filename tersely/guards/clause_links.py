"""The words that link two finite verbs, found by their order, since a wrong parse may let them go."""

from itertools import pairwise

from tersely.constraints import Constraints
from tersely.guards.tree import SUBJECTS, WordTree

_FRONTED = frozenset("although as because if when whenever whereas while".split())
_PRESENT = frozenset({"VBP", "VBZ"})
_PENALTY = 2.0


def guard_clause_links(tree: WordTree, constraints: Constraints) -> None:
    verbs = [at for at in tree.positions if tree.is_finite(at)]
    if verbs and tree.root < verbs[-1] and tree.tags[tree.root].startswith(("NN", "VBG")):
        constraints.need_any((tree.root,), verbs, "clause", _PENALTY)  # the subject was taken for the whole
    if len(verbs) < 2:
        return
    _hold_opener(tree, constraints, verbs)
    _hold_cleft(tree, constraints, verbs)
    for earlier, verb in pairwise(verbs):
        _hold_link(tree, constraints, earlier, verb)
        _hold_agreement(tree, constraints, verb, verbs)


def _hold_opener(tree: WordTree, constraints: Constraints, verbs: list[int]) -> None:
    """In "When data is scarce, it fails" the first verb needs "When", and that needs the second."""
    first = tree.positions[0]
    first += 2 * (tree.word(first + 1) == ",")  # "However, when"
    if tree.word(first) in _FRONTED and tree.tag(first):
        run = tree.run_after(first)
        if verbs[0] in run and (later := [at for at in verbs if at > run[-1]]):
            constraints.need(verbs[0], first, "clause", _PENALTY)
            constraints.need_any((first,), later, "clause", _PENALTY)


def _hold_cleft(tree: WordTree, constraints: Constraints, verbs: list[int]) -> None:
    """In "It was in May that he left" the frame goes whole or not at all."""
    be, verb = verbs[:2]
    if tree.word(be - 1) == "it" and tree.words[be] in ("is", "was") and tree.tag(be + 1) == "IN":
        for that in [at for at in range(be + 3, verb) if tree.words[at] == "that"][-1:]:
            constraints.need(be, be + 1, "clause")
            constraints.need_any((be, verb), (that,), "clause")


def _hold_link(tree: WordTree, constraints: Constraints, earlier: int, verb: int) -> None:
    if tree.word(verb - 1) == "then" and tree.is_noun(verb - 2) and not tree.dependents(verb, SUBJECTS):
        constraints.need(verb, verb - 1, "clause", _PENALTY)  # "He locked the door then left"
    if tree.relations[verb] in ("relcl", "advcl"):
        return
    for at in range(max(earlier, tree.root) + 2, verb):
        if tree.words[at] in ("and", "but") and tree.words[at - 1] == "," and verb in tree.run_after(at):
            constraints.need_any((tree.root, verb), (at,), "clause", _PENALTY)


def _hold_agreement(tree: WordTree, constraints: Constraints, verb: int, verbs: list[int]) -> None:
    """In "We assume that it is small and fits" the last verb can't go with "We"."""
    if tree.relations[verb] != "conj" or tree.dependents(verb, SUBJECTS):
        return
    if {tree.tags[verb], tree.tags[tree.heads[verb]]} == _PRESENT:
        for fellow in [at for at in verbs if at < verb and tree.tags[at] == tree.tags[verb]][-1:]:
            constraints.need(verb, fellow, "clause", _PENALTY)
