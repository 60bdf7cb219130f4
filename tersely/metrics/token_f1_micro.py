"""Token F1 over the whole corpus, in which long sentences count for more."""

from tersely.metrics.example import (
    UNSCORED,
    Example,
    References,
    Statistic,
    Texts,
    aggregate,
    count_shared,
    make_examples,
)


def token_f1_micro(outputs: Texts, references: References, *, pretokenized: bool = False) -> float:
    """Clipped counts are averaged over a sentence's references, and summed over the corpus."""
    return aggregate(map(measure, make_examples(outputs, references=references, pretokenized=pretokenized)))


def measure(example: Example) -> Statistic:
    output, references = example.output_tokens, example.reference_tokens
    shared = sum(count_shared(output, reference) for reference in references)
    size = sum(len(output) + len(reference) for reference in references)
    return Statistic(2 * shared / size, size / len(references)) if size else UNSCORED
