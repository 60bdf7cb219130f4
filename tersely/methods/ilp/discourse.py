"""The `discourse-ilp` method (D07-1001): `ilp`, where centres, lexical chains or pronouns stay.

Each sentence gets the first of those constraints that it has words for. They then stand in for the
significance of its nouns, and for the rule of `ilp` that all personal pronouns stay.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import numpy as np

from tersely.constraints import Clause
from tersely.discourse.analysis import split_discourses
from tersely.discourse.in_context import InContext, focus_clauses
from tersely.document import Document
from tersely.methods.ilp.rules import Rule
from tersely.methods.ilp.scoring import Ilp
from tersely.methods.method import Setup
from tersely.methods.training import Trained, TrainingRun
from tersely.methods.trigram import Reals
from tersely.methods.tuning import tune
from tersely.syntax.sentence import Sentence


class DiscourseIlp(InContext):
    def __init__(self, setup: Setup) -> None:
        super().__init__(_Objective(setup), antecedents=False)


class _Objective(Ilp):
    def within(self, documents: Sequence[Document]) -> Self:
        reader = super().within(documents)
        reader.discourses = split_discourses(documents)
        reader.foci = defaultdict(list)
        for discourse in reader.discourses:
            for sentence, clause in focus_clauses(discourse):
                reader.foci[sentence].append(clause)
        return reader

    foci: dict[Sentence, list[Clause]]

    def terms(self, sentence: Sentence) -> dict[str, Reals]:
        terms = super().terms(sentence)
        if sentence in self.foci:
            terms["significance"] *= np.char.startswith(sentence.tags, "VB")
        return terms

    def rules(self, sentence: Sentence) -> list[Rule]:
        return [rule for rule in super().rules(sentence) if rule[0].reason != "pronoun"]


class _Tuned(_Objective):
    """Tuning sees the constraints at once, with no budget to relax them for."""

    def constrain(self, sentence: Sentence, clauses: Sequence[Clause]) -> list[Clause]:
        return super().constrain(sentence, [*clauses, *self.foci.get(sentence, ())])


def train(run: TrainingRun) -> Trained:
    return tune(_Tuned, run)
