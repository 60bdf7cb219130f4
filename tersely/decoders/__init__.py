"""Dynamic programs, compiled with Numba. They know of scores, costs and clauses, and nothing of language."""


def warm_up() -> None:
    """Compile the decoders into their cache, so that workers don't each do it."""
    import numpy as np

    from tersely.decoders.chain import decode_chain
    from tersely.decoders.knapsack import Bundle, Options, fill
    from tersely.decoders.ngrams import trigram_scorer

    one = np.ones(1, np.int64)
    decode_chain(np.zeros(1), np.zeros(1), one, [])
    trigram_scorer(np.zeros((3, 3, 3)), one - 1, 1)
    fill([Bundle([Options(one, np.zeros(1))], [])], 1)
