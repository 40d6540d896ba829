"""What each field of a descriptor does. docs/networks.md has the table."""

import subprocess

import numpy as np
import pytest

from harness import ROOT, SHARED, infer, needs_shared, refused, write

WEIGHT_BYTES = 2 * 8 * 16 * 9


def descriptor(conv="", pool="", top="", layer=""):
    return write("net.prototxt", f"""{top}
        layer {{ input_height: 12 input_width: 12 num_inputs: 8 num_outputs: 16 {layer}
                 conv {{ kernel_size: 3 pad: 1 {conv} }} }}
        layer {{ pool {{ dim: 2 {pool} }} }}""")


def measure(*settings, count=1, **fields):
    return infer(descriptor(**fields), "--random-weights", "--random-input", "--count", count,
                 settings=settings)


def conv_layer(result):
    return result.report["layers"][0]


@pytest.mark.parametrize("factors, steps", [((1, 1, 1), 8 * 16 * 9), ((3, 1, 1), 3 * 16 * 9),
                                            ((1, 5, 1), 8 * 4 * 9), ((1, 1, 4), 8 * 16 * 3)])
def test_folding_factors_set_the_array_and_the_cycles(factors, steps):
    result = measure(conv="worker_factor: {} conv_folding_factor: {} kernel_folding_factor: {}"
                     .format(*factors))
    assert result.report["accelerator"]["array"] == list(factors)
    assert conv_layer(result)["fpgaconvnet_cycles"] == 144 * steps
    assert conv_layer(result)["compute_cycles"] == pytest.approx(144 * steps, rel=0.01)


def test_channel_folding_factor_sets_the_lanes():
    for lanes in (1, 3, 16):
        report = measure(pool=f"channel_folding_factor: {lanes}").report
        assert report["accelerator"]["pool_lanes"] == lanes
        assert 0 < report["layers"][1]["compute_cycles"] - 144 * -(-16 // lanes) < 50


def test_the_memory_fields_decide_how_often_weights_are_fetched():
    def fetches(fields):
        result = measure(count=3, conv=f"""worker_factor: 2 conv_folding_factor: 4
                                           kernel_folding_factor: 9 {fields}""")
        outputs.add(result.outputs.tobytes())
        cycles.append(conv_layer(result)["cycles"])
        return conv_layer(result)["weight_bytes"] / WEIGHT_BYTES

    outputs, cycles = set(), []
    assert fetches("bram_factor: 32") == 3 * 144
    assert fetches("bram_factor: 32 look_ahead: 4") == 3 * 36
    assert fetches("bram_factor: 32 look_ahead: 144") == 3
    assert fetches("bram_factor: 128") == 1
    assert cycles == sorted(set(cycles), reverse=True)
    assert fetches("") == fetches("should_fit_on_chip: true") == 1
    assert fetches("bram_factor: 32 should_fit_on_chip: true") == 1
    assert len(outputs) == 1


def test_weights_that_must_stay_on_chip_need_room():
    settings = ["accelerator.weight_lines=2"]
    assert "fetched for each input" in measure(*settings).err
    assert "weight_lines" in refused("infer", descriptor("should_fit_on_chip: true"),
                                     "--random-weights", "--random-input", settings=settings)


def test_frequency_is_the_engines_own_clock():
    one = "worker_factor: 1 conv_folding_factor: 1 kernel_folding_factor: 1"
    for megahertz in (37, 100, 250):
        result = measure(conv=one, top=f"frequency: {megahertz}")
        assert result.report["accelerator"]["clock_hz"] == megahertz * 10**6
        assert conv_layer(result)["compute_cycles"] == pytest.approx(
            144 * 8 * 16 * 9 * 100 / megahertz, rel=0.01)
    overridden = measure("accelerator.clock_hz=50000000", top="frequency: 250")
    assert overridden.report["accelerator"]["clock_hz"] == 50 * 10**6


@pytest.mark.parametrize("backend", ["dla", "cpu"])
@pytest.mark.parametrize("fraction", range(16))
def test_any_precision_works_and_saturations_are_counted(fraction, backend):
    write("net.prototxt", f"""
        default_precision {{ integer_bits: {16 - fraction} fractional_bits: {fraction} }}
        layer {{ input_height: 5 input_width: 5 num_inputs: 9 num_outputs: 1
                 conv {{ kernel_size: 1 }} }}""")
    one, rng = 2**fraction, np.random.default_rng(fraction)
    x, weights = rng.integers(-32768, 32768, (25, 9)), rng.integers(-one, one, 9)
    np.savetxt("weights.txt", weights / one)
    write("bias.txt", "0")
    np.save("in.npy", x.reshape(1, 5, 5, 9) / one)
    result = infer("net.prototxt", "--input", "in.npy", "--backend", backend)
    exact = np.floor(x @ weights / one + 0.5)
    clipped = np.clip(exact, -32768, 32767)
    assert np.array_equal(result.outputs.ravel() * one, clipped)
    assert conv_layer(result)["saturations"] == np.count_nonzero(exact != clipped) > 0
    assert f"{conv_layer(result)['saturations']} saturated" in result.out


@pytest.mark.parametrize("fields, cause", [
    (dict(conv="worker_factor: 9"), "conv0: worker_factor is 9, but must be from 1 to 8"),
    (dict(conv="conv_folding_factor: 17"),
     "conv0: conv_folding_factor is 17, but must be from 1 to"),
    (dict(conv="kernel_folding_factor: 10"),
     "conv0: kernel_folding_factor is 10, but must be from"),
    (dict(conv="worker_factor: 4 bram_factor: 3"),
     "conv0: bram_factor is 3, but must be from 4 to"),
    (dict(conv="look_ahead: 145"), "conv0: look_ahead is 145, but must be from 1 to 144"),
    (dict(pool="channel_folding_factor: 0"),
     "pool1: channel_folding_factor is 0, but must be from"),
    (dict(top="frequency: 0"), "frequency is 0, but must be from 1 to 4000"),
    (dict(layer="fpga_id: 1"), "conv0: with num_fpga_available 1, fpga_id is 1, but must be from"),
    (dict(layer="fpga_id: 1", top="num_fpga_available: 3"),
     "fpga_id is 0, but must be from 1 to 2"),
    (dict(layer="bitstream_id: 1"), "conv0: without allow_runtime_reconfiguration, bitstream_id"),
    (dict(top="optimizer_options { dsp_threshold: 2 }"), "dsp_threshold is 2, but must be above 0"),
])
def test_an_impossible_value_names_the_layer_the_field_and_the_range(fields, cause):
    assert cause in refused("infer", descriptor(**fields), "--random-weights", "--random-input")


def test_a_binary_descriptor_is_the_same_as_its_text():
    text = descriptor("worker_factor: 3", top="frequency: 80").read_bytes()
    binary = subprocess.check_output(["protoc", "--encode=fpgaconvnet.protos.Network", "-I", ROOT,
                                      ROOT / "spec/fpgaconvnet.proto"], input=text)
    results = [infer(net, "--random-weights", "--random-input").observed()
               for net in ("net.prototxt", write("net.pb", binary))]
    assert results[0] == results[1]
    assert "net.pb" in refused("infer", write("net.pb", binary[:-9]), "--random-weights",
                               "--random-input")


@needs_shared
@pytest.mark.parametrize("name", ["alexnet", "resource_bench_13", "resource_bench_20",
                                  "resource_bench_40", "test_lrn", "vgg_16_reconfigured"])
def test_every_published_descriptor_runs_on_the_accelerator(name):
    report = infer(SHARED / f"data/fpgaconvnet/descriptors/{name}.prototxt", "--random-weights",
                   "--random-input").report
    assert {layer["unit"] for layer in report["layers"]} == {"dla"}
    estimate = report["fpgaconvnet"]
    assert estimate["interval_cycles"] + sum(estimate["difference"].values()) == pytest.approx(
        report["latency_cycles"])
