"""Follows docs/sdk.md from an empty folder, with an installation alone."""

import os
import re
import subprocess
import tomllib
from pathlib import Path
from xml.etree import ElementTree

from debugger import serving
from harness import NET, ROOT, infer, run, write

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


CXX_PROGRAM = """
struct Shape {
  virtual int area() const = 0;
  virtual ~Shape() { puts("gone"); }
};
struct Square : Shape {
  explicit Square(int side) : side(side) {}
  int area() const override { return side * side; }
  int side;
};
Square global(3);

int main() {
  static Square local(global.area());
  Shape* shape = new Square(local.area());
  int* copy = new int[2];
  const int area = shape->area();
  rvdla_dma_start(copy, &area, sizeof area);
  const rvdla_tensor none{};
  printf("%d %d\\n", rvdla_dma_wait(), rvdla_krn_argmax_sa8(&none, nullptr));
  printf("%d\\n", copy[0]);
  delete[] copy;
  delete shape;
}
"""


def test_firmware_in_cxx_can_use_every_header(installed):
    sdk = installed / "lib/rvdla/sdk"
    folders = ("classifier", "drivers", "movement", "runtime")
    headers = [header.relative_to(sdk) for folder in folders
               for header in sorted((sdk / folder).glob("*.h"))] + ["kernels/kernels.h"]
    includes = "".join(f'#include "{header}"\n' for header in headers)
    declared = {name for header in headers for name in re.findall(
        r"(?m)^(?!static|typedef)\w[\w *]*?\b(rvdla_\w+)\(", (sdk / header).read_text())}
    # Naming a function again with C's linkage is an error unless it has that already.
    linkage = "".join(f'extern "C" decltype({name}) {name};\n' for name in sorted(declared))
    write("main.cpp", f"#include <stdio.h>\n{includes}{linkage}{CXX_PROGRAM}")
    write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.25)
        project(own CXX)
        find_package(rvdla-sdk REQUIRED)
        add_compile_options(-g -Wall -Wextra -Werror)
        add_executable(own main.cpp)
        target_link_libraries(own rvdla::board_rv32imc)""")
    subprocess.run(f"cmake -B build --toolchain {sdk}/toolchain.cmake && cmake --build build",
                   shell=True, check=True)
    result = run("build/own.elf", "--profile")
    assert len(declared) > 30 and result.out == "0 1\n6561\n" + 3 * "gone\n"
    assert "Square::area() const" in [function["name"] for function in result.report["functions"]]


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
