"""One type for a column across files, so that a folder of parts opens as one table.

Where no type holds every value, the column is stored as text: strings as they are, the rest as JSON.
"""

import json
from collections.abc import Iterable
from typing import Any

import pyarrow as pa


def common_type(types: Iterable[pa.DataType | None]) -> pa.DataType | None:
    """None, among the types or as the answer, stands for a column that has to be text."""
    distinct = [type for type in dict.fromkeys(types) if type is None or not pa.types.is_null(type)]
    if any(type is None for type in distinct):
        return None
    if len(distinct) <= 1:
        return _without_views(distinct[0]) if distinct else pa.null()
    schemas = [pa.schema({"column": _without_views(_plain_type(type))}) for type in distinct]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive")[0].type
    except pa.ArrowException:
        return None


def may_hold_text(type: pa.DataType) -> bool:
    kinds = (pa.null(), pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    return _without_views(_plain_type(type)) in kinds


def _plain_type(type: pa.DataType) -> pa.DataType:
    return type.value_type if pa.types.is_dictionary(type) else type


def conform(column: pa.Array, type: pa.DataType | None) -> pa.Array:
    """Raises `ArrowException` sooner than change a value."""
    if type is None:
        return text_column(column.to_pylist())
    return pa.nulls(len(column), type) if pa.types.is_null(column.type) else column.cast(type)


def text_column(values: Iterable[Any]) -> pa.Array:
    return pa.array([None if value is None else as_text(value) for value in values], pa.string())


def as_text(value: Any) -> str:
    if isinstance(value, bool | int | float | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _without_views(type: pa.DataType) -> pa.DataType:
    """Polars writes view types, which Arrow can't filter."""
    return {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}.get(type, type)
