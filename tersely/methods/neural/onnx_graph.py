"""Write the network as an ONNX graph with 8-bit weights, and read one back for more training."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from tersely.methods.neural.features import KINDS, OUTPUTS, STYLES
from tersely.methods.neural.network import EPSILON, Network, Shape

_RUNTIME = "com.microsoft"
# With the full range of 127, products overflow on x86 processors that lack VNNI.
_LARGEST_WEIGHT = 63


class _Graph:
    """Weights keep their PyTorch names, so that they can be read back."""

    def __init__(self, network: Network) -> None:
        self.weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, name: str, value: np.ndarray | None = None) -> str:
        self.constants.append(numpy_helper.from_array(self.weights[name] if value is None else value, name))
        return name

    def apply(self, operator: str, *inputs: str, domain: str = "", **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def quantize(self, name: str, largest: int) -> tuple[np.ndarray, np.ndarray]:
        rows = self.weights[name]
        scales = np.maximum(np.abs(rows).max(1), 1e-8) / largest
        return np.round(rows / scales[:, None]).astype(np.int8), scales.astype(np.float32)

    def look_up(self, part: str, indices: str) -> str:
        rows, scales = self.quantize(f"{part}.weight", 127)
        found = self.apply("Gather", self.constant(f"{part}.weight/rows", rows), indices)
        scale = self.apply("Gather", self.constant(f"{part}.weight/scales", scales[:, None]), indices)
        return self.apply("Mul", self.apply("Cast", found, to=TensorProto.FLOAT), scale)

    def linear(self, part: str, states: str) -> str:
        rows, scales = self.quantize(f"{part}.weight", _LARGEST_WEIGHT)
        weights = (
            self.constant(f"{part}.weight/columns", rows.T),
            self.constant(f"{part}.weight/scales", scales),
        )
        bias = self.constant(f"{part}.bias")
        return self.apply("DynamicQuantizeMatMul", states, *weights, "", bias, domain=_RUNTIME)

    def add_and_norm(self, part: str, left: str, right: str) -> str:
        weights = self.constant(f"{part}.weight"), self.constant(f"{part}.bias")
        return self.apply("LayerNormalization", self.apply("Add", left, right), *weights, epsilon=EPSILON)

    def layer(self, part: str, states: str, heads: int) -> str:
        projected = [self.linear(f"{part}.{name}", states) for name in ("query", "key", "value")]
        attended = self.apply("MultiHeadAttention", *projected, domain=_RUNTIME, num_heads=heads)
        states = self.add_and_norm(f"{part}.first_norm", self.linear(f"{part}.mix", attended), states)
        inner = self.apply("Gelu", self.linear(f"{part}.expand", states), domain=_RUNTIME)
        return self.add_and_norm(f"{part}.second_norm", self.linear(f"{part}.contract", inner), states)


def to_onnx(network: Network) -> bytes:
    """The graph takes one sentence. Activations are quantized a run at a time, so a batch would blur them."""
    graph = _Graph(network)
    zero, one = (graph.constant(f"axis/{axis}", np.array([axis])) for axis in (0, 1))
    places = graph.apply("Slice", graph.constant("positions.weight"), zero, graph.apply("Shape", "pieces"))
    embedded = graph.apply("Add", graph.look_up("pieces", "pieces"), places)
    features = graph.apply("Gather", graph.constant("features.weight"), "features")
    parts = embedded, graph.apply("ReduceSum", features, one, keepdims=0)
    states = graph.add_and_norm("norm", *(graph.apply("Unsqueeze", part, zero) for part in parts))
    for layer in range(network.shape.layers):
        states = graph.layer(f"layers.{layer}", states, network.shape.attention_heads)
    both = graph.apply(
        "Concat", *(graph.apply("Gather", states, at, axis=1) for at in ("units", "heads")), axis=2
    )
    hidden = graph.apply("Gelu", graph.linear("hidden", both), domain=_RUNTIME)
    product = graph.apply("MatMul", hidden, graph.apply("Transpose", graph.constant("output.weight")))
    odds = graph.apply("Add", product, graph.constant("output.bias"))
    layout = graph.constant("axis/layout", np.array([-1, len(STYLES), OUTPUTS]))
    graph.nodes.append(helper.make_node("Reshape", [odds, layout], ["odds"]))

    sizes: dict[str, list[str | int]] = {
        "pieces": ["p"],
        "features": ["p", KINDS],
        "units": ["u"],
        "heads": ["u"],
    }
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT32, size) for name, size in sizes.items()]
    output = helper.make_tensor_value_info("odds", TensorProto.FLOAT, ["u", len(STYLES), OUTPUTS])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "tersely", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=8,
    )
    helper.set_model_props(model, {"shape": json.dumps(asdict(network.shape))})
    return model.SerializeToString()


def from_onnx(content: bytes) -> Network:
    model = onnx.load_from_string(content)
    (shape,) = (json.loads(entry.value) for entry in model.metadata_props if entry.key == "shape")
    network = Network(Shape(**shape))
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}

    def weights(name: str) -> np.ndarray:
        if name in stored:
            return stored[name]
        rows = stored[f"{name}/rows"] if f"{name}/rows" in stored else stored[f"{name}/columns"].T
        return rows * stored[f"{name}/scales"].reshape(-1, 1)

    network.load_state_dict({name: torch.tensor(weights(name)) for name in network.state_dict()})
    return network
