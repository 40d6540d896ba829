"""--coverage, against gcov's counts for the same source on the host."""

import re
import subprocess
from pathlib import Path

import pytest

from harness import TEST_FIRMWARE, assemble, refused, run, write

SOURCE = """\
volatile int sink;

int never(int x) {
  if (x > 3)
    sink = x;
  return x;
}

int collatz(int n) {
  int steps = 0;
  while (n != 1) {
    if (n % 2 == 0)
      n /= 2;
    else
      n = 3 * n + 1;
    ++steps;
  }
  return steps;
}

void dropped_by_the_linker(void) { sink = 9; }

int main(void) {
  for (int n = 1; n < 30; ++n) {
    sink = collatz(n);
    if (sink > 1000)
      never(n);
  }
  return 0;
}
"""
FOR_TARGET = ["riscv64-unknown-elf-gcc", "-march=rv32imac", "-misa-spec=2.2", "-mabi=ilp32", "-g",
              "--specs=picolibc.specs", "--oslib=semihost", "--crt0=semihost",
              "-ffunction-sections", "-Wl,--defsym=__flash=0x80000000,--defsym=__ram=0x80400000"]


def read_tracefile(path, source):
    record = re.search(rf"SF:{re.escape(str(source.resolve()))}\n(.*?)end_of_record",
                       Path(path).read_text(), re.S)[1]
    lines = {int(line): int(count) for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.M)}
    branches = {}
    for line, count in re.findall(r"^BRDA:(\d+),\d+,\d+,(.*)", record, re.M):
        branches.setdefault(int(line), []).append(count)
    calls = {name: int(count) for count, name in re.findall(r"^FNDA:(\d+),(.*)", record, re.M)}
    return lines, {line: sorted(ways) for line, ways in branches.items()}, calls


def covered(level):
    source = write("collatz.c", SOURCE)
    subprocess.run([*FOR_TARGET, level, source, "-o", "collatz.elf"], check=True)
    result = run("collatz.elf", "--coverage", "run.info")
    assert result.observed() == run("collatz.elf").observed()
    return source, read_tracefile("run.info", source)


def test_the_counts_are_those_of_gcov():
    source, (lines, branches, calls) = covered("-O0")
    subprocess.run("gcc -O0 --coverage collatz.c -o host && ./host && lcov -q -c -d . -o host.info "
                   "--rc lcov_branch_coverage=1", shell=True, check=True)
    host_lines, host_branches, host_calls = read_tracefile("host.info", source)
    del host_lines[21], host_calls["dropped_by_the_linker"]
    assert {line: lines[line] for line in host_lines} == host_lines and 21 not in lines
    assert (branches, calls) == (host_branches, host_calls)


@pytest.mark.parametrize("level", ["-Og", "-O2"])
def test_optimised_code_has_the_same_lines_unreached(level):
    _, (lines, _, _) = covered(level)
    assert lines[5] == 0 and lines[13] > 0 and lines[15] > 0
    subprocess.run(["genhtml", "-q", "--branch-coverage", "run.info", "-o", "html"], check=True)
    assert Path("html/index.html").exists()


def test_a_run_that_fails_still_has_its_coverage():
    run(TEST_FIRMWARE / "echo.elf", "--coverage", "run.info", "--max-cycles", 5000, status=3)
    assert "FNDA:1,main" in Path("run.info").read_text()


def test_it_needs_source_lines():
    assert "-g" in refused("run", assemble("nop"), "--coverage", "run.info")
