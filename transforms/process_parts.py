"""Apply a job to parts. Only their names flow through Beam, so no text is ever shuffled."""

from collections.abc import Callable

import apache_beam as beam
import pyarrow as pa

from tersely.schemas.manifest import PartRecord
from tersely.schemas.tables import rejected_schema
from tersely.transforms import storage
from tersely.transforms.rows import Output, Rejection, Rows
from tersely.transforms.work_folder import WorkFolder

# A rejected row is kept to be recognised. The input still has the whole of it.
MAX_REJECTED_CHARACTERS = 100_000


class ProcessParts(beam.PTransform):
    """Part names in, and the same names out once their tables and records are written."""

    def __init__(self, work: WorkFolder, process: Callable[[Rows], Output]) -> None:
        super().__init__()
        self._work = work
        self._process = process

    def expand(self, parts: beam.PCollection) -> beam.PCollection:
        return parts | beam.Map(process_part, self._work, self._process)


def process_part(part: str, work: WorkFolder, process: Callable[[Rows], Output]) -> str:
    """Safe to retry: the record comes last, and a second attempt writes the same files."""
    if storage.is_file(work.record_path(part)):
        return part
    readable, unreadable = Rows(work.read_rows(part)).split()
    output = process(readable)
    rejected = _rejected_table(unreadable, readable, output.rejections)
    tables = {name: table for name, table in (output.tables | {"rejected": rejected}).items() if len(table)}
    for name, table in tables.items():
        work.write_table(name, part, table)
    counts = {
        "rows_read": len(readable) + len(unreadable),
        "rows_written": len(readable) - len(output.rejections),
        "rows_rejected": len(rejected),
    }
    work.write_record(part, PartRecord(counts=counts | output.counts, tables=list(tables)))
    return part


def _rejected_table(unreadable: Rows, readable: Rows, rejections: list[Rejection]) -> pa.Table:
    schema = rejected_schema(readable.ids.type)
    failed = readable.take([rejection.position for rejection in rejections]).table
    columns = {name: failed[name] for name in ("id", "file", "row", "line")} | {
        "content": [rejection.content[:MAX_REJECTED_CHARACTERS] for rejection in rejections],
        "reason": [rejection.reason for rejection in rejections],
    }
    return pa.concat_tables([pa.table(columns, schema=schema), unreadable.table.select(schema.names)])
