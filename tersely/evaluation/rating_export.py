"""Blind, shuffled sheets for rating grammaticality and importance (Knight and Marcu 2002)."""

import random
from collections.abc import Sequence

from tersely.errors import UsageError
from tersely.evaluation.report import Report, Row, as_table, to_parquet
from tersely.evaluation.sheets import add_instructions, add_sheet, item_code
from tersely.evaluation.signature import digest
from tersely.metrics import rate_words
from tersely.metrics.registry import RATE
from tersely.schemas.evaluation import rating_key_schema

ASPECTS = ("grammaticality", "importance")
KEY_NAME = "rating_key.parquet"
REFERENCE = "human reference"

_INSTRUCTIONS = """\
Each row has a sentence and a shorter version of it. Rate the shorter version twice,
each time with a whole number from 1 (worst) to 5 (best).

grammaticality   Is it a well-formed sentence?
importance       Does it keep the most important information of the original?

Judge the two apart: a broken sentence may keep what matters, and a fluent one may lose it.
Leave the item column as it is. Save the sheet as CSV or as an Excel workbook (.xlsx).
"""


def add_rating_sheets(
    report: Report, outputs: Sequence[Row], metrics: Sequence[str], *, sentences: int, raters: int, seed: int
) -> dict[str, int]:
    """`outputs` are rows of `outputs/`, in a fixed order. Every rater rates every item. Returns counts."""
    if any(row["system"] == REFERENCE for row in outputs):
        raise UsageError(f"The sheets need the name {REFERENCE!r} for themselves. Give that system another.")
    shuffler = random.Random(seed)
    pairs = {row["pair"]: row for row in outputs}
    chosen = set(shuffler.sample(sorted(pairs), min(sentences, len(pairs))))
    entries: list[Row] = [row | {"is_reference": False} for row in outputs if row["pair"] in chosen]
    entries += [_reference(pairs[number], metrics) for number in sorted(chosen)]

    # Where systems agree, the output is rated once, and the rating counts for each of them.
    items: dict[tuple[int, str], list[Row]] = {}
    for entry in entries:
        items.setdefault((entry["pair"], entry["output"]), []).append(entry)
    export = digest([seed, [(entry["pair"], entry["system"], entry["output"]) for entry in entries]])
    key = []
    for rater in range(1, raters + 1):
        sheet = []
        for index, ((number, output), sharing) in enumerate(items.items()):
            item = item_code(export, rater, index)
            sheet.append([item, pairs[number]["text"], output, "", ""])
            key += [entry | {"item": item, "rater": rater} for entry in sharing]
        shuffler.shuffle(sheet)
        add_sheet(report, f"rater-{rater}", ["item", "original", "compression", *ASPECTS], sheet)
    add_instructions(report, _INSTRUCTIONS)
    report.files[KEY_NAME] = to_parquet(as_table(key, rating_key_schema(metrics)))
    return {"sentences": len(chosen), "items": len(items), "raters": raters}


def _reference(row: Row, metrics: Sequence[str]) -> Row:
    """The first reference goes among the outputs, to show what people's own compressions get."""
    reference = row["references"][0]
    own = {"system": REFERENCE, "is_reference": True, "pair": row["pair"], "output": reference}
    return dict.fromkeys(metrics) | own | {RATE: rate_words(reference, sources=row["text"])}
