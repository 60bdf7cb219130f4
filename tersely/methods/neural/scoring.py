"""The `neural` method: score each unit with the encoder, and decode.

A compression's score is its expected number of right words, which token F1 rewards, plus a little of its
log-probability under two models that see how decisions hang together: one down the tree, one left to right.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from tersely.constraints import Clause
from tersely.decoders.chain import decode_chain
from tersely.decoders.frontier import Frontier
from tersely.errors import ModelError
from tersely.methods.method import Method, Proposal, Setup
from tersely.methods.model_folder import ModelFolder
from tersely.methods.neural.features import (
    GRAPH,
    HEAD_KEPT,
    OUTRIGHT,
    PREVIOUS_DROPPED,
    PREVIOUS_KEPT,
    STYLES,
    VOCABULARY,
    encode,
)
from tersely.methods.neural.wordpiece import WordPiece
from tersely.syntax.sentence import ROOT, Sentence
from tersely.syntax.units import Kind

# Chosen on the dev sets.
TREE_WEIGHT = 0.05
CHAIN_WEIGHT = 0.1
F1_CHARGE = 0.02
LENGTH_CHARGE = 0.25
SEAM_WEIGHT, SEAM_ALLOWANCE, SEAM_MOST = 0.5, 1.5, 3.0  # the last two in nats of surprise
HEADLINE_SHARE = 0.2  # of the edit style's scores: it knows best what to keep when little may stay


class Encoder:
    def __init__(self, model: ModelFolder) -> None:
        options = onnxruntime.SessionOptions()
        # Workers already fill the cores.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would plan anew for each length of sentence
        # The graph is fused already, and the runtime's own SkipLayerNormalization is a tenth slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        graph = model.read(GRAPH)
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:
            raise ModelError(f"ONNX Runtime can't load {model.path / GRAPH}: {error}") from error
        self._wordpiece = WordPiece(model.read(VOCABULARY))

    def odds(self, sentence: Sentence) -> NDArray[np.float64]:
        """[units, styles, outputs]"""
        encoded = encode(sentence, self._wordpiece)
        inputs: dict[str, Any] = {name: getattr(encoded, name) for name in encoded.__slots__}
        return self._session.run(None, inputs)[0].astype(float)


_load_encoder = lru_cache(maxsize=4)(Encoder)


class Neural(Method):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._encoder = _load_encoder(setup.model)

    def propose(self, sentence: Sentence, clauses: Sequence[Clause], costs: NDArray[np.int64]) -> Proposal:
        both = self._encoder.odds(sentence)
        odds = both[:, STYLES.index(self.setup.style)]
        chances = 1 / (1 + np.exp(-both[:, :, OUTRIGHT]))
        own = chances[:, STYLES.index(self.setup.style)]
        blended = (1 - HEADLINE_SHARE) * own + HEADLINE_SHARE * chances[:, STYLES.index("headline")]

        unary, link = _chain_log_probability(odds)
        # At a fixed length this shift changes nothing, but a mark that costs nothing stays only if likely.
        unary = CHAIN_WEIGHT * unary + blended - 0.5
        if self.setup.guards:
            unary += TREE_WEIGHT * _tree_log_probability(odds[:, HEAD_KEPT], sentence.heads)
            frontier = _decode_with_seams(unary, CHAIN_WEIGHT * link, both, sentence, costs, clauses)
        else:
            frontier = decode_chain(unary, CHAIN_WEIGHT * link, costs, clauses)

        return Proposal(frontier, _preferred_row(frontier, own, self.setup.style), blended)


def _decode_with_seams(
    unary: NDArray[np.float64],
    link: NDArray[np.float64],
    odds: NDArray[np.float64],
    sentence: Sentence,
    costs: NDArray[np.int64],
    clauses: Sequence[Clause],
) -> Frontier:
    """A deletion pays, as for a soft guard, if it starts or ends where neither style expects one to.

    That catches much of what a wrong parse lets through.
    """
    chances = (1 / (1 + np.exp(-odds[1:, :, [PREVIOUS_KEPT, PREVIOUS_DROPPED]]))).mean(1)
    surprises = -np.log([1 - chances[:, 0], chances[:, 1]])
    starting, ending = SEAM_WEIGHT * (surprises - SEAM_ALLOWANCE).clip(0, SEAM_MOST)
    # The marks have guards of their own, and a sentence may lose its first word at no risk.
    ending[[unit.kind is not Kind.WORD for unit in sentence.units[1:]]] = 0
    ending[:1] = 0
    unary = unary - np.append(starting, 0) - np.append(0, ending)
    frontier = decode_chain(unary, link + np.append(0, starting + ending), costs, clauses)
    before, after = frontier.masks[:, :-1], frontier.masks[:, 1:]
    return replace(
        frontier, penalties=frontier.penalties + (before > after) @ starting + (before < after) @ ending
    )


def _preferred_row(frontier: Frontier, chances: NDArray[np.float64], style: str) -> int:
    """A headline has the best expected token F1. For an edit that would be nearly the whole sentence, since
    editors keep most words, so it has the length that an editor is expected to leave."""
    lengths = frontier.masks.sum(1)
    awkward = frontier.strain() + frontier.penalties
    if style == "headline":
        expected_f1 = 2 * (frontier.masks @ chances) / (lengths + chances.sum())
        return int((expected_f1 - F1_CHARGE * awkward).argmax())
    return int((LENGTH_CHARGE * np.abs(lengths - chances.sum()) + awkward).argmin())


def _chain_log_probability(odds: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The sum of log P(decision | previous decision), less a constant, as unary and link scores."""
    after_keep, after_drop = odds[:, PREVIOUS_KEPT], odds[:, PREVIOUS_DROPPED]
    unary = after_drop.copy()
    unary[0] = after_keep[0]
    unary[:-1] += np.logaddexp(0, after_drop[1:]) - np.logaddexp(0, after_keep[1:])
    return unary, after_keep - after_drop


def _tree_log_probability(odds: NDArray[np.float64], heads: list[int]) -> NDArray[np.float64]:
    """The sum of log P(decision | head kept), as unary scores. It holds where a word needs its head."""
    dropping = np.bincount(np.array(heads) - ROOT, np.logaddexp(0, odds), len(heads) + 1)
    return odds - dropping[1:]
