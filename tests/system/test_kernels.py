"""Every kernel of the library, on the simulated core."""

import copy
import itertools
import re
import struct
import zlib

import numpy as np
import pytest

import fixed_point as fp
from harness import ROOT
from kernel_cases import random_case, some_format
from kernel_job import (BAD_CONFIG, BAD_FORMAT, BAD_TENSOR, OK, SHAPE_MISMATCH, Format, Job, Tensor,
                        window_config)

KERNELS = re.findall(r"rvdla_krn_(\w+)", (ROOT / "firmware/kernels/kernels.h").read_text())


@pytest.mark.parametrize("name", KERNELS)
def test_exact_bits_and_distance_from_floating_point(name):
    job = Job(zlib.crc32(name.encode()))
    cases = [random_case(job, name) for _ in range(25)]
    calls = [job.call(f"rvdla_krn_{name}", *arguments) for arguments, _ in cases]
    job.run()
    for index, (call, (_, results)) in enumerate(zip(calls, cases)):
        assert call.status == OK, index
        for expected in results:
            form, got = expected.tensor.form, expected.tensor.result()
            bounds = expected.bounds or form.limits
            assert (got == np.clip(expected.steps + form.zero, *bounds)).all(), index
            real = np.clip(expected.real / form.step + form.zero, *bounds)
            assert np.abs(got - real).max() <= expected.tolerance + 1e-9, index
    assert job.wrote_only_results()


@pytest.mark.parametrize("name", KERNELS)
def test_a_bad_argument_gets_a_status_and_nothing_is_written(name):
    job = Job(1)
    arguments, _ = random_case(job, name)
    expected = []

    def expect(statuses, index, argument):
        changed = [*arguments[:index], argument, *arguments[index + 1:]]
        expected.append((statuses, job.call(f"rvdla_krn_{name}", *changed)))

    for index, argument in enumerate(arguments):
        expect({BAD_CONFIG if isinstance(argument, bytes) else BAD_TENSOR}, index, 0)
        if not isinstance(argument, Tensor):
            continue
        other = Format("fx16") if argument.form.kind == "int32" else Format("int32")
        for field, value in [("data", 0), ("form", other), ("shape", (0, *argument.shape[1:]))]:
            changed = copy.copy(argument)
            setattr(changed, field, value)
            expect({BAD_TENSOR}, index, changed)
        if "argmax" not in name and not (index == len(arguments) - 1 and "eltwise" in name
                                         or "convert" in name and index == 2):
            changed = copy.copy(argument)
            changed.shape = (argument.shape[0] + 50, *argument.shape[1:])
            expect({SHAPE_MISMATCH}, index, changed)
    job.run()
    assert [call.status in statuses for statuses, call in expected] == [True] * len(expected)
    assert job.wrote_only_results()


@pytest.mark.parametrize("kind", ["fx16", "sa8"])
def test_a_move_between_any_two_views(kind):
    """With strides that are negative, zero or out of order, and runs of each alignment."""
    job = Job(2)
    rng, form, moves = job.rng, some_format(job, kind), []

    def some_view(shape):
        rank = len(shape)
        order = rng.permutation(rank) if rng.random() < 0.3 else np.arange(rank)
        steps, margins = rng.choice([1, 1, 1, 1, 2, -1], rank), rng.choice([0, 0, 1, 4], rank)
        whole = Tensor(job, form, (shape * abs(steps) + margins)[order], gaps="none")
        part = whole.transposed(*np.argsort(order))[tuple(slice(at, None) for at in margins)]
        return part[tuple(slice(None, None, step) for step in steps)]

    for _ in range(200):
        shape = rng.integers(1, 4, rng.integers(1, 5))
        shape[-1] = rng.choice([1, 2, 3, 4, 12, 33, 36])
        source = some_view(np.where(rng.random(len(shape)) < 0.25, 1, shape))
        if rng.random() < 0.5:
            source = source.seen_as(lambda array: np.broadcast_to(array, shape))
        moves.append((source, some_view(shape)))
        job.call(f"rvdla_krn_convert_{kind}", source, struct.pack("<2h", *form.limits),
                 moves[-1][1])
    job.run()
    assert {call.status for call in job.calls} == {OK}
    for index, (source, destination) in enumerate(moves):
        assert (destination.result() == source.values).all(), index
    assert job.wrote_only_results()


@pytest.mark.parametrize("name", [name for name in KERNELS
                                  if re.match("eltwise|convert|leaky|prelu|softmax", name)])
def test_formats_that_are_too_far_apart_for_the_quick_loops(name, monkeypatch):
    def any_format(job, kind, *_):
        scale = 2**job.rng.uniform(-24, 8)
        return some_format(job, kind, (-8, 28), (scale, scale))

    monkeypatch.setattr("kernel_cases.some_format", any_format)
    job = Job(3)
    cases = [random_case(job, name) for _ in range(25)]
    calls = [job.call(f"rvdla_krn_{name}", *arguments) for arguments, _ in cases]
    job.run()
    for index, (call, (_, [expected])) in enumerate(zip(calls, cases)):
        form = expected.tensor.form
        wanted = np.clip(expected.steps + form.zero, *(expected.bounds or form.limits))
        assert call.status == OK and (expected.tensor.result() == wanted).all(), index


@pytest.mark.parametrize("name, terms", [("fx16", 70000), ("fx16_xdot", 700)])
def test_the_largest_products_in_a_sum_that_is_made_in_pieces(name, terms):
    job = Job()
    x = Tensor(job, Format("fx16", 15), [4, terms], [[-32768], [32767], [-32513], [255]])
    weights = Tensor(job, Format("fx16", 15), [4, terms], [[-32768], [32767], [-1], [32512]])
    bias, out = Tensor(job, Format("int32", 30), [4]), Tensor(job, Format("fx16", -2), [4, 4])
    call = job.call(f"rvdla_krn_fully_connected_{name}", x, weights, bias,
                    struct.pack("<2h", *out.form.limits), out)
    job.run()
    assert call.status == OK
    assert (out.result() == fp.halves_up(x.values @ weights.values.T + bias.values, 32)).all()


def test_formats_and_configurations_that_make_no_sense():
    job = Job()
    x, other = (Tensor(job, Format("sa8", 0, scale), [4, 4, 2]) for scale in (1, 2))
    calls = [job.call("rvdla_krn_maxpool_nhwc_sa8", x, window_config(x.shape, (1, 1)), other),
             job.call("rvdla_krn_maxpool_nhwc_sa8", x, window_config(x.shape, (1, 1), (0, 1)), x),
             job.call("rvdla_krn_convert_sa8", x, struct.pack("<2h", 0, 200), x),
             job.call("rvdla_krn_permute_sa8", x, bytes([0, 0, 2, 0]), x),
             job.call("rvdla_krn_softmax_sa8", x, struct.pack("<f", np.nan), x),
             job.call("rvdla_krn_relu_sa8", Tensor(job, Format("sa8", 0, -1), x.shape), x)]
    job.run()
    assert [call.status for call in calls] == [BAD_FORMAT, *[BAD_CONFIG] * 4, BAD_TENSOR]


def test_saturations_are_counted_but_a_relus_zeros_are_not():
    job = Job()
    x = Tensor(job, Format("fx16", 0), [5], [-20000, -5, 5, 20000, 30000])
    out = Tensor(job, Format("fx16", 1), [5])
    calls = [job.call("rvdla_krn_convert_fx16", x, struct.pack("<2h", low, 32767), out)
             for low in (-32768, 0)]
    job.run()
    assert [call.saturations for call in calls] == [3, 2]


def test_a_float_convolution_rounds_each_product_and_each_sum():
    job = Job(4)
    rng, cases = job.rng, []

    def real_tensor(values):
        return Tensor(job, Format("f32"), values.shape, values.astype("<f4").view("<i4"), "none")

    def some_reals(shape, octaves, bits):
        """Short mantissas make halves and exact cancellations common."""
        mantissas = rng.integers(-2**bits, 2**bits, shape) / 2**bits
        return np.ldexp(mantissas, rng.integers(-octaves, octaves + 1, shape)).astype("<f4")

    for octaves, bits in itertools.product((0, 3, 20, 45, 80), (1, 12, 13, 24)):
        x, weights = (some_reals((count, 2, 2, 5), octaves, bits) for count in (1, 64))
        weights[0, 0, 0, 0], x[0, 0, 0, 0] = np.inf, 0
        out = real_tensor(np.zeros((1, 1, 64)))
        job.call("rvdla_krn_conv2d_nhwc_f32", real_tensor(x[0]), real_tensor(weights),
                 real_tensor(np.zeros(64)), window_config((2, 2), (2, 2)), out)
        with np.errstate(all="ignore"):
            cases.append((out, (x * weights).reshape(64, -1).cumsum(1, np.float32)[:, -1]))
    job.run()
    assert {call.status for call in job.calls} == {OK}
    for out, sums in cases:
        np.testing.assert_array_equal(out.result().astype("<i4").view("<f4").ravel(), sums)
