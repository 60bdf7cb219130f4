"""Scores of compressions. The names in `__all__` are the public interface.

Each takes one output or a sequence of them. For each output there is a reference, or a sequence of
references, over which its score is averaged. The result is NaN where no sentence can be scored.
"""

from tersely.metrics.rate_chars import rate_chars
from tersely.metrics.rate_words import rate_words
from tersely.metrics.relation_f1 import relation_f1
from tersely.metrics.rouge import rouge_1, rouge_2, rouge_l
from tersely.metrics.ssa import ssa
from tersely.metrics.token_f1 import token_f1
from tersely.metrics.token_f1_micro import token_f1_micro
from tersely.metrics.token_f1_unclipped import token_f1_unclipped
from tersely.metrics.word_accuracy import word_accuracy

__all__ = [
    "rate_chars",
    "rate_words",
    "relation_f1",
    "rouge_1",
    "rouge_2",
    "rouge_l",
    "ssa",
    "token_f1",
    "token_f1_micro",
    "token_f1_unclipped",
    "word_accuracy",
]
