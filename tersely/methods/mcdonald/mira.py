"""k-best MIRA (Crammer and Singer 2003; McDonald et al. 2005), with averaged weights.

After each example, w moves as little as it can so that, for each of the k best compressions c,

    score(reference) - score(c) >= loss(c)
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from tersely.decoders.automaton import Array
from tersely.decoders.k_best import decode_k_best
from tersely.methods.mcdonald.gaps import SLOTS, Features, count_features, score_gaps
from tersely.methods.mcdonald.losses import Loss, Parse

K = 10
# The constraints can contradict each other, so each may fall short at a cost of its square over this.
SLACK = 1000.0
_STEPS_TO_A_CHECKPOINT = 2000


class Example(NamedTuple):
    features: Features
    reference: Array
    parse: Parse


def fit(
    examples: Sequence[Example],
    loss: Loss,
    epochs: int,
    seed: int,
    report: Callable[[int, int], None],
    checkpoint: Path | None = None,
) -> Array:
    """Continues from `checkpoint` where there is one, to the same result."""
    # The mean of w over all steps is w - sum(step * change) / steps, which needs only sparse updates.
    weights, stamped, start = np.zeros(SLOTS), np.zeros(SLOTS), 0
    if checkpoint and checkpoint.exists():
        with np.load(checkpoint) as saved:
            weights, stamped, start = saved["weights"], saved["stamped"], int(saved["steps"])
    chance = np.random.default_rng(seed)
    order = np.concatenate([chance.permutation(len(examples)) for _ in range(epochs)])
    for step, number in enumerate(order[start:], start):
        if step % 200 == 0:
            report(step, len(order))
        features, reference, parse = examples[number]
        rivals = decode_k_best(score_gaps(features, weights), K)
        slots, values = count_features(features, np.vstack([reference, rivals]))
        differences = values[0] - values[1:]
        change = least_change(
            differences, loss(rivals, reference, parse) - differences @ weights[slots], SLACK
        )
        weights[slots] += change
        stamped[slots] += step * change
        if checkpoint and (step + 1) % _STEPS_TO_A_CHECKPOINT == 0:
            np.savez(
                draft := checkpoint.with_suffix(".new.npz"), weights=weights, stamped=stamped, steps=step + 1
            )
            draft.replace(checkpoint)
    return weights - stamped / len(order)


def least_change(differences: Array, shortfalls: Array, slack: float) -> Array:
    """The shortest v with differences @ v >= shortfalls. The program's dual is non-negative least squares."""
    lower = cholesky(differences @ differences.T + slack * np.eye(len(differences)), lower=True)
    multipliers, _ = nnls(lower.T, solve_triangular(lower, shortfalls, lower=True), maxiter=1000)
    return multipliers @ differences
