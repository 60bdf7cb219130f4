"""What the benchmark asks of a system."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from benchmarks.peers.output import Output, budget, count_kept

_HALVINGS = 8


class System(ABC):
    @abstractmethod
    def compress(self, text: str, rate: float) -> str:
        """The call that its own documentation gives. This is what is timed."""

    def compress_many(self, texts: Sequence[str], rate: float) -> list[str]:
        return [self.compress(text, rate) for text in texts]

    def stop_timing(self) -> None:  # noqa: B027
        """From now on it may take short cuts that leave its outputs as they are."""

    @abstractmethod
    def trace(self, text: str, rate: float) -> Output:
        """The text that `compress` gives, and where in the source it came from."""

    def fit(self, text: str, rate: float) -> Output:
        """The longest output within the budget, by bisection on the rate asked for; or else the shortest."""
        limit, low, high = budget(text, rate), 0.0, 1.0
        tried = []
        for _ in range(1 + _HALVINGS):
            output = self.trace(text, rate)
            words = count_kept(text, output)
            tried.append(((words <= limit, -abs(words - limit), rate), output))
            low, high = (rate, high) if words <= limit else (low, rate)
            rate = (low + high) / 2
        return max(tried)[1]
