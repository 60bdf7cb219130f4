"""Where the parts of an unfinished run are kept."""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tersely.schemas.manifest import PartRecord
from tersely.transforms import storage

WORK_FOLDER_NAME = ".tersely-work"
REQUESTS_AT_ONCE = 16

_TABLE_FILE = re.compile(r"tersely-[0-9a-f]{32}\.parquet")


def table_file_name(part: str) -> str:
    return f"tersely-{part}.parquet"


def is_table_file(path: str) -> bool:
    """Whether we wrote this file. No other file in a result's tables is ever deleted."""
    return bool(_TABLE_FILE.fullmatch(storage.base_name(path)))


def has_size(path: str, size: int | None) -> bool:
    """A local file may be cut short by a power failure, or written to through a link. An object can't."""
    return size is None or not storage.is_local(path) or Path(path).stat().st_size == size


def encode_rows(table: pa.Table) -> bytes:
    """Arrow's stream format keeps every type exactly, which Parquet doesn't."""
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


@dataclass(frozen=True)
class WorkFolder:
    """A part's name is a hash of its rows and the job's settings, so a file here is never stale."""

    path: str

    def rows_path(self, part: str) -> str:
        return storage.join(self.path, "rows", f"{part}.arrows")

    def table_path(self, table: str, part: str) -> str:
        return storage.join(self.path, "tables", table, table_file_name(part))

    def record_path(self, part: str) -> str:
        return storage.join(self.path, "records", f"{part}.json")

    def read_rows(self, part: str) -> pa.Table:
        return pa.ipc.open_stream(storage.read(self.rows_path(part))).read_all()

    def write_table(self, table: str, part: str, content: pa.Table, *, keep: bool = False) -> int:
        """Returns the file's size. With `keep`, a whole one that is there stays: builds may link to it."""
        sink = pa.BufferOutputStream()
        pq.write_table(content, sink, compression="zstd")
        path, encoded = self.table_path(table, part), sink.getvalue().to_pybytes()
        if not (keep and storage.is_file(path) and has_size(path, len(encoded))):
            storage.write(path, encoded)
        return len(encoded)

    def read_record(self, part: str) -> PartRecord:
        return PartRecord.model_validate_json(storage.read(self.record_path(part)))

    def write_record(self, part: str, record: PartRecord) -> None:
        storage.write(self.record_path(part), record.model_dump_json().encode())

    def recorded(self) -> set[str]:
        names = map(storage.base_name, storage.list_files(storage.join(self.path, "records")))
        return {name.removesuffix(".json") for name in names if name.endswith(".json")}
