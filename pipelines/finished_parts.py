"""Which parts an earlier run has finished."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from math import inf

import pyarrow as pa
import pyarrow.parquet as pq

from tersely.pipelines.parts import ROWS_DIGITS
from tersely.pipelines.result_folder import ResultFolder
from tersely.schemas.manifest import PartRecord
from tersely.transforms import storage
from tersely.transforms.work_folder import REQUESTS_AT_ONCE, has_size, table_file_name


class FinishedParts:
    def __init__(self, folder: ResultFolder, schemas: dict[str, pa.Schema], time_limit: float | None) -> None:
        self._folder, self._schemas, self._time_limit = folder, schemas, time_limit
        self._recorded, self._stored = folder.work.recorded(), folder.stored_files()
        self._same_rows = {name[:ROWS_DIGITS]: name for name in sorted(self._recorded)}
        self._records: dict[str, PartRecord] = {}
        self.fetch(self._recorded)

    def current_name(self, part: str) -> str:
        """Documents that ran out of time get another chance when they are allowed more.

        That attempt has a name of its own, since a kept build may be using the files of the last.
        """
        record = self._records.get(part)
        if record is None or not record.counts.get("rows_timed_out"):
            return part
        again = part[:ROWS_DIGITS] + hashlib.sha256(f"{part} {record.time_limit}".encode()).hexdigest()[:8]
        if self._folder.shared:
            self._folder.shared.used.add(part)
        if again in self._recorded or (self._time_limit or inf) > (record.time_limit or inf):
            return self.current_name(again)
        return part

    def has(self, part: str) -> bool:
        """If not, the part has no record when this returns, so a worker will do it."""
        if part in self._recorded:
            if self._is_whole(part):
                return True
            self._records.pop(part, None)
            storage.delete(self._folder.work.record_path(part))
            return False
        earlier = self._same_rows.get(part[:ROWS_DIGITS])
        return earlier is not None and self._is_whole(earlier) and self._adopt(earlier, part)

    def fetch(self, parts: Iterable[str]) -> None:
        """Read records ahead of need. One by one, it would take hours on an object store."""

        def read(part: str) -> None:
            with suppress(ValueError):
                self.record(part)

        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            list(pool.map(read, parts))

    def record(self, part: str) -> PartRecord:
        if part not in self._records:
            self._records[part] = self._folder.work.read_record(part)
        return self._records[part]

    def _is_whole(self, part: str) -> bool:
        try:
            record = self.record(part)
        except ValueError:  # cut short by a power failure
            return False
        if not self._stored.issuperset(files := part_files(part, record)):
            return False
        return not storage.is_local(self._folder.work.path) or all(
            has_size(self._folder.stored_path(file), record.sizes.get(table))
            for table, file in zip(record.tables, files, strict=True)
        )

    def _adopt(self, earlier: str, part: str) -> bool:
        """Another file has brought a column, or taken one away. These rows only gain or lose its nulls."""
        record = self.record(earlier)
        if record.counts.get("rows_timed_out"):
            return False
        sizes = {}
        for name, file in zip(record.tables, part_files(earlier, record), strict=True):
            table = pq.ParquetFile(pa.BufferReader(storage.read(self._folder.stored_path(file)))).read()
            schema = self._schemas[name]
            # A clash of names may have moved that prefix from one column to another.
            if any(column.startswith("input_") for column in {*schema.names} ^ {*table.column_names}):
                return False
            filled = {column for column in table.column_names if table[column].null_count < len(table)}
            columns = [table[f.name] if f.name in filled else pa.nulls(len(table), f.type) for f in schema]
            sizes[name] = self._folder.work.write_table(name, part, pa.table(columns, schema=schema))
        self._folder.work.write_record(part, record.model_copy(update={"sizes": sizes}))
        return True


def part_files(part: str, record: PartRecord) -> list[str]:
    return [f"{table}/{table_file_name(part)}" for table in record.tables]
