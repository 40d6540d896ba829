"""Runs the rvdla command, and builds small programs for it."""

import csv
import json
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RVDLA_BUILD", ROOT / "build"))
RVDLA = BUILD / "bin/rvdla"
SANITIZED = "ASAN_OPTIONS" in os.environ
TEST_FIRMWARE = BUILD / "firmware/tests"
WORKLOADS = ROOT / "tests/workloads"
EXAMPLE = ROOT / "examples/fashion"
NET = EXAMPLE / "net.prototxt"
BOOT = EXAMPLE / "pictures/ankle_boot.png"
SHARED = ROOT.parent / "shared"
CORE_ROWS = list(csv.DictReader((WORKLOADS / "core_cycles.csv").read_text().splitlines()))
ENGINES = ["translator", "interpreter"]
QEMU = ["qemu-system-riscv32", "-M", "virt", "-bios", "none", "-nographic"]

needs_shared = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="../shared is absent")


@dataclass
class Result:
    status: int
    out: str
    err: str
    report: dict = None
    outputs: np.ndarray = None

    def fields(self):
        """The NAME=NUMBER pairs that the firmware printed."""
        return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)\b", self.out)}

    def phase(self, name):
        return next(phase["cycles"] for phase in self.report["phases"] if phase["name"] == name)

    def observed(self, without_commands=False):
        """All that must be the same for any engine and quantum and, but for what comes from
        watching single commands, on the RTL."""
        host_side = ("host_seconds", "core", "platform", "rtl", "command", "files")
        report = {key: value for key, value in self.report.items() if key not in host_side}
        if without_commands:
            unseen = ("dma_cycles", "stall_cycles", "bound")
            report.update(timeline=None, layers=[dict(layer, **dict.fromkeys(unseen))
                                                 for layer in report["layers"]])
        return (self.status, self.out.replace(" (RTL)", ""), report,
                None if self.outputs is None else self.outputs.tobytes())


def rvdla(*arguments, settings=(), program=RVDLA, **options):
    arguments = [str(argument) for argument in arguments]
    for setting in settings:
        arguments[1:1] = ["--set", setting]
    done = subprocess.run([program, *arguments], capture_output=True, text=True, timeout=240,
                          errors="replace", **options)
    return Result(done.returncode, done.stdout, done.stderr)


def run(elf, *arguments, status=0, **options):
    """Runs in the current folder, which is the test's own."""
    result = rvdla("run", elf, "--json", "run.json", *arguments, **options)
    assert result.status == status, result.out + result.err
    result.report = json.loads(Path("run.json").read_text())
    return result


def build_workload(name, march, *arguments, repeat=1):
    subprocess.run([WORKLOADS / "build", WORKLOADS / f"{name}.c", "w.elf", march, str(repeat),
                    *arguments], check=True)
    return "w.elf"


def run_core_row(row, elf, *arguments):
    """Runs a workload, and checks that it prints what it did on the real core's RTL."""
    result = run(elf, *arguments, settings=[f"core.profile={row['core']}",
                                            f"ram.fetch_wait_states={row['fetch_waits']}",
                                            f"ram.data_wait_states={row['data_waits']}"])
    expected = "checksum={checksum} instret={instret} cycles={cycles}\n".format(**row)
    assert result.out == expected, (row, arguments)
    return result


def infer(net, *arguments, **options):
    result = rvdla("infer", net, "--json", "run.json", "--output", "out.npy", *arguments, **options)
    assert result.status == 0, result.out + result.err
    result.report = json.loads(Path("run.json").read_text())
    result.outputs = np.load("out.npy")
    return result


def repeated(option, values):
    return [word for value in values for word in (option, value)]


def crosscheck(net, *arguments, status=0, **options):
    result = rvdla("crosscheck", net, "--json", "run.json", *arguments, **options)
    assert result.status == status, result.out + result.err
    result.report = json.loads(Path("run.json").read_text())
    return result


def refused(*arguments, **options):
    """The one message that bad input gets."""
    result = rvdla(*arguments, **options)
    assert result.status == 2, result.out + result.err
    assert result.err.startswith("rvdla: error: ") and result.err.count("\n") == 1, result.err
    return result.err


def heed_signals():
    """For preexec_fn. A shell has its background jobs ignore these."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def write(name, contents):
    path = Path(name)
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def assemble(body, march="rv32imac_zba_zbb", text=0x80000000, name="program"):
    """A program from assembly. `exit REGISTER` ends it through the test finisher, and
    `show REGISTER` prints a line in hex; both overwrite t3 to t6."""
    source = write(f"{name}.S", f"""
        .macro exit code
          slli t6, \\code, 16; li t5, 0x3333; or t6, t6, t5; li t5, 0x100000; sw t6, 0(t5)
        .endm
        .macro show value
          mv t6, \\value; jal t3, print_t6
        .endm
        .option norelax
        .globl _start
        _start:
        {body}
          exit zero
          .text
        print_t6:
          csrw mscratch, t3; li t3, 0x10000000; li t4, 28
        1: srl t5, t6, t4; andi t5, t5, 15; addi t5, t5, -10; bltz t5, 2f; addi t5, t5, 39
        2: addi t5, t5, 58; sb t5, 0(t3); addi t4, t4, -4; bgez t4, 1b
          li t5, 10; sb t5, 0(t3); csrr t3, mscratch; jr t3
        """)
    elf = source.with_suffix(".elf")
    subprocess.run(["riscv64-unknown-elf-gcc", f"-march={march}", "-misa-spec=2.2", "-mabi=ilp32",
                    "-nostdlib", f"-Wl,-Ttext={text:#x}", source, "-o", elf], check=True)
    return elf


def shown(result):
    return [int(line, 16) for line in result.out.split()]


def qemu(elf, *arguments):
    done = subprocess.run([*QEMU, *arguments, "-kernel", elf], capture_output=True, text=True,
                          stdin=subprocess.DEVNULL, timeout=60)
    return Result(done.returncode, done.stdout, done.stderr)
