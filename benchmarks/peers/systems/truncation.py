"""The first words of the text."""

import re

from benchmarks.peers.output import Output, budget
from benchmarks.peers.systems.system import System


class Truncation(System):
    def compress(self, text: str, rate: float) -> str:
        return " ".join(text.split()[: budget(text, rate)])

    def trace(self, text: str, rate: float) -> Output:
        words = [word.span() for word in re.finditer(r"\S+", text)]
        return Output(self.compress(text, rate), words[: budget(text, rate)])

    def fit(self, text: str, rate: float) -> Output:
        return self.trace(text, rate)


load = Truncation
