"""What runs and sweeps have found."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from ._command import FilePath
from ._errors import InputError

RUN_SCHEMA = "rvdla.run/1"
# rvdla puts an apostrophe before text that starts so, or a spreadsheet would take it for a formula.
FORMULA_STARTS = tuple("'" + letter for letter in "=+-@\t\r")
TEXT_COLUMNS = {"network", "status", "slowest_layer", "bound", "crosscheck", "message"}


class Fields(dict[str, Any]):
    """A dict whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no {name}, only {', '.join(self)}")
        return self[name]


@dataclass(repr=False, eq=False)
class Run:
    """A run's figures. `report` is the whole of its JSON, which docs/formats.md describes."""

    report: dict[str, Any]
    # Of an inference, in the model's order. The first dimension of each counts the inferences.
    outputs: list[NDArray[Any]] = field(default_factory=list)
    console: str = ""

    @property
    def cycles(self) -> int:
        """Of the whole run, from reset. `phases["inference"]` has the network's alone."""
        return int(self.report["cycles"])

    @property
    def phases(self) -> dict[str, int]:
        return {phase["name"]: phase["cycles"] for phase in self.report["phases"]}

    @property
    def layers(self) -> list[Fields]:
        return [Fields(layer) for layer in self.report["layers"]]

    @property
    def predictions(self) -> list[int]:
        """A classifier's class for each input."""
        return list(self.report["predictions"])

    def __repr__(self) -> str:
        return f"<Run of {self.cycles:,} cycles, {len(self.layers)} layers>"


class Table(Sequence[Fields]):
    """A row for each point of a sweep. `table[0]` is a row, and `table["cycles"]` a column."""

    def __init__(self, columns: Sequence[str], rows: Sequence[Fields]) -> None:
        self.columns = list(columns)
        self.rows = list(rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Fields]:
        return iter(self.rows)

    @overload
    def __getitem__(self, key: int) -> Fields: ...

    @overload
    def __getitem__(self, key: slice) -> "Table": ...

    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...

    def __getitem__(self, key: int | slice | str) -> "Fields | Table | NDArray[Any]":
        """In a column, a missing number is NaN and missing text is empty."""
        if isinstance(key, slice):
            return Table(self.columns, self.rows[key])
        if not isinstance(key, str):
            return self.rows[key]
        if key not in self.columns:
            raise KeyError(f"there is no column {key}, only {', '.join(self.columns)}")
        cells = [row[key] for row in self.rows]
        is_text = key in TEXT_COLUMNS or any(isinstance(cell, str) for cell in cells)
        missing = "" if is_text else np.nan
        return np.array([missing if cell is None else cell for cell in cells])

    def __repr__(self) -> str:
        return f"<Table of {len(self)} rows: {', '.join(self.columns)}>"


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path}: cannot read it: {error}") from None


def _value_of(column: str, cell: str) -> int | float | str | None:
    if not cell:
        return None
    if column not in TEXT_COLUMNS:
        with suppress(ValueError):
            return int(cell)
        with suppress(ValueError):
            return float(cell)
    return cell[1:] if cell.startswith(FORMULA_STARTS) else cell


def load_sweep(path: FilePath) -> Table:
    """From the folder that `rvdla sweep --out` named, or from the results.csv in it."""
    file = Path(path, "results.csv") if Path(path).is_dir() else Path(path)
    lines = [line for line in csv.reader(io.StringIO(_read(file), newline=""))
             if "".join(line).strip()]
    if not lines or not {"network", "status"} <= set(lines[0]):
        raise InputError(f"{file}: these are not the results of a sweep, as rvdla writes them")
    header = lines[0]
    rows = []
    for number, cells in enumerate(lines[1:], 1):
        if len(cells) != len(header):
            raise InputError(f"{file}: row {number} has {len(cells)} cells, not {len(header)}")
        rows.append(Fields((column, _value_of(column, cell))
                           for column, cell in zip(header, cells) if column))
    return Table([column for column in header if column], rows)


def load_run(path: FilePath) -> Run:
    """From what --json wrote."""
    try:
        report = json.loads(_read(Path(path)))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: this is not JSON, or it is cut short: {error}") from None
    if not isinstance(report, dict) or report.get("schema") != RUN_SCHEMA:
        raise InputError(f"{path}: this is not the JSON of a run with the schema {RUN_SCHEMA}")
    return Run(report)
