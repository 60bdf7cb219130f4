"""LexRank (Erkan and Radev 2004), set up as sumy's README sets up a summarizer."""

from collections.abc import Callable
from typing import Any

from sumy.nlp.stemmers import Stemmer
from sumy.nlp.tokenizers import Tokenizer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words

from benchmarks.peers.output import Output, budget, locate
from benchmarks.peers.systems.system import System

_LANGUAGE = "english"


class LexRank(System):
    def __init__(self) -> None:
        self._tokenizer = Tokenizer(_LANGUAGE)
        self._summarizer = LexRankSummarizer(Stemmer(_LANGUAGE))
        self._summarizer.stop_words = get_stop_words(_LANGUAGE)

    def compress(self, text: str, rate: float) -> str:
        return " ".join(map(str, self._summarizer(self._parse(text), f"{round(100 * rate)}%")))

    def trace(self, text: str, rate: float) -> Output:
        return self._extract(text, f"{round(100 * rate)}%")

    def fit(self, text: str, rate: float) -> Output:
        """From the best sentence down, each that still fits. If none does, the best one."""

        def fill(ranked: list[Any]) -> list[Any]:
            chosen, room = [], budget(text, rate)
            for one in ranked:
                if (words := len(str(one.sentence).split())) <= room:
                    chosen.append(one)
                    room -= words
            return chosen or ranked[:1]

        return self._extract(text, fill)

    def _parse(self, text: str) -> Any:
        return PlaintextParser.from_string(text, self._tokenizer).document

    def _extract(self, text: str, count: str | Callable[[list[Any]], list[Any]]) -> Output:
        document = self._parse(text)
        chosen = self._summarizer(document, count)
        pieces = [(str(one), any(one is kept for kept in chosen)) for one in document.sentences]
        return Output(" ".join(map(str, chosen)), locate(text, pieces))


load = LexRank
