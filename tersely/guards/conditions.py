"""A condition stays, whole, with what depends on it."""

from collections.abc import Iterator

from tersely.constraints import HARD, Constraints
from tersely.guards.instructions import auxiliaries, is_instruction
from tersely.guards.scope import back_up, hold_restrictors, lift
from tersely.guards.tree import SUBJECTS, Phrases, WordTree

_CUES = Phrases(
    "if, unless, only if, even if, as if, as though, whenever, except, excluding, barring, "
    "supposing, assuming, provided that, providing that, as long as, so long as, in case, in case "
    "of, in the case of, in the event, in the event of, on condition, on the condition, subject to, "
    "depending on, contingent on, conditional on, only when, only after, only once, only with, only "
    "where, only in, only for, only on, other than, apart from, where possible, where necessary, "
    "where applicable, otherwise, with the exception of, only to, only by, absent a, absent an, "
    "absent any"
)
# These date a past event, but are conditions on an order, a rule or a forecast.
_TIMES = frozenset("after before once till until when where while".split())


def find_conditions(tree: WordTree) -> Iterator[range]:
    yield from tree.find(_CUES)
    for at in tree.positions:
        word, head = tree.words[at], tree.heads[at]
        if word in _TIMES:
            clause = at if tree.relations[at] == "prep" else head
            found = tree.relations[clause] in ("advcl", "prep") and _limits_a_rule(tree, clause, word)
        elif word in ("should", "had", "were"):  # "Should it rain, ..."
            clause = head if tree.relations[at] in ("aux", "auxpass") else at
            inverted = any(subject > at for subject in tree.dependents(clause, SUBJECTS))
            found = inverted and clause != tree.root and tree.extents[clause][0] == at
        elif word in ("provided", "providing", "pending"):
            found = tree.relations[at] in ("prep", "advcl") and not tree.dependents(
                at, ("dobj", "agent", *SUBJECTS)
            )
        else:
            continue
        if found:
            yield range(at, at + 1)


def _limits_a_rule(tree: WordTree, clause: int, cue: str) -> bool:
    verb = tree.heads[clause]
    if is_instruction(tree, verb) or "can" in auxiliaries(tree, verb):
        return tree.tag(clause) != "VBD"
    is_open = any(
        tree.tag(at) in ("VBZ", "VBP") for at in (clause, *tree.dependents(clause, ("aux", "auxpass")))
    )
    is_open |= tree.tag(clause) == "VBN" and not tree.dependents(clause, SUBJECTS)  # "when heated"
    is_general = tree.tag(verb) in ("VBZ", "VBP") or bool(
        auxiliaries(tree, verb) & {"will", "would", "could"}
    )
    return cue in ("when", "once", "until") and is_open and is_general


def guard_conditions(tree: WordTree, constraints: Constraints) -> None:
    for cue in find_conditions(tree):
        constraints.tie(cue, "condition")
        back_up(tree, constraints, cue[-1], "condition")
        top = next(at for at in cue if tree.heads[at] not in cue)
        if top == tree.root:
            continue
        if not tree.children[top] or tree.relations[top] == "mark":
            constraints.need(tree.heads[top], top, "condition")
            top = tree.heads[top] if tree.heads[top] > top else top
        if cue[-1] == cue[0] and tree.words[cue[0]] == "otherwise":
            continue
        hold_restrictors(tree, constraints, top, "condition", HARD)
        lift(tree, constraints, top, "condition", to_root=True)
        if cue[0] == tree.positions[0]:
            constraints.keep(cue[0], "condition")
        elif tree.relations[top] not in ("advcl", "prep", "ccomp", "pcomp") and tree.words[cue[0]] in (
            "if",
            "unless",
        ):
            # The parser has lost the thread. Whatever verb comes last before the cue may be what it governs.
            verb = max((at for at in range(cue[0]) if tree.is_verb(at)), default=tree.root)
            constraints.need(verb, cue[0], "condition")
