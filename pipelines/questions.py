"""The pipeline behind `tersely questions`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial

import pyarrow as pa

from tersely.budget import Budget
from tersely.evaluation.question_files import Paragraph, read_paragraphs
from tersely.evaluation.questions import QUESTION_METRICS, add_answer_scores, add_reader_sheets
from tersely.evaluation.report import Report
from tersely.evaluation.resampling import Resampling
from tersely.evaluation.systems import System, fingerprints
from tersely.pipelines.inputs import find_files
from tersely.pipelines.job import Job, run_parts
from tersely.pipelines.progress import Progress
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.runner import Runner
from tersely.pipelines.scored_rows import ScoredRows
from tersely.schemas.evaluation import answers_schema
from tersely.schemas.manifest import Manifest
from tersely.transforms.score import PARAGRAPH_FIELDS, ScoreAnswers


def evaluate_questions(
    inputs: Sequence[str],
    folder: ResultFolder,
    *,
    systems: Sequence[System],
    budget: Budget,
    resampling: Resampling,
    sheets: bool,
    encoding: str = "utf-8",
    runner: Runner,
    progress: Progress,
) -> tuple[Manifest, Report]:
    folder.check(runner)
    rows: ScoredRows[Paragraph] = ScoredRows(encoding=encoding)
    for path in find_files(inputs, folder.path, progress):
        rows.read(path, partial(read_paragraphs, name=path))
    given = rows.read_outputs(systems, "paragraphs")
    schema, report = answers_schema(QUESTION_METRICS), Report()

    def summarize(read: Callable[[str, list[str]], pa.Table]) -> dict[str, bytes]:
        outputs = read("outputs", schema.names)
        scored = set(outputs["paragraph"].to_pylist())  # A worker may have rejected some.
        items = {number: one for number, one in rows.items.items() if number in scored}
        add_answer_scores(report, outputs, items, systems, budget, resampling)
        if sheets:
            add_reader_sheets(report, outputs, items, systems, resampling.seed)
        return report.files

    job = Job(
        command="questions",
        activity="Scoring",
        settings={"systems": [system.settings for system in systems]} | asdict(budget) | asdict(resampling),
        models=fingerprints(systems),
        schemas={"outputs": schema},
        process=ScoreAnswers(systems, budget),
        summarize=summarize,
    )
    documents = [
        {
            number: {
                "text": one.text,
                "id": one.id,
                "answers": [q.answer for q in one.questions],
                "given": given[number],
            }
        }
        for number, one in rows.items.items()
    ]
    return run_parts(job, rows.feed(documents, PARAGRAPH_FIELDS), folder, runner, progress), report
