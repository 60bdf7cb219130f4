"""Count Markov rules in a part's pairs, and sum the counts of many parts."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tersely.methods.trees.markov_rules import Markovization, count_rules, sum_rules
from tersely.methods.trees.store import BOTH_STYLES
from tersely.syntax.parser import load_parser
from tersely.syntax.spacy_model import locate
from tersely.transforms import storage
from tersely.transforms.rows import SAMPLE, SHORT_SAMPLE, Output, Rows
from tersely.trees.pairs import TALLY, TextPair, derive_pairs

PAIR_FIELDS = {"texts": pa.list_(pa.string()), "trees": pa.list_(pa.string())}
SHARDS = 8


@dataclass(frozen=True)
class CountRules:
    markovization: Markovization
    spacy_model: str | None

    def warm_up(self) -> None:
        self._count([TextPair([SAMPLE, SHORT_SAMPLE], [None, None])])

    def __call__(self, rows: Rows) -> Output:
        return self._count([TextPair(*fields) for fields in zip(*map(rows.values, PAIR_FIELDS), strict=True)])

    def _count(self, pairs: list[TextPair]) -> Output:
        tally = Counter(dict.fromkeys(TALLY, 0))
        derivations = derive_pairs(pairs, load_parser(locate(self.spacy_model)), tally)
        rules = count_rules(((BOTH_STYLES, one) for one in derivations), self.markovization)
        return Output({"rules": rules}, dict(tally))


class SumRules(beam.PTransform):
    """Paths of Parquet files of rule counts in, and each shard's number with its summed table out.

    Tables are combined, not rows, which is many times faster. A context always falls in the same shard.
    """

    def expand(self, paths: beam.PCollection) -> beam.PCollection:
        return paths | beam.FlatMap(_read_shards) | beam.CombinePerKey(SumTables())


class SumTables(beam.CombineFn):
    """It holds a shard's distinct contexts, and at most as many rows again, however many parts there are."""

    def create_accumulator(self) -> list[pa.Table]:
        return []

    def add_input(self, tables: list[pa.Table], table: pa.Table) -> list[pa.Table]:
        tables.append(table)
        return self.compact(tables) if sum(map(len, tables)) > 2 * len(tables[0]) else tables

    def merge_accumulators(self, accumulators: Iterable[list[pa.Table]], *_: Any) -> list[pa.Table]:
        merged: list[pa.Table] = []
        for tables in accumulators:
            for table in tables:
                merged = self.add_input(merged, table)
        return merged

    def compact(self, tables: list[pa.Table]) -> list[pa.Table]:
        return [sum_rules(tables)] if len(tables) > 1 else tables

    def extract_output(self, tables: list[pa.Table]) -> pa.Table:
        return sum_rules(tables)


def _read_shards(path: str) -> Iterator[tuple[int, pa.Table]]:
    table = pq.ParquetFile(pa.BufferReader(storage.read(path))).read()
    # The last column of the context is the one with the most values.
    values = table.column(table.num_columns - 3).to_pylist()
    shards = np.array([zlib.crc32(str(value).encode()) % SHARDS for value in values], int)
    for shard in range(SHARDS):
        yield shard, table.filter(shards == shard)
