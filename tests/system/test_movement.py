"""Moves on the DMA engine, and kernels that work on slices."""

import copy

import numpy as np
import pytest

from figures import hold
from kernel_cases import random_case, some_format, some_shape
from kernel_job import (BAD_CONFIG, NO_ROOM, OK, SHAPE_MISMATCH, Format, Job, Tensor,
                        window_config)


def move_config(*fields):
    return np.array([np.pad(field, (0, 4 - len(field))) for field in fields], "<u4").tobytes()


@pytest.mark.parametrize("blocking", [True, False])
def test_moves_crop_stride_and_pad(blocking):
    job, expected = Job(int(blocking)), []
    rng = job.rng
    for _ in range(60):
        form = [Format("int32"), some_format(job, "fx16"), some_format(job, "sa8")][rng.integers(3)]
        shape = some_shape(job) + rng.integers(4)
        memories = rng.choice(["near", "far"], 2)
        source = Tensor(job, form, shape, gaps=rng.choice(["none", "all"]), memory=memories[0])
        offset = rng.integers(shape) * rng.integers(2)
        size, step = rng.integers(shape - offset + 1), rng.integers(3, size=len(shape))
        pads = rng.integers(3, size=(2, len(shape))) * rng.integers(2)
        taken = tuple(slice(first, first + count if count else None, every or 1)
                      for first, count, every in zip(offset, size, step))
        values = np.pad(source.values[taken], pads.T, constant_values=form.zero)
        target = Tensor(job, form, values.shape, memory=memories[1])
        job.call("rvdla_mov_tensor" if blocking else "rvdla_mov_start", source,
                 move_config(offset, size, step, *pads), target)
        expected.append((target, values))
    job.call("rvdla_mov_wait")
    job.run()
    assert {call.status for call in job.calls} == {OK}
    assert all(np.array_equal(target.result(), values) for target, values in expected)
    assert job.wrote_only_results()


def test_a_started_move_leaves_the_core_free_and_a_bad_one_is_refused():
    job = Job()
    source, target = (Tensor(job, Format("fx16"), [50, 400], memory=memory)
                      for memory in ("far", "near"))
    start, busy, wait = (job.call("rvdla_mov_start", source, 0, target), job.call("rvdla_mov_busy"),
                         job.call("rvdla_mov_wait"))
    beyond = job.call("rvdla_mov_start", source, move_config([60], [0], [0], [0], [0]), target)
    cropped = job.call("rvdla_mov_start", source, move_config([1], [0], [0], [0], [0]), target)
    job.run()
    assert busy.status == 1 and start.cycles < wait.cycles / 5
    assert (beyond.status, cropped.status) == (BAD_CONFIG, SHAPE_MISMATCH)


def sliced(job, name, arguments, out, buffer, rows, double_buffered):
    x, *constants, config, _ = arguments
    kernel = f"rvdla_krn_{name}"
    function = ["convolve_band", [kernel, *constants]] if constants else [kernel, 0]
    return job.call("rvdla_mov_sliced", x, config,
                    [*function, buffer.data, buffer.shape[0], rows, double_buffered], out)


def new_buffer(job, size):
    return Tensor(job, Format("sa8", 0, 1), [size], gaps="none")


@pytest.mark.parametrize("name", ["conv2d_nhwc_fx16", "group_conv2d_nhwc_sa8_xdot",
                                  "depthwise_conv2d_nhwc_sa8", "maxpool_nhwc_fx16",
                                  "avepool_nhwc_sa8"])
def test_sliced_and_whole_results_are_identical(name):
    job, pairs = Job(2), []
    buffer = new_buffer(job, 100000)
    for _ in range(20):
        arguments, _ = random_case(job, name, memory="far")
        whole = arguments[-1]
        job.call(f"rvdla_krn_{name}", *arguments)
        for double_buffered in (False, True):
            out = Tensor(job, whole.form, whole.shape, memory="far")
            sliced(job, name, arguments, out, buffer, job.rng.integers(4), double_buffered)
            pairs.append((whole, out))
    cramped = sliced(job, name, arguments, out, new_buffer(job, 4), 0, True)
    job.run()
    assert {call.status for call in job.calls[:-1]} == {OK} and cramped.status == NO_ROOM
    assert all(np.array_equal(whole.result(), out.result()) for whole, out in pairs)
    buffer.result()
    assert job.wrote_only_results()


def test_a_slice_is_a_view_whose_result_lands_in_place():
    job = Job()
    x = Tensor(job, Format("fx16"), [4, 6, 5])
    view = Tensor(job, Format("int32"), [14], gaps="none")
    job.call("rvdla_hlp_slice", view.data, x, 1, 2, 3)  # A record is returned through a0.
    job.call("rvdla_krn_relu_fx16", view.data, view.data)
    job.run()
    expected = copy.copy(x.values)
    expected[:, 2:5] = np.maximum(expected[:, 2:5], 0)
    assert np.array_equal(x.result(), expected)


@pytest.mark.figures
def test_double_buffering_hides_moves_that_take_as_long_as_the_computation():
    job = Job()
    form = Format("sa8", 0, 1)
    x, out = (Tensor(job, form, [64, 32, depth], gaps="none", memory="far") for depth in (32, 8))
    constants = [Tensor(job, form, [8, 1, 1, 32], gaps="none"),
                 Tensor(job, Format("int32"), [8], 0),
                 Tensor(job, Format("int32"), [1, 2], [2**30, -9], "none")]
    config, name = window_config(x.shape, (1, 1)), "conv2d_nhwc_sa8_xdot"
    near = [Tensor(job, form, far.shape, gaps="none") for far in (x, out)]
    moves = [job.call("rvdla_mov_tensor", x, 0, near[0]),
             job.call("rvdla_mov_tensor", near[1], 0, out)]
    computation = job.call(f"rvdla_krn_{name}", near[0], *constants, config, near[1])
    buffer = new_buffer(job, 16384)
    single, double = (sliced(job, name, [x, *constants, config, out], out, buffer, 0, both)
                      for both in (False, True))
    # As slow as a serial flash.
    job.run("core.profile=ibex-maxperf", "external_memory.bytes_per_cycle=1", "bus.burst_bytes=16",
            "external_memory.latency_cycles=88")
    assert {call.status for call in job.calls} == {OK}
    assert sum(move.cycles for move in moves) == pytest.approx(computation.cycles, rel=0.15)
    assert double.cycles <= 0.65 * single.cycles
    hold("docs/kernels.md", "needs {} of the cycles", f"{double.cycles / single.cycles:.2f}")
