"""Random calls of each kernel. A case gives its arguments, and what each result should be."""

import itertools
import math
import struct
from dataclasses import dataclass

import numpy as np

import fixed_point as fp
from kernel_job import Format, Tensor, window_config


@dataclass
class Expected:
    tensor: Tensor
    steps: np.ndarray  # Exact, before the zero point and the bounds.
    real: np.ndarray   # In floating point.
    tolerance: float   # In steps.
    bounds: tuple = None


def some_format(job, kind, bits=(8, 13), scales=(0.02, 0.08)):
    if kind == "fx16":
        return Format(kind, int(job.rng.integers(*bits)))
    return Format(kind, 0, job.rng.uniform(*scales), int(job.rng.integers(-128, 128)))


def some_bounds(job, form):
    low, high = form.limits
    return [(low, high), (form.zero, high), (low // 3, high // 2)][job.rng.integers(3)]


def some_shape(job):
    shape = job.rng.integers(1, 6, job.rng.integers(1, 5))
    shape[-2:] += job.rng.choice([0, 0, 8])  # Long rows have loops of their own.
    return shape


def narrowed(job, shape):
    return np.where(job.rng.random(len(shape)) < 0.3, 1, shape)


def some_window(job, pads_inside=False, dilated=True, usual=False):
    """Returns the input's and output's sizes, and the window."""
    rng = job.rng
    kernel, stride = rng.integers(1, 5, 2), rng.integers(1, 4, 2)
    dilation = rng.integers(1, 3 if dilated else 2, 2)
    before, after = rng.integers(0, kernel if pads_inside else 3, (2, 2))
    more = rng.integers(0, 7, 2)
    if usual:  # 3 x 3, on an image that may be higher or wider than a tile.
        kernel[:], dilation[1], stride[1] = 3, 1, rng.integers(1, 3)
        before, after = rng.integers(0, 2, (2, 2))
        more += [(0, 0), (20, 0), (0, 100)][rng.integers(3)]
    reach = (kernel - 1) * dilation + 1
    size = reach + more
    window = dict(kernel=kernel, stride=stride, dilation=dilation, before=before, after=after)
    return size, (size + before + after - reach) // stride + 1, window


def taps(size, out_size, kernel, stride, dilation, before, after):
    """Each output pixel, tap and input pixel that meet."""
    for out, tap in itertools.product(np.ndindex(*out_size), np.ndindex(*kernel)):
        place = out * stride + tap * dilation - before
        if (place >= 0).all() and (place < size).all():
            yield out, tap, tuple(place)


def with_weights(job, kind, x, shape, out_shape, sum_up):
    """Returns the constant operands of a convolution, and its result."""
    rng, outputs = job.rng, shape[0]
    form = some_format(job, kind, (13, 17))
    if kind == "sa8" and rng.random() < 0.8:
        form = Format(kind, 0, form.scale)
    weights = Tensor(job, form, shape, form.limits[0] if rng.random() < 0.1 else None)
    bias = Tensor(job, Format("int32", x.form.bits + form.bits), [outputs],
                  rng.integers(-9999, 9999, outputs))
    sums = sum_up(x.centred, weights.centred) + bias.values
    out = Tensor(job, some_format(job, kind, (3, 9)), out_shape)
    bounds = some_bounds(job, out.form)
    if kind == "fx16":
        return [weights, bias], Expected(out, fp.halves_up(sums, bias.form.bits - out.form.bits),
                                         sums * bias.form.step, 0.5, bounds)
    factors = 2.0**rng.uniform(-12, -7, rng.choice([1, outputs]))
    scales = Tensor(job, Format("int32"), [len(factors), 2], list(map(fp.scale_of, factors)),
                    "none")
    return [weights, bias, scales], Expected(out, fp.rescale(sums, *scales.values.T),
                                             sums * factors * out.form.step, 0.51, bounds)


def convolution(job, kind, name, **where):
    rng = job.rng
    size, out_size, window = some_window(job, pads_inside=bool(where),
                                         usual="depthwise" in name and rng.random() < 0.5)
    groups = int(rng.integers(1, 11 if "depthwise" in name else 4 if "group" in name else 2))
    inputs = 1 if "depthwise" in name else int(rng.integers(1, 22))
    outputs = int(rng.choice([1, 1, 3] if "depthwise" in name else [1, 4, 7, 12, 37]))
    pairs = list(taps(size, out_size, **window))
    if "transpose" in name:
        size, out_size = out_size, size
        window["after"] = ((size - 1) * window["stride"] - window["before"] - out_size
                           + (window["kernel"] - 1) * window["dilation"] + 1)
        out_size, window["after"] = (out_size + np.minimum(window["after"], 0),
                                     np.maximum(window["after"], 0))
        pairs = [(out, tap, place) for place, tap, out in pairs]
    form = some_format(job, kind)
    x = Tensor(job, form, [*size, groups * inputs], form.limits[0] if rng.random() < 0.2 else None,
               **where)

    def sum_up(image, weights):
        sums = np.zeros((*out_size, groups * outputs), np.int64)
        for out, (ky, kx), place in pairs:
            terms = image[place].reshape(groups, inputs).repeat(outputs, 0)
            sums[out] += (terms * weights[:, ky, kx]).sum(1)
        return sums

    constants, result = with_weights(job, kind, x, [groups * outputs, *window["kernel"], inputs],
                                     [*out_size, groups * outputs], sum_up)
    config = window_config(size, **window, bounds=result.bounds)
    return [x, *constants, config, result.tensor], [result]


def fully_connected(job, kind, _):
    rows, inputs, outputs = job.rng.integers(1, [5, 200, 40])
    x = Tensor(job, some_format(job, kind), [rows, inputs])
    constants, result = with_weights(job, kind, x, [outputs, inputs], [rows, outputs],
                                     lambda a, b: a @ b.T)
    return [x, *constants, struct.pack("<2h", *result.bounds), result.tensor], [result]


def matmul(job, kind, _):
    rows, inputs, outputs = job.rng.integers(1, [4, 40, 20])
    a, b = (Tensor(job, Format(kind), [count, inputs]) for count in (rows, outputs))
    out = Tensor(job, Format("int32"), [rows, outputs])
    wrapped = (a.values @ b.values.T).astype(np.int32)
    return [a, b, out], [Expected(out, wrapped, wrapped, 0)]


def pooling(job, kind, name, **where):
    size, out_size, window = some_window(job, pads_inside=True, dilated=False)
    x = Tensor(job, some_format(job, kind), [*size, job.rng.integers(1, 9)], **where)
    out = Tensor(job, x.form, [*out_size, x.shape[2]])
    values = np.zeros(out.shape)
    for pixel, group in itertools.groupby(taps(size, out_size, **window), lambda tap: tap[0]):
        values[pixel] = (np.max if "max" in name else np.mean)([x.values[t[2]] for t in group], 0)
    bounds = some_bounds(job, x.form)
    rounded = np.sign(values) * np.floor(np.abs(values) + 0.5)
    return [x, window_config(size, **window, bounds=bounds), out], [
        Expected(out, rounded - x.form.zero, (values - x.form.zero) * x.form.step, 0.5, bounds)]


def argmax(job, kind, _):
    shape = some_shape(job)
    x = Tensor(job, some_format(job, kind), shape, job.rng.integers(-30, -20, shape), "all")
    out = Tensor(job, Format("int32"), [1])
    return [x, out.data], [Expected(out, x.values.argmax(), x.real.argmax(), 0)]


def permute(job, kind, _):
    x = Tensor(job, some_format(job, kind), some_shape(job), gaps="all")
    order = job.rng.permutation(len(x.shape))
    out = Tensor(job, x.form, np.take(x.shape, order), gaps="all")
    return [x, struct.pack("4B", *order, *[0] * (4 - len(order))), out], [
        Expected(out, x.centred.transpose(order), x.real.transpose(order), 0)]


def lrn(job, kind, _):
    """With a polynomial of its own. The compiler's are held to Caffe in test_descriptors.py."""
    side, span = [(1, 5), (3, 1), (1, 1), (3, 2)][job.rng.integers(4)]
    x = Tensor(job, some_format(job, kind), job.rng.integers(1, 7, 3))
    out = Tensor(job, x.form, x.shape)
    terms = Tensor(job, Format("int32"), [4], job.rng.integers(-2**25, 2**25, 4))
    squares = np.pad(x.values**2, [(side // 2,) * 2] * 2 + [((span - 1) // 2, span // 2)])
    sums = np.lib.stride_tricks.sliding_window_view(squares, (side, side, span)).sum((3, 4, 5))
    sums = np.minimum(sums, 2**32)
    factor = 0
    for term in terms.values:
        factor = (factor * (sums >> 8) >> 24) + term
    pads = {"before": (side // 2,) * 2, "after": (side // 2,) * 2}
    config = struct.pack("<Q2H4B", 2**32, 4, span, 3, 0, 32, 26) + window_config(
        x.shape, (side, side), **pads, bounds=x.form.limits)
    return [x, terms, config, out], [
        Expected(out, fp.halves_up(factor * x.values, 26),
                 np.polyval(terms.values / 2**26, sums / 2**32) * x.real, 0.51)]


def rectifier(job, kind, name):
    shape = some_shape(job)
    x = Tensor(job, some_format(job, kind), shape, gaps="all")
    form = some_format(job, job.rng.choice(["fx16", "sa8"]) if "convert" in name else kind)
    out = Tensor(job, x.form if job.rng.random() < 0.3 else form, shape, gaps="all")
    steps = fp.rescale(x.centred, *fp.scale_between(x.form, out.form))
    slope, negative, bounds, more = 1, steps, (out.form.zero, out.form.limits[1]), []
    if "convert" in name:
        bounds = some_bounds(job, out.form)
        more = [struct.pack("<2h", *bounds)]
    elif "relu6" in name:
        bounds = (bounds[0], min(bounds[1], bounds[0] + math.floor(6 / out.form.step + 0.5)))
    elif "leaky" in name:
        slope, bounds = float(np.float32(job.rng.uniform(-1, 1))), None
        negative = fp.rescale(x.centred, *fp.scale_of(x.form.step * slope / out.form.step))
        more = [struct.pack("<f", slope)]
    elif "prelu" in name:
        more = [Tensor(job, some_format(job, kind, (14, 17), (0.002, 0.008)), narrowed(job, shape),
                       gaps="all")]
        slope, bounds = more[0].real, None
        negative = fp.rescale(x.centred * more[0].centred,
                              *fp.scale_of_product(x.form, more[0].form, out.form))
    return [x, *more, out], [Expected(out, np.where(x.centred < 0, negative, steps),
                                      np.where(x.centred < 0, slope, 1) * x.real, 0.76, bounds)]


def unit_format(job, kind):
    usual = Format(kind, 15) if kind == "fx16" else Format(kind, 0, 1 / 128)
    return usual if job.rng.random() < 0.5 else some_format(job, kind, (8, 16), (0.004, 0.02))


def real_sigmoid(x):
    return 0.5 + 0.5 * np.tanh(x / 2)


def squasher(job, kind, name):
    shape = some_shape(job) if job.rng.random() < 0.8 else [2, 150]
    x = Tensor(job, some_format(job, kind, (9, 15)), shape, gaps="all")
    out = Tensor(job, unit_format(job, kind), shape, gaps="all")
    more, extra_bits = [], 0
    if "softmax" in name:
        gain = float(np.float32(job.rng.uniform(0.2, 2)))
        more = [struct.pack("<f", gain)]
        below = x.values - x.values.max(-1, keepdims=True)
        powers = fp.exp(fp.rescale(below, *fp.scale_of(gain * x.form.step * 2**26)))
        total = fp.halves_away(powers, 12).sum(-1, keepdims=True)
        extra_bits = np.log2(total).astype(int) - 19
        inverse = fp.one_over_one_plus((total << 12 >> extra_bits) - 2**31)
        unit, real = fp.each(fp.times)(inverse, powers), np.exp(gain * x.form.step * below)
        real /= real.sum(-1, keepdims=True)
    elif "l2" in name:
        def divide(value, total):
            shift = (64 - total.bit_length()) // 2
            inverse = 2**62 // math.isqrt(total << 2 * shift) if total else 0
            return fp.saturate(fp.halves_up(value * inverse << shift, 31))

        total = (x.centred**2).sum(-1, keepdims=True)
        unit, real = fp.each(divide)(x.centred, total), x.centred / np.sqrt(np.maximum(total, 1))
    else:
        argument = fp.rescale(x.centred, *fp.scale_of(x.form.step * 2**26))
        unit, real = ((fp.tanh(argument), np.tanh(x.real)) if "tanh" in name else
                      (fp.sigmoid(argument), real_sigmoid(x.real)))
    return [x, *more, out], [Expected(out, fp.from_unit(unit, out.form, extra_bits), real, 0.8)]


def eltwise(job, kind, name):
    shape = some_shape(job)
    a, b = (Tensor(job, some_format(job, kind), narrowed(job, shape), gaps="all") for _ in "ab")
    out = Tensor(job, some_format(job, kind, (4, 12), (0.02, 0.5)), shape, gaps="all")
    function = dict(add=np.add, sub=np.subtract, mul=np.multiply, min=np.minimum,
                    max=np.maximum)[name.split("_")[1]]
    if function is np.multiply:
        steps = fp.rescale(a.centred * b.centred, *fp.scale_of_product(a.form, b.form, out.form))
    elif function in (np.minimum, np.maximum):
        steps = function(*(fp.rescale(x.centred, *fp.scale_between(x.form, out.form))
                           for x in (a, b)))
    else:
        largest = max(a.form.step, b.form.step)
        headroom, common = (14, largest) if kind == "fx16" else (20, 2 * largest)

        def scale(factor):
            return (fp.TOP, int(math.log2(factor))) if kind == "fx16" else fp.scale_of(factor)

        total = function(*(fp.rescale(x.centred << headroom, *scale(x.form.step / common))
                           for x in (a, b)))
        steps = fp.rescale(total, *scale(common / out.form.step / 2**headroom))
    bounds = some_bounds(job, out.form)
    return [a, b, struct.pack("<2h", *bounds), out], [
        Expected(out, steps, function(a.real, b.real), 0.76, bounds)]


def recurrent(job, kind, name):
    """Each step of the reference in floating point starts from the exact state before it."""
    rng = job.rng
    length, inputs, units = rng.integers(1, [4, 9, 7])
    gates = {"rnn": 1, "gru": 3, "lstm": 4}[name.split("_")[0]]
    activation, backwards = int(rng.integers(4)) if gates == 1 else 2, int(rng.integers(2))
    x = Tensor(job, some_format(job, kind, (13, 16), (0.005, 0.02)), [length, inputs])
    form = Format(kind, 12) if kind == "fx16" else Format(kind, 0, rng.uniform(0.008, 0.01), 3)
    state = Tensor(job, form, [units], rng.uniform(-1, 1, units) / 1.1 // form.step)
    out = Tensor(job, form, [length, units])
    memory = Tensor(job, Format("fx16", 13), [units], rng.integers(-9999, 9999, units))
    operands = []
    for vector in (x, out):
        weights = Tensor(job, some_format(job, kind, (15, 17), (0.002, 0.005)),
                         [gates * units, vector.shape[1]])
        operands += [weights, Tensor(job, Format("int32", vector.form.bits + weights.form.bits),
                                     [gates * units], rng.integers(-9999, 9999, gates * units))]

    def project(vector, vector_form, weights, bias):
        sums, step = weights.centred @ vector + bias.values, vector_form.step * weights.form.step
        exact = (fp.halves_up(sums, bias.form.bits - 16) if kind == "fx16" else
                 fp.rescale(sums, *fp.scale_of(step * 2**16)))
        return exact.reshape(gates, -1), (sums * step).reshape(gates, -1)

    times = fp.each(fp.times)
    steps, reals = np.zeros(out.shape, np.int64), np.zeros(out.shape)
    last, cell, real_cell = state.centred, memory.values, None
    for time in range(length)[::-1 if backwards else 1]:
        a, real_a = project(x.centred[time], x.form, *operands[:2])
        b, real_b = project(last, form, *operands[2:])
        opened, real_opened = fp.sigmoid(a + b << 10), real_sigmoid(real_a + real_b)
        squashed, real_squashed = fp.tanh(a + b << 10), np.tanh(real_a + real_b)
        if gates == 4:
            real_cell = real_opened[1] * cell / 2**13 + real_opened[0] * real_squashed[2]
            cell = fp.halves_up(opened[1] * cell + (times(opened[0], squashed[2]) << 13), 31)
            unit, real = times(opened[3], fp.tanh(cell << 13)), real_opened[3] * np.tanh(real_cell)
        elif gates == 3:
            old = np.clip(2 * fp.rescale(last, *fp.scale_of(form.step * 2**30)), -2**31, fp.TOP)
            fresh = fp.tanh(a[2] + times(opened[0], b[2]) << 10)
            unit = times(fp.TOP - opened[1], fresh) + times(opened[1], old)
            real = ((1 - real_opened[1]) * np.tanh(real_a[2] + real_opened[0] * real_b[2])
                    + real_opened[1] * np.clip(last * form.step, -1, 1))
        else:
            unit, real = (squashed, real_squashed) if activation == 2 else (opened, real_opened)
        steps[time], reals[time] = fp.from_unit(unit, form), real
        if activation < 2:
            floor = 0 if activation == 1 else -np.inf
            steps[time] = fp.rescale(np.maximum(a + b, floor),
                                     *fp.scale_between(Format("fx16", 16), form))
            reals[time] = np.maximum(real_a + real_b, floor)
        last = np.clip(steps[time] + form.zero, *form.limits) - form.zero
    results = [Expected(memory, cell, real_cell, 0.8)] * (gates == 4)
    results.append(Expected(out, steps, reals, 0.9))
    return [x, state, operands, struct.pack("<2I", backwards, activation),
            *(result.tensor for result in results)], results


# By the first of these that is in a kernel's name.
CASES = {"conv2d": convolution, "fully_connected": fully_connected, "matmul": matmul,
         "pool": pooling, "argmax": argmax, "permute": permute, "lrn": lrn, "relu": rectifier,
         "convert": rectifier, "eltwise": eltwise, "cell": recurrent, "sigm": squasher,
         "tanh": squasher, "softmax": squasher, "l2_normalize": squasher}


def random_case(job, name, **where):
    kind = next(kind for kind in ("fx16", "sa8", "int32") if kind in name)
    return next(case for part, case in CASES.items() if part in name)(job, kind, name, **where)
