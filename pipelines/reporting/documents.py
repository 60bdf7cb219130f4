"""The result of `compress` or `summarize`."""

from collections import Counter

import numpy as np
import pyarrow.compute as pc

from tersely.pipelines.reporting.survey import Doublings, Rates, Survey, share
from tersely.pipelines.stored_result import Place
from tersely.viewing.panels import Bar, Bars, Passage, Sample, Samples, Tile

_FIGURES = ["source_words", "kept_words", "budget_met", "flags"]
_MOST_OVER_BUDGET = 3


def survey_documents(survey: Survey) -> None:
    counts, section = survey.counts, survey.section
    kept, words = counts["kept_words"], counts["source_words"]
    survey.count_tile("Documents", "rows_written", f"of {counts['rows_read']:,} read")
    section.tiles.append(Tile("Words kept", share(kept, words), f"{kept:,} of {words:,}"))
    survey.count_tile("Over budget", "rows_over_budget", "documents", warns=True)
    if passed := counts.get("words_passed_through"):
        survey.count_tile(
            "Paragraphs passed through",
            "paragraphs_passed_through",
            f"{share(passed, words)} of the words",
        )

    rates, lengths = Rates(), Doublings()
    flags: Counter[str] = Counter()
    sizes: dict[str, int] = {}
    over: list[Place] = []
    for file, start, batch in survey.scan("documents", _FIGURES):
        sizes[file] = start + len(batch)
        rates.add(batch["kept_words"].to_numpy(), batch["source_words"].to_numpy())
        lengths.add(batch["source_words"].to_numpy())
        flags.update(
            {one["values"]: one["counts"] for one in pc.value_counts(batch["flags"].flatten()).to_pylist()}
        )
        missed = np.flatnonzero(~batch["budget_met"].to_numpy(zero_copy_only=False))
        over += [
            (file, start + row)
            for row in missed[: min(_MOST_OVER_BUDGET, survey.samples) - len(over)].tolist()
        ]
    section.plots += rates.plots("documents")
    section.plots += lengths.plots("Documents by length", "Words in the source", "documents")
    if flags:
        total = sum(sizes.values())
        bars = [Bar(flag, count, f"{count:,} ({share(count, total)})") for flag, count in flags.most_common()]
        section.plots.append(Bars("Documents with each flag", bars, end=total))
    drawn = [place for place in survey.result.draw(sizes, survey.samples) if place not in over]
    for title, places in (("Drawn at random", drawn), ("Over budget", over)):
        if places:
            section.samples.append(Samples(title, _samples(survey, places)))


def _samples(survey: Survey, places: list[Place]) -> list[Sample]:
    return [
        Sample(
            "No id" if row["id"] is None else str(row["id"]),
            "{kept_words:,} of {source_words:,} words kept".format_map(row),
            [Passage.of(row["text"], row["spans"])],
            [*([] if row["budget_met"] else ["over budget"]), *row["flags"]],
        )
        for row in survey.result.fetch(places, ["id", "text", "spans", *_FIGURES])
    ]
