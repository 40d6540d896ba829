"""Calls firmware functions on the simulated core, with arguments that are built here."""

import copy
import functools
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import TEST_FIRMWARE, run, write

CALLER = TEST_FIRMWARE / "caller.elf"
BASES = {"near": 0x80100000, "far": 0xa0000000}
OK, BAD_TENSOR, SHAPE_MISMATCH, BAD_CONFIG, BAD_FORMAT, NO_ROOM = 0, 1, 2, 3, 11, 12


@functools.cache
def symbols():
    listing = subprocess.check_output(["riscv64-unknown-elf-nm", "-g", "--defined-only", CALLER])
    return {name: int(address, 16)
            for address, _, name in map(str.split, listing.decode().splitlines())}


@dataclass(frozen=True)
class Format:
    kind: str
    bits: int = 0
    scale: float = 0
    zero: int = 0

    @property
    def dtype(self):
        """A float is held as its bits."""
        return np.dtype({"fx16": "<i2", "sa8": "i1", "int32": "<i4", "f32": "<i4"}[self.kind])

    @property
    def step(self):
        return float(np.float32(self.scale)) if self.kind == "sa8" else 2.0**-self.bits

    @property
    def limits(self):
        return int(np.iinfo(self.dtype).min), int(np.iinfo(self.dtype).max)


class Tensor:
    """A view into random bytes. `gaps` is "none", "outer" or "all": where it may skip elements."""

    def __init__(self, job, form, shape, values=None, gaps="outer", memory="near"):
        self.job, self.form, self.shape, self.memory = job, form, tuple(map(int, shape)), memory
        self.strides, span = [], 1
        for size in reversed(self.shape):
            if gaps == "all" or (gaps == "outer" and self.strides):
                span += int(job.rng.choice([0, 0, 1, 5]))
            self.strides.insert(0, span)
            span *= size
        # The spare elements leave some tensors unaligned, and show a write that strays.
        spare = 0 if gaps == "none" else int(job.rng.integers(1, 4))
        size = form.dtype.itemsize
        self.data = job.add(job.rng.bytes((span + 2 * spare) * size), memory) + spare * size
        if values is not None:
            self.view(job.memories)[...] = values
        self.values = self.view(job.memories).astype(np.int64)

    def view(self, memories):
        dtype = self.form.dtype
        return np.ndarray(self.shape, dtype, memories[self.memory], self.data - BASES[self.memory],
                          [stride * dtype.itemsize for stride in self.strides])

    def __getitem__(self, slices):
        """Part of it, in the same memory."""
        return self.seen_as(lambda array: array[slices])

    def transposed(self, *order):
        return self.seen_as(lambda array: array.transpose(order))

    def seen_as(self, numpy_view):
        whole = self.view(self.job.memories)
        array, part = numpy_view(whole), copy.copy(self)
        part.data += array.ctypes.data - whole.ctypes.data
        part.shape, part.values = array.shape, array.astype(np.int64)
        part.strides = [stride // array.itemsize for stride in array.strides]
        return part

    @property
    def centred(self):
        return self.values - self.form.zero

    @property
    def real(self):
        return self.centred * self.form.step

    def record(self):
        padding = [0] * (4 - len(self.shape))
        return struct.pack("<2I8iIifi", self.data, len(self.shape), *self.shape, *padding,
                           *self.strides, *padding,
                           1 + ["fx16", "sa8", "int32", "f32"].index(self.form.kind),
                           self.form.bits, self.form.scale, self.form.zero)

    def result(self):
        """What the run left here. It also marks the place as meant to change."""
        self.view(self.job.memories)[...] = self.view(self.job.after)
        return self.view(self.job.after).astype(np.int64)


@dataclass
class Call:
    words: list
    status: int = None
    cycles: int = None
    saturations: int = None


class Job:
    def __init__(self, seed=0):
        self.rng = np.random.default_rng(seed)
        self.memories = {name: bytearray(4) for name in BASES}
        self.calls = []

    def add(self, data, memory="near"):
        """Returns its address."""
        self.memories[memory] += bytes(-len(self.memories[memory]) % 8) + data
        return BASES[memory] + len(self.memories[memory]) - len(data)

    def word(self, argument):
        """A name, tensor, record or list of such is passed by its address."""
        if isinstance(argument, str):
            return symbols()[argument]
        if isinstance(argument, Tensor):
            return self.add(argument.record())
        if isinstance(argument, list):
            return self.add(np.array([self.word(each) for each in argument], "<u4").tobytes())
        return self.add(argument) if isinstance(argument, bytes) else int(argument)

    def call(self, function, *arguments):
        self.calls.append(Call([self.word(each) for each in (function, *arguments)]))
        return self.calls[-1]

    def run(self, *settings):
        table = np.zeros((len(self.calls) + 1, 10), "<u4")
        for row, call in zip(table, self.calls):
            row[:len(call.words)] = call.words
        self.memories["near"][:4] = struct.pack("<I", self.add(table.tobytes()))
        for name, data in self.memories.items():
            write(f"{name}.bin", data)
        run(CALLER, settings=["core.isa=rv32imac_xdot", *settings])
        self.after = {name: bytearray(Path(f"{name}.bin").read_bytes()) for name in BASES}
        answers = self.memories["near"][-table.nbytes:] = self.after["near"][-table.nbytes:]
        for row, call in zip(np.frombuffer(answers, "<u4").reshape(table.shape), self.calls):
            call.status, call.cycles, call.saturations = map(int, row[7:])

    def wrote_only_results(self):
        return self.memories == self.after


def window_config(shape, kernel, stride=(1, 1), dilation=(1, 1), before=(0, 0), after=(0, 0),
                  bounds=(-128, 127)):
    return struct.pack("<12H2h", *shape[:2], *kernel, *stride, *dilation, *before, *after, *bounds)
