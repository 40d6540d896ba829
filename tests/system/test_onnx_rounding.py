"""An ONNX model is rounded where it says, as it says, and nowhere else."""

import numpy as np
import pytest
from onnx import TensorProto

from harness import infer
from onnx_models import Model


def outputs(m, y, x):
    """Both backends must give the same."""
    np.save("in.npy", x)
    accelerator, core = (infer(m.save(y), "--input", "in.npy", "--backend", backend).outputs
                         for backend in ("dla", "cpu"))
    assert np.array_equal(accelerator, core)
    return accelerator


def through(m, x, scale, zero=np.int8(0)):
    return m.DequantizeLinear(m.QuantizeLinear(x, np.float32(scale), zero), np.float32(scale), zero)


@pytest.mark.parametrize("quantised_input", [False, True])
def test_a_pools_output_scale_is_not_that_of_its_input(quantised_input):
    m = Model([1, 1, 2, 2])
    x = through(m, "x", 1) if quantised_input else "x"
    y = through(m, m.AveragePool(x, kernel_shape=[2, 2]), 0.125)
    assert outputs(m, y, [[[[100.0, -90], [-4, -3]]]]).item() == 0.75


def test_quantising_leaves_the_input_as_it_was_for_its_other_readers():
    m = Model([1, 3])
    positive = m.Relu("x")
    y = m.Sub(positive, through(m, positive, 0.5))
    assert outputs(m, y, [[0.125, 1.375, 100]]).tolist() == [[0.125, -0.125, 36.5]]


@pytest.mark.parametrize("stated, kind", [
    (TensorProto.INT8, np.int8), (TensorProto.INT16, np.int16), (TensorProto.UINT16, np.uint16),
    (0, np.uint8)])
def test_output_dtype_gives_the_type(stated, kind):
    m, x = Model([1, 4], opset=21), np.float32([[-70000, -3, 200, 70000]])
    y = outputs(m, m.QuantizeLinear("x", np.float32(1), output_dtype=stated), x)
    assert y.dtype == kind and np.array_equal(y, np.clip(x, np.iinfo(kind).min, np.iinfo(kind).max))


def test_block_size_says_which_elements_share_a_scale():
    m = Model([2, 4], opset=21)
    scales = np.float32([[1, 2], [4, 8]])
    y = m.QuantizeLinear("x", scales, np.zeros((2, 2), np.int8), axis=1, block_size=2)
    assert outputs(m, y, np.full((2, 4), 16.0)).ravel().tolist() == [16, 16, 8, 8, 4, 4, 2, 2]


@pytest.mark.parametrize("operator, expected", [
    ("Div", [4, 4, 2, 2]), ("Sub", [3, 3, 2, 2]), ("Pow", [4, 4, 16, 16]), ("Mul", [4, 4, 8, 8])])
def test_the_axis_of_operator_set_6(operator, expected):
    m = Model([1, 2, 2], opset=6)
    y = getattr(m, operator)("x", np.float32([1, 2]), axis=1, broadcast=1)
    assert outputs(m, y, np.full((1, 2, 2), 4.0)).ravel() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("to, kind", [(TensorProto.FLOAT16, np.float16), (TensorProto.BOOL, bool),
                                      (TensorProto.INT8, np.int8)])
def test_a_constant_is_cast_as_numpy_does(to, kind):
    m, values = Model([1, 6]), np.float32([0.3, -0.7, 1 + 2**-11, 1 + 3 * 2**-11, 1e-7, 0])
    y = m.Add("x", m.Cast(m.Cast(values, to=to), to=TensorProto.FLOAT))
    np.save("in.npy", np.zeros((1, 6)))
    got = infer(m.save(y), "--input", "in.npy", "--precision", "f32").outputs
    assert np.array_equal(got[0], values.astype(kind).astype(np.float32))


@pytest.mark.parametrize("before", [
    lambda m: "x", lambda m: through(m, "x", 0.5), lambda m: m.Neg(m.Neg("x"))],
    ids=["an input", "a finer scale", "a float layer"])
def test_ties_go_to_even(before):
    m = Model([1, 6])
    y = m.QuantizeLinear(before(m), np.float32(1), np.int8(3))
    assert outputs(m, y, [[0.5, 1.5, 2.5, -0.5, -1.5, -2.5]]).tolist() == [[3, 5, 5, 3, 1, 1]]


def test_the_ties_of_an_average_go_to_even():
    m, unit = Model([1, 1, 1, 6], dtype=np.uint8), (np.float32(1), np.uint8(0))
    pooled = m.AveragePool(m.DequantizeLinear("x", *unit), kernel_shape=[1, 2], strides=[1, 2])
    y = outputs(m, m.QuantizeLinear(pooled, *unit), np.uint8([[[[0, 1, 1, 2, 200, 201]]]]))
    assert y.ravel().tolist() == [0, 2, 200]


def test_what_follows_the_last_dequantising_is_in_floating_point():
    m = Model([1, 1000])
    x = m.rng.integers(-20, 20, (1, 1000)) / 8
    y = outputs(m, m.Softmax(through(m, "x", 0.125)), x)
    assert y == pytest.approx(np.exp(x) / np.exp(x).sum(), rel=1e-4)
    m = Model([1, 1])
    y = m.Pad(through(m, "x", 0.01), np.int64([0, 0, 0, 1]), np.float32(9))
    assert outputs(m, y, [[0.0]]).tolist() == [[0, 9]]


def test_a_concatenation_rounds_each_part_once():
    m, x = Model([1, 256]), np.float32([range(-128, 128)])
    y = m.QuantizeLinear(m.Concat(through(m, "x", 1), through(m, "x", 2), axis=1), np.float32(2.7),
                         np.int8(0))
    assert np.array_equal(outputs(m, y, x), np.rint(np.hstack([x, 2 * np.rint(x / 2)]) / 2.7))
