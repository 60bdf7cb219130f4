"""A nested field as a column of its own. The column that holds it is still carried whole."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tersely.errors import UsageError
from tersely.pipelines.column_types import text_column
from tersely.pipelines.json_types import Shape, arrow_type, merge_shapes, shape_of
from tersely.records.decoding import is_unicode
from tersely.records.nested import find_nested, split_path


@dataclass(frozen=True, slots=True)
class Nested:
    column: str
    path: str

    def value(self, fields: Mapping[str, Any]) -> Any:
        """Raises `LookupError` where the row lacks it, or has it in two spellings, or half a character."""
        try:
            value = find_nested(fields[self.column], self.path)
        except UsageError as error:
            raise KeyError(self.path) from error
        if not is_unicode(value if isinstance(value, str) else "".join(_strings(value))):
            raise KeyError(self.path)
        return value

    def array(self, batch: pa.RecordBatch, type: pa.DataType | None) -> pa.Array:
        """A struct's field stays in Arrow, since Python's types would lose nanoseconds and the like."""
        if found := struct_field(batch[self.column].type, self.path):
            return pc.struct_field(batch[self.column], found[0])
        values: list[Any] = [None] * len(batch)
        for index, fields in enumerate(batch.select([self.column]).to_pylist()):
            with suppress(LookupError):
                values[index] = self.value(fields)
        return text_column(values) if type is None else pa.array(values, type)


def find_paths(wanted: Iterable[str], columns: Iterable[str]) -> dict[str, Nested]:
    """Those of `wanted` that are no column, but start with one."""
    steps = {name: split_path(name, columns) for name in wanted if "." in name}
    return {name: Nested(*step) for name, step in steps.items() if step and step[1]}


def struct_field(type: pa.DataType | None, path: str) -> tuple[list[int], pa.DataType] | None:
    """The indices and type of the field at `path`, if only structs lie on the way."""
    indices = []
    while path:
        if type is None or not pa.types.is_struct(type) or not (step := split_path(path, type.names)):
            return None
        indices.append(type.names.index(step[0]))
        type, path = type[indices[-1]].type, step[1]
    return indices, type


def observe_types(
    paths: Mapping[str, Nested], rows: Iterable[Mapping[str, Any]]
) -> dict[str, pa.DataType | None]:
    """The type of each nested field that some row has."""
    shapes: dict[str, Shape] = {}
    for fields in rows:
        for name, nested in paths.items():
            with suppress(LookupError):
                shapes[name] = merge_shapes(shapes.get(name, "null"), shape_of(nested.value(fields)))
    return {name: arrow_type(shape) for name, shape in shapes.items()}


def leaf_names(name: str, type: pa.DataType | None) -> Iterator[str]:
    """What a user could name in this column."""
    if type is not None and pa.types.is_struct(type):
        for field in type:
            yield from leaf_names(f"{name}.{field.name}", field.type)
    elif type is not None and pa.types.is_list(type) and pa.types.is_struct(type.value_type):
        yield from leaf_names(f"{name}.0", type.value_type)
    else:
        yield name


def _strings(value: Any) -> Iterator[str]:
    pending = [value]
    while pending:
        one = pending.pop()
        if isinstance(one, str):
            yield one
        elif isinstance(one, list | dict):
            pending += [*one, *one.values()] if isinstance(one, dict) else one
