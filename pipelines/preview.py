"""The texts of a collection, one by one in this process, for a look at what a run would do."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from tersely.pipelines.batches import BatchReader, part_schema
from tersely.pipelines.collection import Field, ReadOptions, open_collection
from tersely.pipelines.compress import as_text
from tersely.pipelines.inputs import find_files
from tersely.pipelines.progress import Progress
from tersely.transforms.rows import FIELD_PREFIX


def read_texts(
    inputs: Sequence[str], text_field: str, reading: ReadOptions, progress: Progress
) -> Iterator[tuple[Any, str]]:
    """Each id with its text. A row that a run would reject gets a note."""
    paths = find_files(inputs, os.devnull, progress)  # there is no output for them to be part of
    collection = open_collection(paths, [Field("text", text_field, pa.string(), as_text)], reading, progress)
    schema = part_schema(collection)
    for member in collection.members:
        for batch in BatchReader(collection, member, schema):
            for row in batch.select(["id", "file", "row", "reason", FIELD_PREFIX + "text"]).to_pylist():
                if row["reason"] is None:
                    yield row["id"], row[FIELD_PREFIX + "text"]
                else:
                    progress.note("Skipped {file}, row {row}: {reason}".format_map(row))
