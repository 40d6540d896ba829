"""The translator where a real chip spends its time: in slow memory, in flash and beside DMA."""

import resource
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from measuring import BIN, QEMU, ROOT, WORKLOADS, Verdict, run, speed_workloads

BENCHMARKS = ROOT / "tests/benchmarks"
IN_FLASH = "-Wl,--section-start=.text=0xa0000000,--section-start=.tohost=0x80000000"


class Situation(NamedTuple):
    name: str
    settings: Sequence[str]
    build_arguments: Sequence[object]
    baseline: str
    target: float | None


SITUATIONS = [
    Situation("one wait state", ["ram.wait_states=1"], [], "qemu", 2),
    Situation("cached flash", ["core.instruction_cache.bytes=16384"], [IN_FLASH],
              "qemu -icount", 1),
    Situation("uncached flash", [], [IN_FLASH], "qemu -icount", None),
    Situation("a busy accelerator", [],
              [BENCHMARKS / "beside_accelerator.c", "-I", ROOT / "build/generated",
               "-Wl,--wrap=workload"], "qemu -icount", 1)]
DEVICE_LOOP = Situation("a loop that reads a device", [], [], "qemu -icount", None)


def cpu_seconds(command: Sequence[object], rounds: int) -> tuple[float, str]:
    """The least of these runs, and the checksum."""
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    best, checksum = float("inf"), ""
    for _ in range(rounds):
        before = used()
        checksum = run(*command).stdout.split()[0]
        best = min(best, used() - before)
    return best, checksum


def ratios_to_qemu(source: Path, march: str, situations: Sequence[Situation], repeat: int,
                   rounds: int) -> list[float]:
    """QEMU has no such memories or devices, so it runs the plain program."""
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        elf = Path(folder, "workload.elf")
        run(WORKLOADS / "build", source, elf, march, repeat)
        options: dict[str, list[str]] = {"qemu": [], "qemu -icount": ["-icount", "shift=0"]}
        baselines = {name: cpu_seconds([*QEMU, *options[name], "-kernel", elf], rounds)
                     for name in {situation.baseline for situation in situations}}
        for situation in situations:
            run(WORKLOADS / "build", source, elf, march, repeat, *situation.build_arguments)
            settings = [f"--set={setting}" for setting in situation.settings]
            seconds, checksum = cpu_seconds([BIN / "rvdla", "run", elf, *settings], rounds)
            qemu_seconds, expected = baselines[situation.baseline]
            if checksum != expected:
                sys.exit(f"{source.stem}, {situation.name}: {checksum}, but QEMU has {expected}")
            ratios.append(qemu_seconds / seconds)
    return ratios


def measure_situations(repeat: int, rounds: int) -> list[Verdict]:
    print("\nThe translator's speed in CPU time, as a ratio to QEMU's")
    print(" " * 20 + "".join(f"{situation.name:>20}" for situation in SITUATIONS))
    print(" " * 20 + "".join(f"{'/ ' + situation.baseline:>20}" for situation in SITUATIONS))
    rows = []
    for source in speed_workloads():
        for march in ("rv32im", "rv32imc"):
            rows.append(ratios_to_qemu(source, march, SITUATIONS, repeat, rounds))
            print(f"{source.stem:<12}{march:<8}" + "".join(f"{ratio:19.2f}x" for ratio in rows[-1]),
                  flush=True)
    means = [geometric_mean(column) for column in zip(*rows)]
    print(f"{'geometric mean':<20}" + "".join(f"{mean:19.2f}x" for mean in means))
    [device] = ratios_to_qemu(BENCHMARKS / "device_loop.c", "rv32imc", [DEVICE_LOOP], repeat,
                              rounds)
    print(f"{DEVICE_LOOP.name} / {DEVICE_LOOP.baseline}: {device:.2f}x")
    return [(f"{situation.name} / {situation.baseline}, mean, at least {situation.target}", mean,
             mean >= situation.target)
            for situation, mean in zip(SITUATIONS, means) if situation.target is not None]
