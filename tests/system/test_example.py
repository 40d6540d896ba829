"""The shipped example, as the README runs it."""

import re
import subprocess

import numpy as np
import pytest
from PIL import Image

from figures import hold
from harness import BOOT, EXAMPLE, NET, ROOT, RVDLA, infer, refused, rvdla
from reference import TEST_IMAGES, TEST_LABELS, example_scores, fashion_test_set


def test_the_demo_prints_the_label_and_steps_that_sum_to_the_total():
    out = subprocess.run([ROOT / "scripts/demo"], capture_output=True, text=True, check=True).stdout
    assert "class 9 (Ankle boot)" in out
    rows = {name: (int(cycles), float(ms)) for name, cycles, ms in
            re.findall(r"^(\w+) +(?:dla|cpu)? +(\d+) +(\d+\.\d+)", out, re.MULTILINE)}
    total, _ = rows.pop("total")
    assert list(rows) == ["startup", "sensor_setup", "frame_wait", "capture", "preprocess",
                          "conv0", "pool1", "conv2", "pool3", "conv4", "argmax", "report"]
    assert sum(cycles for cycles, _ in rows.values()) == total
    for cycles, ms in rows.values():
        assert cycles > 0 and ms == pytest.approx(cycles / 100_000, abs=0.001)


def test_the_report_has_the_counts_that_the_firmware_printed():
    result = infer(NET, "--camera", BOOT)
    report = result.report
    printed = result.fields()
    assert len(printed) == 6
    assert printed == {name: result.phase(name) for name in printed}
    assert sum(phase["cycles"] for phase in report["phases"]) == report["cycles"]
    assert sum(layer["cycles"] for layer in report["layers"]) == result.phase("inference")
    assert [layer["macs"] for layer in report["layers"]] == [
        28 * 28 * 9 * 16, 0, 14 * 14 * 9 * 16 * 32, 0, 7 * 7 * 32 * 10]
    assert report["schema"] == "rvdla.run/1"
    assert report["simulated_seconds"] == pytest.approx(report["cycles"] / 100e6)
    assert report["accelerator"].items() >= {
        "multipliers": 256, "scratchpad_bytes": 128 * 1024, "port_bits": 64}.items()


def test_every_shipped_picture_gets_its_own_label():
    pictures = sorted((EXAMPLE / "pictures").glob("*.png"))
    report = infer(NET, "--camera", *pictures).report
    labels = [report["class_names"][index] for index in report["predictions"]]
    assert [label.lower().replace(" ", "_") for label in labels] == [p.stem for p in pictures]


@pytest.mark.figures
def test_accuracy_on_all_test_images_is_that_of_floating_point():
    images, labels = fashion_test_set()
    scores = np.concatenate([example_scores(part) for part in np.split(images, 20)])
    floating = np.mean(scores.reshape(-1, 10).argmax(axis=1) == labels)

    result = infer(NET, "--input", TEST_IMAGES, "--labels", TEST_LABELS)
    simulated = np.mean(result.report["predictions"] == labels)
    assert result.report["accuracy"] == simulated and f"accuracy: {simulated:.2%}" in result.out
    assert simulated >= 0.88 and abs(simulated - floating) <= 0.003
    assert np.abs(result.outputs - scores).max() < 0.5
    assert list(result.outputs.reshape(-1, 10).argmax(axis=1)) == result.report["predictions"]
    hold("docs/networks.md", "scores {} through the simulated firmware, and {} in floating point",
         f"{simulated:.2%}", f"{floating:.2%}")


def test_a_long_run_shows_progress():
    command = [RVDLA, "infer", NET, "--input", TEST_IMAGES, "--backend", "cpu"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          text=True) as process:
        line = process.stderr.readline()
        process.kill()
    assert re.search(r"million cycles, \d+ of 10000 inputs", line)


@pytest.mark.parametrize("isa", ["rv32i", "rv32ic", "rv32im", "rv32imac_zbb"])
def test_the_backends_agree_on_every_isa(isa):
    core = infer(NET, "--input", BOOT, "--backend", "cpu", settings=[f"core.isa={isa}"])
    accelerator = infer(NET, "--input", BOOT, settings=[f"core.isa={isa}"])
    assert {layer["unit"] for layer in core.report["layers"]} == {"cpu"}
    assert {layer["unit"] for layer in accelerator.report["layers"]} == {"dla"}
    assert np.array_equal(core.outputs, accelerator.outputs)
    pixels = np.asarray(Image.open(BOOT)).reshape(1, 28, 28, 1)
    assert np.abs(core.outputs - example_scores(pixels)).max() < 0.2


def test_a_loadable_runs_like_its_descriptor():
    shape = ["accelerator.workers=3", "accelerator.input_bytes=2048"]
    assert rvdla("compile", NET, "-o", "net.rvdl", settings=shape).status == 0
    direct = infer(NET, "--input", BOOT, settings=shape)
    assert infer("net.rvdl", "--input", BOOT).observed() == direct.observed()
    assert "accelerator.workers = 3" in refused("infer", "net.rvdl", "--random-input",
                                                settings=["accelerator.workers=4"])
    assert "rvdla compile" in refused("infer", "net.rvdl", "--random-input", "--backend", "cpu")


@pytest.mark.parametrize("platform", sorted((ROOT / "examples/platforms").iterdir()),
                         ids=lambda path: path.name)
def test_every_example_platform_runs_the_demo(platform):
    assert infer(NET, "--camera", BOOT, "--platform", platform).report["predictions"] == [9]


def test_the_firmware_prints_counts_of_more_than_32_bits():
    result = infer(NET, "--input", BOOT, "--backend", "cpu", settings=[
        "placement={ weights: external activations: external slice_buffer_bytes: 0 }",
        "external_memory.latency_cycles=6000"])
    assert result.fields()["inference"] == result.phase("inference") > 2**32
