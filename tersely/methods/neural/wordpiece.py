"""BERT's uncased WordPiece, a word at a time, so that each word's pieces can be cached."""

import re
import unicodedata
from functools import lru_cache

# Three pieces tell enough of a word, and keep the longest sentence within the encoder's 512 positions.
MOST_PIECES = 3
_RUNS = re.compile(r"[^\W_]+|\S")


class WordPiece:
    def __init__(self, vocabulary: bytes) -> None:
        lines = vocabulary.decode().split("\n")
        self._ids = {piece: index for index, piece in enumerate(lines) if piece}
        self.first, self.last, self._unknown = (self._ids[name] for name in ("[CLS]", "[SEP]", "[UNK]"))
        self.split = lru_cache(maxsize=100_000)(self._split)

    def _split(self, word: str) -> tuple[int, ...]:
        plain = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
        pieces = [piece for run in _RUNS.findall(plain) for piece in self._split_run(run)]
        return tuple(pieces[:MOST_PIECES]) or (self._unknown,)

    def _split_run(self, run: str) -> list[int]:
        pieces: list[int] = []
        while run:
            prefix = "##" if pieces else ""
            size = next((size for size in range(len(run), 0, -1) if prefix + run[:size] in self._ids), 0)
            if not size:
                return [self._unknown]
            pieces.append(self._ids[prefix + run[:size]])
            run = run[size:]
        return pieces
