"""Question answering as a test of what a compression keeps (Clarke and Lapata 2007)."""

import random
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tersely.budget import Budget
from tersely.evaluation.question_files import Paragraph
from tersely.evaluation.report import Report
from tersely.evaluation.resampling import Resampling
from tersely.evaluation.scoreboard import Scoreboard, add_checks, add_scores, read_scores
from tersely.evaluation.sheets import add_instructions, add_sheet, item_code
from tersely.evaluation.signature import describe_resampling, describe_system, digest
from tersely.evaluation.systems import System
from tersely.metrics.registry import RATES

ANSWERS_KEPT = "answers_kept"
QUESTION_METRICS = (ANSWERS_KEPT, *RATES)

_INSTRUCTIONS = """\
Each row has a shortened paragraph and a question about it.

Write the answer in the last column. Use only the paragraph, not what you know.
If the paragraph doesn't give the answer, write: no answer

Leave the other columns as they are.
"""


def add_answer_scores(
    report: Report,
    outputs: pa.Table,
    paragraphs: Mapping[int, Paragraph],
    systems: Sequence[System],
    budget: Budget,
    resampling: Resampling,
) -> None:
    tables = {
        one.name: outputs.filter(pc.field("system") == one.name).sort_by("paragraph") for one in systems
    }
    questions = sum(len(paragraph.questions) for paragraph in paragraphs.values())
    data = {
        "data": digest(
            [(one.text, [question.answer for question in one.questions]) for one in paragraphs.values()]
        ),
        "questions": questions,
    } | describe_resampling(resampling, "paragraph")
    length = f"{budget.max_words}-words" if budget.max_words else budget.rate or "free"
    fields = {
        system.name: describe_system(
            system, f"{length}-by-{budget.scope}", tables[system.name]["output"].to_pylist()
        )
        | data
        for system in systems
    }
    groups = np.arange(len(paragraphs))
    scores = {
        name: read_scores(table, "paragraph", QUESTION_METRICS, groups) for name, table in tables.items()
    }
    board = Scoreboard(QUESTION_METRICS, resampling, scores, fields)
    add_scores(report, board, f"Answers kept, of {questions:,} in {len(paragraphs):,} paragraphs.")
    add_checks(report, board, tables, {})


def add_reader_sheets(
    report: Report,
    outputs: pa.Table,
    paragraphs: Mapping[int, Paragraph],
    systems: Sequence[System],
    seed: int,
) -> None:
    """A Latin square: a reader who had seen one version of a paragraph would know the answers in the next."""
    rows = {(row["paragraph"], row["system"]): row for row in outputs.to_pylist()}
    export = digest([seed, sorted((*place, row["output"]) for place, row in rows.items())])
    shuffler = random.Random(seed)
    numbers = shuffler.sample(list(paragraphs), len(paragraphs))
    key = []
    for reader in range(1, len(systems) + 1):
        turns = list(enumerate(numbers, reader))
        shuffler.shuffle(turns)  # or the systems would come round in a pattern
        sheet = []
        for turn, number in turns:
            system, paragraph = systems[turn % len(systems)].name, paragraphs[number]
            row = rows[number, system]
            for index, (question, survived) in enumerate(
                zip(paragraph.questions, row["survived"], strict=True)
            ):
                item = item_code(export, reader, number, index)
                sheet.append([item, row["output"], question.text, ""])
                key.append(
                    {"item": item, "reader": reader, "paragraph": number, "system": system}
                    | {
                        "question": question.text,
                        "answer": paragraph.text[slice(*question.answer)],
                        "survived": survived,
                    }
                )
        add_sheet(report, f"reader-{reader}", ["item", "paragraph", "question", "answer"], sheet)
    add_instructions(report, _INSTRUCTIONS)
    report.add_table("answer_key", key)
