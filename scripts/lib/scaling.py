"""The parts of scripts/benchmark that measure how time and memory grow with the work."""

import json
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from measuring import BIN, EXAMPLE, Cost, Verdict, cost

NET = EXAMPLE / "net.prototxt"


def tenfold(name: str, usual: Cost, large: Cost, data_megabytes: float) -> list[Verdict]:
    print(f"{name:<36}{usual.seconds:8.2f}{large.seconds:8.2f}"
          f"{usual.megabytes:8.0f}{large.megabytes:8.0f}", flush=True)
    ratio = large.seconds / usual.seconds
    growth = large.megabytes - usual.megabytes
    # The larger run may hold its further data, and has a quarter of the smaller's peak to spare.
    allowed = data_megabytes + usual.megabytes / 4
    return [(f"{name}: time, at most 12", ratio, ratio <= 12),
            (f"{name}: more MB, at most {allowed:.0f}", growth, growth <= allowed)]


def heading() -> None:
    print(f"\n{'':<36}{'seconds':>16}{'peak MB':>16}")


def measure_sweeps(rounds: int) -> list[Verdict]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")

        def sweep(points: int, jobs: int) -> Cost:
            file = Path(folder, "sweep.txtpb")
            file.write_text(f'network {{ path: "{NET}" }} axis {{ key: '
                            f'"external_memory.latency_cycles" from: 1 to: {points} }}')
            shutil.rmtree(out, ignore_errors=True)
            return cost("sweep", file, "--out", out, "--jobs", jobs)

        def one_by_one() -> float:
            with closing(sqlite3.connect(out / "results.sqlite")) as database:
                runs = [json.loads(run) for run, in database.execute("SELECT run FROM results")]
            start = time.perf_counter()
            for run in runs:
                subprocess.run([BIN / "rvdla", *run["command"][:-1], Path(folder, "run.json")],
                               check=True, stdout=subprocess.DEVNULL)
            return time.perf_counter() - start

        # In turn, so that a slow spell of the host affects all three.
        one = alone = two = float("inf")
        for _ in range(rounds):
            one = min(one, sweep(100, 1).seconds)
            alone = min(alone, one_by_one())
            two = min(two, sweep(100, 2).seconds)
        overhead = 100 * (one / alone - 1)
        heading()
        return [("a sweep's overhead in percent, under 10", overhead, overhead < 10),
                ("two workers / one, at least 1.7", one / two, one >= 1.7 * two),
                *tenfold("100 and 1,000 points", min(sweep(100, 2) for _ in range(rounds)),
                         min(sweep(1000, 2) for _ in range(rounds)), 0)]


def measure_scaling(rounds: int) -> list[Verdict]:
    with tempfile.TemporaryDirectory() as folder:
        def batch(inputs: int) -> Cost:
            return cost("infer", NET, "--random-input", "--count", inputs, rounds=rounds)

        def layers(count: int) -> Cost:
            net = Path(folder, "net.prototxt")
            layer = "num_outputs: 16 conv { kernel_size: 3 pad: 1 } }\n"
            net.write_text("layer { input_height: 8 input_width: 8 num_inputs: 16 " + layer
                           + ("layer { " + layer) * (count - 1))
            return cost("infer", net, "--random-weights", "--random-input", rounds=rounds)

        def frames(count: int) -> Cost:
            return cost("infer", NET, "--camera", *[EXAMPLE / "pictures/bag.png"] * count,
                        rounds=rounds)

        heading()
        # The data are inputs in fx16, and weights as floats, packed, and in the target's memory.
        return [*tenfold("1,000 and 10,000 inputs", batch(1000), batch(10000),
                         9000 * 28 * 28 * 2 * 2 / 1e6),
                *tenfold("200 and 2,000 layers", layers(200), layers(2000),
                         1800 * 16 * 16 * 9 * 8 / 1e6),
                *tenfold("10 and 100 frames", frames(10), frames(100), 0)]
