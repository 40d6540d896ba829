"""Every TensorFlow Lite operator, in each element type, against that library's reference kernels.
tests/tflite/families.py made the models and their outputs."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from emitted import Emitted
from harness import ROOT, rvdla, write
from tflite_models import Kind, Model, decode, encode

STORED = np.load(ROOT / "tests/tflite/families.npz")
NAMES = [key.removesuffix(".model") for key in STORED if key.endswith(".model")]
TABLE = (ROOT / "compiler/importers/tflite_table.cpp").read_text()
SUPPORTED = set(re.findall(r'\{Code::(?:CUSTOM.*")?(\w+)[,"]', TABLE))


def arrays(name, side):
    """The samples are joined along the first axis."""
    count = sum(key.startswith(f"{name}.{side}") for key in STORED)
    return [np.concatenate(np.atleast_1d(*STORED[f"{name}.{side}{i}"])) for i in range(count)]


def outputs_of(model, inputs, count, *options):
    ports = []
    for i, array in enumerate(inputs):
        np.save(f"in{i}.npy", array)
        ports += ["--input", f"in{i}.npy"]
    for i in range(count):
        ports += ["--output", f"out{i}.npy"]
    result = rvdla("infer", write("model.tflite", model), *ports, *options)
    assert result.status == 0, result.err
    return [np.load(f"out{i}.npy") for i in range(count)]


def check(name, tolerance, *options):
    expected = arrays(name, "output")
    outputs = outputs_of(STORED[f"{name}.model"].tobytes(), arrays(name, "input"), len(expected),
                         *options)
    for i, (got, wanted) in enumerate(zip(outputs, expected)):
        assert (got.dtype, got.size) == (wanted.dtype, wanted.size), i
        allowed = tolerance * np.ptp(wanted) if wanted.dtype == np.float32 else 0
        assert np.abs(got.ravel().astype(float) - wanted.ravel()).max() <= allowed, i


@pytest.mark.parametrize("name", NAMES)
def test_integers_are_the_references_and_reals_are_close(name):
    if not name.endswith("float32"):
        check(name, 1e-6)
        check(name, 1e-6, "--backend", "cpu")
        return
    check(name, 0.02)
    check(name, 1e-5, "--precision", "f32")


@pytest.mark.parametrize("name", [
    "lstms_int8", "svdfs_int8", "images_uint8", "reductions_int8", "functions_int16",
    "products_int16"])
def test_emitted_c_gives_the_same_integers(name):
    network = Emitted(write("model.tflite", STORED[f"{name}.model"].tobytes()))
    expected = arrays(name, "output")
    outputs = network.run(arrays(name, "input"), [each.dtype for each in expected])
    for got, wanted in zip(outputs, expected):
        assert np.array_equal(got.ravel(), wanted.ravel())


def test_the_models_hold_every_operator():
    used = set()
    for name in NAMES:
        codes = decode(STORED[f"{name}.model"].tobytes())["operator_codes"]
        used |= {each.get("custom_code", each.get("builtin_code", "ADD")) for each in codes}
    assert used == SUPPORTED


def test_the_manual_lists_the_operators_of_the_table():
    manual = (ROOT / "docs/tflite.md").read_text()
    rows = manual.split("| family | operators |")[1].split("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", rows)) == SUPPORTED


def test_uint8_weights_run_on_the_accelerator():
    model = write("model.tflite", STORED["convolutions_uint8.model"].tobytes())
    assert rvdla("infer", model, "--random-input", "--json", "run.json").status == 0
    layers = json.loads(Path("run.json").read_text())["layers"]
    assert {layer["unit"] for layer in layers if layer["macs"]} == {"dla"}


def rescaled(values, factor):
    """Rounds twice, as docs/arithmetic.md says of a factor below 1."""
    fraction, exponent = np.frexp(float(factor))
    high = (values * round(fraction * 2**31) + 2**30) >> 31
    return np.sign(high) * ((abs(high) + (1 << -exponent >> 1)) >> -exponent)


def test_an_svdf_with_8_bits_of_memory_follows_its_definition():
    """Only TensorFlow Lite Micro has this form, so the reference is written out here."""
    rng, m = np.random.default_rng(0), Model()
    x, kept, out = Kind("int8", 0.03, -9), Kind("int8", 0.05, 20), Kind("int8", 0.06, -70)
    features, times = rng.integers(-127, 128, (8, 6)), rng.integers(-127, 128, (8, 3))
    bias, inputs = rng.integers(-999, 999, 4), rng.integers(-128, 128, (9, 6))
    m.result("SVDF", [m.input(x, (1, 6)), m.constant(features, Kind("int8", 0.005)),
                      m.constant(times, Kind("int8", 0.004)), m.constant(bias),
                      m.tensor(kept, (1, 24), is_variable=True)], out,
             SVDF=dict(rank=2, fused_activation_function="RELU"))
    single = np.float32
    memory, expected = np.zeros((8, 3), int), []
    for row in inputs:
        newest = rescaled(features @ (row - x.zero), single(0.03) * single(0.005) / single(0.05))
        stored = (newest.clip(-128, 127) + kept.zero).astype(np.int8)
        memory = np.column_stack([memory[:, 1:], stored.astype(int) - kept.zero])
        sums = (memory * times).reshape(4, 6).sum(1) + bias
        steps = rescaled(sums, single(0.05) * single(0.004) / single(0.06))
        expected.append((steps + out.zero).clip(-128, 127))
    assert np.array_equal(outputs_of(m.bytes(), [inputs.astype(np.int8)], 1)[0], expected)


DAMAGED = ["lstms_int8", "lstms_float32", "svdfs_int8", "variables_int8", "control_int8",
           "detections_uint8", "slices_int8", "images_uint8", "convolutions_int16", "shapes_int8"]


@pytest.mark.parametrize("name", DAMAGED)
def test_a_truncated_or_damaged_model_gets_a_message(name):
    whole = STORED[f"{name}.model"].tobytes()

    def compiled(contents):
        result = rvdla("compile", write("a.tflite", contents), "-o", "a.rvdl", *precision)
        assert result.status == 0 or re.search(r"error: a.tflite: ", result.err), result.err
        return result

    precision = ["--precision", "f32"] if name.endswith("float32") else []
    assert "truncated" in compiled(whole[:len(whole) // 2]).err
    rng, statuses = np.random.default_rng(0), set()
    places = [at for at in range(8, len(whole) - 4, 4) if whole[at + 1:at + 4] == bytes(3)]
    for at in rng.choice(places, 12):
        word = np.int32(rng.choice([-1, 0, 1, 2, 3, 9, 2**16, 2**31 - 1])).tobytes()
        statuses.add(compiled(whole[:at] + word + whole[at + 4:]).status)
    assert 2 in statuses and statuses <= {0, 2}


def tensor_of(fields, operator, position):
    graph = fields["subgraphs"][0]
    return graph["tensors"][graph["operators"][operator]["inputs"][position]]


def options_of(fields, operator):
    return fields["subgraphs"][0]["operators"][operator]["builtin_options"]


@pytest.mark.parametrize("name, change, message", [
    ("lstms_int8", lambda f: tensor_of(f, 0, 2).update(shape=[6, 8]), "should be of shape (8, 6)"),
    ("lstms_int8", lambda f: tensor_of(f, 0, 19)["quantization"].update(scale=[0.001]),
     "a power of two"),
    ("lstms_float32", lambda f: tensor_of(f, 0, 18).update(is_variable=False),
     "nothing has written"),
    ("svdfs_int8", lambda f: options_of(f, 0).update(rank=3), "do not suit a rank of 3"),
    ("variables_int8", lambda f: options_of(f, 0).update(init_subgraph_index=0), "calls itself"),
    ("control_int8", lambda f: options_of(f, 0).update(body_subgraph_index=9), "no subgraph 9"),
    ("detections_uint8", lambda f: tensor_of(f, 0, 2).update(shape=[20, 8]), "do not agree"),
    ("detections_uint8", lambda f: f["subgraphs"][0]["operators"][0]["custom_options"].pop(),
     "options are missing or damaged"),
    ("slices_int8", lambda f: options_of(f, 5).update(num_splits=3), "has 2 outputs"),
    ("convolutions_int16", lambda f: tensor_of(f, 0, 2).update(shape=[4]), "its shape needs 32")])
def test_an_inconsistent_model_is_told_what_is_wrong(name, change, message):
    fields = decode(STORED[f"{name}.model"].tobytes())
    change(fields)
    result = rvdla("infer", write("a.tflite", encode(fields)), "--random-input")
    assert result.status == 2 and message in result.err and "(node " in result.err, result.err
