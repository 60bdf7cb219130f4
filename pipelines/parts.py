"""Cut a collection into parts, in one pass, the same way whatever the number of workers.

A range of a gzip file or of a Parquet row group can't be read without all that precedes it. So each
part's rows are copied once into the work folder, where a worker reads them at no extra cost.

In a build, a file's parts depend on that file alone, so that a change to another leaves them finished.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from tersely.pipelines import shared_parts
from tersely.pipelines.batches import BatchReader, part_schema
from tersely.pipelines.collection import Collection
from tersely.pipelines.progress import Progress
from tersely.pipelines.source import Source
from tersely.records.files import Format, is_gzipped
from tersely.transforms.rows import FIELD_PREFIX, OTHER_PREFIX
from tersely.transforms.work_folder import encode_rows

# Few sizes, far apart, so that adding a file seldom changes how the others are cut.
_PART_SIZES = (1 << 15, 1 << 17, 1 << 19, 1 << 21)
_ENOUGH_PARTS = 128
_ENOUGH_PARTS_OF_A_FILE = 16
_ROW_WEIGHT = 32
_USUAL_COMPRESSION = 3
# A carried byte costs no work, only memory.
_CARRIED_BYTES_PER_WEIGHT = 16
# Names that agree this far are of the same rows, and differ only in columns that those rows leave empty.
ROWS_DIGITS = 24


@dataclass(frozen=True, slots=True)
class Part:
    name: str
    rows: int
    weight: int  # roughly, the bytes of text


def cut_parts(collection: Collection, job_key: bytes, progress: Progress) -> Iterator[tuple[Part, bytes]]:
    """Each part with its encoded rows. Its name is a hash of those and of `job_key`."""
    for batches, weight in _gather(collection, progress):
        yield make_part(pa.Table.from_batches(batches).combine_chunks(), job_key, weight)


def make_part(table: pa.Table, job_key: bytes, weight: int) -> tuple[Part, bytes]:
    content = encode_rows(table)
    carried = sorted(name for name in table.column_names if name.startswith(OTHER_PREFIX))
    own = [name for name in table.column_names if not name.startswith(OTHER_PREFIX)]
    own += [name for name in carried if table[name].null_count < len(table)]
    rows = content if own == table.column_names else encode_rows(table.select(own))
    name = hashlib.sha256(job_key + rows).hexdigest()[:ROWS_DIGITS]
    name += hashlib.sha256(table.schema.serialize()).hexdigest()
    return Part(name[:32], len(table), weight), content


def _gather(collection: Collection, progress: Progress) -> Iterator[tuple[list[pa.RecordBatch], int]]:
    total = sum(_inflated_size(member.source) for member in collection.members)
    size = _part_size(total, _ENOUGH_PARTS)
    is_build = shared_parts.current() is not None
    schema = part_schema(collection)
    pending: list[pa.RecordBatch] = []
    weight = 0
    follows_large_file = False
    for done, member in enumerate(collection.members):
        progress.update("Reading files", done, len(collection.members))
        # Small files share parts. A large one has its own, so that a change to it leaves the rest alone.
        is_large = is_build or _inflated_size(member.source) >= size
        if is_build:
            size = _part_size(_inflated_size(member.source), _ENOUGH_PARTS_OF_A_FILE)
        if pending and (is_large or follows_large_file):
            yield pending, weight
            pending, weight = [], 0
        follows_large_file = is_large
        for batch in BatchReader(collection, member, schema):
            start = 0
            for end, row_weight in enumerate(_weights(batch), 1):
                weight += row_weight
                if weight >= size:
                    yield [*pending, _copy(batch, start, end)], weight
                    pending, weight, start = [], 0, end
            if start < len(batch):
                pending.append(_copy(batch, start, len(batch)))
    if pending:
        yield pending, weight
    progress.update("Reading files", len(collection.members), len(collection.members))


def _part_size(total: int, enough: int) -> int:
    return max((size for size in _PART_SIZES if size * enough <= total), default=_PART_SIZES[0])


def _copy(batch: pa.RecordBatch, start: int, end: int) -> pa.RecordBatch:
    """A slice would be encoded with bits of its neighbours, which would then count in the part's name."""
    return batch.take(pa.array(range(start, end)))


def _inflated_size(source: Source) -> int:
    is_packed = source.format is Format.PARQUET or is_gzipped(source.path)
    return source.size * (_USUAL_COMPRESSION if is_packed else 1)


def _weights(batch: pa.RecordBatch) -> list[int]:
    """Texts are weighed one by one, and all else by its share of the batch."""
    weights, shared = [_ROW_WEIGHT] * len(batch), 0
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            continue
        if not name.startswith(FIELD_PREFIX):
            shared += column.nbytes // _CARRIED_BYTES_PER_WEIGHT
        elif pa.types.is_string(column.type):
            lengths = pc.binary_length(column).fill_null(0).to_pylist()
            weights = [weight + length for weight, length in zip(weights, lengths, strict=True)]
        else:
            shared += column.nbytes
    return [weight + shared // len(batch) for weight in weights]
