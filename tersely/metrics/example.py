"""What a metric is given for one sentence, and what it gives back."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from tersely.errors import UsageError

Texts = str | Iterable[str]
References = str | Iterable[str | Iterable[str]]

_TOKEN = re.compile(r"\w+|[^\w\s]")


def tokenize(text: str, pretokenized: bool) -> list[str]:
    text = unicodedata.normalize("NFC", text)  # An accent may be a character of its own, or not.
    return text.split() if pretokenized else _TOKEN.findall(text.lower())


@dataclass(frozen=True, kw_only=True)
class Example:
    output: str
    references: Sequence[str] = ()
    source: str = ""
    pretokenized: bool = False

    @cached_property
    def output_tokens(self) -> list[str]:
        return tokenize(self.output, self.pretokenized)

    @cached_property
    def reference_tokens(self) -> list[list[str]]:
        return [tokenize(reference, self.pretokenized) for reference in self.references]

    @cached_property
    def source_tokens(self) -> list[str]:
        return tokenize(self.source, self.pretokenized)


class Statistic(NamedTuple):
    """A sentence's score. Every metric is a weighted mean of these, so one bootstrap serves them all."""

    value: float
    weight: float = 1.0


UNSCORED = Statistic(0.0, 0.0)


def average(scores: Sequence[float]) -> Statistic:
    """Combine a sentence's scores against each of its references."""
    return Statistic(math.fsum(scores) / len(scores)) if scores else UNSCORED


def aggregate(statistics: Iterable[Statistic]) -> float:
    statistics = list(statistics)
    total = math.fsum(weight for _, weight in statistics)
    return math.fsum(value * weight for value, weight in statistics) / total if total else math.nan


def count_shared(first: Iterable[Hashable], second: Iterable[Hashable]) -> int:
    """Clipped: an item counts as often as the side with fewer of it has it."""
    return (Counter(first) & Counter(second)).total()


def clipped_f1(first: Sequence[Hashable], second: Sequence[Hashable]) -> float:
    return 2 * count_shared(first, second) / (len(first) + len(second)) if first or second else 1.0


def make_examples(
    outputs: Texts,
    *,
    references: References | None = None,
    sources: Texts | None = None,
    pretokenized: bool = False,
) -> list[Example]:
    """From the arguments of a public metric."""
    texts = _texts("outputs", outputs)
    originals = [""] * len(texts) if sources is None else _texts("sources", sources)
    if references is None:
        golds: list[list[str]] = [[]] * len(texts)
    elif isinstance(outputs, str) or isinstance(references, str):
        golds = [_texts("references", references)]
    else:
        golds = [_texts("references", some) for some in references]
    for name, others in (("references", golds), ("sources", originals)):
        if len(others) != len(texts):
            raise UsageError(f"Got {len(texts):,} outputs, but {name} for {len(others):,}. They must match.")
    if references is not None and not all(golds):
        raise UsageError("An output has an empty list of references. Give it one or more.")
    return [
        Example(output=output, references=gold, source=source, pretokenized=pretokenized)
        for output, gold, source in zip(texts, golds, originals, strict=True)
    ]


def _texts(name: str, given: object) -> list[str]:
    texts: list[Any] = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for text in texts:
        if not isinstance(text, str):
            raise UsageError(f"Found {type(text).__name__} among the {name}. Give strings.")
    return texts
