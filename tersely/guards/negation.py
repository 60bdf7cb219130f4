"""A negation stays with what it denies."""

from tersely.constraints import Constraints
from tersely.guards.scope import back_up, hold_restrictors, lift
from tersely.guards.tree import SUBJECTS, WordTree

_NEGATIONS = frozenset(
    "not n't no never none nobody no-one nothing nowhere neither nor cannot without hardly scarcely "
    "barely rarely seldom dont doesnt didnt isnt arent wasnt werent cant wont couldnt shouldnt "
    "wouldnt hasnt havent".split()
)
# "At no time" denies its whole clause, wherever it stands.
_EMPHATIC_NOUNS = frozenset(
    "account case circumstance circumstances condition event means point stage time way".split()
)
# Without its "until" or "because", a negated clause says something else altogether.
_LIMITS = frozenset("after because before during except till until when whenever where while without".split())
_PENALTY = 1.5


def is_negation(word: str) -> bool:
    return word in _NEGATIONS or word.endswith(("n't", "-not"))


def guard_negation(tree: WordTree, constraints: Constraints) -> None:
    for cue in tree.positions:
        word = tree.words[cue]
        if not is_negation(word):
            continue
        back_up(tree, constraints, cue, "negation")
        _back_up_list(tree, constraints, cue)
        if word == "without":
            continue
        if tree.word(cue + 1) in (
            "only",
            "just",
            "longer",
            "more",
            "all",
            "always",
            "yet",
            "necessarily",
            "one",
        ):
            constraints.tie((cue, cue + 1), "negation")
        elif tree.relations[cue] == "neg" and (following := tree.run_after(cue)):
            constraints.need_any((cue,), following[:4], "negation")
        denied = _denied(tree, cue)
        if denied != cue:
            constraints.need(denied, cue, "negation")
        verb = next((at for at in (denied, *tree.ancestors(denied)) if tree.is_verb(at)), tree.root)
        if denied != verb and (
            denied < verb or tree.words[denied] in _EMPHATIC_NOUNS or not tree.is_noun(denied)
        ):
            lift(tree, constraints, denied, "negation")
        if denied != verb and tree.heads[denied] == verb and tree.relations[denied] in SUBJECTS:
            hold_restrictors(tree, constraints, verb, "negation", _PENALTY)
        hold_restrictors(tree, constraints, denied, "negation", _PENALTY)
        _hold_limits(tree, constraints, denied if tree.is_noun(denied) and denied > verb else verb)


def _back_up_list(tree: WordTree, constraints: Constraints, cue: int) -> None:
    """In "Do not crush, chew or split it" the parser may start a new clause at the comma."""
    run = tree.run_after(cue)
    listed: list[int] = []
    while run and len(run) <= 4 and tree.word(run[-1] + 1) == ",":
        run = tree.run_after(run[-1] + 1)
        conjunction = next((at for at in run[:5] if tree.words[at] in ("or", "nor", "and")), None)
        if conjunction is not None:
            for at in [*listed, *run[: run.index(conjunction) + 2]]:
                constraints.need(at, cue, "negation")
            return
        listed += run


def _denied(tree: WordTree, cue: int) -> int:
    """A word such as "nobody" or "isn't" may head its own phrase."""
    modifies = tree.relations[cue] in (
        "neg",
        "det",
        "aux",
        "auxpass",
        "advmod",
        "amod",
        "preconj",
        "cc",
        "dep",
        "intj",
    )
    return tree.heads[cue] if modifies else cue


def _hold_limits(tree: WordTree, constraints: Constraints, verb: int) -> None:
    """The parser may hang a limit on the verb's object, or on a later conjunct."""
    for at in tree.run_after(verb):
        if tree.words[at] in _LIMITS and verb in tree.ancestors(at):
            constraints.need(verb, at, "negation")
            return
