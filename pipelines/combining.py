"""A job's last step, where its result depends on all the parts together."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.parquet as pq

from tersely.pipelines.result_folder import ResultFolder
from tersely.transforms import storage
from tersely.transforms.work_folder import encode_rows, table_file_name


@dataclass(frozen=True)
class ReadParts:
    """Given a table's name, its parts, one at a time."""

    folder: ResultFolder
    files: list[str]

    def __call__(self, table: str) -> Iterator[pa.Table]:
        for path in self.paths(table):
            yield pq.ParquetFile(pa.BufferReader(storage.read(path))).read()

    def paths(self, table: str) -> Iterator[str]:
        return (self.folder.stored_path(file) for file in self.files if file.startswith(f"{table}/"))


@dataclass(frozen=True)
class Combined:
    """Each of `tables` replaces what the parts wrote under its name. One with no pieces is not published."""

    tables: dict[str, Iterable[pa.Table]] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    summaries: dict[str, bytes] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)  # table files that workers have put in the work folder


Combine = Callable[[ReadParts, dict[str, int]], Combined]


def combine_parts(
    combine: Combine, folder: ResultFolder, counts: dict[str, int], files: list[str]
) -> tuple[dict[str, int], list[str], dict[str, bytes]]:
    """The result's counts, table files and summaries. The parts stay as they are, so this can be repeated."""
    combined = combine(ReadParts(folder, files), counts)
    published = [file for file in files if file.partition("/")[0] not in combined.tables]
    for table, pieces in combined.tables.items():
        # Named by content and not by place, so that a piece keeps its name when those before it change.
        seen: Counter[bytes] = Counter()
        for piece in pieces:
            digest = hashlib.sha256(encode_rows(piece)).digest()
            seen[digest] += 1
            name = hashlib.sha256(b"%d " % seen[digest] + digest).hexdigest()[:32]
            folder.work.write_table(table, name, piece, keep=bool(folder.shared))
            published.append(f"{table}/{table_file_name(name)}")
    return counts | combined.counts, sorted(published + combined.written), combined.summaries
