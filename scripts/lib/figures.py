"""The runs of scripts/figures."""

import itertools
import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from measuring import BIN, ROOT, run

MANY = ["--random-input", "--count", "20"]


def infer(folder: Path, *arguments: object) -> Any:
    run(BIN / "rvdla", "infer", *arguments, "--json", folder / "run.json")
    return json.loads((folder / "run.json").read_text())


def row(*cells: object) -> None:
    print("| " + " | ".join(f"{cell:,.0f}" if isinstance(cell, (int, float)) else str(cell)
                            for cell in cells) + " |", flush=True)


def tflite_models(data: Path, folder: Path) -> None:
    for name in ("anomaly", "keywords", "person_detect", "resnet8", "wake_words"):
        dla, cpu = (infer(folder, data / f"tflite/{name}.tflite", "--random-input", "--platform",
                          ROOT / "examples/platforms/edge256.txtpb", "--backend", backend)
                    for backend in ("dla", "cpu"))
        macs = sum(layer["macs"] for layer in dla["layers"])
        cycles = dla["latency_cycles"]
        row(f"`{name}`", macs, cycles,
            sum(layer["cycles"] for layer in dla["layers"] if layer["unit"] == "cpu") or "",
            f"{macs / cycles / dla['accelerator']['multipliers']:.0%}", cpu["latency_cycles"])


def pipelines(case: Path, folder: Path) -> None:
    numbers = itertools.count()
    text = re.sub(r"layer\s*{", lambda _: f"layer {{ fpga_id: {next(numbers)}",
                  (case / "net.prototxt").read_text())
    staged = folder / "staged.prototxt"
    staged.write_text(re.sub(r"num_fpga_available: \d+", "", text) + "\nnum_fpga_available: 16")
    wide = ["--set", "bus={ port_bits: 1024 burst_bytes: 4096 }",
            "--set", "link={ bytes_per_cycle: 128 latency_cycles: 0 }"]
    designs: list[tuple[str, Path, list[str]]] = [
        ("one engine", case / "net.prototxt", []), ("an engine for each layer", staged, []),
        ("wide", staged, wide)]
    for name, net, settings in designs:
        row(name, infer(folder, net, "--weights", case, *MANY, *settings)["interval_cycles"])


def optima(case: Path, folder: Path) -> None:
    for objective in ("published", "latency", "throughput"):
        net = case / "net.prototxt"
        if objective != "published":
            run(BIN / "rvdla", "optimize", net, "-o", folder / "best", "--objective", objective)
            net = folder / "best"
        result = infer(folder, net, "--weights", case, *MANY)
        row(f"`{case.name}`", objective, result["latency_cycles"], result["interval_cycles"],
            result["accelerator"]["multipliers"])


def main() -> None:
    data = Path(sys.argv[1])
    if not (data / "tflite").is_dir():
        sys.exit(f"{data} does not hold the published networks")
    with tempfile.TemporaryDirectory() as folder:
        tflite_models(data, Path(folder))
        pipelines(data / "fpgaconvnet/cifar10_quick", Path(folder))
        for case in ("lenet", "cifar10_quick"):
            optima(data / "fpgaconvnet" / case, Path(folder))


if __name__ == "__main__":
    main()
