"""The cycles in docs/kernels.md are those that the kernels take."""

import re
import struct

import numpy as np
import pytest

from figures import hold, hold_groups
from harness import ROOT
from kernel_job import OK, Format, Job, Tensor, window_config

IMAGE = (16, 16, 32)


def typical_call(job, name, kind):
    """Returns the arguments, and how many multiply-accumulates or elements they stand for."""
    form = Format(kind, 12) if kind == "fx16" else Format(kind, 0, 1 / 32, 3 * (kind == "sa8"))

    def tensor(*shape, form=form, most=100 if kind == "sa8" else 8000):
        return Tensor(job, form, shape, job.rng.integers(-most, most, shape), "none")

    def constants(*shape):
        weights = tensor(*shape, form=Format(kind, 18 * (kind == "fx16"), 2**-11))
        return [weights, tensor(shape[0], form=Format("int32", 30 * (kind == "fx16")))]

    scales = [Tensor(job, Format("int32"), [1, 2], [2**30, -11], "none")] * (kind == "sa8")
    x, out, elements = tensor(*IMAGE), tensor(*IMAGE), np.prod(IMAGE)
    bounds = b"" if kind == "int32" else struct.pack("<2h", *form.limits)
    same = window_config(IMAGE, (3, 3), before=(1, 1), after=(1, 1))[:24] + bounds
    if "conv2d" in name:
        inputs = 1 if "depthwise" in name else 16 if "group" in name else 32
        return [x, *constants(32, 3, 3, inputs), *scales, same, out], elements * 9 * inputs
    if "fully" in name:
        return [tensor(1, 256), *constants(64, 256), *scales, bounds, tensor(1, 64)], 256 * 64
    if "matmul" in name:
        sums = tensor(1, 64, form=Format("int32", 2 * form.bits))
        return [tensor(1, 256), tensor(64, 256), sums], 256 * 64
    if "cell" in name:
        rows = 64 * {"rnn": 1, "gru": 3, "lstm": 4}[name.split("_")[0]]
        cell = [tensor(64, form=Format("fx16", 12))] * ("lstm" in name)
        return [tensor(4, 64), tensor(64), constants(rows, 64) * 2, struct.pack("<2I", 0, 2),
                *cell, tensor(4, 64)], 4 * rows * 128
    if "pool" in name:
        return [x, window_config(IMAGE, (2, 2), (2, 2), bounds=form.limits),
                tensor(8, 8, 32)], elements
    if "argmax" in name:
        return [x, out.data], elements
    lrn = struct.pack("<Q2H4B", 2**32, 3, 5, 2, 0, 32, 26) + window_config(IMAGE, (1, 1))
    middle = {"eltwise": [tensor(*IMAGE), bounds], "convert": [bounds], "prelu": [tensor(1, 1, 32)],
              "leaky": [struct.pack("<f", 0.1)], "softmax": [struct.pack("<f", 1)],
              "permute": [bytes([1, 0, 2, 0])], "lrn": [tensor(3, form=Format("int32")), lrn]}
    return [x, *middle.get(name.split("_")[0], []), out], elements


def measure(kernels, profile):
    job, calls = Job(), {}
    for name in kernels:
        arguments, work = typical_call(job, name, re.search("fx16|sa8|int32", name)[0])
        calls[name] = job.call(f"rvdla_krn_{name}", *arguments), work
    job.run(f"core.profile={profile}")
    assert {call.status for call, _ in calls.values()} == {OK}
    return {name: call.cycles / work for name, (call, work) in calls.items()}


def three_digits(number):
    return f"{float(f'{number:.3g}'):g}"


def test_the_tuned_convolution_meets_its_targets():
    cycles = measure(["conv2d_nhwc_sa8", "conv2d_nhwc_sa8_xdot"], "ibex-maxperf")
    assert cycles["conv2d_nhwc_sa8"] <= 4 and cycles["conv2d_nhwc_sa8_xdot"] <= 1.2


def typical_moves(job):
    """Each move of docs/kernels.md, as its calls, and how many results they give."""
    sa8, fx16 = Format("sa8", 0, 1 / 32, 3), Format("fx16", 12)

    def tensor(*shape, form=sa8):
        return Tensor(job, form, shape, job.rng.integers(-50, 50, shape), "none")

    def move(source, destination):
        form = destination.form
        return job.call(f"rvdla_krn_convert_{form.kind}", source, struct.pack("<2h", *form.limits),
                        destination)

    def copy(source):
        return [move(source, tensor(*source.shape, form=source.form))], source.values.size

    def pad(height, width, channels):
        out = tensor(height + 2, width + 2, channels)
        return [move(tensor(1, 1, 1), out), move(tensor(height, width, channels), out[1:-1, 1:-1])
                ], out.values.size

    def kernel(name, *arguments):
        return [job.call(f"rvdla_krn_{name}", *arguments)], arguments[-1].values.size

    x, joined, scores = tensor(*IMAGE), tensor(16, 16, 64), Format("sa8", 0, 1 / 256, -128)
    gain, bounds = struct.pack("<f", 1), struct.pack("<2h", *sa8.limits)
    return {
        "transpose": kernel("permute_sa8", x, bytes([2, 0, 1, 0]), tensor(32, 16, 16)),
        "transpose of words": copy(tensor(64, 64, 2, form=fx16).transposed(1, 0, 2)),
        "pad": pad(*IMAGE),
        "pad of a picture": pad(48, 48, 3),
        "concatenation": ([move(x, joined[..., :32]), move(x, joined[..., 32:])], 16 * 16 * 64),
        "strided slice": copy(tensor(32, 32, 32)[::2, ::2]),
        "reversal": copy(x[..., ::-1]),
        "broadcast": ([move(tensor(1, 1, 32), tensor(*IMAGE))], x.values.size),
        "broadcast multiply": kernel("eltwise_mul_sa8", x, tensor(1, 1, 32), bounds,
                                     tensor(*IMAGE)),
        "softmax of 10": kernel("softmax_sa8", tensor(10), gain, tensor(10, form=scores)),
        "softmax of 1,000": kernel("softmax_sa8", tensor(1000), gain, tensor(1000, form=scores))}


def measure_moves(profile):
    job = Job()
    moves = typical_moves(job)
    job.run(f"core.profile={profile}")
    assert {call.status for call in job.calls} == {OK}
    return {name: sum(call.cycles for call in calls) / results
            for name, (calls, results) in moves.items()}


def test_moves_meet_their_targets():
    targets = {"transpose": 6, "transpose of words": 3, "pad": 1.5, "pad of a picture": 4,
               "concatenation": 2, "strided slice": 2, "reversal": 6, "broadcast": 2,
               "broadcast multiply": 21, "softmax of 10": 330, "softmax of 1,000": 90}
    cycles = measure_moves("ibex-maxperf")
    assert {name: each for name, each in cycles.items() if each > targets[name]} == {}


@pytest.mark.figures
def test_the_manual_has_the_cycles_of_the_moves():
    small, maxperf = (measure_moves(f"ibex-{name}") for name in ("small", "maxperf"))
    for name in small:
        hold("docs/kernels.md", f"| {name} | ... | {{}} / {{}} |", three_digits(small[name]),
             three_digits(maxperf[name]))


@pytest.mark.figures
def test_the_manual_lists_every_kernel_with_its_cycles():
    kernels = re.findall(r"rvdla_krn_(\w+)", (ROOT / "firmware/kernels/kernels.h").read_text())
    small, maxperf = (measure(kernels, f"ibex-{name}") for name in ("small", "maxperf"))
    listed = []
    manual = (ROOT / "docs/kernels.md").read_text()
    for row in re.findall(r"^\| `(\w*\*?\w*)` \|.*?\|.*/.*\|$", manual, re.MULTILINE):
        # A row with a * has a cell for each format. Any other has one cell, and an empty one.
        names = [row.replace("*", kind) for kind in ("fx16", "sa8")] if "*" in row else [row]
        cells = r" ([^|]*/[^|]*) \|" * len(names)
        hold_groups("docs/kernels.md", rf"^\| `{re.escape(row)}` \|[^|]*\|(?: \|)?{cells}",
                    [f"{three_digits(small[name])} / {three_digits(maxperf[name])}"
                     for name in names])
        listed += names
    assert sorted(listed) == sorted(kernels)


@pytest.mark.figures
def test_the_manual_has_the_cycles_of_a_float_convolution():
    def cycles(profile):
        job = Job()
        x, weights, bias, out = (
            Tensor(job, Format("f32"), shape, job.rng.standard_normal(shape, "f4").view("i4"),
                   "none") for shape in [(4, 4, 32), (32, 3, 3, 32), (32,), (2, 2, 32)])
        call = job.call("rvdla_krn_conv2d_nhwc_f32", x, weights, bias,
                        window_config(x.shape, (3, 3)), out)
        job.run(f"core.profile={profile}")
        assert call.status == OK
        return three_digits(call.cycles / (out.values.size * 9 * 32))

    hold("docs/kernels.md", "That takes {} / {} cycles", cycles("ibex-small"),
         cycles("ibex-maxperf"))
