"""Words that work only together, whatever tree the parser gives them."""

from tersely.constraints import Constraints
from tersely.guards.tree import Phrases, WordTree

_FIXED = Phrases(
    "a bit, a little, a lot, a few, according to, ahead of, along with, and so on, as a result, as "
    "if, as many, as much, as of, as soon as, as though, as well, as well as, at all, at first, at "
    "last, at least, at once, because of, by far, due to, each other, even though, for example, for "
    "instance, in a row, in addition, in fact, in front of, in order to, in other words, in place, "
    "in spite of, in terms of, instead of, little more than, no matter, of course, on behalf of, on "
    "the other hand, on top of, one another, out of, out there, prior to, rather than, regardless "
    "of, so far, such as, thanks to, up to, here and there, more generally, more or less, now and then, "
    "once again, once more, to do with, able to, state of the art"
)
# "Any time you call" is a clause only with its first two words.
_CLAUSE_OPENERS = Phrases("any time, each time, every time, the moment, the minute, by the time, now that")
_DURATIONS = frozenset("moments seconds minutes hours days weeks months years decades soon shortly".split())


def guard_idioms(tree: WordTree, constraints: Constraints) -> None:
    for phrase in tree.find(_FIXED):
        constraints.tie(phrase, "idiom")
        if tree.words[phrase[-1]] in ("to", "of", "with", "than") and (rest := tree.run_after(phrase[-1])):
            constraints.need_any(phrase[-1:], rest, "idiom")
    for phrase in tree.find(_CLAUSE_OPENERS):
        if verb := next((at for at in tree.run_after(phrase[-1])[:4] if tree.is_verb(at)), None):
            constraints.tie((*phrase, verb), "idiom")
    for at in tree.positions:
        if tree.words[at] in _DURATIONS and tree.word(at + 1) in (
            "after",
            "before",
            "later",
            "earlier",
            "ago",
        ):
            constraints.need(at, at + 1, "idiom")
        elif tree.words[at] == "/" and tree.tag(at - 1) and tree.tag(at + 1):
            constraints.tie((at - 1, at, at + 1), "idiom")
