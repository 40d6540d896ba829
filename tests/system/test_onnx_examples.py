"""ONNX models of each kind give what NumPy does, and damaged ones get a message."""

import random
from pathlib import Path

import numpy as np
import onnx
import pytest

from emitted import Emitted
from harness import infer, refused, repeated, rvdla, write
from onnx_examples import EXAMPLES
from onnx_models import Model


def saved(name):
    example = EXAMPLES[name]()
    np.save("in.npy", example.x)
    return example, write("model.onnx", example.proto().SerializeToString())


def check(example, tolerance, *options):
    paths = [f"out{i}.npy" for i in range(len(example.outputs))]
    result = rvdla("infer", "model.onnx", "--input", "in.npy", *options,
                   *repeated("--output", paths))
    assert result.status == 0, result.err
    for path, expected in zip(paths, example.outputs.values()):
        got = np.load(path)
        assert got.squeeze().shape == expected.squeeze().shape
        if expected.dtype.kind == "f":
            assert np.abs(got.ravel() - expected.ravel()).max() <= tolerance * np.ptp(expected)
        else:
            assert got.dtype == expected.dtype and np.array_equal(got.ravel(), expected.ravel())


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_gives_what_numpy_does(name):
    example, _ = saved(name)
    if example.is_float:
        check(example, 1e-5, "--precision", "f32")
    check(example, 0.003 if example.is_float else 1e-6)


@pytest.mark.parametrize("name", ["LSTM of 2", "cache_and_best", "dynamically_quantised",
                                  "group_normalisation"])
def test_emitted_c_has_the_kernels_that_it_needs(name):
    example, model = saved(name)
    expected = list(example.outputs.values())
    network = Emitted(model, *["--precision", "f32"] * example.is_float)
    for got, wanted in zip(network.run([example.x], [y.dtype for y in expected]), expected):
        assert got.ravel() == pytest.approx(wanted.ravel(), abs=1e-4)


def test_a_recurrent_layer_is_unrolled_onto_the_accelerator_unless_it_is_tiny():
    def layers(name):
        example, model = saved(name)
        example.model.save(next(iter(example.outputs)))
        return infer(model, "--input", "in.npy").report["layers"]

    assert not any(layer["name"].startswith("recurrent") for layer in layers("LSTM of 16"))
    assert {layer["unit"] for layer in layers("LSTM of 16") if "conv0" in layer["name"]} == {"dla"}
    assert {"recurrent0", "recurrent0.2"} <= {layer["name"] for layer in layers("LSTM of 2")}


def test_a_reshape_that_memory_allows_moves_nothing():
    m = Model([1, 1, 3, 4])
    tokens = m.Reshape(m.Conv("x", m.random(6, 1, 1, 1)), np.int64([1, 6, 12]))
    layers = infer(m.save(m.Transpose(tokens, perm=(0, 2, 1))), "--random-input").report["layers"]
    assert [layer["name"] for layer in layers] == ["conv0"]


def damage(model, rng):
    graphs = [model.graph, *(attribute.g for node in model.graph.node
                             for attribute in node.attribute if attribute.HasField("g"))]
    nodes = [node for holder in (*graphs, *model.functions) for node in holder.node]
    attributes = [attribute for node in nodes for attribute in node.attribute]
    tensors = [tensor for graph in graphs for tensor in graph.initializer]
    node, other = rng.choices(nodes, k=2)
    number = rng.choice([-2**63, -1, 0, 1, 3, 70000, 2**62])
    kind = rng.randrange(6)
    if kind == 0 and attributes:
        attribute = rng.choice(attributes)
        attribute.i = number
        attribute.ints[:1] = [number]
    elif kind == 1:
        dims = rng.choice(model.graph.input[0].type.tensor_type.shape.dim)
        dims.dim_value += 1
    elif kind == 2:
        tensor = rng.choice(tensors)
        dims = list(tensor.dims)
        tensor.dims[:] = rng.choice([dims[::-1], [*dims, 1], [np.prod(dims, dtype=int)]])
    elif kind == 3:
        tensor = rng.choice(tensors)
        data = tensor.raw_data
        tensor.raw_data = number.to_bytes(8, "little", signed=True)[:len(data)] + data[8:]
    elif kind == 4:
        node.input[rng.randrange(len(node.input))] = rng.choice([*other.input, ""])
    else:
        del node.input[-1]


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_truncated_or_inconsistent_one_gets_a_message(name):
    whole = Path(saved(name)[1]).read_bytes()
    cut = write("cut.onnx", whole[:len(whole) // 2])
    assert "cut.onnx" in refused("infer", cut, "--random-input")
    rng, statuses = random.Random(name), set()
    for _ in range(10):
        model = onnx.load_from_string(whole)
        damage(model, rng)
        result = rvdla("infer", write("bad.onnx", model.SerializeToString()), "--random-input")
        if "computed an index that is out of range" not in result.out:
            assert result.status == 0 or (result.status == 2 and "bad.onnx" in result.err), result
        statuses.add(result.status)
    assert 2 in statuses
