"""The compression rate in words, which are what `str.split` gives."""

from tersely.metrics.example import UNSCORED, Example, Statistic, Texts, aggregate, make_examples


def rate_words(outputs: Texts, *, sources: Texts) -> float:
    """The mean over sentences of the share of words kept."""
    return aggregate(map(measure, make_examples(outputs, sources=sources)))


def measure(example: Example) -> Statistic:
    words = len(example.source.split())
    return Statistic(len(example.output.split()) / words) if words else UNSCORED
