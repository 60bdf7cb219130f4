"""ROUGE F-scores from Google's `rouge-score`, with its own tokenizer and no stemming."""

from functools import cache
from typing import Any

from tersely.metrics.example import Example, References, Statistic, Texts, aggregate, average, make_examples


def rouge_1(outputs: Texts, references: References) -> float:
    """Single words, as a mean over sentences."""
    return _score("rouge1", outputs, references)


def rouge_2(outputs: Texts, references: References) -> float:
    """Pairs of adjacent words, as a mean over sentences."""
    return _score("rouge2", outputs, references)


def rouge_l(outputs: Texts, references: References) -> float:
    """The longest common subsequence, as a mean over sentences."""
    return _score("rougeL", outputs, references)


def measure(kind: str, example: Example) -> Statistic:
    scorer = _scorer(kind)
    return average([scorer.score(gold, example.output)[kind].fmeasure for gold in example.references])


def _score(kind: str, outputs: Texts, references: References) -> float:
    return aggregate(measure(kind, example) for example in make_examples(outputs, references=references))


@cache
def _scorer(kind: str) -> Any:
    from rouge_score import rouge_scorer, tokenizers  # It imports NLTK, which takes seconds.

    # Left to choose the same tokenizer itself, it logs that, and so configures the caller's root logger.
    return rouge_scorer.RougeScorer([kind], tokenizer=tokenizers.DefaultTokenizer())
