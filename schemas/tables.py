"""The Parquet tables of a result. Each file's metadata names its table and format version."""

from collections.abc import Iterable

import pyarrow as pa

FORMAT_VERSION = 1

# Every subfolder that a command may write. Publishing a result clears our files out of them all.
TABLE_NAMES: tuple[str, ...] = ("documents", "sentences", "outputs", "rejected")
TABLE_NAMES += ("pairs", "train", "dev", "test", "ngrams", "frequencies", "rules")
# Those that a model needs in its own folder.
MODEL_TABLES = ("frequencies", "rules")

# Pairs rather than structs, so that `for start, end in spans` works in pandas as it does on a Result.
_SPANS = pa.list_(pa.list_(pa.int64()))
_FLAGS = pa.list_(pa.string())


def documents_schema(id_type: pa.DataType, others: Iterable[pa.Field] = ()) -> pa.Schema:
    """Our columns, then the input's others, in order. A name that clashes gets the prefix `input_`."""
    fields = [
        pa.field("id", id_type),
        pa.field("text", pa.string()),
        pa.field("compressed", pa.string()),
        pa.field("spans", _SPANS),
        pa.field("source_words", pa.int64()),
        pa.field("kept_words", pa.int64()),
        pa.field("budget_met", pa.bool_()),
        pa.field("flags", _FLAGS),
    ]
    others = list(others)
    ours = {field.name for field in fields}
    # SQL engines ignore the case of column names.
    taken = ours | {field.name.casefold() for field in others}
    for field in others:
        name = field.name
        if name.casefold() in ours:
            while name.casefold() in taken:
                name = f"input_{name}"
            taken.add(name.casefold())
        fields.append(field.with_name(name))
    return versioned("documents", fields)


def sentences_schema(id_type: pa.DataType) -> pa.Schema:
    fields = [
        pa.field("id", id_type),
        pa.field("position", pa.int64()),
        pa.field("start", pa.int64()),
        pa.field("end", pa.int64()),
        pa.field("spans", _SPANS),
        pa.field("flags", _FLAGS),
    ]
    return versioned("sentences", fields)


def rejected_schema(id_type: pa.DataType) -> pa.Schema:
    fields = [
        pa.field("id", id_type),
        pa.field("file", pa.string()),
        pa.field("row", pa.int64()),
        pa.field("line", pa.int64()),
        pa.field("content", pa.string()),
        pa.field("reason", pa.string()),
    ]
    return versioned("rejected", fields)


def versioned(table: str, fields: list[pa.Field]) -> pa.Schema:
    return pa.schema(fields, metadata={"tersely.table": table, "tersely.format_version": str(FORMAT_VERSION)})
