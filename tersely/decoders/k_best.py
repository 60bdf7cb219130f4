"""The k best compressions under a bigram score, with no constraints: Viterbi with k entries a cell.

C[0] = {0}
C[i] = the k best of {c + table[j, i] : j < i, c in C[j]}
"""

import numpy as np

from tersely.decoders.automaton import Array
from tersely.decoders.compiled import compiled


@compiled
def decode_k_best(table: Array, k: int) -> Array:
    """Masks, the best first. `table` is as for `bigram_scorer`."""
    size = len(table)
    best = np.full((size, k), -np.inf)
    back = np.zeros((size, k), np.int64)  # j * k + the rank in C[j]
    best[0, 0] = 0
    for i in range(1, size):
        for j in range(i):
            for rank in range(k):
                score, place = best[j, rank] + table[j, i], k - 1
                if score <= best[i, place]:
                    break
                while place > 0 and best[i, place - 1] < score:
                    best[i, place], back[i, place] = best[i, place - 1], back[i, place - 1]
                    place -= 1
                best[i, place], back[i, place] = score, j * k + rank
    masks = np.zeros(((best[-1] > -np.inf).sum(), size - 2), np.bool_)
    for row in range(len(masks)):
        j, rank = divmod(back[-1, row], k)
        while j > 0:
            masks[row, j - 1] = True
            j, rank = divmod(back[j, rank], k)
    return masks
