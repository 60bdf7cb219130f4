"""The result of `align`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tersely.mining.yields import display_yield
from tersely.pipelines.reporting.survey import Rates, Survey, share
from tersely.pipelines.stored_result import Row
from tersely.schemas.mining import SPLITS, YIELD
from tersely.viewing.panels import Bar, Bars, Passage, Sample, Samples, Table, Tile

_FATES = {
    "pairs": "gave a pair",
    "copied_sentences": "deleted nothing",
    "unmatched_sentences": "had no match",
    "pairs_in_two_splits": "were in two splits",
}
_SHOWN = ["doc_id", "text", "abstract_sentence", "substitutions", "tokens", "keep", "split"]


def survey_pairs(survey: Survey) -> None:
    counts, section = survey.counts, survey.section
    sentences = counts["abstract_sentences"]
    survey.count_tile("Articles", "rows_written", f"of {counts['rows_read']:,} read")
    splits = [f"{counts[f'pairs_{name}']:,} {name}" for name in SPLITS if f"pairs_{name}" in counts]
    survey.count_tile("Pairs", "pairs", ", ".join(splits))
    section.tiles.append(
        Tile("Yield", share(counts["pairs"], sentences), f"of {sentences:,} abstract sentences")
    )

    rates = Rates()
    sizes: dict[str, int] = {}
    for file, start, batch in survey.scan("pairs", ["text", "compression"], 1_024):
        sizes[file] = start + len(batch)
        kept, words = (
            pc.count_substring_regex(batch[name], r"\S+").to_numpy() for name in ("compression", "text")
        )
        rates.add(kept.astype(np.int64), words.astype(np.int64))
    fates = [Bar(fate, counts[name], f"{counts[name]:,}") for name, fate in _FATES.items() if name in counts]
    section.plots += [*rates.plots("pairs"), Bars("Abstract sentences that…", fates)]
    display = display_yield(pa.Table.from_pylist(list(survey.result.rows("yield")), YIELD))
    section.tables.append(Table("Yield by substitutions", display.header, display.rows))
    if samples := list(map(_sample, survey.result.fetch(survey.result.draw(sizes, survey.samples), _SHOWN))):
        section.samples.append(Samples("Drawn at random", samples))


def _sample(row: Row) -> Sample:
    passages = [
        marked(row["text"], row["tokens"], row["keep"], "Article"),
        Passage.of(row["abstract_sentence"], label="Abstract"),
    ]
    detail = f"{row['substitutions']} substitution{'s' * (row['substitutions'] != 1)}"
    return Sample(str(row["doc_id"]), ", ".join(filter(None, [detail, row["split"]])), passages)


def marked(text: str, tokens: Sequence[str], keep: Sequence[bool], label: str) -> Passage:
    """The text as it was spaced, unless the tokens are spelt otherwise than it is."""
    if "".join(tokens) != "".join(text.split()):
        text = " ".join(tokens)
    spans, end = [], 0
    for token, stays in zip(tokens, keep, strict=True):
        start = max(text.find(token, end), end)
        end = start + len(token)
        if stays:
            spans.append((start, end))
    return Passage.of(text, spans, label)
