"""The rejected rows of any result: how many for each reason and file, and an example of each reason."""

import re
from collections import Counter

from tersely.pipelines.reporting.survey import Survey, share
from tersely.pipelines.stored_result import Place, Row
from tersely.viewing.edits import Stretch
from tersely.viewing.panels import Passage, Sample, Samples, Table, Tile

# A reason may quote a row's own value, so the different ones are counted only up to here.
_MOST_COUNTED = 10_000
_MOST_SHOWN = 10
_EXAMPLE_CHARACTERS = 300
_NUMBER = re.compile(r"(?<![\w'-])\d+(?:[,.]\d+)*")


def survey_rejects(survey: Survey) -> None:
    reasons: Counter[str] = Counter()
    files: Counter[str] = Counter()
    examples: dict[str, Place] = {}
    total = 0
    for stored, start, batch in survey.scan("rejected", ["reason", "file"], 1_024):
        total += len(batch)
        for row, (reason, file) in enumerate(zip(*batch.to_pydict().values(), strict=True), start):
            kind = _NUMBER.sub("N", (reason or "")[:_EXAMPLE_CHARACTERS])
            if kind in reasons or len(reasons) < _MOST_COUNTED:
                reasons[kind] += 1
                examples.setdefault(kind, (stored, row))
            if file and (file in files or len(files) < _MOST_COUNTED):
                files[file] += 1
    section = survey.section
    if survey.result.all_files("rejected"):
        count, read = survey.counts.get("rows_rejected", total), survey.counts.get("rows_read", total)
        detail = f"{share(count, read)} of the rows" if count else "every row was used"
        section.tiles.append(Tile("Rejected", f"{count:,}", detail, warns=count > 0))
    if not total:
        return
    section.rejects.append(_tally("By reason", "Reason", reasons, total))
    if len(files) > 1:
        section.rejects.append(_tally("By file", "File", files, total))
    places = [examples[kind] for kind, _ in reasons.most_common(min(_MOST_SHOWN, survey.samples))]
    rows = survey.result.fetch(places, ["id", "file", "row", "line", "content", "reason"])
    if samples := list(map(_example, rows)):
        section.rejects.append(Samples("An example of each reason", samples, raw=True))


def _tally(title: str, noun: str, counts: Counter[str], total: int) -> Table:
    shown = counts.most_common(_MOST_SHOWN)
    if rest := total - sum(count for _, count in shown):
        shown.append(("All others", rest))
    return Table(title, [noun, "Rows", "Share"], [[name, f"{n:,}", share(n, total)] for name, n in shown])


def _example(row: Row) -> Sample:
    where = f"line {row['line']:,}" if row["line"] else f"row {row['row']:,}" if row["row"] else ""
    has_id = row["id"] is not None and row["id"] != f"{row['file']}:{row['row']}"
    name = ", ".join(filter(None, [(row["file"] or "")[-60:], where, f"id {row['id']}" * has_id]))
    content = row["content"] or ""
    shown = content[:_EXAMPLE_CHARACTERS]
    return Sample(
        name, row["reason"] or "", [Passage([Stretch(shown, False)], left_out=len(content) - len(shown))]
    )
