"""Small ONNX models."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class Model:
    """Calling an operator's name adds a node. An array among its inputs becomes an initializer.
    With `outputs=N`, the call gives a list of names."""

    def __init__(self, shape, seed=0, opset=13, dtype=np.float32, prefix=""):
        self.shape, self.rng = shape, np.random.default_rng(seed)
        self.opsets, self.dtype, self.prefix = {"": opset}, np.dtype(dtype), prefix
        self.nodes, self.initializers, self.functions = [], [], []

    def random(self, *shape):
        return (self.rng.normal(size=shape) / np.sqrt(np.prod(shape[1:]))).astype(np.float32)

    def __getattr__(self, operator):
        def add(*inputs, outputs=None, **attributes):
            name = f"{self.prefix}n{len(self.nodes)}"
            names = [f"{name}.{i}" for i in range(outputs)] if outputs else [name]
            self.nodes.append(helper.make_node(operator, list(map(self.name_of, inputs)), names,
                                               name, **attributes))
            return names if outputs else name
        return add

    def name_of(self, value):
        if isinstance(value, str):
            return value
        if not isinstance(value, TensorProto):
            value = numpy_helper.from_array(np.asarray(value))
        value.name = f"{self.prefix}c{len(self.initializers)}"
        self.initializers.append(value)
        return value.name

    def graph(self, inputs, outputs):
        """For If and Loop, which do not need their ports' types."""
        ports = [[helper.make_empty_tensor_value_info(name) for name in names]
                 for names in (inputs, outputs)]
        return helper.make_graph(self.nodes, "test", *ports, self.initializers)

    def proto(self, output):
        graph = self.graph([], [output] if isinstance(output, str) else output)
        graph.input.append(helper.make_tensor_value_info(
            "x", numpy_helper.from_array(np.zeros(1, self.dtype)).data_type, self.shape))
        return helper.make_model(graph, functions=self.functions, opset_imports=[
            helper.make_opsetid(*each) for each in self.opsets.items()])

    def save_with(self, inputs, outputs, path="model.onnx"):
        """`inputs` gives shapes by name, and `outputs` gives values by name."""
        self.nodes += [helper.make_node("Identity", [value], [name])
                       for name, value in outputs.items()]
        ports = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
                  for name, shape in shapes.items()] for shapes in (inputs, dict.fromkeys(outputs))]
        graph = helper.make_graph(self.nodes, "test", *ports, self.initializers)
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), path)
        return path

    def save(self, output, path="model.onnx"):
        Path(path).write_bytes(self.proto(output).SerializeToString())
        return path


def conv(x, weights, bias=0, pads=(0, 0, 0, 0), strides=(1, 1), dilations=(1, 1), group=1):
    """In NumPy, on [batch][channel][y][x]."""
    x = np.pad(x, [(0, 0), (0, 0), pads[0::2], pads[1::2]])
    reach = (np.array(weights.shape[2:]) - 1) * dilations + 1
    windows = np.lib.stride_tricks.sliding_window_view(x, reach, (2, 3))[
        :, :, ::strides[0], ::strides[1], ::dilations[0], ::dilations[1]]
    parts = [np.einsum("ncyxij,ocij->noyx", inputs, kernels) for inputs, kernels in
             zip(np.split(windows, group, 1), np.split(weights, group))]
    return np.concatenate(parts, 1) + np.reshape(bias, (-1, 1, 1))


def branching_model():
    """Most kinds of node. Writes it and a batch of inputs, and returns its path and the outputs."""
    m = Model(["batch", 3, 10, 9])
    x = m.rng.uniform(-1, 1, (6, 3, 10, 9)).astype(np.float32)
    np.save("in.npy", x)

    w, gain, shift, mean = m.random(8, 3, 3, 2), *m.random(3, 8)
    stem = m.Conv(m.Pad("x", np.array([0, 0, 1, 0, 0, 0, 1, 1])), w)
    stem = m.Relu(m.BatchNormalization(stem, 1 + gain, shift, mean, np.full(8, 4, np.float32),
                                       epsilon=0.0))
    a = conv(x, w * (1 + gain[:, None, None, None]) / 2, shift - mean * (1 + gain) / 2,
             (1, 0, 1, 1))
    a = np.maximum(a, 0)

    w, window = m.random(8, 1, 3, 3), dict(pads=(2, 1, 2, 1), dilations=(2, 1), group=8)
    doubled = m.Mul(w, np.float32(2))
    residual = m.Clip(m.Add(m.Conv(stem, doubled, **window), stem), np.float32(-1), np.float32(1))
    b = np.clip(conv(a, 2 * w, **window) + a, -1, 1)
    gated = m.Mul(residual, m.Sigmoid(m.GlobalAveragePool(stem)))
    c = b / (1 + np.exp(-a.mean((2, 3), keepdims=True)))

    w, window = m.random(6, 8, 2, 3), dict(strides=(3, 2), group=2)
    joined = m.Tanh(m.Conv(m.Concat(gated, m.LeakyRelu(residual, alpha=0.25), axis=1), w, **window))
    c = np.tanh(conv(np.concatenate([c, np.maximum(b, b / 4)], 1), w, **window))

    w, bias = m.random(5, c[0].size) * 4, m.random(5)
    scores = np.exp(c.reshape(6, -1) @ w.T + bias)
    path = m.save(m.Softmax(m.Gemm(m.Flatten(joined), w, bias, transB=1)))
    return path, scores / scores.sum(1, keepdims=True)
