"""Selective Context (Li et al. 2023) on GPT-2. It deletes phrases, as it does by default."""

from functools import lru_cache
from typing import Any

from selective_context import SelectiveContext

from benchmarks.peers.output import Output, locate
from benchmarks.peers.systems.system import System


class Selective(System):
    def __init__(self) -> None:
        self._reducer = SelectiveContext(model_type="gpt2", lang="en")

    def compress(self, text: str, rate: float) -> str:
        return self._reducer(text, reduce_ratio=1 - rate)[0]

    def stop_timing(self) -> None:
        """Score each text once, and keep its phrases for `trace`."""
        score = lru_cache(1)(self._reducer._lexical_unit)

        def remember(sentences: list[str]) -> Any:
            levels = score(tuple(sentences))
            self._phrases = levels[1]
            return levels

        self._reducer._lexical_unit = remember

    def trace(self, text: str, rate: float) -> Output:
        compressed = self.compress(text, rate)
        # Its own comparison, by which a phrase whose score is NaN stays.
        kept = [not score < self._reducer.ppl_threshold for score in self._phrases.self_info]
        return Output(compressed, locate(text, list(zip(self._phrases.text, kept, strict=True))))


load = Selective
