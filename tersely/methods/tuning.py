"""Tune the few weights of a trigram method by Powell's method, as Clarke and Lapata (2006) did."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from tersely.budget import Measure
from tersely.decoders.automaton import Automaton, build_automaton
from tersely.decoders.sequence import decode_automaton
from tersely.document import Document, unit_costs
from tersely.errors import InputError
from tersely.methods.method import Setup
from tersely.methods.training import Corpus, Trained, TrainingRun, corpora_by_style
from tersely.methods.trigram import WEIGHTS, Objective, TrigramMethod, Weights, best_row
from tersely.pairs.labels import label_pairs
from tersely.pairs.pair import Pair

# A handful of weights needs no more. The paper took 50.
MOST_PAIRS = 400
_MOST_TRIALS = 250
_RATE_WEIGHT = 10


@dataclass(frozen=True)
class _Example:
    objective: Objective
    automaton: Automaton
    costs: NDArray[np.int64]
    least_cost: int  # with no budget
    references: NDArray[np.float64]  # [references, units]


def tune(method_class: type[TrigramMethod], run: TrainingRun) -> Trained:
    setup = Setup(model=None, style="edit", guards=True, options={}, language_model=run.language_model)
    method = method_class(setup)
    weights: dict[str, Weights] = {}
    record: dict[str, Any] = {"language_model": method.language_model.fingerprint}
    for styles, corpora in corpora_by_style(run.corpora):
        examples = [one for pairs in _sample(corpora, run.seed) for one in _examples(method, pairs, run)]
        if not examples:
            raise InputError(f"No pair for {styles[0]} is a sentence with words deleted. Add some that are.")
        found = _search(method, examples, run, f"Tuning {' and '.join(styles)}")
        weights |= dict.fromkeys(styles, found)
        record |= {f"{style}_sentences": len(examples) for style in styles}
    return Trained({WEIGHTS: (json.dumps(weights, indent=2) + "\n").encode()}, record)


def _sample(corpora: Sequence[Corpus], seed: int) -> Iterator[list[Pair]]:
    """Whole documents, since significance counts a word over its document."""
    documents: dict[tuple[int, str | int], list[Pair]] = {}
    for number, corpus in enumerate(corpora):
        for row, pair in enumerate(corpus.pairs):
            documents.setdefault((number, row if pair.doc_id is None else pair.doc_id), []).append(pair)
    room = MOST_PAIRS
    for pairs in random.Random(seed).sample(list(documents.values()), min(len(documents), MOST_PAIRS)):
        if room > 0:
            yield pairs[:room]
            room -= len(pairs)


def _examples(method: TrigramMethod, pairs: list[Pair], run: TrainingRun) -> Iterator[_Example]:
    labelled = [one for sentences in label_pairs(pairs, run.parser) for one in sentences]
    sentences = [sentence for sentence, _ in labelled]
    document = Document("", sentences, guards=True, pretokenized=False)
    method = method.within([document])
    for sentence, masks in labelled:
        costs = unit_costs(sentence, Measure.WORDS)
        automaton = build_automaton(len(sentence), method.constrain(sentence, document.constrain(sentence)))
        references = np.array(masks, float)
        yield _Example(method.objective(sentence), automaton, costs, method.least_cost(costs), references)


def _search(method: TrigramMethod, examples: list[_Example], run: TrainingRun, step: str) -> Weights:
    least, start, most = np.array(list(method.RANGES.values())).T
    trials = count()

    def weights_at(point: NDArray[np.float64]) -> Weights:
        return dict(zip(method.RANGES, point.clip(least, most).round(3).tolist(), strict=True))

    def loss(point: NDArray[np.float64]) -> float:
        run.report(step, min(next(trials), _MOST_TRIALS), _MOST_TRIALS)
        outside = np.abs(point - point.clip(least, most)).sum()
        return outside - _merit(examples, weights_at(point))

    # SciPy's own bounds are not used: with them its line search may leave a good point for a worse one.
    settings = {"maxfev": _MOST_TRIALS, "xtol": 0.003, "ftol": 1e-5, "direc": np.diag((most - least) / 10)}
    return weights_at(minimize(loss, start, method="Powell", options=settings).x)


def _merit(examples: list[_Example], weights: Weights) -> float:
    """Token F1 at the reference's length and with no budget, less the squared error in the mean rate.

    Without that last term the best weights keep nearly everything, since people keep most words.
    """
    matched, free, excess = [], [], []
    for example in examples:
        decoded = decode_automaton(example.objective.scorer(weights), example.costs, example.automaton, None)
        assert decoded is not None
        frontier, references = decoded[0], example.references
        f1 = 2 * (frontier.masks @ references.T) / (frontier.masks.sum(1)[:, None] + references.sum(1))
        wanted = (references @ example.costs).mean()
        preferred = best_row(frontier, example.least_cost)
        matched.append(f1[max(frontier.costs.searchsorted(wanted + 0.5) - 1, 0)].mean())
        free.append(f1[preferred].mean())
        excess.append((frontier.costs[preferred] - wanted) / max(example.costs.sum(), 1))
    return float(np.mean(matched) + np.mean(free) - _RATE_WEIGHT * np.mean(excess) ** 2)
