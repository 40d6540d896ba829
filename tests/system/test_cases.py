"""The models of ../shared/data/cases give the outputs of TensorFlow Lite or ONNX Runtime."""

import csv

import numpy as np
import pytest

from emitted import Emitted
from harness import SHARED, crosscheck, needs_shared, repeated, rvdla

FOLDER = SHARED / "data/cases"
INDEX = FOLDER / "index.csv"
ROWS = list(csv.DictReader(INDEX.read_text().splitlines())) if INDEX.exists() else []
pytestmark = needs_shared
each_case = pytest.mark.parametrize("row", ROWS or [None], ids=lambda row: row and row["name"])


def files(name, kind):
    return sorted((FOLDER / name).glob(f"{kind}*.npy"))


def check(row, outputs):
    for output, path in zip(outputs, files(row["name"], "output"), strict=True):
        expected = np.load(path).astype(np.float64)
        allowed = 0 if row["check"] == "exact" else 0.02 * np.ptp(expected)
        assert np.abs(output.reshape(expected.shape) - expected).max() <= allowed


@each_case
@pytest.mark.parametrize("backend", ["dla", "cpu"])
def test_a_run_gives_the_outputs(row, backend):
    expected = files(row["name"], "output")
    names = [path.name for path in expected]
    result = rvdla("infer", FOLDER / row["name"] / row["file"], "--backend", backend,
                   *repeated("--input", files(row["name"], "input")), *repeated("--output", names))
    assert result.status == 0, result.err
    outputs = [np.load(name) for name in names]
    assert [(each.shape, each.dtype) for each in outputs] == [
        (each.shape, each.dtype) for each in map(np.load, expected)]
    check(row, outputs)


@each_case
def test_emitted_c_gives_the_outputs(row):
    inputs = files(row["name"], "input")
    network = Emitted(FOLDER / row["name"] / row["file"], *repeated("--calibrate", inputs))
    dtypes = [np.load(path).dtype for path in files(row["name"], "output")]
    check(row, network.run([np.load(path) for path in inputs], dtypes))


@pytest.mark.parametrize("name", [
    "onnx_two_in_two_out", "tflite_two_inputs", "tflite_three_outputs", "tflite_streaming_state",
    "tflite_fused_lstm"])
def test_ports_and_states_pass_the_crosscheck(name):
    [model] = (FOLDER / name).glob("model.*")
    result = crosscheck(model, *repeated("--input", files(name, "input")))
    assert "bit for bit" in result.out
