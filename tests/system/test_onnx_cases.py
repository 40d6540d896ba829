"""The cases of Debian's libonnx-testdata whose operators docs/compiler.md lists. Each either passes
or is refused with a cause, as often as that page says. With -s, this prints the causes."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from harness import ROOT, rvdla

CASES = Path("/usr/share/libonnx-testdata/data")
MANUAL = (ROOT / "docs/compiler.md").read_text()
OPERATORS = set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\| ONNX.*", MANUAL, re.MULTILINE))))
# Of the range of the inputs and outputs.
TOLERANCE = {"fx16": 0.001, "sa8": 0.03}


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


def error_of(folder, x):
    expected, got = numpy_helper.to_array(arrays(folder, "output")[0]), np.load("out.npy")
    assert [n for n in got.shape if n != 1] == [n for n in expected.shape if n != 1], folder
    error = np.abs(got.ravel().astype(float) - expected.ravel()).max()
    if expected.dtype.kind != "f":
        assert got.dtype == expected.dtype, folder
        return 0 if error <= 1 else np.inf
    return error / max(np.abs(expected).max(), np.abs(x).max(), 1)


@pytest.mark.parametrize("precision", TOLERANCE)
def test_each_passes_within_quantisation_error_or_is_refused(precision):
    passed, causes, wrong = 0, Counter(), {}
    for path in sorted(CASES.glob("*/*/model.onnx")):
        model = onnx.load(str(path))
        if ({node.op_type for node in model.graph.node} - OPERATORS
                or not all(value.type.HasField("tensor_type") for value in model.graph.input)):
            continue
        x = prepare(path.parent, model)
        quantised = x.dtype.kind != "f" or "quantize" in path.parent.name
        results = set()
        for backend in ("dla", "cpu"):
            result = rvdla("infer", "model.onnx", "--input", "in.npy", "--output", "out.npy",
                           "--backend", backend, *["--precision", precision] * (not quantised))
            assert result.status in (0, 2), (path, result.out, result.err)
            results.add(Path("out.npy").read_bytes() if result.status == 0 else result.err)
        assert len(results) == 1, path
        if result.status == 2:
            causes[re.sub(r"\d+", "N", result.err.rsplit(": ", 1)[1].rstrip(")\n"))] += 1
            print(path.parent.name, result.err.strip())
        elif error_of(path.parent, x) <= TOLERANCE[precision]:
            passed += 1
        else:
            wrong[path.parent.name] = error_of(path.parent, x)
    print(*causes.most_common(), passed, wrong, sep="\n")
    assert wrong == {}
    assert f"| `{precision}` | {passed} | {sum(causes.values())} |" in MANUAL
