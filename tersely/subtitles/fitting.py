"""Choose a compression of each sentence, so that every cue fits its own budget.

A frontier has one measure of length, and a sentence may lie in several cues. So each sentence gives a pool of
candidates, from frontiers that count different cues. Two sentences meet in one cue at most, and a Viterbi
pass over the characters used in that cue picks the best candidates together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tersely.budget import Measure
from tersely.constraints import Clause
from tersely.document import Document, Selection, unit_costs
from tersely.methods.method import Method
from tersely.sharing import PENALTY_CHARGE, STRAIN_CHARGE
from tersely.syntax.sentence import Sentence
from tersely.syntax.units import Kind

# On the scale of one word's chance of being kept.
_OVER_CHARGE = 8.0  # for a cue that stays too fast
_EXCESS_CHARGE = 0.15  # for each character that it is over
_NEEDLESS_CHARGE = 1.0  # for a word deleted from a cue that fitted
_UNDOING_WEIGHT = 3


@dataclass(frozen=True, slots=True)
class Candidate:
    keep: list[bool]
    lengths: dict[int, int]  # by cue, in order, with a space before each word
    value: float


def fit_cues(document: Document, method: Method, cue_at: Sequence[int], rooms: Sequence[int]) -> Selection:
    """`cue_at` gives each character's cue, and `rooms` each cue's characters, with one for a first space."""
    owners = [np.array([cue_at[unit.start] for unit in one.units]) for one in document.sentences]
    costs = [unit_costs(sentence, Measure.CHARACTERS) for sentence in document.sentences]
    used = np.zeros(len(rooms), np.int64)
    for own, cost in zip(owners, costs, strict=True):
        np.add.at(used, own, cost)
    fast = used > np.array(rooms)
    pools = [
        _candidates(document, sentence, method, own, cost, fast[own], rooms)
        for sentence, own, cost in zip(document.sentences, owners, costs, strict=True)
    ]
    return [candidate.keep for candidate in choose(pools, rooms)]


def _candidates(
    document: Document,
    sentence: Sentence,
    method: Method,
    owners: NDArray[np.int64],
    costs: NDArray[np.int64],
    fast: NDArray[np.bool_],
    rooms: Sequence[int],
) -> list[Candidate]:
    cues = np.unique(owners)
    by_cue = costs * (owners == cues[:, None])
    words = np.isin(np.arange(len(sentence)), sentence.word_positions)

    def candidate(keep: NDArray[np.bool_], value: float) -> Candidate:
        lengths = dict(zip(cues.tolist(), (by_cue @ keep).tolist(), strict=True))
        return Candidate(keep.tolist(), lengths, value - _NEEDLESS_CHARGE * (words & ~fast & ~keep).sum())

    pool = [candidate(np.ones(len(sentence), bool), 0.0)]
    if not (fast & words).any():
        return pool
    clauses = [*document.constrain(sentence), *_cue_clauses(sentence, owners)]

    def propose(weights: NDArray[np.int64], pinned: NDArray[np.bool_]) -> list[Candidate]:
        pins = [Clause((), (at,), "cue") for at in np.flatnonzero(words & pinned).tolist()]
        proposal = method.propose(sentence, [*clauses, *pins], costs * weights)
        worth, charges = 0.5 * words, PENALTY_CHARGE * proposal.frontier.penalties
        if proposal.keep_chances is not None:
            worth = (0.1 + proposal.keep_chances) * words
            charges += STRAIN_CHARGE * proposal.frontier.strain()
        masks = (np.array(proposal.choose(row).keep) for row in range(len(charges)))
        return [candidate(keep, -worth[~keep].sum() - own) for keep, own in zip(masks, charges, strict=True)]

    pool += propose(fast.astype(np.int64), ~fast)
    if not fast.all():
        pool += propose(fast.astype(np.int64), np.zeros_like(fast))
    if len(hurried := np.unique(owners[fast & words])) > 1:
        kept = np.ones(len(sentence), bool)
        for cue in hurried:  # settle them one at a time, and make it dear to undo a deletion
            earlier = fast & (owners < cue)
            found = propose((owners == cue) + _UNDOING_WEIGHT * (earlier & ~kept), earlier & kept)
            settled = [one for one in cues.tolist() if one <= cue]
            best = max(
                found, key=lambda one: one.value - sum(_charge(one.lengths[at], rooms[at]) for at in settled)
            )
            kept = np.array(best.keep)
            pool += found
    return pool


def _cue_clauses(sentence: Sentence, owners: NDArray[np.int64]) -> Iterator[Clause]:
    """A cue keeps a word, or a player would take it for none, and no mark is parted from all its words."""
    for cue in np.unique(owners):
        positions = np.flatnonzero(owners == cue).tolist()
        words = [at for at in positions if sentence.units[at].kind is Kind.WORD]
        if words:
            yield Clause((), words, "cue")
        for mark in sorted(set(positions) - set(words)):
            opens = sentence.units[mark].kind is Kind.OPENER
            if beside := [at for at in words if (at > mark) == opens]:
                yield Clause((mark,), beside, "cue")


def _charge(length: int, room: int) -> float:
    return _OVER_CHARGE + _EXCESS_CHARGE * (length - room) if length > room else 0.0


def choose(pools: Sequence[Sequence[Candidate]], rooms: Sequence[int]) -> list[Candidate]:
    """The candidates, one from each pool, with the most value less the charges for cues that are over."""
    # By the characters used in the open cue: the best value, its last candidate, and the state before.
    steps: list[dict[int, tuple[float, Candidate, int]]] = []
    values, open_cue = {0: 0.0}, -1
    for pool, following in zip(pools, [*pools[1:], None], strict=False):
        shared = next(iter(following[0].lengths)) if following else -1
        step: dict[int, tuple[float, Candidate, int]] = {}
        for candidate in pool:
            for used, value in values.items():
                lengths = {cue: own + used * (cue == open_cue) for cue, own in candidate.lengths.items()}
                state = lengths.pop(shared, 0)
                value += candidate.value - sum(_charge(own, rooms[cue]) for cue, own in lengths.items())
                if shared >= 0 and state > rooms[shared]:  # past its room, only the excess so far matters
                    value -= _EXCESS_CHARGE * (state - rooms[shared] - 1)
                    state = rooms[shared] + 1
                if state not in step or value > step[state][0]:
                    step[state] = value, candidate, used
        steps.append(step)
        values, open_cue = {state: best[0] for state, best in step.items()}, shared
    chosen, state = [], 0
    for step in reversed(steps):
        _, candidate, state = step[state]
        chosen.append(candidate)
    return chosen[::-1]
