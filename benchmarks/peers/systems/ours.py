"""Tersely, with every setting at its default."""

from collections.abc import Sequence

import tersely
from benchmarks.peers.output import Output
from benchmarks.peers.systems.system import System


class Tersely(System):
    def __init__(self) -> None:
        self._compressor = tersely.Compressor()

    def compress(self, text: str, rate: float) -> str:
        return self._compressor.compress(text, rate=rate).compressed

    def compress_many(self, texts: Sequence[str], rate: float) -> list[str]:
        return [result.compressed for result in self._compressor.pipe(texts, rate=rate)]

    def trace(self, text: str, rate: float) -> Output:
        result = self._compressor.compress(text, rate=rate)
        return Output(result.compressed, result.spans)

    def fit(self, text: str, rate: float) -> Output:
        return self.trace(text, rate)


load = Tersely
