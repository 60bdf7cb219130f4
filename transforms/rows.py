"""What a job is given for one part, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

# A part is stored as one flat table: the columns of `rejected/`, then these two groups.
FIELD_PREFIX = "field/"
OTHER_PREFIX = "other/"

# What a job warms up on.
SAMPLE = "The old bridge, which was built in 1910, will not open on Monday. Its owners gave no reason."
SHORT_SAMPLE = "The bridge will not open."


@dataclass(frozen=True)
class Rows:
    """Input rows with the same columns and types, whichever files they came from."""

    table: pa.Table

    def __len__(self) -> int:
        return len(self.table)

    @property
    def ids(self) -> pa.ChunkedArray:
        return self.table["id"]

    @property
    def others(self) -> list[pa.ChunkedArray]:
        """The input's columns that are only carried through."""
        return [self.table[name] for name in self.table.column_names if name.startswith(OTHER_PREFIX)]

    def values(self, name: str) -> list:
        """The values of a field that the job asked for."""
        return self.table[FIELD_PREFIX + name].to_pylist()

    def texts(self) -> list[str]:
        """Each row's first field, which is its text. A list of strings comes as lines."""
        values = self._first_field.to_pylist()
        return ["\n".join(value) if isinstance(value, list) else str(value) for value in values]

    @property
    def text_bytes(self) -> int:
        return self._first_field.nbytes

    @property
    def _first_field(self) -> pa.ChunkedArray:
        return self.table[next(name for name in self.table.column_names if name.startswith(FIELD_PREFIX))]

    def take(self, positions: list[int]) -> "Rows":
        return Rows(self.table.take(pa.array(positions, pa.int64())))

    def split(self) -> tuple["Rows", "Rows"]:
        """The rows that could be read, and those that couldn't."""
        readable = self.table["reason"].is_null()
        return Rows(self.table.filter(readable)), Rows(self.table.filter(pc.invert(readable)))


@dataclass(frozen=True)
class Rejection:
    position: int  # among the rows that the job was given
    content: str
    reason: str


@dataclass(frozen=True)
class Output:
    """Every row is either written or rejected. `counts` are summed over the parts, into the manifest."""

    tables: dict[str, pa.Table]
    counts: dict[str, int] = field(default_factory=dict)
    rejections: list[Rejection] = field(default_factory=list)


Process = Callable[[Rows], Output]
