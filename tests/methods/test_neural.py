import itertools

import numpy as np
import pytest
from scipy.special import expit

from tersely.methods.neural import scoring
from tersely.methods.neural.features import OUTPUTS, PREVIOUS_DROPPED, PREVIOUS_KEPT, STYLES
from tersely.syntax.parser import load_parser
from tersely.syntax.spacy_model import locate


def seam_charge(mask, odds):
    """From the definition, for a sentence of words alone."""
    charge = 0.0
    for at in range(1, len(mask)):
        if mask[at - 1] and not mask[at]:
            chance = 1 - expit(odds[at, :, PREVIOUS_KEPT]).mean()
        elif mask[at] and not mask[at - 1] and at > 1:
            chance = expit(odds[at, :, PREVIOUS_DROPPED]).mean()
        else:
            continue
        charge += scoring.SEAM_WEIGHT * min(
            max(-np.log(chance) - scoring.SEAM_ALLOWANCE, 0), scoring.SEAM_MOST
        )
    return charge


@pytest.mark.parametrize("seed", range(5))
def test_decoding_with_seams_agrees_with_enumeration(seed):
    [[sentence]] = load_parser(locate()).parse(["The old bridge will close for repairs soon"])
    size, chance = len(sentence), np.random.default_rng(seed)
    unary, link = chance.normal(size=(2, size))
    link[0] = 0
    odds = 4 * chance.normal(size=(size, len(STYLES), OUTPUTS))

    def score(mask):
        return mask @ unary + (mask[:-1] & mask[1:]) @ link[1:] - seam_charge(mask, odds)

    frontier = scoring._decode_with_seams(unary, link, odds, sentence, np.ones(size, np.int64), [])

    masks = np.array(list(itertools.product([False, True], repeat=size)))
    assert len(frontier.masks) >= size
    for mask, penalty in zip(frontier.masks, frontier.penalties, strict=True):
        assert score(mask) == pytest.approx(max(map(score, masks[masks.sum(1) == mask.sum()])))
        assert penalty == pytest.approx(seam_charge(mask, odds))
