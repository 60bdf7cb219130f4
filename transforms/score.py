"""Run every system on the rows of one part, and score each output."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

import pyarrow as pa

from tersely.budget import Budget
from tersely.evaluation.experiment import Case, Experiment, Trial, split_documents
from tersely.evaluation.questions import ANSWERS_KEPT, QUESTION_METRICS
from tersely.evaluation.systems import System
from tersely.methods.method import TIMED_OUT
from tersely.metrics import answers_kept, registry
from tersely.metrics.alignment import is_subsequence
from tersely.metrics.example import Example, Statistic
from tersely.pairs.pair import Pair
from tersely.result import Result
from tersely.schemas.evaluation import WEIGHT_SUFFIX, answers_schema, outputs_schema
from tersely.transforms.compress import try_sample
from tersely.transforms.rows import SAMPLE, SHORT_SAMPLE, Output, Rows

Row = dict[str, Any]

PAIR_FIELDS = {
    "text": pa.string(),
    "compressions": pa.list_(pa.string()),
    "doc_id": pa.string(),
    "position": pa.int64(),
    "corpus": pa.string(),
    "given": pa.list_(pa.string()),
}
PARAGRAPH_FIELDS = {
    "text": pa.string(),
    "id": pa.string(),
    "answers": pa.list_(pa.list_(pa.int64())),
    "given": pa.list_(pa.string()),
}


def pair_fields(case: Case) -> Row:
    pair = case.pair
    values = (pair.text, pair.compressions, pair.doc_id, pair.position, case.corpus, case.given)
    return dict(zip(PAIR_FIELDS, values, strict=True))


@dataclass(frozen=True)
class ScorePairs:
    experiment: Experiment

    def warm_up(self) -> None:
        _try_systems(self.experiment.systems)
        example = Example(output=SHORT_SAMPLE, references=[SHORT_SAMPLE], source=SAMPLE)
        for name in self.experiment.metrics:
            registry.measure(name, [example], self.experiment.spacy_model)

    def documents(self, rows: Rows) -> list[list[int]]:
        positions = {number: position for position, number in enumerate(rows.ids.to_pylist())}
        return [[positions[case.number] for case in one] for one in split_documents(_cases(rows))]

    def __call__(self, rows: Rows) -> Output:
        outputs = list(self._run(_cases(rows)))
        pretokenized = self.experiment.pretokenized
        examples = [
            Example(
                output=row["output"],
                references=_targets(row),
                source=row["text"],
                pretokenized=pretokenized,
            )
            for row in outputs
        ]
        statistics = {
            name: registry.measure(name, examples, self.experiment.spacy_model)
            for name in self.experiment.metrics
        }
        return _output(outputs, examples, statistics, outputs_schema(self.experiment.metrics))

    def _run(self, cases: list[Case]) -> Iterator[Row]:
        experiment = self.experiment
        documents = split_documents(cases)
        ordered = [case for document in documents for case in document]
        texts = [[case.pair.text for case in document] for document in documents]
        given = zip(*(case.given for case in ordered), strict=True)
        for system in experiment.systems if cases else ():
            if system.compressor is None:
                for case, output in zip(ordered, next(given), strict=True):
                    yield _row(system, Trial(), case, output, None)
                continue
            for trial in experiment.trials(max(len(case.pair.compressions) for case in cases)):
                budgets = [experiment.budget([case.pair for case in one], trial) for one in documents]
                results = chain.from_iterable(system.compressor._compress_sentences(texts, budgets))
                for case, result in zip(ordered, results, strict=True):
                    if (trial.reference or 0) <= len(case.pair.compressions):
                        yield _row(system, trial, case, result.compressed.strip(), result)


def _cases(rows: Rows) -> list[Case]:
    columns = zip(rows.ids.to_pylist(), *map(rows.values, PAIR_FIELDS), strict=True)
    return [
        Case(number, corpus, Pair(text, tuple(references), doc_id, position), given)
        for number, text, references, doc_id, position, corpus, given in columns
    ]


def _try_systems(systems: Sequence[System]) -> None:
    for system in systems:
        if system.compressor is not None:
            try_sample(system.compressor, {"rate": 0.5})


def _row(system: System, trial: Trial, case: Case, output: str, result: Result | None) -> Row:
    own = {"system": system.name, "pair": case.number, "references": case.pair.compressions}
    return pair_fields(case) | own | trial._asdict() | {"output": output} | _outcome(result)


def _outcome(result: Result | None) -> Row:
    """An outside system has no result."""
    if result is None:
        return {"budget_met": None, "timed_out": False}
    return {"budget_met": result.budget_met, "timed_out": TIMED_OUT in result.flags}


def _targets(row: Row) -> Sequence[str]:
    """An output made to the length of one reference is scored against that one."""
    return row["references"] if row["reference"] is None else [row["references"][row["reference"] - 1]]


@dataclass(frozen=True)
class ScoreAnswers:
    systems: Sequence[System]
    budget: Budget

    def warm_up(self) -> None:
        _try_systems(self.systems)

    def __call__(self, rows: Rows) -> Output:
        texts, ids, answers, lines = map(rows.values, PARAGRAPH_FIELDS)
        given = zip(*lines, strict=True)
        outputs: list[Row] = []
        for system in self.systems if texts else ():
            outcomes: list[tuple[str, Result | None]]
            if system.compressor is None:
                outcomes = [(output, None) for output in next(given)]
            else:
                outcomes = [
                    (one.compressed, one) for one in system.compressor.pipe(texts, **asdict(self.budget))
                ]
            for number, id, text, spans, (output, result) in zip(
                rows.ids.to_pylist(), ids, texts, answers, outcomes, strict=True
            ):
                outputs.append(
                    {"system": system.name, "paragraph": number, "id": id, "text": text, "output": output}
                    | {"survived": answers_kept.find_survivors(text, output, spans)}
                    | _outcome(result)
                )
        examples = [Example(output=row["output"], source=row["text"]) for row in outputs]
        statistics = {name: registry.measure(name, examples) for name in registry.RATES}
        statistics[ANSWERS_KEPT] = [answers_kept.measure(row["survived"]) for row in outputs]
        return _output(outputs, examples, statistics, answers_schema(QUESTION_METRICS))


def _output(
    rows: list[Row], examples: list[Example], statistics: dict[str, list[Statistic]], schema: pa.Schema
) -> Output:
    columns: dict[str, list[Any]] = {
        "is_subsequence": [is_subsequence(one.source_tokens, one.output_tokens) for one in examples]
    }
    for name, own in statistics.items():
        columns[name] = [value if weight else None for value, weight in own]
        columns[name + WEIGHT_SUFFIX] = [weight for _, weight in own]
    table = pa.table(
        {name: columns.get(name) or [row[name] for row in rows] for name in schema.names}, schema
    )
    counts = {
        "outputs": len(rows),
        "outputs_not_subsequence": columns["is_subsequence"].count(False),
        "outputs_timed_out": sum(row["timed_out"] for row in rows),
    }
    return Output({"outputs": table}, counts)
