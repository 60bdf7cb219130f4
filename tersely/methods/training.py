"""What a method's trainer is given, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tersely.pairs.pair import Pair
from tersely.syntax.parser import Parser


@dataclass(frozen=True)
class Corpus:
    name: str
    pairs: Sequence[Pair]
    styles: Sequence[str]  # those that it teaches


@dataclass(frozen=True, kw_only=True)
class TrainingRun:
    corpora: Sequence[Corpus]
    dev: Sequence[Pair]
    unlabelled: Sequence[str] = ()  # texts, for a teacher to label
    options: dict[str, Any]
    seed: int
    parser: Parser
    work: Path  # outlives a run that is killed
    report: Callable[[str, int, int], None]  # a step's name, and how much of it is done
    language_model: str | None = None  # a path; None is the shipped one


@dataclass(frozen=True)
class Trained:
    files: dict[str, bytes]
    record: dict[str, Any]  # for model.json and the model card


def corpora_by_style(corpora: Sequence[Corpus]) -> list[tuple[list[str], list[Corpus]]]:
    """Styles, with the corpora that teach them. Styles with the same corpora need only one model."""
    groups: dict[tuple[int, ...], list[str]] = {}
    for style in ("edit", "headline"):
        own = tuple(at for at, corpus in enumerate(corpora) if style in corpus.styles)
        groups.setdefault(own, []).append(style)
    return [(styles, [corpora[at] for at in own]) for own, styles in groups.items()]
