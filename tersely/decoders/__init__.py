"""Dynamic programs, compiled with Numba. They know of scores, costs and clauses, and nothing of language."""


def warm_up() -> None:
    """Compile the decoders into their cache, so that workers don't each do it."""
    import numpy as np

    from tersely.decoders.chain import decode_chain
    from tersely.decoders.forest import Forest, decode_forest
    from tersely.decoders.knapsack import Bundle, Options, fill
    from tersely.decoders.ngrams import trigram_scorer
    from tersely.decoders.shift_reduce import NONE, Input, Policy, decode_actions

    one = np.ones(1, np.int64)
    decode_chain(np.zeros(1), np.zeros(1), one, [])
    trigram_scorer(np.zeros((3, 3, 3)), one - 1, 1)
    forest = Forest(1)
    forest.add_phrase([0], (), lambda *_: ())
    decode_forest(forest, np.zeros(2), one, [])
    # One unit under a root, and a policy that can only shift.
    unit = Input(np.zeros((2, 1), np.int64), np.array([[0, 0, 1, 1, 0], [0, 0, 1, NONE, 0]]), np.arange(2))
    tests, actions = np.full((1, 3), NONE), np.zeros((1, 4), np.int64)
    decode_actions(unit, Policy(tests, tests > 0, np.zeros((1, 1), np.float32), actions, actions), one, [])
    fill([Bundle([Options(one, np.zeros(1))], [])], 1)
