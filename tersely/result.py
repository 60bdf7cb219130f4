"""What compressing a text returns."""

from dataclasses import dataclass, field

Span = tuple[int, int]
PASSED_THROUGH = "passed-through"  # a flag


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceResult:
    """A sentence of the source, and what is left of it. Offsets count characters of the whole source."""

    start: int
    end: int
    spans: list[Span]
    flags: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """A compressed text.

    `compressed` is the `spans` of `source`, in order. It differs from them only in white space and in
    the case of a sentence's first letter.
    """

    compressed: str
    source: str
    spans: list[Span]
    budget_met: bool
    flags: list[str]
    sentences: list[SentenceResult] = field(repr=False)

    @property
    def source_words(self) -> int:
        return len(self.source.split())

    @property
    def kept_words(self) -> int:
        return len(self.compressed.split())

    def __str__(self) -> str:
        return self.compressed

    def _repr_html_(self) -> str:
        """In a notebook: the source, with deletions struck out."""
        from tersely.viewing.notebook import show_result

        return show_result(self)
