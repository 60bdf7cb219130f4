"""The results of `count`, `lm` and `train`."""

import heapq
import json
from collections import Counter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tersely.errors import InputError
from tersely.evaluation.formats import figure
from tersely.pipelines.reporting.details import listing
from tersely.pipelines.reporting.survey import Doublings, Survey, share
from tersely.transforms import storage
from tersely.viewing.panels import Bar, Bars, Table, Tile

_MOST_BARS = 12
_RULE = ["side", "modifier", "head", "kept", "dropped"]


def survey_language_model(survey: Survey) -> None:
    counts, section = survey.counts, survey.section
    survey.count_tile("Documents", "rows_written", f"of {counts['rows_read']:,} read")
    survey.count_tile("Words", "words", f"in {counts['sentences']:,} sentences")
    survey.count_tile("Vocabulary", "ngrams_1", "with the markers")
    if counts.get("orders_with_fallback_discounts"):
        section.notices.append(
            "The corpus was too small to estimate every discount. More text would be better."
        )
    frequencies = Doublings()
    commonest: list[tuple[int, str]] = []
    for _, _, batch in survey.scan("frequencies", ["count", "word"]):
        frequencies.add(batch["count"].to_numpy())
        top = batch.sort_by([("count", "descending")]).slice(0, _MOST_BARS)
        commonest = heapq.nlargest(
            _MOST_BARS, commonest + [(row["count"], row["word"]) for row in top.to_pylist()]
        )
    orders = {
        name.removeprefix("ngrams_"): size for name, size in counts.items() if name.startswith("ngrams_")
    }
    section.plots += frequencies.plots("Words by frequency", "Times seen", "words")
    section.plots.append(
        Bars("N-grams in the model", [Bar(f"{n}-grams", size, f"{size:,}") for n, size in orders.items()])
    )
    if commonest:
        section.plots.append(
            Bars("Commonest words", [Bar(word, count, f"{count:,}") for count, word in commonest])
        )


def survey_counts(survey: Survey) -> None:
    counts = survey.counts
    survey.count_tile("Compressions", "pairs")
    survey.count_tile("Rules", "rules")
    if counts.get("words"):
        kept, words = counts["kept_words"], counts["words"]
        survey.section.tiles.append(Tile("Words kept", share(kept, words), f"{kept:,} of {words:,}"))
    survey.count_tile("No whole derivation", "pairs_without_derivation", "gave only some rules")
    _survey_rules(survey)
    _survey_training(survey, plots=False)


def survey_training(survey: Survey) -> None:
    survey.count_tile(
        "Training pairs", "training_pairs" if "training_pairs" in survey.counts else "rows_written"
    )
    survey.count_tile("Dev pairs", "dev_pairs")
    _survey_training(survey, plots=True)
    _survey_rules(survey)


def _survey_rules(survey: Survey) -> None:
    """Summed over words and contexts. There are only so many labels, so the sums stay small."""
    seen: Counter[tuple[str, str]] = Counter()
    dropped: Counter[tuple[str, str]] = Counter()
    for _, _, batch in survey.scan("rules", _RULE):
        modifiers = pa.table(batch).filter(pc.field("side") != "head")
        sums = modifiers.group_by(["modifier", "head"], use_threads=False).aggregate(
            [("kept", "sum"), ("dropped", "sum")]
        )
        for row in sums.to_pylist():
            seen[row["modifier"], row["head"]] += row["kept_sum"] + row["dropped_sum"]
            dropped[row["modifier"], row["head"]] += row["dropped_sum"]
    if top := seen.most_common(_MOST_BARS):
        note = "Each is a modifier, beside the head of its phrase."
        survey.section.plots += [
            Bars("Commonest decisions", [Bar(" by ".join(key), n, f"{n:,}") for key, n in top], note),
            Bars(
                "How often each is dropped",
                [Bar(" by ".join(key), dropped[key] / n, share(dropped[key], n)) for key, n in top],
                end=1,
            ),
        ]


def _survey_training(survey: Survey, plots: bool) -> None:
    section, path = survey.section, storage.join(survey.result.path, "model.json")
    try:
        model = json.loads(storage.read(path))
        record: dict[str, Any] = dict(model["training"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is missing or damaged. Run its command again, with --overwrite.") from error
    section.subtitle = f"{model['method']} · {section.subtitle}"
    data, scores = record.pop("data", []), record.pop("dev", {})
    if "this model" in scores:
        section.tiles.append(Tile("Token F1", figure(scores["this model"]), "on the dev pairs"))
        bars = [Bar(name, score, figure(score)) for name, score in scores.items()]
        section.plots.append(Bars("Token F1 on the dev pairs", bars, end=1))
    if data and plots:
        largest = heapq.nlargest(_MOST_BARS, data, key=lambda one: one["pairs"])
        bars = [
            Bar(f"{one['file']} ({', '.join(one['styles'])})", one["pairs"], f"{one['pairs']:,}")
            for one in largest
        ]
        section.plots.append(
            Bars("Pairs in each corpus", bars, f"Of {len(data):,} corpora." * (len(data) > len(bars)))
        )
    section.tables.append(Table("Training", ["Name", "Value"], listing(record), labels=2))
