"""Each operator as TensorFlow's converter writes it, against its reference kernels."""

import numpy as np
import pytest

from harness import ROOT, infer, refused, write

STORED = np.load(ROOT / "tests/tflite/operators.npz")
NAMES = [key.removesuffix(".model") for key in STORED if key.endswith(".model")]


def model(name):
    return write("model.tflite", STORED[f"{name}.model"].tobytes())


@pytest.mark.parametrize("name", [name for name in NAMES if name != "unsupported"])
def test_the_bits_are_tensorflow_lites(name):
    np.save("in.npy", STORED[f"{name}.input"])
    expected = STORED[f"{name}.output"]
    for backend in ("dla", "cpu"):
        outputs = infer(model(name), "--input", "in.npy", "--backend", backend).outputs
        assert (outputs.shape, outputs.dtype) == (expected.shape, expected.dtype)
        # Its square root is less exact than ours.
        assert np.abs(outputs.astype(float) - expected).max() <= (name == "l2_normalize")


def test_unsupported_operators_are_all_listed_at_once():
    message = refused("infer", model("unsupported"), "--random-input")
    assert "HARD_SWISH (node 0 " in message and "TRANSPOSE_CONV (node " in message
