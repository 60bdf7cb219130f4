"""Tune the weights of `ilp`."""

from tersely.methods.ilp.scoring import Ilp
from tersely.methods.training import Trained, TrainingRun
from tersely.methods.tuning import tune


def train(run: TrainingRun) -> Trained:
    return tune(Ilp, run)
