"""`rvdla optimize`, checked by running what it writes."""

import itertools
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness import NET, SHARED, infer, needs_shared, refused, rvdla, write

FIGURES = {"latency": "latency_cycles", "throughput": "interval_cycles"}


def optimize(net, *arguments, output="best.prototxt", **options):
    result = rvdla("optimize", net, "-o", output, *arguments, **options)
    assert result.status == 0, result.err
    return Path(output)


def measure(net, count=2, **options):
    return infer(net, "--random-weights", "--random-input", "--count", count, **options)


def small(factors="", top="optimizer_options { dsp_threshold: 0.5 }"):
    return write("small.prototxt", f"""{top}
        layer {{ input_height: 9 input_width: 9 num_inputs: 5 num_outputs: 7
                 conv {{ kernel_size: 2 {factors} }} }}""")


@pytest.mark.parametrize("multipliers", [11, 26])
def test_it_finds_the_optimum_of_a_space_that_can_be_enumerated(multipliers):
    device = [f"device={{ dsp_blocks: {2 * multipliers} multipliers_per_dsp: 1 }}"]
    reports = [measure(small("worker_factor: {} conv_folding_factor: {} kernel_folding_factor: {}"
                             .format(*factors))).report
               for factors in itertools.product(range(1, 6), range(1, 8), range(1, 5))
               if np.prod(factors) <= multipliers]
    for objective, figure in FIGURES.items():
        # With 12 simulations, the estimate has to do most of the work.
        for budget in ([], ["--simulations", 12]):
            found = measure(optimize(small(), "--objective", objective, *budget, settings=device))
            assert found.report["accelerator"]["multipliers"] <= multipliers
            assert found.report[figure] == min(report[figure] for report in reports)


@needs_shared
@pytest.mark.parametrize("objective", FIGURES)
@pytest.mark.parametrize("case", ["lenet", "cifar10_quick"])
def test_it_beats_the_published_factors_with_no_more_multipliers(case, objective):
    net = SHARED / "data/fpgaconvnet" / case / "net.prototxt"
    best = optimize(net, "--objective", objective, "--simulations", 100)
    published, found = measure(net, 10), measure(best, 10)
    assert np.array_equal(published.outputs, found.outputs)
    assert found.report[FIGURES[objective]] < published.report[FIGURES[objective]]
    assert (found.report["accelerator"]["multipliers"]
            <= published.report["accelerator"]["multipliers"])

    upstream = (SHARED / "background/fpgaconvnet-parameters.txt").read_text()
    schema = write("upstream.proto", upstream[re.search(r"^(syntax|package)", upstream,
                                                        re.MULTILINE).start():])
    subprocess.run(["protoc", "--encode=fpgaconvnet.protos.Network", schema], check=True,
                   input=best.read_bytes(), capture_output=True)


def test_a_small_memory_makes_it_stream_weights():
    net = write("net.prototxt", """optimizer_options { bram_threshold: 0.5 }
        layer { input_height: 6 input_width: 6 num_inputs: 200 num_outputs: 200
                conv { kernel_size: 3 } }""")
    roomy, cramped = (optimize(net, "--simulations", 6, "--max-multipliers", 64,
                               settings=[f"device.memory_blocks={blocks}"]).read_text()
                      for blocks in (2000, 300))
    assert "should_fit_on_chip: true" in roomy and "bram_factor" not in roomy
    assert "bram_factor" in cramped and "look_ahead" in cramped
    assert measure("best.prototxt").report["accelerator"]["scratchpad_bytes"] <= 150 * 20480 / 8


def test_placement_follows_the_objective_and_the_cost_of_reconfiguration():
    def stages(top, objective, *settings):
        net = write("net.prototxt", NET.read_text() + top)
        return len(measure(optimize(net, "--objective", objective, "--simulations", 20,
                                    output="best.pb", settings=["device.dsp_blocks=100", *settings])
                           ).report["stages"])

    assert stages("", "throughput") == 1
    assert stages("num_fpga_available: 3", "throughput") == 3
    assert stages("allow_runtime_reconfiguration: true", "latency") == 1
    assert stages("allow_runtime_reconfiguration: true", "throughput",
                  "reconfiguration.microseconds=1") > 1


def test_what_cannot_be_optimised_is_refused_and_nothing_is_lost():
    earlier = write("best.prototxt", "earlier")
    assert "no design fits" in refused("optimize", small(), "-o", earlier,
                                       settings=["device.memory_blocks=1"])
    assert "latency or throughput" in refused("optimize", small(), "-o", earlier, "--objective",
                                              "x")
    assert earlier.read_text() == "earlier"


def test_a_fault_in_the_weights_is_not_blamed_on_the_designs():
    message = refused("optimize", NET, "--weights", ".", "-o", "faster.prototxt")
    assert "conv0" in message and "no design fits" not in message
