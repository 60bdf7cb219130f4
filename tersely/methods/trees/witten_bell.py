"""The chance that a constituent stays, given a context, with interpolated Witten-Bell smoothing.

    P(keep | c1..cn) = (kept(c1..cn) + T * P(keep | c1..cn-1)) / (seen(c1..cn) + T)

T is the number of different outcomes that the context has had, times `diversity`. With no context, P is 1/2.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_NO_KEY = np.iinfo(np.int64).max


class WittenBell:
    def __init__(
        self,
        contexts: Sequence[pa.ChunkedArray],
        kept: NDArray[np.float64],
        dropped: NDArray[np.float64],
        diversity: float,
    ) -> None:
        """`contexts` has a column for each part of the context. The last is shed first."""
        # The contexts form a trie. At each level a key is the shorter context's number, and the new value's.
        self._levels: list[tuple[dict[str, int], NDArray[np.int64], NDArray[np.float64]]] = []
        numbers, chances = np.zeros(len(kept), np.int64), np.full(1, 0.5)
        for column in contexts:
            encoded = column.combine_chunks().dictionary_encode()
            codes = {value: code for code, value in enumerate(encoded.dictionary.to_pylist())}
            base = len(codes) + 1  # the last code is for a new value
            keys, numbers = np.unique(numbers * base + encoded.indices.to_numpy(), return_inverse=True)
            stays, goes = np.bincount(numbers, kept), np.bincount(numbers, dropped)
            # A row that is weighted down is less than a whole outcome.
            outcomes = diversity * np.maximum(np.minimum(stays, 1) + np.minimum(goes, 1), 1)
            chances = (stays + outcomes * chances[keys // base]) / (stays + goes + outcomes)
            self._levels.append((codes, np.append(keys, _NO_KEY), np.append(chances, np.nan)))

    def chances(self, contexts: Sequence[Sequence[str]]) -> NDArray[np.float64]:
        result = np.full(len(contexts), 0.5)
        if not contexts:
            return result
        numbers = np.zeros(len(contexts), np.int64)
        for values, (codes, keys, chances) in zip(zip(*contexts, strict=True), self._levels, strict=True):
            new = len(codes)
            wanted = numbers * (new + 1) + [codes.get(value, new) for value in values]
            places = np.searchsorted(keys, wanted)
            is_seen = keys[places] == wanted
            result = np.where(is_seen, chances[places], result)
            numbers = np.where(is_seen, places, -1)
        return result
