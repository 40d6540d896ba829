"""Every kernel of the library, on the simulated core."""

import copy
import re
import struct
import zlib

import numpy as np
import pytest

from harness import ROOT
from kernel_cases import random_case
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
