"""The yield table: how many pairs each number of substitutions gives."""

from collections import Counter
from collections.abc import Iterable

import pyarrow as pa

from tersely.evaluation.formats import Display, figure
from tersely.schemas.mining import YIELD

# Past this, rows that hold no pair are left off the end.
_MOST_EMPTY_ROWS = 20


def tabulate_yield(parts: Iterable[pa.Table], max_substitutions: int, abstract_sentences: int) -> pa.Table:
    pairs: Counter[int] = Counter()
    rates: dict[int, float] = {}
    for part in parts:
        for row in part.select(["substitutions", "text", "compression"]).to_pylist():
            pairs[level := row["substitutions"]] += 1
            rates[level] = rates.get(level, 0) + len(row["compression"].split()) / len(row["text"].split())
    rows, total = [], 0
    for level in range(max([min(max_substitutions, _MOST_EMPTY_ROWS), *pairs]) + 1):
        total += pairs[level]
        share = total / abstract_sentences if abstract_sentences else None
        rate = round(rates[level] / pairs[level], 9) if pairs[level] else None
        rows.append(dict(zip(YIELD.names, (level, pairs[level], total, share, rate), strict=True)))
    return pa.Table.from_pylist(rows, YIELD)


def display_yield(table: pa.Table) -> Display:
    header = ["Substitutions", "Pairs", "Up to here", "Share of abstract sentences", "Words kept"]
    rows = [
        [str(level), f"{pairs:,}", f"{total:,}", figure(share), figure(rate, 2)]
        for level, pairs, total, share, rate in map(dict.values, table.to_pylist())
    ]
    return Display("", header, rows, labels=0)
