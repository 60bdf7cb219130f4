"""Transforms for users' own pipelines.

Each is a `ParDo` over single elements, so windows and timestamps stay, and Beam's `with_exception_handling`
sets a bad element aside.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from tersely.budget import Budget
from tersely.columns import RESULT_FIELDS
from tersely.compressor import Compressor
from tersely.errors import InputError, UsageError
from tersely.mining import MAX_SUBSTITUTIONS, MIN_OVERLAP
from tersely.mining.matching import Matcher
from tersely.mining.miner import mine_pairs
from tersely.mining.texts import as_texts
from tersely.transforms.process_parts import COUNTER_NAMESPACE

Row = dict[str, Any]


class Compress(beam.ParDo):
    """Strings, dictionaries or `beam.Row`s in; dictionaries out, with the columns of `documents/` added."""

    def __init__(
        self,
        compressor: Compressor | None = None,
        *,
        text_field: str = "text",
        rate: float | None = None,
        max_words: int | None = None,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        scope: str = "document",
    ) -> None:
        if not isinstance(compressor, Compressor | None):
            raise UsageError(f"Compress got {compressor!r}. It takes a Compressor, and a budget by name.")
        compressor = compressor or Compressor()
        budget = Budget(
            rate=rate, max_words=max_words, max_chars=max_chars, max_tokens=max_tokens, scope=scope
        )
        compressor.pipe([], **asdict(budget))  # a wrong call fails before the pipeline runs
        super().__init__(_CompressElement(compressor, budget, text_field))

    def default_label(self) -> str:
        return "Compress"


class MinePairs(beam.ParDo):
    """Dictionaries or `beam.Row`s with an article and its abstract in; the rows of `pairs/` out."""

    def __init__(
        self,
        *,
        article_field: str = "article",
        abstract_field: str = "abstract",
        id_field: str | None = None,
        max_substitutions: int = MAX_SUBSTITUTIONS,
        min_overlap: float = MIN_OVERLAP,
    ) -> None:
        matcher = Matcher(max_substitutions=max_substitutions, min_overlap=min_overlap)
        super().__init__(_MineElement(matcher, article_field, abstract_field, id_field))

    def default_label(self) -> str:
        return "MinePairs"


class _CompressElement(beam.DoFn):
    def __init__(self, compressor: Compressor, budget: Budget, text_field: str) -> None:
        self._compressor, self._budget, self._text_field = compressor, asdict(budget), text_field

    def process(self, element: Any) -> Iterator[Row]:
        row = {self._text_field: element} if isinstance(element, str) else _as_row(element)
        result = self._compressor.compress(_field(row, self._text_field), **self._budget)
        ours = {field.name: getattr(result, field.name) for field in RESULT_FIELDS}
        for name in ours.keys() & row.keys():
            free = name
            while free in row:
                free = f"input_{free}"
            row[free] = row.pop(name)
        _count(rows_written=1, source_words=result.source_words, kept_words=result.kept_words)
        yield row | ours


class _MineElement(beam.DoFn):
    def __init__(
        self, matcher: Matcher, article_field: str, abstract_field: str, id_field: str | None
    ) -> None:
        self._matcher, self._fields, self._id_field = matcher, (article_field, abstract_field), id_field

    def process(self, element: Any) -> Iterator[Row]:
        row = _as_row(element)
        doc_id = row.get("id") if self._id_field is None else _field(row, self._id_field)
        article, abstract = (as_texts(name, _field(row, name)) for name in self._fields)
        pairs, counts = mine_pairs(article, abstract, self._matcher)
        _count(**counts)
        for pair in pairs:
            yield {"doc_id": doc_id, **asdict(pair)}


def _as_row(element: Any) -> Row:
    if isinstance(element, Mapping):
        return dict(element)
    if hasattr(element, "_asdict"):  # a beam.Row or a named tuple
        return dict(element._asdict())
    raise InputError(f"An element is of type {type(element).__name__}. It must be a dictionary or a Row.")


def _field(row: Row, name: str) -> Any:
    if name not in row:
        raise InputError(f"An element has no field {name!r}. It has {', '.join(map(repr, row)) or 'none'}.")
    return row[name]


def _count(**counts: int) -> None:
    for name, count in counts.items():
        Metrics.counter(COUNTER_NAMESPACE, name).inc(count)
