"""Each input beyond the limits of docs/formats.md is refused by a process that may have only 1 GB
and 10 s of processor time."""

import gzip
import os
import resource
import struct
import zlib

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from harness import BOOT, NET, SANITIZED, infer, refused, write
from onnx_models import Model

GIB = 1 << 30


def capped(*arguments):
    def cap():
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
            resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    return refused(*arguments, preexec_fn=cap)


def sparse(name, size, start=b""):
    os.truncate(write(name, start), size)
    return name


@pytest.mark.parametrize("arguments, size", [
    (["infer", "big", "--random-input"], 17 << 20),
    (["optimize", "big", "-o", "out"], 17 << 20),
    (["infer", NET, "--input", "big"], 2 * GIB),
    (["infer", NET, "--camera", "big"], GIB // 2),
    (["infer", NET, "--random-input", "--classes", "big"], 17 << 20),
    (["infer", NET, "--random-input", "--platform", "big"], 17 << 20),
    (["run", "big"], 2 * GIB),
    (["sweep", "big", "--out", "out"], 17 << 20),
    (["report", "big"], GIB // 2),
])
def test_a_large_or_endless_file(arguments, size):
    sparse("big", size)
    assert "it is too large; the limit is" in capped(*arguments)
    os.remove("big")
    os.symlink("/dev/zero", "big")
    assert "it is too large; the limit is" in capped(*arguments)


def test_large_weights_and_models():
    sparse("conv0_kernels.bin", GIB // 2)
    assert "limit is 16 MiB" in capped("infer", NET, "--weights", ".", "--random-input")
    sparse("model", 2 * GIB, b"\x08\x07")
    assert "limit is 1024 MiB" in capped("infer", "model", "--input", BOOT)


@pytest.mark.skipif(SANITIZED, reason="ASan needs a large address space")
def test_a_file_within_the_limit_that_memory_cannot_hold():
    assert "too large for the memory" in capped("infer", NET, "--input", sparse("big", GIB))


def test_small_files_that_stand_for_much():
    def chunk(kind, data):
        return struct.pack(f">I4s{len(data)}sI", len(data), kind, data, zlib.crc32(kind + data))

    bomb = write("bomb.gz", gzip.compress(bytes(1 << 24)) * 256)
    assert "too large when expanded" in capped("infer", NET, "--input", bomb)
    for side in (9000, 60000):
        png = write("p.png", b"\x89PNG\r\n\x1a\n" + chunk(
            b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)) + chunk(b"IDAT", b""))
        assert f"is {side} x {side}" in capped("infer", NET, "--camera", png)
    with open("in.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(
            file, dict(descr="<f4", fortran_order=False, shape=(1 << 40, 28, 28)))
    assert "do not make the shape" in capped("infer", NET, "--input", "in.npy")
    for count in (10**8, 2**32 + 1, 2**63):
        assert " inputs" in capped("infer", NET, "--random-input", "--count", count)


@pytest.mark.parametrize("text, cause", [
    ("layer { input_height: 20000 input_width: 20000 num_inputs: 1 pool { dim: 1 } }",
     "a tensor of 20000 x 20000 x 1 is too large"),
    ("layer { input_height: 1 input_width: 1 num_inputs: 1 pool { dim: 1 } }" * 10001,
     "10001 layers, and the limit is 10000"),
    ("layer { input_height: 1 input_width: 1 num_inputs: 9999 num_outputs: 9999 "
     "conv { kernel_size: 1 } }" * 3, "conv2: the weights are too large"),
    ("layer { " * 100000, "has no field layer"),
], ids=["tensor", "layers", "weights", "nesting"])
def test_a_large_descriptor(text, cause):
    assert cause in capped("infer", write("net", text), "--random-weights", "--random-input")


def test_a_large_model():
    def refusal(nodes, shape):
        ports = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in "xy"]
        onnx.save(helper.make_model(helper.make_graph(nodes, "g", *ports)), "m.onnx")
        return capped("infer", "m.onnx", "--random-input")

    relu = helper.make_node("Relu", ["x"], ["y"])
    assert "too large; the limit is" in refusal([relu], [1, 1 << 15, 1 << 15])
    assert "the limit is 10000" in refusal([relu] * 10001, [1, 4])


def test_a_model_of_as_many_convolutions_as_the_limit():
    m = Model([1, 2, 3, 3])
    swap = np.float32([[0, 1], [1, 0]]).reshape(2, 2, 1, 1)
    x = "x"
    for _ in range(10000):
        x = m.Conv(x, swap, np.zeros(2, np.float32))
    values = np.arange(18, dtype=np.float32).reshape(m.shape)
    np.save("x.npy", values)
    assert np.array_equal(infer(m.save(x), "--input", "x.npy").outputs, values)


def test_deep_nesting():
    assert "too deep" in capped("report", write("run.json", "[" * 100000))
    assert "has no field core" in capped("infer", NET, "--random-input", "--platform",
                                         write("p.txtpb", "core { " * 100000))
