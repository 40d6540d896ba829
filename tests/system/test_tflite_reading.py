"""The TensorFlow Lite importer takes nothing for granted that a model does not say."""

import numpy as np
import pytest

from harness import infer, refused, write
from tflite_models import BOOL, INT32, REAL, SCHEMA, Kind, Model, encode

INT8 = Kind("int8", 0.05, 3)


def saved(model, *options, schema=None):
    return write("model.tflite", encode(model.file.fields, *options, schema=schema))


def outputs_for(model, inputs):
    np.save("in.npy", inputs)
    return infer(saved(model), "--input", "in.npy").outputs


def dense(**options):
    m = Model()
    weights = m.constant(np.eye(4) * 100, Kind("int8", 0.01))
    m.result("FULLY_CONNECTED", [m.input(INT8, (1, 4)), weights, None], FullyConnected=options)
    return m


def test_an_option_that_is_not_read_is_refused_by_name():
    message = refused("infer", saved(dense(weights_format=1)), "--random-input")
    assert "FULLY_CONNECTED (node 0 " in message
    assert "FullyConnectedOptions.weights_format" in message


def test_the_options_of_another_operator_are_not_taken_for_its_own():
    m = Model()
    x = m.input(INT8, (1, 4))
    m.result("ADD", [x, x], Mul=dict(fused_activation_function="RELU"))
    assert "MulOptions.fused_activation_function" in refused("infer", saved(m), "--random-input")


@pytest.mark.parametrize("part, field, value, name", [
    ("operators", "custom_options", [1], "Operator.custom_options"),
    ("operators", "builtin_options_2", {}, "Operator.builtin_options_2"),
    ("tensors", "sparsity", {}, "Tensor.sparsity"),
    ("tensors", "quantization", dict(scale=[1], details={}), "QuantizationParameters.details")])
def test_so_is_a_field_of_an_operator_or_a_tensor(part, field, value, name):
    m = dense()
    m.fields[part][0][field] = value
    assert name in refused("infer", saved(m), "--random-input")


def test_so_is_a_field_that_a_later_schema_adds():
    m = dense(new_field=1)
    later = SCHEMA.read_text().replace("bool; quantized_bias_type: TensorType;",
                                       "bool; quantized_bias_type: TensorType; new_field: int;")
    message = refused("infer", saved(m, schema=later), "--random-input")
    assert "field 5 of FullyConnectedOptions" in message


def test_a_field_that_is_stored_with_its_default_is_no_obstacle():
    np.save("in.npy", np.int8([[5, -7, 100, 3]]))
    model = saved(dense(weights_format=0, asymmetric_quantize_inputs=True), "--force-defaults")
    assert infer(model, "--input", "in.npy").outputs.tolist() == [[5, -7, 100, 3]]


def test_the_average_of_uint8_rounds_halves_up_on_both_sides_of_the_zero_point():
    m = Model()
    m.result("AVERAGE_POOL_2D", [m.input(Kind("uint8", 1 / 128, 128), (1, 1, 4, 1))],
             Pool2D=dict(stride_w=2, stride_h=1, filter_width=2, filter_height=1))
    inputs = np.uint8([10, 11, 200, 201]).reshape(1, 1, 4, 1)
    assert outputs_for(m, inputs).ravel().tolist() == [11, 201]


def test_the_logistic_of_uint8_is_rounded_from_single_precision():
    m = Model()
    m.result("LOGISTIC", [m.input(Kind("uint8", 1 / 128, 128), (1, 256))], Kind("uint8", 1 / 256))
    reals = 1 / (1 + np.float32(np.exp((128 - np.arange(256)) / 128)))
    outputs = outputs_for(m, np.arange(256, dtype=np.uint8)[None])
    assert np.array_equal(outputs[0], np.floor(reals * 256 + 0.5))


def test_an_open_height_or_width_comes_from_the_input_and_is_never_taken_as_1():
    m = Model()
    x = m.input(INT8, (1, 1, 1, 2), shape_signature=[-1, -1, -1, 2])
    m.result("REDUCE_MAX", [x, [1, 2]], Reducer={})
    inputs = np.random.default_rng(0).integers(-128, 128, (2, 3, 5, 2), np.int8)
    assert np.array_equal(outputs_for(m, inputs), inputs.max((1, 2)))
    assert "--input-shape" in refused("compile", saved(m), "-o", "a.rvdl")


@pytest.mark.parametrize("on_the_core", [False, True])
def test_a_float_input_is_quantised_in_single_precision(on_the_core):
    value, scale = np.float32(0.5215595), np.float32(0.007843)
    assert value / scale == 66.5 and float(value) / float(scale) < 66.5
    m = Model()
    x = m.input(REAL, (1, 2))
    m.result("QUANTIZE", [m.add("NEG", [x]) if on_the_core else x], Kind("int8", scale))
    sign = -1 if on_the_core else 1
    assert outputs_for(m, np.float32([[value, -value]]) * sign).tolist() == [[67, -67]]


def test_all_that_is_unsupported_is_listed_at_once():
    m = Model()
    x = m.add("CUMSUM", [m.input(REAL, (1, 4)), 1])
    m.result("Convolution2DTransposeBias", [m.add("TANH", [x])])
    message = refused("infer", saved(m), "--random-input")
    assert "CUMSUM (node 0 " in message and "Convolution2DTransposeBias (node 2 " in message
    assert "TANH" not in message


def test_a_loop_that_never_ends_is_refused():
    m = Model()
    condition, body = m.subgraph(), m.subgraph()
    condition.result("LESS", [condition.input(INT32, ()), 1], BOOL)
    body.output(body.input(INT32, ()))
    m.add("WHILE", [0], INT32, While=dict(cond_subgraph_index=1, body_subgraph_index=2))
    m.result("RELU", [m.input(INT8, (1, 4))])
    assert "loops unrolled" in refused("infer", saved(m), "--random-input")
