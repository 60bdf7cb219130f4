"""A sentence's frontier: its best compression of each length."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Frontier:
    """One row for each length that the constraints allow, shortest first."""

    masks: NDArray[np.bool_]  # [rows, units]
    costs: NDArray[np.int64]
    scores: NDArray[np.float64]
    penalties: NDArray[np.float64]  # of the soft clauses that each row breaks; its score has paid them

    def strain(self) -> NDArray[np.float64]:
        """How awkward each length is: the gap from its score, penalties apart, to the concave envelope."""
        scores = self.scores + self.penalties
        hull: list[tuple[int, float]] = []
        for cost, score in zip(self.costs.tolist(), scores.tolist(), strict=True):
            while len(hull) > 1:
                (x0, y0), (x1, y1) = hull[-2:]
                if (y1 - y0) * (cost - x0) > (score - y0) * (x1 - x0):
                    break
                hull.pop()
            hull.append((cost, score))
        return np.interp(self.costs, [x for x, _ in hull], [y for _, y in hull]) - scores
