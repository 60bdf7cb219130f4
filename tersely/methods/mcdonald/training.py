"""Train a `mcdonald` model: a weight vector for each style."""

import random
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from tersely.budget import Measure
from tersely.decoders.automaton import Array
from tersely.document import Document, unit_costs
from tersely.errors import InputError, UsageError
from tersely.language_model import LanguageModel, load_language_model
from tersely.methods.mcdonald.features import extract
from tersely.methods.mcdonald.gaps import WORD_BONUS
from tersely.methods.mcdonald.losses import LOSSES, Parse
from tersely.methods.mcdonald.mira import Example, K, fit
from tersely.methods.mcdonald.scoring import decode, preferred_row
from tersely.methods.mcdonald.weights import WEIGHTS, encode_weights
from tersely.methods.training import Corpus, Trained, TrainingRun, corpora_by_style
from tersely.pairs.labels import label_pairs

_PARSED_TOGETHER = 500
_CALIBRATION_PAIRS = 400
_BONUSES = sorted(np.arange(-300, 301) / 100, key=abs)  # of two that do as well, the smaller wins


def train(run: TrainingRun) -> Trained:
    loss, epochs = run.options["loss"], run.options["epochs"]
    if loss not in LOSSES:
        raise UsageError(f"--loss is {loss!r}. Choose {' or '.join(LOSSES)}.")
    wanted = run.options["language_model_feature"] or run.language_model is not None
    language_model = load_language_model(run.language_model) if wanted else None
    weights: dict[str, Array] = {}
    for styles, corpora in corpora_by_style(run.corpora):
        examples = [example for corpus in corpora for example in _examples(corpus, language_model, run)]
        if not examples:
            raise InputError(f"No pair for {styles[0]} is a sentence with words deleted. Add some that are.")
        report = partial(run.report, f"Training {' and '.join(styles)}")
        fitted = fit(examples, LOSSES[loss], epochs, run.seed, report, run.work / f"{styles[0]}.npz")
        fitted[WORD_BONUS] = _word_bonus(fitted, corpora, language_model, run)
        weights |= dict.fromkeys(styles, fitted)
    record = {
        "epochs": epochs,
        "k": K,
        "loss": loss,
        "language_model": language_model and language_model.fingerprint,
    }
    return Trained({WEIGHTS: encode_weights(weights)}, record)


def _examples(corpus: Corpus, language_model: LanguageModel | None, run: TrainingRun) -> Iterator[Example]:
    for start in range(0, len(corpus.pairs), _PARSED_TOGETHER):
        run.report(f"Parsing {corpus.name}", start, len(corpus.pairs))
        for labelled in label_pairs(corpus.pairs[start : start + _PARSED_TOGETHER], run.parser):
            for sentence, masks in labelled:
                features = extract(sentence, language_model)
                parse = Parse(sentence.heads, sentence.top_down, sentence.word_positions)
                yield from (Example(features, np.array(mask), parse) for mask in masks)


def _word_bonus(
    weights: Array, corpora: Sequence[Corpus], language_model: LanguageModel | None, run: TrainingRun
) -> float:
    """The bonus at which the model keeps as many words as the references do.

    Where people keep most words, the fewest errors come from keeping nearly all, and MIRA learns that.
    """
    pairs = [pair for corpus in corpora for pair in corpus.pairs]
    sample = random.Random(run.seed).sample(pairs, min(len(pairs), _CALIBRATION_PAIRS))
    frontiers, wanted = [], 0.0
    for labelled in label_pairs(sample, run.parser):
        for sentence, masks in labelled:
            clauses = Document("", [sentence], guards=True, pretokenized=False).constrain(sentence)
            costs = unit_costs(sentence, Measure.WORDS)
            frontiers.append(decode(extract(sentence, language_model), weights, clauses, costs))
            wanted += (np.array(masks) @ costs).mean()
    return min(
        _BONUSES,
        key=lambda bonus: abs(sum(one.costs[preferred_row(one, bonus)] for one in frontiers) - wanted),
    )
