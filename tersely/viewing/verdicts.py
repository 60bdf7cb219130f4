"""What `Compressor.explain` returns."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from tersely.result import Result
from tersely.viewing.edits import printable

_LABEL_CHARACTERS = 24


def label(text: str) -> str:
    """Enough of a word to know it by."""
    text = " ".join(text[: 4 * _LABEL_CHARACTERS].split())
    return text if len(text) <= _LABEL_CHARACTERS else text[: _LABEL_CHARACTERS - 3] + "..."


@dataclass(frozen=True, slots=True, kw_only=True)
class WordVerdict:
    """Why a word or mark was kept or dropped. docs/viewing.md lists the causes."""

    text: str
    start: int
    end: int
    kept: bool
    cause: str
    why: str
    rule: str | None = None  # the reason of the clause that `why` names
    score: float | None = None  # from 0 to 1, how much the method wants it
    importance: float | None = None  # in the document, where that had a say in sharing the budget

    @property
    def label(self) -> str:
        return label(self.text)


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceVerdict:
    """Why a sentence has the length that it has. Text that is passed through has no `number`."""

    number: int | None
    start: int
    end: int
    kept: bool
    cause: str
    why: str
    words: list[WordVerdict] = field(repr=False)

    @property
    def label(self) -> str:
        return "Passed through" if self.number is None else f"Sentence {self.number}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    """A result, with a verdict on each of its source's sentences and words. Print it for a table."""

    result: Result
    sentences: list[SentenceVerdict] = field(repr=False)

    @property
    def words(self) -> list[WordVerdict]:
        return [word for sentence in self.sentences for word in sentence.words]

    def lines(self, width: int = 120) -> Iterator[tuple[str, bool]]:
        """The lines of the table, each with whether it is about something that was dropped."""
        for index, sentence in enumerate(self.sentences):
            if index:
                yield "", False
            for line in textwrap.wrap(printable(f"{sentence.label}. {sentence.why}"), max(width, 30)):
                yield line, False
            if not sentence.kept or sentence.number is None:  # every word has the same reason
                text = " ".join(self.result.source[sentence.start : sentence.end].split())
                for line in textwrap.wrap(printable(text), max(width - 2, 30)):
                    yield f"{' ' if sentence.kept else '-'} {line}", not sentence.kept
                continue
            labels = [printable(word.label) for word in sentence.words]
            widest = max(map(len, labels))
            for word, shown in zip(sentence.words, labels, strict=True):
                score = "" if word.score is None else f"{word.score:.2f}"
                start = f"{' ' if word.kept else '-'} {shown:<{widest}}  {score:>4}  "
                for line in textwrap.wrap(printable(word.why), max(width - len(start), 30)):
                    yield start + line, not word.kept
                    start = " " * len(start)

    def __str__(self) -> str:
        return "\n".join(line for line, _ in self.lines())

    def _repr_html_(self) -> str:
        from tersely.viewing.notebook import show_explanation

        return show_explanation(self)
