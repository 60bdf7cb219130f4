"""Assign whole articles to train, dev and test."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from tersely.errors import UsageError
from tersely.pairs.hashes import sentence_hash
from tersely.schemas.mining import SPLITS


@dataclass(frozen=True)
class Split:
    percentages: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> "Split":
        try:
            percentages = tuple(map(float, text.split(",")))
        except ValueError:
            percentages = ()
        if len(percentages) != len(SPLITS) or min(percentages) < 0 or not math.isclose(sum(percentages), 100):
            raise UsageError(
                f"--split is {text!r}. Give the percentages of train, dev and test, which add up to 100, "
                "such as 80,10,10."
            )
        return cls(percentages)

    def assign(self, article: Sequence[str]) -> str:
        """By its letters and digits alone, so that copies stay together whatever their id and layout."""
        bounds = list(accumulate(self.percentages))
        return SPLITS[bisect_right(bounds, sentence_hash("".join(article)) % 10**9 / 10**9 * bounds[-1])]
