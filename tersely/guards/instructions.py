"""In an order or a rule, whatever says who, when or how much is a condition, with or without an *if*."""

from tersely.constraints import HARD, Constraints
from tersely.guards.scope import hold_restrictors
from tersely.guards.tree import SUBJECTS, WordTree

_DUTIES = frozenset("may must ought shall should".split())
_EVERYONE = frozenset("all any anybody anyone anything each every everyone those".split())
_FREQUENCIES = frozenset("daily every each hourly needed once required twice weekly".split())


def auxiliaries(tree: WordTree, verb: int) -> set[str]:
    return {tree.words[at] for at in tree.dependents(verb, ("aux",))}


def is_instruction(tree: WordTree, verb: int) -> bool:
    if auxiliaries(tree, verb) & _DUTIES:
        return True
    if tree.relations[verb] == "ccomp" and tree.words[tree.heads[verb]].startswith(
        ("recommend", "requir", "advis")
    ):
        return True
    is_main = tree.tag(verb) == "VB" and tree.relations[verb] in ("ROOT", "conj")
    return is_main and auxiliaries(tree, verb) <= {"do", "don't"} and not tree.dependents(verb, SUBJECTS)


def guard_instructions(tree: WordTree, constraints: Constraints) -> None:
    for verb in filter(tree.is_verb, tree.positions):
        orders = is_instruction(tree, verb) and (
            tree.relations[verb] != "conj" or is_instruction(tree, tree.heads[verb])
        )
        for at in tree.run_after(verb) if orders else ():  # the parser may hang these on the object
            if tree.words[at] in ("every", "daily", "twice") and verb in tree.ancestors(at):
                constraints.need(verb, at, "condition")
        for at in tree.children[verb]:
            relation = tree.relations[at]
            if relation in SUBJECTS and _is_general(tree, at, verb, orders):
                hold_restrictors(tree, constraints, at, "condition", HARD)
            elif relation in ("prep", "advcl", "npadvmod", "advmod") and _limits(tree, at, verb, orders):
                constraints.need(verb, at, "condition")


def _is_general(tree: WordTree, subject: int, verb: int, orders: bool) -> bool:
    """As in "Patients who are allergic should ..." or "Anyone who steals will ..."."""
    determiners = {tree.words[at] for at in tree.dependents(subject, ("det", "predet", "poss", "nummod"))}
    if (determiners | {tree.words[subject]}) & _EVERYONE:
        return True
    if determiners or tree.tags[subject] != "NNS":
        return False
    timeless = tree.tags[verb] == "VBP" or bool(auxiliaries(tree, verb) & {"will", "can"})
    return orders or (timeless and bool(tree.dependents(subject, ("relcl",))))


def _limits(tree: WordTree, at: int, verb: int, orders: bool) -> bool:
    first, last = tree.extents[at]
    if not orders:  # "With more money, it would work."
        return (
            at < verb
            and tree.words[at] in ("with", "without")
            and bool(auxiliaries(tree, verb) & {"would", "could"})
        )
    if at < verb:
        return tree.relations[at] == "prep" and tree.word(at + 1) not in (
            "example",
            "instance",
            "fact",
            "course",
        )
    return tree.words[first : first + 3] == ["as", "soon", "as"] or any(
        tree.tags[word] == "CD" or tree.words[word] in _FREQUENCIES for word in range(first, last + 1)
    )
