"""The compression rate in characters, as work on the Google data reports it."""

from tersely.metrics.example import UNSCORED, Example, Statistic, Texts, aggregate, make_examples


def rate_chars(outputs: Texts, *, sources: Texts) -> float:
    """The mean over sentences of the share of characters kept. Spaces between words count."""
    return aggregate(map(measure, make_examples(outputs, sources=sources)))


def measure(example: Example) -> Statistic:
    characters = len(example.source.strip())
    return Statistic(len(example.output.strip()) / characters) if characters else UNSCORED
