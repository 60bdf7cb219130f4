"""LLMLingua-2 (Pan et al. 2024), called as the card of its smaller model calls it."""

from functools import lru_cache
from typing import Any

import torch
from llmlingua import PromptCompressor

from benchmarks.peers.output import Output, locate
from benchmarks.peers.systems import SYSTEMS
from benchmarks.peers.systems.system import System


class Lingua(System):
    def __init__(self) -> None:
        self._compressor = PromptCompressor(
            model_name=SYSTEMS["lingua"].models[0],
            use_llmlingua2=True,
            device_map="cpu",
            model_config={"trust_remote_code": False},
        )

    def compress(self, text: str, rate: float) -> str:
        return self._call(text, rate)["compressed_prompt"]

    def stop_timing(self) -> None:
        """Encode each text once, and without the masked padding that brings every chunk to 512 tokens."""
        model = self._compressor.model

        @lru_cache(1)
        def encode(rows: tuple[tuple[int, ...], ...], lengths: tuple[int, ...]) -> Any:
            ids, width = torch.tensor(rows), max(lengths)
            mask = torch.arange(width) < torch.tensor(lengths)[:, None]
            result = model(input_ids=ids[:, :width], attention_mask=mask)
            result.logits = torch.nn.functional.pad(result.logits, (0, 0, 0, ids.shape[1] - width))
            return result

        self._compressor.model = lambda input_ids, attention_mask: encode(
            tuple(map(tuple, input_ids.tolist())), tuple(attention_mask.sum(dim=1).tolist())
        )

    def trace(self, text: str, rate: float) -> Output:
        result = self._call(text, rate, return_word_label=True, word_sep="\0", label_sep="")
        pieces = [(one[:-1], one[-1] == "1") for one in result["fn_labeled_original_prompt"].split("\0")]
        return Output(result["compressed_prompt"], locate(text, pieces))

    def _call(self, text: str, rate: float, **labels: Any) -> dict[str, Any]:
        return self._compressor.compress_prompt_llmlingua2(
            text,
            rate=rate,
            force_tokens=["\n", ".", "!", "?", ","],
            chunk_end_tokens=[".", "\n"],
            drop_consecutive=True,
            **labels,
        )


load = Lingua
