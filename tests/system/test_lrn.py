"""Local response normalisation against Caffe's definition."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from figures import hold
from harness import crosscheck, infer, refused, write

SIZE, BETA, STEP = 5, 0.75, 2.0**-12


def descriptor(region, method, alpha, k=1):
    return write("net.prototxt", f"""
        default_precision {{ integer_bits: 4 fractional_bits: 12 }}
        layer {{ input_height: 12 input_width: 11 num_inputs: 13
                 lrn {{ local_size: {SIZE} alpha: {alpha} beta: {BETA} k: {k}
                        norm_region: {region} {method} }} }}""")


def mean_squares(x, region):
    window = (1, 1, 1, SIZE) if region == "ACROSS_CHANNELS" else (1, SIZE, SIZE, 1)
    padded = np.pad(x**2, [(size // 2,) * 2 for size in window])
    return sliding_window_view(padded, window).mean((4, 5, 6, 7))


def inputs():
    """Of every size up to the format's largest."""
    x = np.random.default_rng(0).uniform(-8, 8, (6, 12, 11, 13))
    x = np.floor(x * 2.0**-np.arange(6).reshape(-1, 1, 1, 1) / STEP) * STEP
    np.save("in.npy", x)
    return x


def truncated_series(t, degree):
    terms = np.cumprod([1] + [(-BETA - power) / (power + 1) for power in range(degree)])
    return np.polyval(terms[::-1], t)


def largest_error(region, degree, largest):
    """In steps. t is alpha / k * the mean square, and `largest` is the most that these inputs make
    of it. A degree of 0 stands for the table."""
    x = inputs()
    squares = mean_squares(x, region)
    k = 2
    method = f"approx_method: BINOMIAL approx_degree: {degree}" if degree else "approx_method: LUT"
    net = descriptor(region, method, largest * k / squares.max(), k)
    accelerator, core = (infer(net, "--input", "in.npy", "--backend", b) for b in ("dla", "cpu"))
    assert np.array_equal(accelerator.outputs, core.outputs)
    assert accelerator.report["layers"][0]["unit"] == "dla"

    t = largest * squares / squares.max()
    caffe = x * (k * (1 + t))**-BETA
    error = np.abs(accelerator.outputs - caffe)
    if degree:
        assert np.abs(accelerator.outputs - x * k**-BETA * truncated_series(t, degree)).max() < (
            0.51 * STEP)
    else:
        assert (error < 0.51 * STEP + np.abs(caffe) / 2500).all()
    return error.max() / STEP


@pytest.mark.figures
@pytest.mark.parametrize("largest", [0.01, 0.1, 0.5, 100])
def test_the_error_of_each_method(largest):
    cells = []
    for degree in (1, 2, 4, 8, 0):
        if degree != 0 and largest > 1:
            cells.append("")  # The series does not converge.
            continue
        error = max(largest_error(region, degree, largest)
                    for region in ("ACROSS_CHANNELS", "WITHIN_CHANNEL"))
        cells.append(f"{error:.1f}" if error < 100 else round(error))
    hold("docs/arithmetic.md", f"| {largest} |" + " {} |" * 5, *cells)


@pytest.mark.parametrize("backend", ["dla", "cpu"])
def test_a_sum_beyond_the_series_counts_as_a_saturation(backend):
    beyond = np.count_nonzero(mean_squares(inputs(), "ACROSS_CHANNELS") / 16 > 1)
    net = descriptor("ACROSS_CHANNELS", "approx_degree: 2", 1 / 16)
    report = infer(net, "--input", "in.npy", "--backend", backend).report
    assert report["layers"][0]["saturations"] == beyond > 0


@pytest.mark.parametrize("region, method", [("ACROSS_CHANNELS", "approx_degree: 6"),
                                            ("WITHIN_CHANNEL", "approx_method: LUT")])
def test_the_rtl_is_the_same(region, method):
    inputs()
    crosscheck(descriptor(region, method, 0.01), "--input", "in.npy", "--rtl", "dla",
               "--tolerance", 0, "--layer-tolerance", 0)


def test_impossible_values():
    for arguments, cause in [(("approx_degree: 17", 1), "approx_degree is 17, but must be from 1"),
                             (("", -1), "alpha is -1"), (("", 1, 0), "k is 0")]:
        assert f"lrn0: {cause}" in refused("infer", descriptor("WITHIN_CHANNEL", *arguments),
                                           "--random-input")
