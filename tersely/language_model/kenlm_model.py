"""Score with KenLM, which reads binary models and holds large ones in less memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from tersely.errors import ModelError
from tersely.language_model.model import LN_10, LanguageModel, respell
from tersely.language_model.ngrams import END, Reals


class KenLanguageModel(LanguageModel):
    def __init__(self, path: Path, frequencies: pa.Table, fingerprint: str) -> None:
        super().__init__(frequencies, fingerprint)
        try:
            import kenlm
        except ImportError:
            raise ModelError(
                f"Only KenLM can read {path}. Install it with `pip install 'tersely[kenlm]'`, which needs "
                "a C++ compiler, or give the model as an ARPA file."
            ) from None
        config = kenlm.Config()
        config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
        try:
            self._model = kenlm.Model(str(path), config)
        except (OSError, UnicodeError) as error:
            raise ModelError(f"{path} is damaged: {error}. Copy it again, or build it again.") from error
        self._new_state = kenlm.State

    def bigrams(self, words: Sequence[str]) -> Reals:
        spelt = self._spell(words)
        table = np.full((len(spelt), len(spelt)), -np.inf)
        for j, state in enumerate(self._after_one_word(spelt)):
            table[j, j + 1 :] = self._continuations(state, spelt[j + 1 :])
        return table * LN_10

    def trigrams(self, words: Sequence[str]) -> Reals:
        spelt = self._spell(words)
        states = self._after_one_word(spelt)
        table = np.full((len(spelt),) * 3, -np.inf)
        table[0, 0, 1:] = self._continuations(states[0], spelt[1:])
        for j in range(1, len(spelt) - 1):
            # KenLM forgets a word that can't matter, so most pairs that end at j share one state.
            rows: dict[Any, Reals] = {}
            for i in range(j):
                state = self._advance(states[i], spelt[j])
                if state not in rows:
                    rows[state] = self._continuations(state, spelt[j + 1 :])
                table[i, j, j + 1 :] = rows[state]
        return table * LN_10

    def score(self, words: Sequence[str]) -> float:
        scored = self._model.full_scores(" ".join(self._spell(words)[1:-1]))
        return sum(score for score, _, _ in scored) * LN_10

    def _spell(self, words: Sequence[str]) -> list[str]:
        return ["", *(respell(word, self._model) for word in words), END]

    def _after_one_word(self, spelt: list[str]) -> list[Any]:
        start, nothing = self._new_state(), self._new_state()
        self._model.BeginSentenceWrite(start)
        self._model.NullContextWrite(nothing)
        return [start, *(self._advance(nothing, word) for word in spelt[1:-1])]

    def _advance(self, state: Any, word: str) -> Any:
        after = self._new_state()
        self._model.BaseScore(state, word, after)
        return after

    def _continuations(self, state: Any, words: list[str]) -> Reals:
        unused = self._new_state()
        return np.array([self._model.BaseScore(state, word, unused) for word in words])
