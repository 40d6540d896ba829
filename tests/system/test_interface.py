"""The installed headers are those of the list, and they need nothing that is not installed."""

import subprocess

from harness import ROOT, write

LINES = (ROOT / "cmake/public_headers.txt").read_text().splitlines()
PUBLIC = [line for line in LINES if not line.startswith("#")]


def test_only_listed_headers_are_installed(installed):
    include = installed / "include/rvdla"
    found = [str(path.relative_to(include)) for path in include.rglob("*") if path.is_file()]
    assert sorted(found) == sorted(PUBLIC)


def test_every_file_of_old_names_is_installed():
    compat = ROOT / "compat"
    assert {str(path.relative_to(compat)) for path in compat.rglob("*.hpp")} <= set(PUBLIC)


def test_the_public_headers_compile_against_an_installation(installed):
    includes = "".join(f'#include "{header}"\n' for header in PUBLIC if header.endswith(".hpp"))
    result = subprocess.run(
        ["c++", "-std=c++17", "-fsyntax-only", "-DONNX_ML=1", "-DONNX_NAMESPACE=onnx",
         "-I", installed / "include/rvdla", "-I", installed / "lib/rvdla/generated",
         write("all.cpp", includes)], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
