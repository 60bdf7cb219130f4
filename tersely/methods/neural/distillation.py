"""A teacher's chances as targets (Hinton et al. 2015, at temperature 1), and a student cut from it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit
from torch import Tensor

from tersely.methods.neural.features import HEAD_KEPT, OUTRIGHT, PREVIOUS_DROPPED, PREVIOUS_KEPT, Encoded
from tersely.methods.neural.fitting import Example, predict
from tersely.methods.neural.network import Network
from tersely.syntax.sentence import ROOT

_PROBED_SENTENCES = 512


def teach(encoded: Encoded, heads: list[int], odds: NDArray[np.float64]) -> Example:
    """Each output counts as often as the teacher expects its condition to hold."""
    chances = expit(odds)
    stays = chances[:, :, OUTRIGHT]
    asked = np.ones_like(chances)
    asked[:, :, HEAD_KEPT] = np.where((np.array(heads) == ROOT)[:, None], 1, stays[heads])
    asked[1:, :, PREVIOUS_KEPT] = stays[:-1]
    asked[:, :, PREVIOUS_DROPPED] = 1 - asked[:, :, PREVIOUS_KEPT]
    return Example(encoded, asked.astype(np.float16), (asked * chances).astype(np.float16))


def blend(own: Example, taught: Example) -> Example:
    """References and teacher get an equal say. In a style that the pair lacks, only the teacher speaks."""
    return Example(own.encoded, (own.asked + taught.asked) / 2, (own.kept + taught.kept) / 2)


def cut_down(network: Network, layers: int, inner_width: int, sample: Sequence[Encoded]) -> Network:
    """The lower layers, each with those of its feed-forward units that move its output most on `sample`."""
    small = Network(replace(network.shape, layers=layers, inner_width=inner_width))
    state = network.state_dict()
    for index, inner in enumerate(_probe(network, layers, sample)):
        expand, contract = (f"layers.{index}.{part}" for part in ("expand", "contract"))
        columns = state[f"{contract}.weight"]
        ranked = (inner.std(0) * columns.norm(dim=0)).argsort(descending=True, stable=True)
        kept, lost = ranked[:inner_width].sort().values, ranked[inner_width:]
        # What the lost units add on average goes into the bias.
        state[f"{contract}.bias"] = state[f"{contract}.bias"] + columns[:, lost] @ inner.mean(0)[lost]
        state[f"{contract}.weight"] = columns[:, kept]
        for part in ("weight", "bias"):
            state[f"{expand}.{part}"] = state[f"{expand}.{part}"][kept]
    small.load_state_dict({name: state[name] for name in small.state_dict()})
    return small


@torch.no_grad()
def _probe(network: Network, layers: int, sample: Sequence[Encoded]) -> list[Tensor]:
    """For each layer, its feed-forward activations: [pieces, inner width]."""
    seen: list[list[Tensor]] = [[] for _ in range(layers)]
    hooks = [
        network.get_submodule(f"layers.{index}.contract").register_forward_pre_hook(
            lambda _, given, own=own: own.append(given[0][0])
        )
        for index, own in enumerate(seen)
    ]
    network.eval()
    for encoded in sample[:: max(len(sample) // _PROBED_SENTENCES, 1)]:
        predict(network, [encoded])
    for hook in hooks:
        hook.remove()
    return [torch.cat(own) for own in seen]
