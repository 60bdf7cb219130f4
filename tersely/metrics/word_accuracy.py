"""The share of the source's tokens that output and reference both keep or both drop."""

from operator import eq

from tersely.metrics.alignment import align
from tersely.metrics.example import (
    UNSCORED,
    Example,
    References,
    Statistic,
    Texts,
    aggregate,
    average,
    make_examples,
)


def word_accuracy(
    outputs: Texts, references: References, *, sources: Texts, pretokenized: bool = False
) -> float:
    """The mean over sentences. An output or reference that is no subsequence of its source is left out."""
    examples = make_examples(outputs, references=references, sources=sources, pretokenized=pretokenized)
    return aggregate(map(measure, examples))


def measure(example: Example) -> Statistic:
    keep = align(example.source_tokens, example.output_tokens)
    if not keep:
        return UNSCORED
    golds = (align(example.source_tokens, reference) for reference in example.reference_tokens)
    return average([sum(map(eq, keep, gold)) / len(keep) for gold in golds if gold])
