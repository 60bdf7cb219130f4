"""A negation stays with what it denies."""

from tersely.constraints import HARD, Constraints
from tersely.guards.instructions import is_instruction
from tersely.guards.scope import back_up, hold_restrictors, lift
from tersely.guards.tree import SUBJECTS, Phrases, WordTree

_NEGATIONS = frozenset(
    "not n't no never none nobody no-one nothing nowhere neither nor cannot without hardly scarcely "
    "barely rarely seldom dont doesnt didnt isnt arent wasnt werent cant wont couldnt shouldnt "
    "wouldnt hasnt havent non zero".split()
)
# "At no time" denies its whole clause, wherever it stands.
_EMPHATIC_NOUNS = frozenset(
    "account case circumstance circumstances condition event means point stage time way".split()
)
# Without its "until" or "because", a negated clause says something else altogether.
_LIMITS = frozenset("after because before during except till until when whenever where while without".split())
_PENALTY = 2.0
_RESTRICTING = frozenset("just merely only simply solely".split())
_FUSED = _RESTRICTING | frozenset(
    "all altogether always completely entirely every exactly fully longer more necessarily often one quite "
    "totally very wholly yet".split()
)
_MODIFYING = frozenset("advmod amod aux auxpass cc compound dep det intj neg nummod preconj".split())
_PHRASES = Phrases(
    "anything but, yet to, far from, free of, free from, short of, instead of, rather than, lack of"
)


def is_negation(word: str) -> bool:
    return word in _NEGATIONS or word.endswith(("n't", "-not"))


def guard_negation(tree: WordTree, constraints: Constraints) -> None:
    for phrase in tree.find(_PHRASES):
        constraints.tie(phrase, "negation")
        back_up(tree, constraints, phrase[-1], "negation")
    for cue in tree.positions:
        word = tree.words[cue]
        if word == "free" and tree.is_noun(cue - 1):  # "sugar free"
            constraints.tie((cue - 1, cue), "negation")
        if not is_negation(word):
            continue
        back_up(tree, constraints, cue, "negation")
        _back_up_list(tree, constraints, cue)
        _back_up_clauses(tree, constraints, cue)
        if word == "without":
            continue
        if tree.word(cue + 1) in _FUSED:
            constraints.tie((cue, cue + 1), "negation")
            if tree.word(cue + 2) in _RESTRICTING:  # "no longer just"
                constraints.tie((cue, cue + 2), "negation")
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
        penalty = HARD if _states_a_rule(tree, verb) else _PENALTY
        if denied != verb and tree.heads[denied] == verb and tree.relations[denied] in SUBJECTS:
            hold_restrictors(tree, constraints, verb, "negation", penalty)
        hold_restrictors(tree, constraints, denied, "negation", penalty)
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


def _back_up_clauses(tree: WordTree, constraints: Constraints, cue: int) -> None:
    """As in "shall not: (a) copy it; (b) sell it". What follows with no subject of its own is denied too."""
    for at in range(cue + 1, len(tree.units)):
        if tree.words[at] in (";", ":") and (run := tree.run_after(at)):
            opens_clause = any(
                tree.relations[word] in SUBJECTS and len(tree.words[word]) > 1 for word in run[:4]
            )
            if opens_clause and tree.word(cue + 1) != ":" and tree.tags[run[0]] != "VB":
                return
            for word in run:
                constraints.need(word, cue, "negation")


def _states_a_rule(tree: WordTree, verb: int) -> bool:
    """As "Do not mix", "must not exceed" and "is not approved" do."""
    is_passive = any(
        tree.words[at] in ("is", "are", "isn't", "aren't") for at in tree.dependents(verb, ("auxpass",))
    )
    return is_passive or is_instruction(tree, verb) or tree.words[verb - 2 : verb] == ["not", "to"]


def _denied(tree: WordTree, cue: int) -> int:
    """A word such as "nobody" or "isn't" may head its own phrase."""
    return tree.heads[cue] if tree.relations[cue] in _MODIFYING else cue


def _hold_limits(tree: WordTree, constraints: Constraints, verb: int) -> None:
    """The parser may hang a limit on the verb's object, or on a later conjunct."""
    for at in tree.dependents(verb, ("prep",)):
        if tree.words[at] in ("without", "except", "until"):
            constraints.need(verb, at, "negation")
    for at in tree.run_after(verb):
        if tree.words[at] in _LIMITS and verb in tree.ancestors(at):
            constraints.need(verb, at, "negation")
            return
