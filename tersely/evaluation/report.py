"""What an evaluation gives back: files for its folder, and tables and warnings for the terminal."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tersely.evaluation.formats import Display, to_csv, to_latex, to_markdown
from tersely.schemas.evaluation import SUMMARIES

Row = dict[str, Any]


@dataclass
class Report:
    files: dict[str, bytes] = field(default_factory=dict)
    shown: list[Display] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add_table(
        self, name: str, rows: Sequence[Row], displays: Sequence[Display] = (), notes: Sequence[str] = ()
    ) -> None:
        """Parquet and CSV hold the rows. Markdown and LaTeX hold the displays, with the notes below."""
        table = as_table(rows, SUMMARIES[name])
        self.files[f"{name}.parquet"] = to_parquet(table)
        self.files[f"{name}.csv"] = to_csv(
            [table.column_names, *map(dict.values, table.to_pylist())]
        ).encode()
        if displays:
            self.files[f"{name}.md"] = to_markdown(displays, notes).encode()
            self.files[f"{name}.tex"] = to_latex(displays, notes).encode()


def as_table(rows: Sequence[Row], schema: pa.Schema) -> pa.Table:
    """NaN becomes null."""
    columns = [pa.array([row[one.name] for row in rows], one.type, from_pandas=True) for one in schema]
    return pa.Table.from_arrays(columns, schema=schema)


def to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue().to_pybytes()
