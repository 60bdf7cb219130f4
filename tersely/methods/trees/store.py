"""What a tree method's model folder holds: `summary.json`, and Parquet tables."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tersely.errors import ModelError
from tersely.methods.model_folder import ModelFolder
from tersely.trees.pairs import TALLY

FORMAT_VERSION = 1
SUMMARY = "summary.json"
BOTH_STYLES = "both"


@dataclass(frozen=True)
class Summary:
    settings: dict[str, Any]
    tallies: Mapping[str, Counter[str]]  # by style

    @property
    def total(self) -> dict[str, int]:
        return {name: sum(tally[name] for tally in self.tallies.values()) for name in TALLY}

    @property
    def record(self) -> dict[str, Any]:
        """For the model card."""
        return self.settings | {name: count for name, count in self.total.items() if "words" not in name}

    def encode(self) -> bytes:
        tallies = {
            style: {name: tally[name] for name in TALLY} for style, tally in sorted(self.tallies.items())
        }
        fields = {"format_version": FORMAT_VERSION, "settings": self.settings, "tallies": tallies}
        return json.dumps(fields, indent=2).encode() + b"\n"

    def length_line(self, style: str) -> tuple[float, float]:
        """The least-squares slope and intercept of a compression's words, given its sentence's."""
        own = [tally for name, tally in self.tallies.items() if name in (style, BOTH_STYLES)]
        tally: Counter[str] = sum(own or self.tallies.values(), Counter())
        pairs, words, kept = tally["pairs"] - tally["pairs_too_long"], tally["words"], tally["kept_words"]
        spread = pairs * tally["words_squared"] - words * words
        if pairs < 30 or not spread:  # too few to fit a line
            return kept / max(words, 1), 0.0
        slope = (pairs * tally["words_times_kept"] - words * kept) / spread
        return slope, (kept - slope * words) / pairs


def read_summary(model: ModelFolder) -> Summary:
    fields = json.loads(model.read(SUMMARY))
    if fields["format_version"] > FORMAT_VERSION:
        raise ModelError(
            f"{model.path / SUMMARY} has format version {fields['format_version']}, and this release reads "
            f"up to {FORMAT_VERSION}. Upgrade Tersely."
        )
    return Summary(fields["settings"], {style: Counter(own) for style, own in fields["tallies"].items()})


def encode_table(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", compression_level=15)
    return sink.getvalue().to_pybytes()


def read_table(model: ModelFolder) -> pa.Table:
    """The model's one table, which may lie in several files."""
    names = sorted(name for name in model.files if name.endswith(".parquet"))
    return pa.concat_tables(pq.ParquetFile(pa.BufferReader(model.read(name))).read() for name in names)


def style_weights(table: pa.Table, style: str, other_style: float) -> NDArray[np.float64]:
    """How much each row counts. Pairs of the other style still say something about grammar."""
    is_own = pc.is_in(table["style"], pa.array([style, BOTH_STYLES])).to_numpy()
    return np.where(is_own | ~is_own.any(), 1.0, other_style)
