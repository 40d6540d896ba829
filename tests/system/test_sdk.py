"""Follows docs/sdk.md from an empty folder, with an installation alone."""

import os
import re
import subprocess
import tomllib
from pathlib import Path
from xml.etree import ElementTree

from debugger import serving
from harness import NET, ROOT, infer

GUIDE = (ROOT / "docs/sdk.md").read_text()


def test_the_guide_leads_to_a_debugged_layer(installed):
    build = re.search(r"```sh\n(.*?)```", GUIDE, re.S)[1]
    path = f"{installed / 'bin'}:{os.environ['PATH']}"
    done = subprocess.run(["bash", "-e", "-c", build], text=True, capture_output=True,
                          env=dict(os.environ, PREFIX=installed, PATH=path))
    assert done.returncode == 0 and "the core agrees" in done.stdout, done
    assert str(ROOT) not in Path("layer/build/CMakeFiles/layer.dir/link.txt").read_text()

    script = re.search(r"```gdb\n(.*?)```", GUIDE, re.S)[1].replace("target remote :3333", "")
    with serving("run", "layer/build/layer.elf", program=installed / "bin/rvdla") as server:
        text = server.gdb("layer/build/layer.elf", script)
        first = re.search(r"the first output is (\d+)", server.result().out)[1]
    assert f"New value = {first}" in text and "DLA.STATUS" in text

    own = infer(NET, "--random-input", "--firmware", "layer/build/infer.elf")
    assert own.outputs.tolist() == infer(NET, "--random-input").outputs.tolist()


def test_the_svd_file_has_every_register(installed):
    devices = tomllib.loads((ROOT / "spec/registers.toml").read_text())["device"]
    found = {(peripheral.findtext("name"), register.findtext("name").removesuffix("[%s]")):
             int(peripheral.findtext("baseAddress"), 0) + int(register.findtext("addressOffset"), 0)
             for peripheral in ElementTree.parse(installed / "lib/rvdla/sdk/rvdla.svd").iter(
                 "peripheral") for register in peripheral.iter("register")}
    assert found == {(name.upper(), key.upper()): device["base"] + register["offset"]
                     for name, device in devices.items()
                     for key, register in device["registers"].items()}


def test_the_register_manual_is_current():
    subprocess.run([ROOT / "spec/describe.py", ROOT / "spec/registers.toml", "now.md"], check=True)
    assert Path("now.md").read_text() == (ROOT / "docs/registers.md").read_text()
