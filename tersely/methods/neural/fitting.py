"""Fine-tune the network on labelled sentences."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from tersely.methods.neural.features import (
    HEAD_KEPT,
    KINDS,
    OUTPUTS,
    PREVIOUS_DROPPED,
    PREVIOUS_KEPT,
    STYLES,
    Encoded,
)
from tersely.methods.neural.network import Network
from tersely.syntax.sentence import ROOT

_BATCH_PIECES = 768
_SORTED_TOGETHER = 1024
_STEPS_TO_A_CHECKPOINT = 200
_NEW_PARTS = ("features", "hidden", "output")


@dataclass(frozen=True, slots=True)
class Example:
    """By unit, style and output: the share of references that meet its condition, and that also keep."""

    encoded: Encoded
    asked: NDArray[np.float16]
    kept: NDArray[np.float16]


def make_example(
    encoded: Encoded, heads: list[int], masks: list[list[bool]], styles: Sequence[str]
) -> Example:
    keep = np.array(masks)
    asked = np.ones((*keep.shape, OUTPUTS), bool)
    asked[:, :, HEAD_KEPT] = keep[:, heads] | (np.array(heads) == ROOT)
    asked[:, 1:, PREVIOUS_KEPT] = keep[:, :-1]
    asked[:, :, PREVIOUS_DROPPED] = ~asked[:, :, PREVIOUS_KEPT]
    taught = np.array([style in styles for style in STYLES])[:, None]
    shares = [counts.mean(0)[:, None, :] * taught for counts in (asked, asked & keep[:, :, None])]
    return Example(encoded, *(share.astype(np.float16) for share in shares))


def plan_batches(
    corpora: list[list[Example]], epochs: int, seed: int, unlabelled: Sequence[Example] = ()
) -> list[list[Example]]:
    """An epoch shows `unlabelled` and the largest corpus once. One a quarter of its size is shown twice."""
    chance = random.Random(seed)
    largest = max(map(len, corpora))
    timed: list[tuple[float, Example]] = []
    for corpus in filter(None, [*corpora, unlabelled]):
        count = round(epochs * (len(corpus) if corpus is unlabelled else math.sqrt(largest * len(corpus))))
        shown = [
            one for _ in range(math.ceil(count / len(corpus))) for one in chance.sample(corpus, len(corpus))
        ]
        timed += [((index + 0.5) / count, example) for index, example in enumerate(shown[:count])]
    stream = [example for _, example in sorted(timed, key=lambda entry: entry[0])]
    # A few hundred pairs need small batches, or there would be too few steps to learn them.
    pieces = min(max(sum(len(one.encoded.pieces) for one in stream) // 200, 192), _BATCH_PIECES)
    batches: list[list[Example]] = []
    for start in range(0, len(stream), _SORTED_TOGETHER):
        pool: list[list[Example]] = [[]]
        for example in sorted(
            stream[start : start + _SORTED_TOGETHER], key=lambda one: len(one.encoded.pieces)
        ):
            if pool[-1] and (len(pool[-1]) + 1) * len(example.encoded.pieces) > pieces:
                pool.append([])
            pool[-1].append(example)
        batches += chance.sample(pool, len(pool))
    return batches


def fit(
    network: Network,
    batches: list[list[Example]],
    rate: float,
    seed: int,
    checkpoint: Path,
    report: Callable[[int, int], None],
    *,
    dropout: bool = True,
) -> None:
    """Continues from `checkpoint` where there is one, to the same result."""
    groups: dict[bool, list[Tensor]] = {False: [], True: []}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            groups[name.startswith(_NEW_PARTS)].append(parameter)
    optimizer = torch.optim.AdamW(
        [{"params": group} for group in groups.values()], betas=(0.9, 0.98), fused=True
    )
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["done"]
    network.train(dropout)
    for step in range(done, len(batches)):
        torch.manual_seed(seed * 1_000_003 + step)
        warmth = min((step + 1) / (0.04 * len(batches) + 1), 1 - step / len(batches))
        for group, boost in zip(optimizer.param_groups, (1, 4), strict=True):
            group["lr"] = rate * boost * warmth
        optimizer.zero_grad()
        _loss(network, batches[step]).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        if (step + 1) % _STEPS_TO_A_CHECKPOINT == 0:
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "done": step + 1}
            torch.save(state, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
        report(step + 1, len(batches))
    network.eval()


def predict(network: Network, batch: Sequence[Encoded]) -> Tensor:
    longest = max(len(encoded.pieces) for encoded in batch)
    pieces = np.zeros((len(batch), longest), np.int64)
    features = np.zeros((len(batch), longest, KINDS), np.int64)
    present = np.zeros((len(batch), longest), bool)
    for row, encoded in enumerate(batch):
        size = len(encoded.pieces)
        pieces[row, :size], features[row, :size], present[row, :size] = encoded.pieces, encoded.features, True
    units = np.concatenate([encoded.units + row * longest for row, encoded in enumerate(batch)])
    heads = np.concatenate([encoded.heads + row * longest for row, encoded in enumerate(batch)])
    return network(*map(torch.from_numpy, (pieces, features, present, units, heads)))


@cache
def _has_bfloat16() -> bool:
    """In hardware it doubles the speed. Emulated, it is slower than float32. An older PyTorch can't tell."""
    return hasattr(torch.cpu, "get_capabilities") and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _loss(network: Network, batch: list[Example]) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16, enabled=_has_bfloat16()):
        odds = predict(network, [example.encoded for example in batch]).float()
    asked = torch.from_numpy(np.concatenate([example.asked for example in batch])).float()
    kept = torch.from_numpy(np.concatenate([example.kept for example in batch])).float()
    # Cross-entropy, summed over the references that meet each output's condition.
    return (asked * functional.softplus(odds) - kept * odds).sum() / _BATCH_PIECES
