"""What the order of words shows, for where the parser has lost the thread."""

import re

from tersely.constraints import Constraints
from tersely.guards.tree import SUBJECTS, WordTree

_SUBORDINATORS = frozenset("although whereas where whether which while who whom".split())
_DISTANCES = frozenset("blocks feet kilometers kilometres meters metres miles minutes hours yards".split())
_BLENDS = frozenset("blend combination mix mixture".split())
_ENUMERATORS = frozenset("1 2 3 4 5 a b c d i ii iii iv v".split())
_STRANDED = frozenset("about at for from in into of on to with".split())
_TAKE_OF = ("accus", "acquit", "convict", "depriv", "robb", "strip")
# The second word must be a common one, since "System.Console" is a name.
_RUN_ON = re.compile(
    r"[a-z]{3}[.!?](?:The|A|An|I|It|He|She|They|We|You|But|And|In|On|This|That|These|There|His|Her|Our|Here|From)$"
)
_PENALTY = 2.0


def guard_word_order(tree: WordTree, constraints: Constraints) -> None:
    for at in tree.positions:
        word = tree.words[at]
        if word in _SUBORDINATORS:
            _hold_clause(tree, constraints, at)
        elif word == "between" or (word == "of" and tree.word(at - 1) in _BLENDS):
            _hold_second_term(tree, constraints, at)
        elif word in _DISTANCES and tree.word(at + 1) in ("away", "apart", "long", "wide", "high", "deep"):
            constraints.tie((at, at + 1), "neighbour")
        elif tree.tags[at] == "VBG" and tree.is_noun(at + 1) and tree.heads[at] > at:
            # In ", arguing funds do too little" it is a verb, and no adjective.
            if tree.word(at - 1) == "," or tree.is_noun(at - 1):
                constraints.need(at + 1, at, "neighbour", _PENALTY)
        elif (word.startswith(_TAKE_OF) or word in ("rob", "robs")) and tree.is_verb(at):
            for of in [later for later in tree.run_after(at)[:6] if tree.words[later] == "of"][-1:]:
                constraints.need(at, of, "argument", _PENALTY)
        elif (
            word == "mean" and tree.word(at + 1) == "," and (rest := tree.words_between(at, len(tree.words)))
        ):
            constraints.need_any((at,), rest, "argument")  # "I mean, ..."
        elif word in ("in", "by", "to") and tree.is_noun(at - 1) and tree.word(at - 1) == tree.word(at + 1):
            constraints.tie((at - 1, at, at + 1), "idiom")  # "hand in hand"
        elif word == "both" and tree.tag(at + 1) == "IN" and tree.word(at + 1) != "of":
            constraints.need(at, at + 1, "coordination")
        elif word in _STRANDED and at != tree.root and not tree.children[at] and not tree.tag(at + 1):
            constraints.need(tree.heads[at], at, "argument", _PENALTY)  # "a wage to live on"
        elif word in _ENUMERATORS and tree.word(at + 1) == ")" and tree.tag(at + 2) and _opens_item(tree, at):
            for item in tree.run_after(at + 1)[:3]:
                constraints.need(item, at, "neighbour", _PENALTY)
        elif "." in word and _RUN_ON.search(tree.units[at].text):
            constraints.tie(tree.positions, "run-on")
    _hold_fronted(tree, constraints)


def _opens_item(tree: WordTree, number: int) -> bool:
    return tree.word(number - 1 - (tree.word(number - 1) == "(")) in (":", ";", ",", "and", "or")


def _hold_clause(tree: WordTree, constraints: Constraints, opener: int) -> None:
    if any(head > opener and tree.is_verb(head) for head in tree.ancestors(opener)):
        return
    if verbs := [at for at in tree.run_after(opener) if tree.is_finite(at)]:
        constraints.need_any((opener,), verbs, "relative")


def _hold_second_term(tree: WordTree, constraints: Constraints, preposition: int) -> None:
    if any(tree.tags[at].endswith("S") for at in tree.children[preposition]):  # "between the rivals"
        return
    for conjunction in [at for at in range(preposition, len(tree.words)) if tree.words[at] == "and"][:1]:
        constraints.need(preposition, conjunction, "coordination", _PENALTY)


def _hold_fronted(tree: WordTree, constraints: Constraints) -> None:
    """A statement can't open with its verb, as "To this period belong two novels" might be made to."""
    root = tree.root
    if not tree.is_finite(root) or "?" in tree.words or "'" in tree.words[root]:  # "it's" holds its subject
        return
    before = [at for at in tree.children[root] if at < root]
    if before and not any(tree.relations[at] in SUBJECTS for at in before):
        constraints.need_any((root,), before, "argument")
