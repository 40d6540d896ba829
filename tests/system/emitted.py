"""Builds the C that `--emit-c` writes for the host, and calls it as its first comment says."""

import ctypes
import re
import subprocess
from pathlib import Path

import numpy as np

from harness import rvdla

ELEMENTS = {"sa8": np.int8, "sa16": np.int16, "fx16": np.int16, "int32": np.int32,
            "f32": np.float32}


class Port:
    def __init__(self, shape, kind, details):
        self.count = int(np.prod([int(size) for size in re.findall(r"\d+", shape)]))
        self.type = np.dtype(ELEMENTS[kind])
        self.step, self.zero = 1, 0
        if kind == "fx16":
            self.step = 2.0**-int(re.search(r"Q-?\d+\.(-?\d+)", details)[1])
        elif kind.startswith("sa"):
            scale, zero = re.search(r"scale (\S+) zero (-?\d+)", details).groups()
            self.step, self.zero = float(scale), int(zero)

    def elements(self, values):
        if self.type.kind == "f":
            return values.astype(self.type)
        limits = np.iinfo(self.type)
        if values.dtype.kind == "f":
            values = np.rint(values / np.float32(self.step)) + self.zero
        elif values.dtype.kind == "u" and self.type != np.int32:
            values = values.astype(np.int64) + limits.min
        return np.clip(values, limits.min, limits.max).astype(self.type)

    def values(self, elements, dtype):
        if dtype.kind == "f":
            return (elements.astype(np.float64) - self.zero) * self.step
        if dtype.kind == "u":
            return elements.astype(np.int64) - np.iinfo(self.type).min
        return elements


class Emitted:
    def __init__(self, model, *options):
        result = rvdla("compile", model, "--emit-c", "-o", "net.c", *options)
        assert result.status == 0, result.err
        subprocess.run(["gcc", "-std=c11", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC",
                        "net.c", "-o", "net.so"], check=True)
        self.library = ctypes.CDLL(str(Path("net.so").resolve()))
        comment = Path("net.c").read_text().split("*/")[0]
        self.inputs, self.outputs = (
            [Port(*found) for found in re.findall(rf"\* {kind}\d*: +\((.*?)\), (\w+)(.*)", comment)]
            for kind in ("input", "output"))

    def run(self, inputs, dtypes):
        """Takes a batch for each input. Returns one for each output, with a row for each call."""
        batches = [port.elements(batch).reshape(-1, port.count)
                   for port, batch in zip(self.inputs, inputs, strict=True)]
        results = [np.zeros((len(batches[0]), port.count), port.type) for port in self.outputs]
        for rows in zip(*batches, *results):
            assert self.library.net_run(*[row.ctypes.data_as(ctypes.c_void_p) for row in rows]) == 0
        return [port.values(result, np.dtype(dtype))
                for port, result, dtype in zip(self.outputs, results, dtypes, strict=True)]
