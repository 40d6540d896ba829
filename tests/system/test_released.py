"""What users have stored with a release, or written against it, still works.

../shared/released/README.md has the promises. Its examples come from this repository's history.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from harness import ROOT, SHARED, infer, needs_shared, run, rvdla, write

RELEASE = "9ac37d4"
STORED = SHARED / "released" / RELEASE
KEYWORDS = SHARED / "data/tflite/keywords"

needs_stored = pytest.mark.skipif(not STORED.is_dir(), reason="../shared/released is absent")


def keys_of(value, path=""):
    """The path of every key in some JSON, such as .layers[].name."""
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, path + "[]")}
    if isinstance(value, dict):
        return {key for name, item in value.items()
                for key in {f"{path}.{name}"} | keys_of(item, f"{path}.{name}")}
    return set()


def assert_same(outputs, stored):
    expected = np.load(stored)
    assert outputs.dtype == expected.dtype
    assert outputs.ravel().tolist() == expected.ravel().tolist()


FIRMWARE = pytest.mark.parametrize("firmware", [[], ["--firmware", STORED / "infer.elf"]],
                                   ids=["new-firmware", "released-firmware"])


@needs_stored
@FIRMWARE
@pytest.mark.parametrize("network, platform", [
    ("fashion.loadable", []), ("fashion-cpu.loadable", []), ("net/net.prototxt", []),
    ("fashion-small.loadable", ["--platform", STORED / "microcontroller.txtpb"])])
def test_the_example_network_gives_its_output(network, platform, firmware):
    result = infer(STORED / network, "--input", STORED / "input.bin", *platform, *firmware)
    assert_same(result.outputs, STORED / "fashion.output.npy")


@needs_stored
@needs_shared
@FIRMWARE
def test_keywords_gives_its_output(firmware):
    result = infer(STORED / "keywords.loadable", "--input", f"{KEYWORDS}.input.npy", *firmware)
    assert_same(result.outputs, f"{KEYWORDS}.output.npy")


@needs_stored
def test_firmware_that_writes_its_own_commands_runs():
    assert "the core agrees" in run(STORED / "layer.elf").out


@needs_stored
@pytest.mark.parametrize("name, inputs", [
    ("fashion", STORED / "input.bin"),
    pytest.param("keywords", f"{KEYWORDS}.input.npy", marks=needs_shared)])
def test_a_stored_run_opens_and_a_new_one_has_its_keys(name, inputs):
    stored = STORED / f"{name}.json"
    old = json.loads(stored.read_text())
    new = infer(STORED / f"{name}.loadable", "--input", inputs).report
    assert keys_of(old) - keys_of(new) == set()

    for files, runs in [([stored], [old]), ([stored, "run.json"], [old, new])]:
        result = rvdla("report", *files, "-o", "report.html")
        assert result.status == 0, result.err
        page = Path("report.html").read_text()
        for each in runs:
            assert f"{each['cycles']:,}" in page
        for layer in old["layers"]:
            assert layer["name"] in page


@needs_stored
def test_a_stored_sweep_resumes_and_keeps_its_rows():
    def rows():
        with closing(sqlite3.connect("copy/sweep/results.sqlite")) as database:
            return set(database.execute("SELECT key, command, status, message, run FROM results"))

    shutil.copytree(STORED, "copy", copy_function=shutil.copyfile)
    for folder in ("copy", "copy/sweep"):
        os.chmod(folder, 0o755)
    before = rows()
    assert len(before) == 4
    result = rvdla("sweep", "copy/sweep.txtpb", "--out", "copy/sweep")
    assert result.status == 0, result.err
    assert before <= rows()

    old, new = (Path(folder, "sweep/results.csv").read_text().splitlines()
                for folder in (STORED, "copy"))
    assert set(old[0].split(",")) <= set(new[0].split(","))
    # The network, the two axes and the status.
    assert [line.split(",")[:4] for line in new] == [line.split(",")[:4] for line in old]


@needs_stored
def test_each_command_takes_the_options_that_it_took():
    def is_unknown(command, option):
        return f"has no option {option}" in rvdla(command, option).err

    assert is_unknown("infer", "--no-such-option")
    lines = (STORED / "options.txt").read_text().splitlines()
    assert len(lines) > 90
    assert [line for line in lines if is_unknown(*line.split())] == []


def output(*command):
    done = subprocess.run(command, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def released_example(name):
    """Puts the release's examples/NAME in the current folder."""
    archive = shutil.which("git") and subprocess.run(
        ["git", "-C", ROOT, "archive", f"{RELEASE}:examples/{name}"], capture_output=True)
    if not archive or archive.returncode != 0:
        pytest.skip(f"this copy has no git history that reaches {RELEASE}")
    Path(name).mkdir()
    subprocess.run(["tar", "-x", "-C", name], input=archive.stdout, check=True)
    return Path(name)


def build(folder, *options):
    output("cmake", "-S", folder, "-B", folder / "build", *options)
    output("cmake", "--build", folder / "build")
    return folder / "build"


def build_firmware(folder, prefix):
    return build(folder, "--toolchain", prefix / "lib/rvdla/sdk/toolchain.cmake")


def test_the_released_sdk_example_builds_and_runs(installed):
    built = build_firmware(released_example("sdk"), installed)
    program = installed / "bin/rvdla"
    assert "the core agrees" in run(built / "layer.elf", "--check", program=program).out

    arguments = [installed / "share/rvdla/examples/fashion/net.prototxt", "--random-input"]
    own = infer(*arguments, "--firmware", built / "infer.elf", program=program)
    assert own.outputs.tolist() == infer(*arguments, program=program).outputs.tolist()


def test_the_released_device_example_builds_and_runs(installed):
    folder = released_example("device")
    program = build(folder, f"-DCMAKE_PREFIX_PATH={installed}") / "rvdla_with_crc"
    elf = build_firmware(folder / "firmware", installed) / "crc.elf"
    assert run(elf, program=program).out == f"{zlib.crc32(b'12345678'):08x}\n"


def test_the_released_backend_example_builds_and_runs(installed):
    folder = released_example("backend")
    # Its own CMakeLists.txt is a part of rvdla's build, and no project by itself.
    write(folder / "CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.25)
        project(listing_backend CXX)
        set(CMAKE_CXX_STANDARD 17)
        find_package(rvdla REQUIRED)
        add_executable(listing_backend listing_backend.cpp)
        target_link_libraries(listing_backend PRIVATE rvdla::compiler)""")
    program = build(folder, f"-DCMAKE_PREFIX_PATH={installed}") / "listing_backend"

    with np.load(ROOT / "tests/tflite/operators.npz") as cases:
        listing = output(program, write("model.tflite", cases["strided.model"].tobytes()))
    assert listing.startswith("arena ") and "\ndevice conv @" in listing
