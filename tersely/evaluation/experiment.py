"""The settings of one run of `tersely evaluate`, and the pairs that it is run on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tersely.budget import Budget
from tersely.errors import UsageError
from tersely.evaluation.resampling import Resampling
from tersely.evaluation.systems import System
from tersely.pairs.pair import Pair


@dataclass(frozen=True, slots=True)
class Case:
    """A readable pair. `number` counts all the rows read, from 1, and so is its line in a system's file."""

    number: int
    corpus: str | None
    pair: Pair
    given: Sequence[str]  # the output of each outside system

    @property
    def document(self) -> tuple[str | None, str | int]:
        return self.corpus, self.number if self.pair.doc_id is None else self.pair.doc_id


class Trial(NamedTuple):
    sweep_rate: float | None = None
    reference: int | None = None  # the one whose length is matched, from 1


@dataclass(frozen=True, kw_only=True)
class Experiment:
    systems: Sequence[System]
    metrics: Sequence[str]
    match_length: bool = False
    rate: float | None = None
    sweep: Sequence[float] = ()
    scope: str = "sentence"
    pretokenized: bool = False
    spacy_model: str | None = None
    resampling: Resampling = field(default_factory=Resampling)

    def __post_init__(self) -> None:
        for rate in (self.rate, *self.sweep):
            Budget(rate=rate, scope=self.scope)
        if self.match_length and self.rate is not None:
            raise UsageError("Got --match-length and --rate. Give one, or add other rates with --sweep.")
        if self.match_length and self.scope == "document" and not self.sweep:
            raise UsageError("--match-length gives each sentence its own length. Leave --scope out.")
        if (self.sweep or self.rate is not None) and not any(system.compressor for system in self.systems):
            raise UsageError("--rate and --sweep need a --method or --model: a file's lengths are fixed.")

    @property
    def settings(self) -> dict[str, Any]:
        """All that decides `outputs/`, and the resampling."""
        simple = ("match_length", "rate", "scope", "pretokenized", "spacy_model")
        return {
            "systems": [system.settings for system in self.systems],
            "metrics": list(self.metrics),
            "sweep": list(self.sweep),
            **{name: getattr(self, name) for name in simple},
            "resamples": self.resampling.resamples,
            "seed": self.resampling.seed,
        }

    def trials(self, references: int) -> list[Trial]:
        """Each time that a method is run on the pairs, given the most references that any has."""
        main = (
            [Trial(reference=number + 1) for number in range(references)] if self.match_length else [Trial()]
        )
        return main + [Trial(sweep_rate=rate) for rate in self.sweep]

    def budget(self, document: Sequence[Pair], trial: Trial) -> Budget:
        if trial.reference is None:
            return Budget(rate=trial.sweep_rate or self.rate, scope=self.scope)
        # A pair with fewer references is still context for the others, so it gets the length of its last.
        targets = [pair.compressions[: trial.reference][-1] for pair in document]
        return Budget(max_words=[len(target.split()) for target in targets], scope="sentence")

    def describe_length(self, sweep_rate: float | None) -> str:
        if self.match_length and sweep_rate is None:
            return "matched"
        return f"{sweep_rate or self.rate or 'free'}-by-{self.scope}"


def split_documents(cases: Sequence[Case]) -> list[list[Case]]:
    """What is compressed together: the pairs with a position that share a `doc_id`, in reading order."""
    documents: dict[object, list[Case]] = {}
    for case in cases:
        documents.setdefault(case.number if case.pair.position is None else case.document, []).append(case)
    return [sorted(document, key=lambda case: case.pair.position or 0) for document in documents.values()]
