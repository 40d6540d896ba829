"""The cases of Debian's libonnx-testdata whose operators docs/onnx.md lists. Each either passes or
is refused with a cause, as often as that page says. With -s, this prints the causes."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from figures import hold
from harness import ROOT, repeated, rvdla

CASES = Path("/usr/share/libonnx-testdata/data")
MANUAL = (ROOT / "docs/onnx.md").read_text()
SUPPORTED = set(re.findall(r"`(\w+)`", MANUAL.split("## Operators")[1].split("##")[0]))
# Those of common convolutional networks, for which 8 bits are enough.
BASIC = set("""
    Add AveragePool BatchNormalization Clip Concat Constant Conv DequantizeLinear Div Dropout
    Flatten Gemm GlobalAveragePool GlobalMaxPool Identity LRN LeakyRelu LpNormalization MatMul Max
    MaxPool Min Mul PRelu Pad QLinearConv QLinearMatMul QuantizeLinear ReduceMean Relu Reshape
    Sigmoid Softmax Squeeze Sub Sum Tanh Transpose Unsqueeze""".split())
# The operators, and the error allowed as a part of the range of the inputs and outputs.
RUNS = {"fx16": (SUPPORTED, 0.001), "sa8": (BASIC, 0.03)}


def arrays(folder, kind):
    paths = sorted(folder.glob(f"test_data_set_0/{kind}_*.pb"), key=lambda p: (len(p.name), p.name))
    return [onnx.load_tensor(str(path)) for path in paths]


def prepare(folder, model):
    """All the inputs but the first become initializers."""
    known = {tensor.name for tensor in model.graph.initializer}
    names = [value.name for value in model.graph.input if value.name not in known]
    inputs = arrays(folder, "input")
    for name, tensor in list(zip(names, inputs))[1:]:
        tensor.name = name
        model.graph.initializer.append(tensor)
    onnx.save(model, "model.onnx")
    x = numpy_helper.to_array(inputs[0]) if inputs else np.zeros(1)
    np.save("in.npy", x)
    return x


def error_of(got, expected, x, is_quantised):
    if [n for n in got.shape if n != 1] != [n for n in expected.shape if n != 1]:
        return np.inf
    got, expected = got.ravel(), expected.ravel()
    if expected.dtype.kind != "f":
        steps = np.abs(got.astype(float) - expected).max()
        return 0 if got.dtype == expected.dtype and steps <= is_quantised else np.inf
    finite = np.isfinite(expected)
    if not np.array_equal(got[~finite], expected[~finite], equal_nan=True):
        return np.inf
    error = np.abs(got[finite].astype(float) - expected[finite]).max(initial=0)
    return error / max(np.abs(array[np.isfinite(array)]).max(initial=1) for array in (expected, x))


def run(count, *options):
    paths = [f"out{i}.npy" for i in range(count)]
    result = rvdla("infer", "model.onnx", "--input", "in.npy", "--json", "run.json", *options,
                   *repeated("--output", paths))
    assert result.status in (0, 2), (result.out, result.err)
    if result.status == 0:
        result.report = json.loads(Path("run.json").read_text())
        result.outputs = [np.load(path) for path in paths]
    return result


@pytest.mark.figures
@pytest.mark.parametrize("precision", RUNS)
def test_each_passes_within_quantisation_error_or_is_refused(precision):
    operators, tolerance = RUNS[precision]
    passed, causes, wrong = 0, Counter(), {}
    for path in sorted(CASES.glob("*/*/model.onnx")):
        model, name = onnx.load(str(path)), path.parent.name
        if ({node.op_type for node in model.graph.node} - operators
                or not all(value.type.HasField("tensor_type") for value in model.graph.input)):
            continue
        x, count = prepare(path.parent, model), len(model.graph.output)
        is_quantised = "quantize" in name or "qlinear" in name
        options = ["--precision", precision] * (
            precision != "fx16" and x.dtype.kind == "f" and not is_quantised)
        result = run(count, *options)
        if result.status == 2:
            causes[re.sub(r"\d+", "N", result.err.rsplit(": ", 1)[1].rstrip(")\n"))] += 1
            print(name, result.err.strip())
            continue
        if any(layer["unit"] == "dla" for layer in result.report["layers"]):
            on_core = run(count, *options, "--backend", "cpu").outputs
            assert [y.tobytes() for y in on_core] == [y.tobytes() for y in result.outputs], name
        error = max(error_of(got, numpy_helper.to_array(expected), x, is_quantised)
                    for got, expected in zip(result.outputs, arrays(path.parent, "output")))
        # Near its poles the tangent magnifies the rounding of its input.
        if error <= (0.01 if name == "test_tan" else tolerance):
            passed += 1
        else:
            wrong[name] = error
    print(*causes.most_common(), passed, wrong, sep="\n")
    assert wrong == {}
    hold("docs/onnx.md", f"| `{precision}` | {{}} | {{}} |", passed, sum(causes.values()))
