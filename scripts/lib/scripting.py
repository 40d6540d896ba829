"""What user mode costs, and how quickly the Python package answers."""

import importlib
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean, median

from measuring import BIN, ROOT, WORKLOADS, Verdict, run, speed_workloads
from situations import BENCHMARKS, cpu_seconds


def measure_user_mode(repeat: int, rounds: int) -> list[Verdict]:
    print("\nCPU time, as a ratio to that of a core with machine mode alone")
    print(f"{'':<12}{'machine mode':>16}{'user mode':>16}")
    in_machine_mode = []
    with tempfile.TemporaryDirectory() as folder:
        elf = Path(folder, "workload.elf")
        for source in speed_workloads():
            run(WORKLOADS / "build", source, elf, "rv32imc", repeat)
            without, expected = cpu_seconds(
                [BIN / "rvdla", "run", elf, "--set=core.user_mode=never"], rounds)
            machine, _ = cpu_seconds([BIN / "rvdla", "run", elf], rounds)
            run(WORKLOADS / "build", source, elf, "rv32imc", repeat, BENCHMARKS / "user_mode.c",
                "-Wl,--wrap=main")
            user, checksum = cpu_seconds([BIN / "rvdla", "run", elf], rounds)
            if checksum != expected:
                sys.exit(f"{source.stem}, in user mode: {checksum}, but {expected} otherwise")
            print(f"{source.stem:<12}{machine / without:16.2f}{user / without:16.2f}", flush=True)
            in_machine_mode.append(machine / without)
    mean = geometric_mean(in_machine_mode)
    return [("machine mode's time with user mode / without, at most 1.05", mean, mean <= 1.05)]


def measure_calls() -> list[Verdict]:
    sys.path.insert(0, str(ROOT / "build/python"))
    rvdla = importlib.import_module("rvdla")
    with rvdla.Simulation(ROOT / "build/firmware/tests/restarts.elf") as sim:
        calls: dict[str, Callable[[], object]] = {
            "read_word(symbol)": lambda: sim.read_word("initialised"),
            "uart.send": lambda: sim.uart.send("a"), "pin.drive": lambda: sim.pin(20).drive(1)}
        verdicts = []
        for name, call in calls.items():
            milliseconds = []
            for _ in range(1000):
                start = time.perf_counter()
                call()
                milliseconds.append(1000 * (time.perf_counter() - start))
            typical = median(milliseconds)
            verdicts.append((f"Python's {name}, median in ms, under 1", typical, typical < 1))
    return verdicts
