#!/usr/bin/python3
"""Turns the rows of kernels.toml into what the firmware and the compiler need of them.

  kernel_functions.h  the prototypes that kernels/kernels.h does not have, and, for the kernels that
                      came with loadable version V, RVDLA_KERNEL_CALLS_V(X), which applies
                      X(kernel, type, operand count, call)
  kernel_rows.h       RVDLA_KERNEL_ROWS, and lists of the records
"""

import argparse
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Table = dict[str, Any]

LAST_OF_VERSION_1 = 19


def macro(head: str, lines: list[str]) -> str:
    return " \\\n  ".join([f"#define {head}", *lines])


def function_of(key: str, row: Table, element_type: str) -> str:
    stem = f"rvdla_krn_{row.get('function', key)}"
    return stem if row.get("generic") else f"{stem}_{element_type}"


def operands_of(row: Table, element_type: str) -> tuple[int, int]:
    """How many inputs and outputs."""
    inputs = row["inputs"]
    return inputs[element_type] if isinstance(inputs, dict) else inputs, row.get("outputs", 1)


def function_lines(kernels: Table) -> Iterator[str]:
    prototypes = {}
    calls: dict[int, list[str]] = {1: [], 2: []}
    for key, row in kernels.items():
        version = 1 if row["number"] <= LAST_OF_VERSION_1 else 2
        for element_type in row["types"]:
            function = function_of(key, row, element_type)
            inputs, outputs = operands_of(row, element_type)
            parameters = ["const rvdla_tensor*"] * (inputs + outputs)
            arguments = [f"operands + {index}" for index in range(inputs + outputs)]
            if "config" in row:
                parameters.insert(inputs, f"const rvdla_{row['config']}*")
                arguments.insert(inputs, "config")
            if version > 1:
                prototypes[function] = ", ".join(parameters)
            calls[version].append(
                f"X(RVDLA_KERNEL_{key.upper()}, RVDLA_TYPE_{element_type.upper()}, "
                f"{inputs + outputs}, {function}({', '.join(arguments)}))")
    for function, signature in prototypes.items():
        yield f"RVDLA_LIBRARY rvdla_status {function}({signature});"
    for version, lines in calls.items():
        yield macro(f"RVDLA_KERNEL_CALLS_{version}(X)", lines)


def row_lines(contract: Table) -> Iterator[str]:
    rows = []
    for key, row in contract["kernel"].items():
        types = " | ".join(f"1U << RVDLA_TYPE_{name.upper()}" for name in row["types"])
        fields = [f"RVDLA_KERNEL_{key.upper()}",
                  f'"{row.get("name", key)}"',
                  f'"{row.get("function", key)}"',
                  f'"{" ".join(row["sources"])}"',
                  types,
                  f"KernelFormats::{row.get('formats', 'own').capitalize()}",
                  str(row.get("generic", False)).lower(),
                  str(row.get("tuned", False)).lower(),
                  "1" if row["number"] <= LAST_OF_VERSION_1 else "2"]
        rows.append(f"{{{', '.join(fields)}}},")
    yield macro("RVDLA_KERNEL_ROWS", rows)
    records = ["window", "lrn", "scale", *contract["record"]]
    yield macro("RVDLA_KERNEL_RECORDS(X)", [f"X({name})" for name in records])
    for group in ("function", "binary"):
        yield macro(f"RVDLA_{group.upper()}_NAMES",
                    [f'{{{number}, "{name}"}},'
                     for name, number in contract["constants"][group]["values"].items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contract", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    contract = tomllib.loads(args.contract.read_text())
    numbers = [row["number"] for row in contract["kernel"].values()]
    if len(set(numbers)) != len(numbers):
        parser.error("two kernels have the same number")
    if args.output.name == "kernel_functions.h":
        lines = function_lines(contract["kernel"])
    else:
        lines = row_lines(contract)
    head = ["/* Generated from spec/kernels.toml. */", "#pragma once"]
    args.output.write_text("\n".join([*head, *lines]) + "\n")


if __name__ == "__main__":
    main()
