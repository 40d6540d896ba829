"""The project's own checks fail when they should."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import figures
import tidy
from harness import NET, ROOT, RVDLA, infer, write
from synthesis import SynthesisError, synthesise, synthesise_all
from yosys_subset import for_yosys

FILES = [f"models/core/{name}.cpp" for name in ["core", *range(19)]]


class TidyProject:
    """A repository with scripts/lib/tidy.py, and a clang-tidy that fails while `strict` exists."""

    def __init__(self):
        for folder in ("scripts/lib", "models/core", "build", ".ci", "mock"):
            Path(folder).mkdir(parents=True)
        shutil.copy(ROOT / "scripts/lib/tidy.py", "scripts/lib")
        write("build/compile_commands.json", json.dumps(
            [{"file": str(write(name, "int x;").resolve()), "command": "g++ -O2 -o x.o"}
             for name in FILES]))
        write("mock/clang-tidy", """#!/bin/sh
            [ "$1" != --version ] || exec echo version 14
            realpath --relative-to=. "$2" >>checked
            [ ! -e strict ]""").chmod(0o755)
        subprocess.run(["git", "init", "-q"], check=True)
        self.commit("first")

    def commit(self, message):
        fixed = {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in
                 [("NAME", "a"), ("EMAIL", "a@example.org"), ("DATE", "2020-01-01T00:00:00Z")]}
        subprocess.run(["git", "commit", "-q", "--allow-empty", "-m", message], check=True,
                       env=os.environ | fixed)

    def lint(self, status=0):
        """Returns the files that clang-tidy was given."""
        checked = write("checked", "")
        done = subprocess.run([sys.executable, "scripts/lib/tidy.py", *FILES], text=True,
                              env=os.environ | {"PATH": f"mock:{os.environ['PATH']}"},
                              capture_output=True)
        assert done.returncode == status, done.stdout + done.stderr
        self.printed = done.stdout
        return set(checked.read_text().split())

    def recorded(self):
        return set(Path(".ci/tidy-passes").read_text().split()[1::2])


@pytest.mark.skipif(not shutil.which("git"), reason="git is absent")
def test_clang_tidy_checks_again_a_sample_that_the_commit_chooses():
    project = TidyProject()
    assert project.lint() == set(FILES) == project.recorded()
    first = project.lint()
    assert len(first) == tidy.SAMPLE_SIZE and project.lint() == first

    project.commit("second")
    second = project.lint()
    assert len(second) == tidy.SAMPLE_SIZE and second != first

    changed = min(set(FILES) - second)
    write(changed, "int y;")
    assert project.lint() == second | {changed}

    # Now every recorded pass is false.
    write("strict", "")
    caught = project.lint(status=1)
    assert project.printed.count("was recorded as clean") == tidy.SAMPLE_SIZE
    assert project.recorded() == set(FILES) - caught


@pytest.mark.skipif(not shutil.which("git"), reason="git is absent")
def test_clang_tidy_checks_a_changed_header_through_a_source():
    project = TidyProject()
    write("models/core/shared.hpp", "int y;")
    for name in FILES:
        write(name, '#include "shared.hpp"')
    project.lint()
    drawn = project.lint()
    assert len(drawn) == tidy.SAMPLE_SIZE and "models/core/shared.hpp" in project.recorded()

    write("models/core/shared.hpp", "int z;")
    write("strict", "")
    assert project.lint(status=1) == drawn | {FILES[0]}
    assert "models/core/shared.hpp" not in project.recorded()


@pytest.fixture
def page(monkeypatch):
    monkeypatch.setattr(figures, "ROOT", Path.cwd())
    monkeypatch.delenv(figures.UPDATE, raising=False)
    return write("page.md", "It takes 1,200\ncycles, or −5%.\n\n| a | any text | | 0.5 |\n")


def test_a_figure_that_differs_or_has_gone_fails(page):
    figures.hold("page.md", "takes {} cycles, or {}.", 1200, "−5%")
    figures.hold("page.md", "| a | ... | {} | {} |", "", "0.5")
    assert figures.stated("page.md", "takes {} cycles, or {}.") == [1200, -5]
    before = page.read_text()
    for figure in (120, 1201, 11200):
        with pytest.raises(figures.StaleFigure, match=f"gives\ntakes {figure:,}"):
            figures.hold("page.md", "takes {}", figure)
    with pytest.raises(figures.StaleFigure, match='"needs {} cycles" once, but has it 0 times'):
        figures.hold("page.md", "needs {} cycles", 1200)
    assert page.read_text() == before


def test_an_update_rewrites_the_figures_alone(page, monkeypatch):
    monkeypatch.setenv(figures.UPDATE, "1")
    figures.hold("page.md", "takes {} cycles, or {}.", 98765, figures.signed_percent(0.124))
    assert page.read_text() == "It takes 98,765\ncycles, or +12%.\n\n| a | any text | | 0.5 |\n"


def test_yosys_takes_every_module_of_the_rtl():
    netlists = synthesise_all(quick=True)
    assert set(netlists) == {folder.name for folder in ROOT.glob("rtl/*/") if folder.is_dir()}
    assert all(netlist.count("$dff") > 0 for netlist in netlists.values())


@pytest.mark.parametrize("fault, cause", [
    ("always_comb if (rst_ni) spare = clk_i;", "Latch inferred"),
    ("always @* if (rst_ni) spare = clk_i;", "dlatch"),
    ("assign spare = !(spare && rst_ni);", "logic loop"),
    ("", "no driver")])
def test_what_cannot_be_synthesised_fails(fault, cause):
    Path("rtl/bus").mkdir(parents=True)
    write("rtl/bus/rvdla_arbiter.sv", f"""
        module rvdla_arbiter (input logic clk_i, rst_ni, output logic q_o);
          logic spare;
          {fault}
          assign q_o = spare && clk_i;
        endmodule""")
    with pytest.raises(SynthesisError, match=cause):
        synthesise("bus", {}, quick=True, rtl=Path("rtl"))


def test_a_module_that_synthesis_would_leave_out_fails(monkeypatch):
    monkeypatch.setattr("synthesis.TOPS", {"bus": "rvdla_arbiter"})
    shutil.copytree(ROOT / "rtl", "rtl", ignore=shutil.ignore_patterns("core", "dla"))
    write("rtl/bus/rvdla_spare.sv", "module rvdla_spare; endmodule")
    with pytest.raises(SynthesisError, match="no block has an instance of rvdla_spare$"):
        synthesise_all(quick=True, rtl=Path("rtl"))


def test_the_core_that_yosys_is_given_runs_as_the_one_that_is_simulated():
    for folder in ("rtl", "firmware"):
        shutil.copytree(ROOT / "build" / folder, folder)
    packages = {"rvdla_core_pkg": Path("rtl/core/rvdla_core_pkg.sv").read_text()}
    for source in Path("rtl/core").glob("*.sv"):
        # Unlike Yosys, Verilator asks for the casts to enums.
        waiver = "/* verilator lint_off ENUMVALUE */ "
        source.write_text(waiver + for_yosys(source.read_text(), packages))
    Path("bin").mkdir()
    program = Path(shutil.copy(RVDLA, "bin")).resolve()
    arguments = [NET, "--random-input", "--rtl", "core"]
    assert infer(*arguments, program=program).observed() == infer(*arguments).observed()
