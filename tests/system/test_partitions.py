"""The current fpgaConvNet's partition files."""

import json

import numpy as np
import pytest

from figures import hold
from harness import NET, SHARED, infer, needs_shared, refused, rvdla, write
from onnx_models import Model

MODELS = SHARED / "data/tflite"
# The model, and the cycles of the slowest convolution as they are published.
REAL = {"zedboard-dscnn": ("keywords", 32000), "zybo-dscnn": ("keywords", 256000),
        "zc706-resnet": ("resnet8", 16384), "zybo-resnet": ("resnet8", 262144),
        "zc706-mobilenet": ("wake_words", 36864)}


def layer(name, kind, source, result, **parameters):
    for ending, shape in (("in", source), ("out", result)):
        parameters.update(zip([f"rows_{ending}", f"cols_{ending}", f"channels_{ending}"], shape))
    return dict(name=name, type=kind, parameters=parameters)


def residual_layers():
    image, wide = (8, 8, 3), (8, 8, 8)
    return [
        layer("stem", "CONVOLUTION", image, wide, kernel_size=[3, 3], filters=8, coarse_in=3,
              coarse_out=2, fine=3),
        layer("relu", "RELU", wide, wide, coarse=2),
        layer("depthwise", "CONVOLUTION", wide, wide, kernel_size=3, groups=8, coarse_group=4,
              fine=9),
        layer("add", "ELTWISE", wide, wide, coarse=2),
        layer("mean", "GLOBAL_POOLING", wide, (1, 1, 8), coarse=4),
        layer("dense", "INNER_PRODUCT", (1, 1, 8), (1, 1, 6), coarse_out=3)]


@pytest.fixture
def model():
    m = Model([1, 3, 8, 8])
    stem = m.Relu(m.Conv("x", m.random(8, 3, 3, 3), pads=[1] * 4))
    both = m.Add(m.Conv(stem, m.random(8, 1, 3, 3), pads=[1] * 4, group=8), stem)
    pooled = m.Flatten(m.GlobalAveragePool(both))
    return m.save(m.Softmax(m.Gemm(pooled, m.random(6, 8), transB=1)))


def file_of(*partitions, **fields):
    return write("design.json", json.dumps(
        {"partition": [dict(fields, layers=layers) for layers in partitions]}))


def run_with(model, file, *arguments):
    """Checks that the outputs are those of the model alone. The report that it gives leaves out
    the first layer, which only puts the input's channels last."""
    inputs = ["--random-input", "--count", 4]
    plain, result = infer(model, *inputs), infer(model, *inputs, "--partitions", file, *arguments)
    assert np.array_equal(plain.outputs, result.outputs)
    assert result.report["layers"].pop(0)["kind"] == "permute"
    return result.report


def estimates(report):
    return [each["fpgaconvnet_cycles"] // 4 for each in report["layers"]]


def test_the_factors_size_the_array_and_give_the_estimates(model):
    report = run_with(model, file_of(residual_layers()))
    assert report["accelerator"]["array"] == [4, 4, 9] and report["accelerator"]["pool_lanes"] == 2
    assert estimates(report) == [64 * 3 * 8 * 9 // 18, 64 * 8 // 4, 256, 128, 16, 0]
    estimate = report["fpgaconvnet"]
    assert estimate["interval_cycles"] == 768
    assert sum(estimate["difference"].values()) == pytest.approx(report["interval_cycles"] - 768)

    slower = residual_layers()
    slower[0]["parameters"].update(coarse_in=1)
    before, after = (each["layers"][0]["compute_cycles"]
                     for each in (report, run_with(model, file_of(slower))))
    assert after == pytest.approx(3 * before, rel=0.1)


def test_an_activation_that_is_slower_than_every_layer_sets_the_interval(model):
    layers = residual_layers()
    layers[0]["parameters"].update(coarse_out=8, fine=9)
    layers[1]["parameters"].update(coarse=1)
    assert estimates(run_with(model, file_of(layers)))[0] == 64 * 8


def test_partitions_are_bitstreams_or_engines(model):
    layers = residual_layers()
    file = file_of(layers[:2], layers[2:5], layers[5:], batch_size=2)
    report = run_with(model, file)
    assert [each["stage"] for each in report["layers"]] == [0, 1, 1, 1, 2, 2]
    assert report["accelerator"]["bitstreams"] == 3
    assert report["fpgaconvnet"]["interval_cycles"] == 768 + 256 + 16
    # Two batches, and the first bitstream is there from the start.
    loading = next(each["cycles"] for each in report["phases"] if each["name"] == "reconfiguration")
    assert loading == pytest.approx(5 * 10_000_000, rel=0.001)

    report = run_with(model, file, "--multi-fpga")
    assert report["accelerator"]["engines"] == 3 and report["fpgaconvnet"]["interval_cycles"] == 768
    assert rvdla("compile", model, "--partitions", file, "--precision", "sa8", "-o", "net.rvdl",
                 "--calibrate", write("zeros", bytes(4 * 192))).status == 0
    assert len(infer("net.rvdl", "--random-input").report["stages"]) == 3


def test_reloaded_weights_stream_and_the_partition_runs_again(model):
    layers = residual_layers()
    resident = run_with(model, file_of(layers))
    layers[5]["parameters"].update(filters=3, channels_out=3)
    report = run_with(model, file_of(layers, weights_reloading_factor=2,
                                     weights_reloading_layer="dense"))
    assert estimates(report) == [1536, 256, 512, 256, 16, 0]
    assert report["layers"][4]["weight_bytes"] == 4 * resident["layers"][4]["weight_bytes"]


def changed(index, **parameters):
    layers = residual_layers()
    layers[index]["parameters"].update(parameters)
    return [layers]


@pytest.mark.parametrize("partitions, message", [
    (changed(2, kernel_size=5), "partition 0, layer depthwise does not match the model: it is a "
                                "convolution of 5 x 5 in 8 groups"),
    (changed(5, channels_out=9), "layer dense does not match"),
    (changed(0, fine=10), "layer stem: parameters: fine is 10, but must be a whole number"),
    (changed(0, coarse_in=0), "coarse_in is 0"),
    (changed(3, rows_out="8"), 'rows_out is "8"'),
    ([residual_layers()[:5]], "it has no layer for conv"),
    ([residual_layers()[:3], residual_layers()[3:]], "partition 0: 2 tensors leave it"),
    ([[]], "layers must be a list that is not empty")])
def test_a_file_that_does_not_suit_the_model_is_refused(model, partitions, message):
    file = file_of(*partitions)
    assert message in refused("infer", model, "--random-input", "--partitions", file)


def test_other_mistakes_are_named(model):
    def message(file, *arguments, net=model):
        return refused("infer", net, "--random-input", "--partitions", file, *arguments)

    assert "cut.json:2: a partition file is JSON" in message(write("cut.json", '{\n"partition": ['))
    assert 'no list "partition"' in message(write("other.json", "{}"))
    assert "no layer with weights has that name" in message(
        file_of(residual_layers(), weights_reloading_factor=2, weights_reloading_layer="relu"))
    file = file_of(residual_layers())
    assert "--partitions is for models" in message(file, net=NET)
    assert "coarse_in of stem is 3, but must be from 1 to 2" in message(
        file, "--set", "accelerator.workers=2")


@needs_shared
@pytest.mark.figures
@pytest.mark.parametrize("design", REAL)
def test_a_real_design_is_bit_exact(design):
    name, slowest = REAL[design]
    result = infer(MODELS / f"{name}.tflite", "--input", MODELS / f"{name}.input.npy",
                   "--partitions", SHARED / f"data/partitions/{design}.json")
    assert np.array_equal(result.outputs, np.load(MODELS / f"{name}.output.npy"))
    report = result.report
    assert report["fpgaconvnet"]["interval_cycles"] == slowest
    hold("docs/partitions.md", f"| `{design}` | `{name}` | ... | {{}} | ... | {{}} | {{}} | {{}} |",
         slowest, report["accelerator"]["multipliers"], report["latency_cycles"],
         round(report["fpgaconvnet"]["difference"]["turns"]))


@needs_shared
def test_a_real_design_for_another_model_is_refused():
    message = refused("infer", MODELS / "person_detect.tflite", "--random-input", "--partitions",
                      SHARED / "data/partitions/zc706-mobilenet.json")
    assert "layer Conv_57 does not match" in message and "96 x 96 x 1" in message
