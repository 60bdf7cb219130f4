"""The F-score of the output's tokens against the reference's."""

from tersely.metrics.example import (
    Example,
    References,
    Statistic,
    Texts,
    aggregate,
    average,
    clipped_f1,
    make_examples,
)


def token_f1(outputs: Texts, references: References, *, pretokenized: bool = False) -> float:
    """The mean over sentences, with counts clipped. Punctuation counts."""
    return aggregate(map(measure, make_examples(outputs, references=references, pretokenized=pretokenized)))


def measure(example: Example) -> Statistic:
    return average([clipped_f1(example.output_tokens, reference) for reference in example.reference_tokens])
