"""What the parts of scripts/benchmark share."""

import subprocess
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build/bin"
EXAMPLE = ROOT / "examples/fashion"
WORKLOADS = ROOT / "tests/workloads"
QEMU = "qemu-system-riscv32 -M virt -bios none -nographic".split()

# What was measured, its value, and whether that meets the target.
Verdict = tuple[str, float, bool]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # The peak of the largest process.


def speed_workloads() -> list[Path]:
    """All but the one of traps, which has no host version."""
    return sorted(set(WORKLOADS.glob("*.c")) - {WORKLOADS / "harness.c", WORKLOADS / "traps.c"})


def run(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True,
                          text=True, stdin=subprocess.DEVNULL)


def cost(*arguments: object, rounds: int = 1) -> Cost:
    """Of the fastest of these runs of rvdla."""
    def once() -> Cost:
        start = time.perf_counter()
        usage = run("/usr/bin/time", "-f", "%M", BIN / "rvdla", *arguments).stderr
        return Cost(time.perf_counter() - start, int(usage.split()[-1]) * 1024 / 1e6)

    return min(once() for _ in range(rounds))
