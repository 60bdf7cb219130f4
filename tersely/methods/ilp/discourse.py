"""The `discourse-ilp` method (D07-1001): `ilp`, where centres, lexical chains or pronouns stay.

Each sentence gets the first of those constraints that it has words for. Of the rules of `ilp` it lacks the
four that this paper doesn't give. The objective has three terms that the paper doesn't:

    nouns      the significance of nouns, which the paper sets to 0 in a constrained sentence
    unlinked   the head of a noun phrase whose entity never recurs
    setting    a time, or a known speaker in "he said"
"""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

import numpy as np

from tersely.constraints import Clause
from tersely.discourse.analysis import split_discourses
from tersely.discourse.in_context import InContext, focus_clauses
from tersely.discourse.mentions import Mention, Sort
from tersely.document import Document
from tersely.methods.ilp.rules import Rule
from tersely.methods.ilp.scoring import Ilp
from tersely.methods.method import Setup
from tersely.methods.training import Trained, TrainingRun
from tersely.methods.trigram import Range, Reals
from tersely.methods.tuning import tune
from tersely.syntax.sentence import Sentence

_LEFT_OUT = ("phrase", "coordination", "possessive", "pronoun")


class DiscourseIlp(InContext):
    def __init__(self, setup: Setup) -> None:
        super().__init__(_Objective(setup), antecedents=False)


class _Objective(Ilp):
    RANGES: ClassVar[dict[str, Range]] = {
        "significance": Range(0, 0.06, 3),
        "nouns": Range(0, 0.18, 3),
        "unlinked": Range(-3, -0.5, 0),
        "setting": Range(-3, -1, 0),
        "language": Range(0.02, 0.116, 0.6),
        "mark": Range(-3, -1.6, 1),
    }

    foci: dict[Sentence, list[Clause]]
    marked: dict[Sentence, list[tuple[str, int]]]  # the name of a term, and a unit that has it

    def within(self, documents: Sequence[Document]) -> Self:
        reader = super().within(documents)
        reader.discourses, reader.foci, reader.marked = split_discourses(documents), {}, {}
        for discourse in reader.discourses:
            for sentence, clause in focus_clauses(discourse):
                reader.foci.setdefault(sentence, []).append(clause)
            for entity in discourse.entities:
                for name, mention in _mark(entity):
                    reader.marked.setdefault(discourse.sentences[mention.sentence], []).append(
                        (name, mention.head)
                    )
        return reader

    def terms(self, sentence: Sentence) -> dict[str, Reals]:
        significance = super().terms(sentence)["significance"]
        nouns = significance * np.char.startswith(sentence.tags, "NN")
        terms = {"significance": significance - nouns, "nouns": nouns}
        terms |= {name: np.zeros(len(sentence)) for name in ("unlinked", "setting")}
        for name, at in self.marked.get(sentence, ()):
            terms[name][at] = 1
        return terms

    def rules(self, sentence: Sentence) -> list[Rule]:
        return [rule for rule in super().rules(sentence) if rule[0].reason not in _LEFT_OUT]


def _mark(entity: list[Mention]) -> Iterator[tuple[str, Mention]]:
    for mention in entity:
        if mention.sort is Sort.TIME or (mention.speaks and (mention.is_pronoun or mention is not entity[0])):
            yield "setting", mention
        elif len(entity) == 1 and not mention.is_pronoun:
            yield "unlinked", mention


class _Tuned(_Objective):
    """Tuning sees the constraints at once, with no budget to relax them for."""

    def constrain(self, sentence: Sentence, clauses: Sequence[Clause]) -> list[Clause]:
        return super().constrain(sentence, [*clauses, *self.foci.get(sentence, ())])


def train(run: TrainingRun) -> Trained:
    return tune(_Tuned, run)
