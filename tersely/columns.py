"""Results as the columns of a table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tersely.errors import UsageError
from tersely.result import Result
from tersely.schemas.tables import documents_schema

RESULT_FIELDS = tuple(field for field in documents_schema(pa.null()) if field.name not in ("id", "text"))


def result_columns(results: Sequence[Result | None]) -> dict[str, pa.Array]:
    return {
        field.name: pa.array([result and getattr(result, field.name) for result in results], field.type)
        for field in RESULT_FIELDS
    }


def compress_column(
    texts: Iterable[str | None], pipe: Callable[[Iterable[str]], Iterable[Result]]
) -> dict[str, list[Any]]:
    """A null gives nulls."""
    if isinstance(texts, pd.DataFrame | Mapping):  # iterating would give the names of its columns
        raise UsageError(
            "Got a whole table where one column belongs. Give frame['text'], or to Dataset.map, "
            "input_columns='text'."
        )
    cells: list[Any] = texts.to_pylist() if isinstance(texts, pa.Array | pa.ChunkedArray) else list(texts)
    missing = [pd.isna(cell) is True for cell in cells]
    found = iter(pipe(cell for cell, null in zip(cells, missing, strict=True) if not null))
    results = [None if null else next(found) for null in missing]
    columns = {name: column.to_pylist() for name, column in result_columns(results).items()}
    # `datasets` takes a column's type from the first batch, where a list of no flags would have none.
    return columns | {"flags": [result and np.array(result.flags, str) for result in results]}
