"""The encoder in PyTorch, for training: the lower layers of a BERT, with parse features and a small head."""

import json
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from tersely.errors import ModelError
from tersely.methods.neural.features import FEATURE_ROWS, OUTPUTS, STYLES

EPSILON = 1e-12
_DROPOUT = 0.1
_BERT_NAMES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "second_norm": "output.LayerNorm",
}


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    width: int
    inner_width: int
    attention_heads: int
    layers: int


class Layer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.attention_heads = shape.attention_heads
        self.query, self.key, self.value, self.mix = (nn.Linear(shape.width, shape.width) for _ in range(4))
        self.first_norm, self.second_norm = (nn.LayerNorm(shape.width, EPSILON) for _ in range(2))
        self.expand = nn.Linear(shape.width, shape.inner_width)
        self.contract = nn.Linear(shape.inner_width, shape.width)
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        query, key, value = (
            project(states).unflatten(2, (self.attention_heads, -1)).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        # Written out, since PyTorch's fused attention is slow to differentiate on short sentences.
        likeness = (query @ key.transpose(2, 3)).float() * query.shape[3] ** -0.5
        attended = likeness.masked_fill(~present[:, None, None, :], -torch.inf).softmax(3) @ value
        states = self.first_norm(states + self.dropout(self.mix(attended.transpose(1, 2).flatten(2))))
        return self.second_norm(states + self.dropout(self.contract(functional.gelu(self.expand(states)))))


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        # Left as pretrained, words that training never shows stay comparable with those it does.
        self.pieces = nn.Embedding(shape.vocabulary, shape.width).requires_grad_(False)
        self.positions = nn.Embedding(512, shape.width)
        self.features = nn.Embedding(FEATURE_ROWS, shape.width)
        nn.init.zeros_(self.features.weight)
        self.norm = nn.LayerNorm(shape.width, EPSILON)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        self.hidden = nn.Linear(2 * shape.width, shape.width)
        self.output = nn.Linear(shape.width, len(STYLES) * OUTPUTS)

    def forward(
        self, pieces: Tensor, features: Tensor, present: Tensor, units: Tensor, heads: Tensor
    ) -> Tensor:
        """`units` and `heads` index the batch's pieces, laid end to end. Returns [units, styles, outputs]."""
        embedded = self.pieces(pieces) + self.positions.weight[: pieces.shape[1]]
        states = self.norm(embedded + self.features(features).sum(2))
        for layer in self.layers:
            states = layer(states, present)
        states = states.flatten(0, 1)
        hidden = functional.gelu(self.hidden(torch.cat([states[units], states[heads]], 1)))
        return self.output(hidden).unflatten(1, (len(STYLES), OUTPUTS))


def from_bert(folder: Path, layers: int) -> Network:
    config = json.loads((folder / "config.json").read_bytes())
    if config.get("model_type") != "bert" or config["num_hidden_layers"] < layers:
        raise ModelError(f"The base in {folder} must be an uncased BERT of {layers} layers or more.")
    sizes = (
        config[name] for name in ("vocab_size", "hidden_size", "intermediate_size", "num_attention_heads")
    )
    network = Network(Shape(*sizes, layers))  # type: ignore[call-arg]
    bert = {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): weights
        for name, weights in load_file(folder / "model.safetensors").items()
    }
    segment = bert["embeddings.token_type_embeddings.weight"][0]
    state = {
        "pieces.weight": bert["embeddings.word_embeddings.weight"],
        "positions.weight": bert["embeddings.position_embeddings.weight"] + segment,
    }
    for part in ("weight", "bias"):
        state[f"norm.{part}"] = bert[f"embeddings.LayerNorm.{part}"]
        for layer in range(layers):
            for ours, theirs in _BERT_NAMES.items():
                state[f"layers.{layer}.{ours}.{part}"] = bert[f"encoder.layer.{layer}.{theirs}.{part}"]
    network.load_state_dict(state, strict=False)
    return network
