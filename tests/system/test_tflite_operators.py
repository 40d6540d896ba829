"""Each operator as TensorFlow's converter writes it, against its reference kernels."""

import numpy as np
import pytest

from harness import ROOT, SHARED, infer, needs_shared, write

STORED = np.load(ROOT / "tests/tflite/operators.npz")
NAMES = [key.removesuffix(".model") for key in STORED if key.endswith(".model")]


def model(name):
    return write("model.tflite", STORED[f"{name}.model"].tobytes())


@pytest.mark.parametrize("name", NAMES)
def test_the_bits_are_tensorflow_lites(name):
    np.save("in.npy", STORED[f"{name}.input"])
    expected = STORED[f"{name}.output"]
    for backend in ("dla", "cpu"):
        outputs = infer(model(name), "--input", "in.npy", "--backend", backend).outputs
        assert (outputs.shape, outputs.dtype) == (expected.shape, expected.dtype)
        assert np.array_equal(outputs, expected)


@needs_shared
def test_released_firmware_still_runs_l2_normalisation_and_says_how():
    np.save("in.npy", STORED["l2_normalize.input"])
    result = infer(model("l2_normalize"), "--input", "in.npy",
                   "--firmware", SHARED / "released/9ac37d4/infer.elf")
    assert np.abs(result.outputs.astype(int) - STORED["l2_normalize.output"]).max() <= 1
    assert "rounded otherwise" in result.err


@needs_shared
def test_released_firmware_still_runs_a_sigmoid_that_needs_a_table():
    case = SHARED / "data/cases/tflite_uint8_logistic"
    result = infer(case / "model.tflite", "--input", case / "input0.npy",
                   "--firmware", SHARED / "released/9ac37d4/infer.elf")
    assert np.abs(result.outputs.astype(int) - np.load(case / "output0.npy")).max() == 1
    assert "rounded otherwise" in result.err
