"""No output replaces a file that its command reads, named or found, or another output."""

import os
import shutil
from pathlib import Path

import pytest

from harness import BOOT, EXAMPLE, TEST_FIRMWARE, refused, rvdla, write

INFER = "infer net/net.prototxt --random-input"
CAMERA = "infer net/net.prototxt --camera"


@pytest.fixture(autouse=True)
def files(own_folder):
    shutil.copytree(EXAMPLE, "net")
    shutil.copy(TEST_FIRMWARE / "semihosted.elf", "a.elf")
    for folder in ("frames", "linked", "out", "out2", "out2/.running"):
        os.mkdir(folder)
    for name in ("frames/frame0000.png", "boot.png", "w.camera.vcd", "00-import.txt"):
        shutil.copy(BOOT, name)
    os.symlink("../boot.png", "linked/frame0000.png")
    os.symlink("net/conv0_bias.bin", "soft")
    os.link("net/conv0_bias.bin", "hard")
    os.symlink("new", "dangling")
    write("data", "the firmware's")
    for platform in ("out/results.csv", "out2/.running/platform"):
        write(platform, "clock_hz: 50000000")
        write(f"{platform.split('/')[0]}.txtpb",
              f'network {{ path: "net/net.prototxt" }} platform: "{platform}" '
              'axis { key: "bus.port_bits" values: [32] }')


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")
            if not path.name.startswith("results.sqlite")}


@pytest.mark.parametrize("command, use", [
    (f"{INFER} --csv net/classes.txt", "as the class names"),
    *[(f"{INFER} {option} net/conv2_kernels.bin", "as the weights") for option in (
        "--report", "--json", "--output", "--perfetto", "--callgrind", "--folded",
        "--trace devices --trace-file")],
    *[(f"{INFER} --csv {path}", "as the weights net/conv0_bias.bin")
      for path in ("soft", "hard", "out/../net/./conv0_bias.bin")],
    (f"{CAMERA} frames --save-frames frames", "as the picture"),
    (f"{CAMERA} boot.png frames --save-frames ./frames/", "as the picture"),
    (f"{CAMERA} boot.png --save-frames linked", "as the picture boot.png"),
    (f"{CAMERA} w.camera.vcd --rtl core --waves w.fst", "as the picture"),
    (f"{INFER} --calibrate 00-import.txt --dump-passes .", "as the input"),
    ("crosscheck net/net.prototxt --random-input --json net/classes.txt", "as the class names"),
    ("compile net/net.prototxt -o net/conv0_bias.bin", "as the weights"),
    ("compile net/net.prototxt --emit-c -o net/classes.txt", "as the class names"),
    ("optimize net/net.prototxt --weights net -o net/conv0_bias.bin", "as the weights"),
    ("sweep out.txtpb --out out", "as the platform file"),
    ("sweep out2.txtpb --out out2", "as the platform file"),
    ("run a.elf --camera frames --save-frames frames", "as the picture"),
    ("run a.elf --json data -- copy data other", "as the firmware's file"),
    ("run a.elf --json new -- copy data new", "as the firmware's file"),
    ("run a.elf -- copy data a.elf", "as the firmware a.elf"),
    ("run a.elf -- remove a.elf", "as the firmware a.elf"),
    (f"{INFER} --json new --csv dangling", "for --json"),
    (f"{INFER} --json out/00-import.txt --dump-passes out", "for --json"),
    (f"{CAMERA} boot.png --json out/frame0000.png --save-frames out/", "for --json"),
    (f"{CAMERA} boot.png --json new --save-frames new/frames", "for --json"),
    (f"{INFER} --rtl all --waves w.vcd --csv w.core.vcd", "for --csv"),
])
def test_a_clash_is_refused_and_nothing_changes(command, use):
    before = contents()
    assert f"already uses that file, {use}" in refused(*command.split())
    assert contents() == before


@pytest.mark.parametrize("command", [
    f"{CAMERA} boot.png --save-frames . --dump-passes . --json run.json",
    f"{INFER} --json /dev/null --csv /dev/null",
    f"{INFER} --random-weights --csv net/classes.txt",
    "run a.elf -- copy data data",
])
def test_what_does_not_clash_can_be_run_again_and_again(command):
    for _ in range(2):
        result = rvdla(*command.split())
        assert result.status == 0, result.err
