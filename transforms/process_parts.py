"""Apply a job to parts. Only their names flow through Beam, so no text is ever shuffled."""

import apache_beam as beam
import pyarrow as pa
from apache_beam.metrics import Metrics

from tersely.schemas.manifest import PartRecord
from tersely.schemas.tables import rejected_schema
from tersely.transforms import storage
from tersely.transforms.isolation import Isolated
from tersely.transforms.rows import Process, Rejection, Rows
from tersely.transforms.work_folder import WorkFolder

# A rejected row is kept to be recognised. The input still has the whole of it.
MAX_REJECTED_CHARACTERS = 100_000
COUNTER_NAMESPACE = "tersely"


class ProcessParts(beam.PTransform):
    """Part names in, and the same names out once their tables and records are written.

    With a `time_limit`, `process` is `Isolated`. Without one it runs in the worker itself.
    """

    def __init__(self, work: WorkFolder, process: Process, time_limit: float | None = None) -> None:
        super().__init__()
        self._work = work
        self._process = process if time_limit is None else Isolated(process, time_limit)
        self._time_limit = time_limit

    def expand(self, parts: beam.PCollection) -> beam.PCollection:
        return parts | beam.Map(process_part, self._work, self._process, self._time_limit)


def process_part(part: str, work: WorkFolder, process: Process, time_limit: float | None = None) -> str:
    """Safe to retry: the record comes last, and a second attempt writes the same files."""
    if storage.is_file(work.record_path(part)):
        return part
    readable, unreadable = Rows(work.read_rows(part)).split()
    output = process(readable)
    rejected = _rejected_table(unreadable, readable, output.rejections)
    tables = {name: table for name, table in (output.tables | {"rejected": rejected}).items() if len(table)}
    sizes = {name: work.write_table(name, part, table) for name, table in tables.items()}
    counts = {
        "rows_read": len(readable) + len(unreadable),
        "rows_written": len(readable) - len(output.rejections),
        "rows_rejected": len(rejected),
    }
    counts |= output.counts
    record = PartRecord(counts=counts, tables=list(tables), sizes=sizes, time_limit=time_limit)
    work.write_record(part, record)
    words = sum(len(text.split()) for text in readable.texts())
    for name, count in (counts | {"words_read": words, "parts_done": 1}).items():
        Metrics.counter(COUNTER_NAMESPACE, name).inc(count)
    return part


def _rejected_table(unreadable: Rows, readable: Rows, rejections: list[Rejection]) -> pa.Table:
    schema = rejected_schema(readable.ids.type)
    failed = readable.take([rejection.position for rejection in rejections]).table
    columns = {name: failed[name] for name in ("id", "file", "row", "line")} | {
        "content": [rejection.content[:MAX_REJECTED_CHARACTERS] for rejection in rejections],
        "reason": [rejection.reason for rejection in rejections],
    }
    return pa.concat_tables([pa.table(columns, schema=schema), unreadable.table.select(schema.names)])
