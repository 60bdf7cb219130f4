"""The tables of `align`."""

import pyarrow as pa

from tersely.schemas.tables import versioned

SPLITS = ("train", "dev", "test")

YIELD = versioned(
    "yield",
    [
        pa.field("substitutions", pa.int64()),
        pa.field("pairs", pa.int64()),
        pa.field("pairs_up_to", pa.int64()),
        pa.field("share_up_to", pa.float64()),
        pa.field("rate_words", pa.float64()),
    ],
)


def pairs_schema(id_type: pa.DataType) -> pa.Schema:
    fields = [
        pa.field("doc_id", id_type),
        pa.field("text", pa.string()),
        pa.field("compression", pa.string()),
        pa.field("abstract_sentence", pa.string()),
        pa.field("substitutions", pa.int64()),
        pa.field("tokens", pa.list_(pa.string())),
        pa.field("keep", pa.list_(pa.bool_())),
        pa.field("split", pa.string()),
    ]
    return versioned("pairs", fields)
