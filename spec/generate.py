#!/usr/bin/python3
"""Turns a contract in TOML into a header that both C and C++ include.

A contract has three kinds of table:
  constants.G   named numbers: RVDLA_G_NAME
  device.D      RVDLA_D_BASE, _SIZE and _INTERRUPT, and for each register R its offset RVDLA_D_R,
                with a mask for each of its `bits` and a number for each of its `values`
  record.R      struct rvdla_R, whose fields lie in order with no gaps, padded to `size`
"""

import argparse
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Table = dict[str, Any]

SCALARS = {f"{sign}{bits}": (f"{'u' * (sign == 'u')}int{bits}_t", bits // 8)
           for sign in "ui" for bits in (8, 16, 32, 64)}


def load(path: Path) -> Table:
    return tomllib.loads(path.read_text())


def comment(text: str) -> str:
    return "/* " + text.replace("\n", "\n * ") + " */"


def define(value: int, *names: str) -> str:
    return f"#define RVDLA_{'_'.join(names).upper()} {value:#x}u"


def device_lines(name: str, device: Table) -> Iterator[str]:
    for key in ("base", "size", "interrupt"):
        if key in device:
            yield define(device[key], name, key)
    for register, table in device["registers"].items():
        yield f"{define(table['offset'], name, register)} {comment(table['doc'])}"
        if "count" in table:
            yield define(table["count"], name, register, "count")
        for field, bit in table.get("bits", {}).items():
            yield define(1 << bit, name, register, field)
        for field, value in table.get("values", {}).items():
            yield define(value, name, register, field)


def record_lines(name: str, record: Table, types: dict[str, tuple[str, int]]) -> Iterator[str]:
    yield f"typedef struct rvdla_{name} {{"
    used = 0
    for field, kind, doc in record["fields"]:
        c_type, size = types[kind]
        yield f"  {c_type} {field};" + (f" {comment(doc)}" if doc else "")
        used += size
    if used != record["size"]:
        yield f"  uint8_t reserved[{record['size'] - used}];"
    yield f"}} rvdla_{name};"
    yield f'static_assert(sizeof(rvdla_{name}) == {record["size"]}, "a field is misaligned");'


def header_lines(path: Path) -> Iterator[str]:
    contract = load(path)
    uses = contract.get("uses", [])
    types = dict(SCALARS)
    for source in [load(path.with_stem(name)) for name in uses] + [contract]:
        for name, record in source.get("record", {}).items():
            types[name] = (f"rvdla_{name}", record["size"])

    yield comment(f"Generated from spec/{path.name}.\n{contract['doc']}")
    yield "#pragma once\n\n#include <assert.h>\n#include <stdint.h>"
    yield from (f'#include "spec/{name}.h"' for name in uses)
    for name, group in contract.get("constants", {}).items():
        yield "\n" + comment(group["doc"])
        yield from (define(value, name, key) for key, value in group["values"].items())
    for name, device in contract.get("device", {}).items():
        yield "\n" + comment(device["doc"])
        yield from device_lines(name, device)
    for name, record in contract.get("record", {}).items():
        yield "\n" + comment(record["doc"])
        yield from record_lines(name, record, types)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contract", type=Path)
    parser.add_argument("header", type=Path)
    args = parser.parse_args()
    args.header.write_text("\n".join(header_lines(args.contract)) + "\n")


if __name__ == "__main__":
    main()
