"""The runs of scripts/area."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from figures import UPDATE, StaleFigure, hold, signed_percent, stated
from measuring import BIN, EXAMPLE, run
from synthesis import synthesise

PAGE = "docs/reports.md"
# Yosys maps the same logic a little differently after any edit, even of a name.
TOLERANCE = 0.03


class Shape(NamedTuple):
    workers: int
    convolvers: int
    multipliers: int
    pool_lanes: int

    def row(self) -> str:
        return "| {} × {} × {}, {} |".format(*self) + " {} |" * 6


class Area(NamedTuple):
    dsp_blocks: int
    luts: int
    flip_flops: int


SHAPES = [Shape(1, 1, 1, 1), Shape(2, 8, 1, 2), Shape(4, 4, 9, 4), Shape(8, 8, 4, 8),
          Shape(8, 2, 2, 1), Shape(16, 4, 1, 2), Shape(4, 16, 2, 3)]


def estimated(shape: Shape) -> Area:
    settings = [f"--set=accelerator.{name}={value}" for name, value in shape._asdict().items()]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "run.json")
        run(BIN / "rvdla", "infer", EXAMPLE / "net.prototxt", "--random-input", "--json", report,
            *settings)
        estimates = json.loads(report.read_text())["estimates"]
    return Area(*(estimates[name] for name in Area._fields))


def synthesised(shape: Shape) -> Area:
    names = ("Workers", "Convolvers", "Multipliers", "PoolLanes")
    netlist = synthesise("dla", dict(zip(names, shape)))
    return Area(netlist.count("DSP"), netlist.count("LUT"), netlist.count("FD"))


def in_the_table(shape: Shape) -> Area:
    dsp_blocks, _, luts, _, flip_flops, _ = stated(PAGE, shape.row())
    return Area(int(dsp_blocks), int(luts), int(flip_flops))


def hold_row(shape: Shape, cells: Area) -> None:
    """Yosys's cells, each with the error of rvdla's estimate."""
    estimate = estimated(shape)
    hold(PAGE, shape.row(),
         cells.dsp_blocks, estimate.dsp_blocks - cells.dsp_blocks,
         cells.luts, signed_percent(estimate.luts / cells.luts - 1),
         cells.flip_flops, signed_percent(estimate.flip_flops / cells.flip_flops - 1))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/area")
    parser.add_argument("shapes", nargs="*", default=SHAPES, metavar="SHAPE",
                        type=lambda text: Shape(*map(int, text.split(","))))
    parser.add_argument("--update", action="store_true")
    args = parser.parse_args()
    if args.update:
        os.environ[UPDATE] = "1"

    stale = False
    for shape in args.shapes:
        cells = synthesised(shape)
        print(f"{shape}\n  Yosys     {cells}\n  estimate  {estimated(shape)}", flush=True)
        if shape not in SHAPES:
            continue
        listed = in_the_table(shape)
        is_close = all(abs(now / before - 1) <= TOLERANCE for now, before in zip(cells, listed))
        try:
            hold_row(shape, listed if is_close and not args.update else cells)
        except StaleFigure as error:
            print(error)
            stale = True
    sys.exit(1 if stale else 0)


if __name__ == "__main__":
    main()
