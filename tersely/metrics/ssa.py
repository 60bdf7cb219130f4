"""Simple string accuracy (Bangalore, Rambow and Whittaker 2000)."""

from rapidfuzz.distance import Levenshtein

from tersely.metrics.example import Example, References, Statistic, Texts, aggregate, average, make_examples


def ssa(outputs: Texts, references: References, *, pretokenized: bool = False) -> float:
    """The mean over sentences of 1 - (insertions + deletions + substitutions) / the reference's tokens.

    It is below 0 for an output that needs more edits than the reference has tokens.
    """
    return aggregate(map(measure, make_examples(outputs, references=references, pretokenized=pretokenized)))


def measure(example: Example) -> Statistic:
    output, references = example.output_tokens, example.reference_tokens
    return average([1 - Levenshtein.distance(output, gold) / len(gold) for gold in references if gold])
