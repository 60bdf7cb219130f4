"""Why each unit of a kept sentence stayed or went.

A clause is named only if it holds now, and would be broken by changing that one unit. Where no clause
would be, the choice was the method's, and its frontier shows at what lengths it chooses otherwise.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tersely.constraints import HARD, Clause
from tersely.syntax.sentence import Sentence
from tersely.syntax.units import Kind
from tersely.viewing.trace import Proposed
from tersely.viewing.verdicts import label

# Where several clauses hold a word, one about meaning says more than these do.
_GRAMMAR = ("argument", "coordination", "article", "pairing", "head", "punctuation")
_REQUIRED = {
    "protect": "It matches a protected pattern.",
    "markup": "It carries markup or layout, which stays.",
    "centre": "It names what the sentence shares with the one before (centre).",
    "chain": "It belongs to a main topic of the text (chain).",
    "pronoun": "It is a pronoun that ties the sentence to others (pronoun).",
    "antecedent": "A pronoun in another sentence refers to it (antecedent).",
    "root": "It heads its sentence (root).",
    "closing mark": "It closes its sentence.",
    "layout": "It is part of the layout.",
    "not empty": "A sentence keeps at least one word.",
}
_MOST_NAMED = 3


class Reason(NamedTuple):
    cause: str
    why: str
    rule: str | None = None


def count_words(number: int) -> str:
    return f"{number:,} word{'s' * (number != 1)}"


class WordReasons:
    def __init__(self, sentence: Sentence, proposed: Proposed, keep: list[bool], is_free: bool) -> None:
        self._sentence, self._keep, self._is_free = sentence, keep, is_free
        self._masks = masks = proposed.proposal.frontier.masks
        chances = proposed.proposal.keep_chances
        self.scores = masks.mean(0) if chances is None else chances
        # A method that solves lazily may settle on something that is not in its frontier.
        self.row = next(iter(np.flatnonzero((masks == keep).all(1)).tolist()), None)
        self._lengths = masks[:, sentence.word_positions].sum(1).tolist()
        # A method may have relaxed some of its own.
        holding = [clause for clause in proposed.clauses if clause.holds(keep)]
        self._groups = _tied_groups(len(sentence), holding)
        required = (one.any_of[0] for one in holding if not one.given and len(one.any_of) == 1)
        self._anchored = {self._groups[at] for at in required}
        self._deciding: list[list[Clause]] = [[] for _ in keep]
        for clause in holding:
            if (at := _decided_unit(clause, keep)) is not None and self._is_telling(clause, at):
                self._deciding[at].append(clause)

    def reason(self, at: int) -> Reason:
        if not self._deciding[at]:
            return Reason("method", self._preference(at))
        clause = min(self._deciding[at], key=lambda one: self._rank(one, at))
        rule, soft = clause.reason, "" if clause.penalty == HARD else ", a soft rule"
        if not clause.given:
            why = _REQUIRED.get(rule, f"The sentence needs it ({rule}{soft}).")
            return Reason("required", why, rule)
        if self._keep[at]:
            verb = "needs" if len(clause.given) == 1 else "together need"
            why = f"{self._named(clause.given, 'and')} {verb} it ({rule}{soft})."
            # Units that need each other could have gone together.
            could_go = self._is_tie(clause, at) and not self._masks[: self.row, at].all()
            return Reason("needed", f"{why} {self._preference(at)}" if could_go else why, rule)
        if not clause.any_of:
            others = [one for one in clause.given if one != at]
            beside = f" with {self._named(others, 'and')}" if others else ""
            return Reason("needs", f"It can't stay{beside} ({rule}{soft}).", rule)
        needed = self._named(clause.any_of, "or")
        if self._is_tie(clause, at):
            return Reason("method", f"{self._preference(at)} It goes with {needed} ({rule}{soft}).", rule)
        return Reason("needs", f"It needs {needed}, which went ({rule}{soft}).", rule)

    def _is_telling(self, clause: Clause, at: int) -> bool:
        """A comma follows its phrase, so it is no reason for a word, though the clause runs both ways."""
        others = clause.given if self._keep[at] else clause.any_of
        return not others or not self._is_word(at) or any(map(self._is_word, others))

    def _is_word(self, at: int) -> bool:
        return self._sentence.units[at].kind is Kind.WORD

    def _is_tie(self, clause: Clause, at: int) -> bool:
        others = clause.given if self._keep[at] else clause.any_of
        return self._is_word(at) and any(self._groups[one] == self._groups[at] for one in others)

    def _rank(self, clause: Clause, at: int) -> tuple[int, ...]:
        grammar = _GRAMMAR.index(clause.reason) if clause.reason in _GRAMMAR else -1
        is_tie, others = self._is_tie(clause, at), clause.given if self._keep[at] else clause.any_of
        distance = min((abs(one - at) for one in others), default=0)
        if self._keep[at]:
            # Two words that need each other explain nothing, unless they are tied to one that must stay.
            is_circular = is_tie and grammar >= 0 and self._groups[at] not in self._anchored
            return clause.penalty != HARD, bool(clause.given), is_circular, grammar, len(others), distance
        return is_tie, clause.penalty != HARD, clause.reason != "head", len(others), distance

    def _named(self, positions: Sequence[int], conjunction: str) -> str:
        names = [f'"{label(self._sentence.units[at].written)}"' for at in positions[:_MOST_NAMED]]
        more = [f"{len(positions) - _MOST_NAMED} more"] if len(positions) > _MOST_NAMED else []
        return f" {conjunction} ".join(names + more)

    def _preference(self, at: int) -> str:
        stays = self._masks[:, at]
        if self.row is None:
            return f"The method's best version {'has' if self._keep[at] else 'lacks'} it."
        if self._keep[at]:
            without = np.flatnonzero(~stays[: self.row])
            if not len(without):
                return "The method keeps it at this length and every shorter one."
            return (
                f"The method keeps it in every version down to {count_words(self._lengths[without[-1] + 1])}."
            )
        longer = np.flatnonzero(stays[self.row :])
        if not len(longer):
            return "The method drops it at this length and every longer one."
        length = self._lengths[self.row + longer[0]]
        if length <= self._lengths[self.row]:  # the budget counts characters or tokens
            return "The method would keep it if the sentence had more room."
        if self._is_free:
            return f"The method prefers this length, and would keep it in a version of {count_words(length)}."
        return f"The method would keep it in a version of {count_words(length)}."


def _decided_unit(clause: Clause, keep: Sequence[bool]) -> int | None:
    """The one unit that can't change without breaking a clause that holds, if there is one."""
    absent = {at for at in clause.given if not keep[at]}
    present = {at for at in clause.any_of if keep[at]}
    if len(absent) + len(present) != 1:
        return None
    (at,) = absent | present
    return None if at in clause.given and at in clause.any_of else at


def _tied_groups(size: int, clauses: Sequence[Clause]) -> list[int]:
    """Units with one number need each other, directly or not."""
    needs = [(*one.given, *one.any_of) for one in clauses if len(one.given) == len(one.any_of) == 1]
    edges = np.array(needs, np.int32).reshape(-1, 2)
    graph = coo_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), shape=(size, size))
    return connected_components(graph, connection="strong")[1].tolist()
