"""The `word-based` method: the compression V that maximizes

    S(V) = sum over its words v of  λ_I I(v) + λ_L L(v | the two kept before) + λ_SOV SOV(v)

I is the significance score and L the trigram log-probability. SOV is a word's frequency in the document if
it is a subject, object or verb, and λ_default otherwise.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.sequence import decode_sequence
from tersely.guards.tree import SUBJECTS
from tersely.methods.method import Proposal
from tersely.methods.significance import document_frequencies, significance
from tersely.methods.trigram import Range, Reals, TrigramMethod, best_row
from tersely.syntax.sentence import Sentence

_ROLES = SUBJECTS | {"dobj", "dative", "attr"}


class WordBased(TrigramMethod):
    RANGES: ClassVar[dict[str, Range]] = {
        "default": Range(-3, 0.5, 4),  # λ_SOV times λ_default
        "significance": Range(0, 0.05, 0.6),
        "sov": Range(0, 1, 5),
        "language": Range(0.02, 0.15, 0.6),
        "mark": Range(-3, -0.3, 1),
    }

    def terms(self, sentence: Sentence) -> dict[str, Reals]:
        in_role, other = np.zeros((2, len(sentence)))
        for at in sentence.word_positions:
            in_role[at] = sentence.relations[at] in _ROLES or sentence.tags[at].startswith("VB")
            other[at] = not in_role[at]
        return {
            "significance": significance(sentence, self.counts, self.language_model),
            "sov": in_role * document_frequencies(sentence, self.counts),
            "default": other,
        }

    def propose(self, sentence: Sentence, clauses: Sequence[Clause], costs: NDArray[np.int64]) -> Proposal:
        scorer = self.objective(sentence).scorer(self.weights)
        frontier, _ = decode_sequence(scorer, costs, self.constrain(sentence, clauses))
        return Proposal(frontier, best_row(frontier))
