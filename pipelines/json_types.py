"""One Arrow type for a JSON field, whose values may differ in type from row to row.

Arrow's own inference sees only one batch, and turns `true` into 1.0 beside a float.
"""

from typing import Any, TypeAlias

import pyarrow as pa

# The name of a scalar kind, a list's one item shape, or an object's shapes by key.
Shape: TypeAlias = "str | list[Shape] | dict[str, Shape]"

_MAX_DEPTH = 16
_MAX_KEYS = 256  # An object with more is a map, and a struct would have a column for each key.
_SCALARS = {
    "null": pa.null(),
    "bool": pa.bool_(),
    "int": pa.int64(),
    "long": pa.int64(),  # an integer that a float can't hold exactly
    "float": pa.float64(),
    "str": pa.string(),
    "bytes": pa.binary(),  # in a list or map of a Parquet file
}
_WIDER = {frozenset({"int", "long"}): "long", frozenset({"int", "float"}): "float"}


def shape_of(value: Any, depth: int = 0) -> Shape:
    if value is None:
        return "null"
    if type(value) is int:
        return "int" if abs(value) <= 2**53 else "long" if abs(value) < 2**63 else "mixed"
    if not isinstance(value, list | dict):
        return type(value).__name__
    if depth > _MAX_DEPTH:
        return "mixed"
    if isinstance(value, dict):
        return {key: shape_of(item, depth + 1) for key, item in value.items()}
    items: Shape = "null"
    for item in value:
        items = merge_shapes(items, shape_of(item, depth + 1))
    return [items]


def merge_shapes(one: Shape, other: Shape) -> Shape:
    if one == other or other == "null":
        return one
    if one == "null":
        return other
    if isinstance(one, str) and isinstance(other, str):
        return _WIDER.get(frozenset({one, other}), "mixed")
    if isinstance(one, list) and isinstance(other, list):
        return [merge_shapes(one[0], other[0])]
    if isinstance(one, dict) and isinstance(other, dict):
        merged = one | {key: merge_shapes(one.get(key, "null"), shape) for key, shape in other.items()}
        return merged if len(merged) <= _MAX_KEYS else "mixed"
    return "mixed"


def arrow_type(shape: Shape) -> pa.DataType | None:
    """None where no Parquet type holds every value. Parquet has no struct without fields."""
    if isinstance(shape, str):
        return _SCALARS.get(shape)
    if isinstance(shape, list):
        item = arrow_type(shape[0])
        return None if item is None else pa.list_(item)
    types = {key: arrow_type(item) for key, item in shape.items()}
    return pa.struct(types) if types and all(type is not None for type in types.values()) else None
