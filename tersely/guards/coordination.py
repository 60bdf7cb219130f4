"""A conjunction stays exactly when the conjunct after it does, and some conjuncts can't go."""

from tersely.constraints import Constraints
from tersely.guards.promotion import is_middle_conjunct
from tersely.guards.tree import SUBJECTS, WordTree

_NEED_A_GROUP = frozenset("among amongst between".split())


def guard_coordination(tree: WordTree, constraints: Constraints) -> None:
    for at in tree.positions:
        relation, head = tree.relations[at], tree.heads[at]
        if relation == "cc":
            _hold_conjunction(tree, constraints, at)
        elif relation == "preconj":
            for conjunct in tree.dependents(head, ("conj",)):
                constraints.need(at, conjunct, "coordination")
                if tree.words[at] not in ("both", "either"):
                    constraints.need(head, conjunct, "coordination")
        elif relation == "conj":
            first = head
            while tree.relations[first] == "conj":
                first = tree.heads[first]
            if is_middle_conjunct(tree, head):
                constraints.need(head, at, "coordination")
            if _is_inseparable(tree, first, at):
                constraints.need(first, at, "coordination")


def _hold_conjunction(tree: WordTree, constraints: Constraints, cc: int) -> None:
    head = tree.heads[cc]
    if cc < head:  # it opens the sentence, or joins two modifiers
        if tree.tag(cc - 1) and tree.tag(cc + 1):
            constraints.tie((cc - 1, cc, cc + 1), "coordination")
        return
    after = [at for at in tree.dependents(head, ("conj",)) if at > cc] or tree.run_after(cc)
    if not after and (later := tree.words_between(cc, len(tree.units))):  # "and, again, to ..."
        constraints.need_any((cc,), later, "coordination")
    if after:
        constraints.need(cc, after[0], "coordination")
        first = tree.root if head == tree.root else after[0]  # the root may go, and its conjunction with it
        constraints.need_any((first, after[0]), (cc,), "coordination")
    if tree.words[cc] in ("or", "nor", "and/or", "&"):  # "A or B" doesn't mean "A"
        constraints.need(head, cc, "coordination")
    if tree.words[cc] == "as" and tree.words[cc - 2 : cc] == ["as", "well"]:
        constraints.tie(range(cc - 2, cc + 1), "coordination")


def _is_inseparable(tree: WordTree, first: int, conjunct: int) -> bool:
    if tree.relations[first] in SUBJECTS:  # the verb agrees with them all
        return True
    if tree.relations[first] == "pobj" and tree.words[tree.heads[first]] in _NEED_A_GROUP:
        return True
    counted = ("nummod", "det", "poss")
    if tree.dependents(first, ("nummod",)) and not tree.dependents(conjunct, counted):  # "50 men and women"
        return True
    start = tree.extents[first][0]
    spells_out = tree.word(start - 1) == ":" or (
        tree.relations[first] == "appos" and tree.tag(tree.heads[first]).endswith("S")
    )
    if spells_out and tree.is_noun(first):  # "two victims: Ann and Bob"
        return True
    if tree.word(tree.extents[conjunct][0] - 1) == "but" and not tree.is_verb(conjunct):  # "fair but slow"
        return True
    # In "bought and sold shares" the object of both hangs on the second.
    bare = all(at < first or tree.relations[at] in ("cc", "conj") for at in tree.children[first])
    shared = tree.dependents(conjunct, ("dobj", "pobj", "ccomp", "xcomp"))
    return bool(bare and shared and tree.tags[first][:2] == tree.tags[conjunct][:2])
