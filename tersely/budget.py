"""How much of a text may stay."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral, Real
from typing import ClassVar

from tersely.errors import UsageError

SCOPES = ("document", "sentence")
_CEILINGS = ("rate", "max_words", "max_chars", "max_tokens")


@dataclass(frozen=True)
class Measure:
    """What a budget counts: words, characters or a language model's tokens."""

    WORDS: ClassVar["Measure"]
    CHARACTERS: ClassVar["Measure"]

    count: Callable[[str], int]
    added: Callable[[str], int]  # what a piece of text, with any space before it, adds after a word
    word_size: int = 1  # roughly


Measure.WORDS = Measure(lambda text: len(text.split()), lambda piece: len(f"a{piece}".split()) - 1)
Measure.CHARACTERS = Measure(len, len, word_size=6)


@dataclass(frozen=True, kw_only=True)
class Budget:
    """At most one ceiling, and what it applies to. With none, the method picks the length."""

    rate: float | None = None
    max_words: int | Sequence[int] | None = None
    max_chars: int | None = None
    max_tokens: int | None = None
    scope: str = "document"

    def __post_init__(self) -> None:
        if hasattr(self.max_words, "tolist"):  # from NumPy or pandas
            object.__setattr__(self, "max_words", self.max_words.tolist())  # type: ignore[union-attr]
        given = [name for name in _CEILINGS if getattr(self, name) is not None]
        if len(given) > 1:
            raise UsageError(f"Got {' and '.join(given)}. Give one budget, or none to let the model choose.")
        if self.scope not in SCOPES:
            raise UsageError(f"scope is {self.scope!r}. Choose 'document' or 'sentence'.")
        if self.rate is not None and not (_is_number(self.rate, Real) and 0 < self.rate <= 1):
            raise UsageError(
                f"rate is {self.rate!r}. It is the share of words kept: above 0 and at most 1, such as 0.6."
            )
        if isinstance(self.max_words, Sequence) and not isinstance(self.max_words, str):
            if self.scope != "sentence":
                raise UsageError(
                    "max_words is a list, with a budget for each sentence. Add scope='sentence'."
                )
            for limit in self.max_words:
                _check_limit("An entry of max_words", limit)
        elif self.max_words is not None:
            _check_limit("max_words", self.max_words)
        for name in ("max_chars", "max_tokens"):
            if getattr(self, name) is not None:
                _check_limit(name, getattr(self, name))

    @property
    def is_free(self) -> bool:
        return all(getattr(self, name) is None for name in _CEILINGS)

    def limits(self, sizes: Sequence[int]) -> list[int]:
        """The ceiling for each of the texts or sentences whose sizes are given."""
        if self.rate is not None:
            # In binary floating point 0.07 * 100 is above 7, and its ceiling would be 8.
            rate = Fraction(str(self.rate))
            return [math.ceil(rate * size) for size in sizes]
        if isinstance(self.max_words, Sequence):
            if len(self.max_words) != len(sizes):
                raise UsageError(
                    f"max_words has {len(self.max_words)} entries, but the text has {len(sizes)} sentences. "
                    "Give one for each, or a single number."
                )
            return [int(limit) for limit in self.max_words]
        limit = self.max_words or self.max_chars or self.max_tokens
        return list(sizes) if limit is None else [int(limit)] * len(sizes)


def _is_number(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _check_limit(name: str, limit: int) -> None:
    if not _is_number(limit, Integral) or limit < 1:
        raise UsageError(f"{name} is {limit!r}. It must be a whole number, 1 or more.")
