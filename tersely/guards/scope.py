"""Hold a negation, hedge or condition to what it governs."""

from tersely.constraints import HARD, Constraints
from tersely.guards.tree import ASIDES, SUBJECTS, WordTree

_RESTRICTORS = frozenset(
    {"prep", "agent", "advmod", "npadvmod", "advcl", "amod", "compound", "relcl", "acl", "conj"}
)
_EMPHASIS = frozenset(
    "actually also certainly clearly even ever obviously really simply so still whatsoever".split()
)
_WORDS_BACKED = 3


def back_up(tree: WordTree, constraints: Constraints, cue: int, reason: str) -> None:
    """The next few words need the cue, whatever the parser made of them."""
    following = tree.run_after(cue)[:_WORDS_BACKED]
    for at in following:
        constraints.need(at, cue, reason)


def lift(tree: WordTree, constraints: Constraints, at: int, reason: str, to_root: bool = False) -> int:
    """Each word from `at` up to its verb, or to the root, needs the one below. Returns the highest."""
    start = at
    for head in tree.ancestors(at):
        relation = tree.relations[at]
        own_clause = relation == "conj" and (not to_root or tree.dependents(at, SUBJECTS))
        if relation in ASIDES or own_clause or (at != start and _is_afterthought(tree, at)):
            break
        constraints.need(head, at, reason)
        at = head
        if tree.is_verb(head) and not to_root:
            break
    return at


def _is_afterthought(tree: WordTree, at: int) -> bool:
    """In "He refused, saying he would talk only if asked" the condition is on the talking alone."""
    opens = tree.tags[at] == "VBG" or tree.words[at] == "with"
    return opens and tree.relations[at] in ("advcl", "prep") and at > tree.heads[at] and tree.is_set_off(at)


def hold_restrictors(tree: WordTree, constraints: Constraints, top: int, reason: str, penalty: float) -> None:
    """Under a negation or in a condition, dropping a modifier widens the claim.

    "It doesn't stop in Leeds" doesn't mean "It doesn't stop".
    """
    scope = [top]
    for head in scope:
        for at in tree.children[head]:
            relation = tree.relations[at]
            if relation in ("appos", "parataxis") or tree.is_set_off(at):
                continue
            if head == top and (relation in SUBJECTS or (relation == "ccomp" and at < head)):
                continue
            if relation == "conj" and tree.is_verb(at) and tree.dependents(at, ("aux", "neg", *SUBJECTS)):
                continue
            scope.append(at)
            if relation in _RESTRICTORS and tree.words[at] not in _EMPHASIS:
                first, last = tree.extents[at]
                constraints.need(head, at, reason, HARD if "CD" in tree.tags[first : last + 1] else penalty)
