"""Tune the weights of `word-based`."""

from tersely.methods.training import Trained, TrainingRun
from tersely.methods.tuning import tune
from tersely.methods.word_based.scoring import WordBased


def train(run: TrainingRun) -> Trained:
    return tune(WordBased, run)
