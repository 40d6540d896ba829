"""A small ONNX model of each kind, with an input and what NumPy makes of it. They are also what
tests damage, and what the fuzzer starts from."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from onnx import AttributeProto, TensorProto, helper

from onnx_models import Model, conv

MICROSOFT = dict(domain="com.microsoft")
INT4 = 22


@dataclass
class Example:
    model: Model
    x: np.ndarray
    outputs: dict  # The expected arrays, by name.
    is_float: bool = True

    def proto(self):
        return self.model.proto(list(self.outputs))


def start(*shape, **options):
    m = Model(list(shape), **options)
    return m, m.rng.uniform(-1, 1, shape).astype(np.float32)


def ints(*values):
    return np.array(values, np.int64)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def step(kind, x, h, c, w, r, b, p, clip):
    """The equations of ONNX's description of each cell."""
    def limited(sums):
        return np.clip(sums, -clip, clip)

    wb, rb = np.split(b, 2)
    from_x, from_h = x @ w.T + wb, h @ r.T + rb
    if kind == "RNN":
        return np.tanh(limited(from_x + from_h)), c
    if kind == "LSTM":
        (i, o, f, g), (pi, po, pf) = np.split(from_x + from_h, 4, 1), np.split(p, 3)
        c = sigmoid(limited(f + pf * c)) * c + sigmoid(limited(i + pi * c)) * np.tanh(limited(g))
        return sigmoid(limited(o + po * c)) * np.tanh(c), c
    z, reset, _ = np.split(sigmoid(limited(from_x + from_h)), 3, 1)
    last = slice(2 * h.shape[1], None)
    carried = (reset * h) @ r[last].T + rb[last] if kind == "GRU" else reset * from_h[:, last]
    return (1 - z) * np.tanh(limited(from_x[:, last] + carried)) + z * h, c


def recurrent(kind, units, lengths=(3, 3)):
    """With 16 units the steps are unrolled, and with 2 they are a loop."""
    m, x = start(3, 2, 4, opset=14)
    rows = units * {"RNN": 1, "LSTM": 4}.get(kind, 3)
    w, r = 4 * m.random(2, rows, 4), 4 * m.random(2, rows, units)
    b, p, h, c = m.random(2, 2 * rows), 4 * m.random(2, 3 * units), *4 * m.random(2, 2, 2, units)
    options = dict(hidden_size=units, direction="bidirectional", clip=0.75)
    if kind == "linear GRU":
        options["linear_before_reset"] = 1
    extra = [c.copy(), p] if kind == "LSTM" else []
    names = getattr(m, kind.split()[-1])("x", w, r, b, np.int32(lengths), h.copy(), *extra,
                                         outputs=3 if extra else 2, **options)
    y = np.zeros((3, 2, 2, units))
    for d, n in np.ndindex(2, 2):
        for t in range(lengths[n])[::1 - 2 * d]:
            h[d, n], c[d, n] = step(kind, x[t, [n]], h[d, [n]], c[d, [n]], w[d], r[d], b[d], p[d],
                                    0.75)
            y[t, d, n] = h[d, n]
    return Example(m, x, dict(zip(names, (y, h, c))))


def constant_if():
    m, x = start(1, 3, 4)
    taken, other = Model(None, prefix="a"), Model(None, prefix="b")
    has_three = m.Equal(m.Gather(m.Shape("x"), ints(1)), ints(3))
    y = m.If(has_three, then_branch=taken.graph([], [taken.Mul("x", np.float32(3))]),
             else_branch=other.graph([], [other.NoSuchOperator("x")]))
    return Example(m, x, {y: 3 * x})


def counted_loop():
    m, x = start(1, 4)
    body = Model(None, prefix="a")
    total = body.Add(body.Mul("sum", "x"), body.Cast("trip", to=TensorProto.FLOAT))
    names = m.Loop(np.int64(3), "", "x", outputs=2,
                   body=body.graph(["trip", "go", "sum"], ["go", total, total]))
    sums = [x * x, x**3 + 1, x**4 + x + 2]
    return Example(m, x, dict(zip(names, (sums[-1], np.stack(sums)))))


def local_functions():
    """One calls the other, passes its own attribute on, and leaves out an optional input."""
    def function(name, inputs, nodes, attribute):
        return helper.make_function("mine", name, inputs, ["y"], nodes,
                                    [helper.make_opsetid("", 13)], [attribute])

    def referring(node, name, to):
        node.attribute.add(name=name, ref_attr_name=to, type=AttributeProto.FLOAT)
        return node

    m, x = start(1, 8)
    m.opsets["mine"] = 1
    m.functions = [
        function("Inner", ["x", "top"], [
            referring(helper.make_node("LeakyRelu", ["x"], ["t"]), "alpha", "slope"),
            helper.make_node("Clip", ["t", "", "top"], ["y"])], "slope"),
        function("Outer", ["x"], [
            referring(helper.make_node("Inner", ["x"], ["t"], domain="mine"), "slope", "gain"),
            helper.make_node("Neg", ["t"], ["y"])], "gain")]
    y = m.Inner(m.Outer("x", domain="mine", gain=0.5), np.float32(0.25), domain="mine")
    t = -np.maximum(x, x / 2)
    return Example(m, x, {y: np.minimum(np.maximum(t, t / 100), 0.25)})


def shape_arithmetic():
    m, x = start(1, 6, 5, opset=15)
    size = m.Cast(m.ReduceProd(m.Shape("x", start=1)), to=TensorProto.FLOAT)
    rows = m.Cast(m.Floor(m.Sqrt(size)), to=TensorProto.INT64)
    wanted = m.Concat(rows, m.Neg(ints(1)), ints(), axis=0)
    flat = m.Reshape("x", m.Where(m.Less(wanted, ints(0)), m.Div(m.Size("x"), rows), wanted))
    odd = m.Range(np.int64(5), np.int64(0), np.int64(-2))
    return Example(m, x, {m.Gather(flat, odd, axis=1): x.reshape(5, 6)[:, ::-2]})


def six_dimensions():
    m, x = start(2, 3, 2, 3, 2, 3)
    other, order = m.random(2, 1, 2, 1, 2, 1), (5, 3, 1, 4, 2, 0)
    turned = m.Transpose(m.Add("x", other), perm=order)
    padded = m.Pad(m.Concat(turned, turned, axis=3), ints(*[0] * 4, 1, *[0] * 6, 1), mode="edge")
    y = np.concatenate([(x + other).transpose(order)] * 2, 3)
    y = np.pad(y, [(0, 0)] * 4 + [(1, 0), (0, 1)], "edge")
    return Example(m, x, {m.ReduceSum(padded, ints(0, 4), keepdims=0): y.sum((0, 4))})


def grouped_transposed_convolution():
    m, x = start(1, 4, 3, 4)
    w, bias = m.random(4, 3, 3, 2), m.random(6)
    y = m.ConvTranspose("x", w, bias, group=2, strides=(2, 3), dilations=(2, 1), pads=(1, 0, 2, 1),
                        output_padding=(1, 0))
    whole = np.zeros((1, 6, 10, 11))
    for c, i, j in np.ndindex(4, 3, 4):
        whole[0, c // 2 * 3:][:3, 2 * i:2 * i + 5:2, 3 * j:3 * j + 2] += x[0, c, i, j] * w[c]
    return Example(m, x, {y: whole[..., 1:-2, :-1] + bias[:, None, None]})


def resizing():
    m, x = start(1, 2, 3, 4, opset=18)
    nearest = m.Resize("x", "", np.float32([2]), axes=[3])
    y = m.Resize(nearest, "", "", ints(1, 2, 5, 8), mode="linear",
                 coordinate_transformation_mode="align_corners")
    rows = [np.interp(np.arange(5) / 2, range(3), unit) for unit in np.eye(3)]
    return Example(m, x, {y: np.einsum("ncyx,yo->ncox", x.repeat(2, 3), rows)})


def group_normalisation():
    m, x = start(2, 4, 3, 2, opset=21)
    gain, offset = m.random(2, 4, 1, 1)
    y = m.GroupNormalization("x", gain.ravel(), offset.ravel(), num_groups=2, epsilon=0.1)
    groups = x.reshape(2, 2, -1)
    groups = (groups - groups.mean(2, keepdims=True)) / np.sqrt(groups.var(2, keepdims=True) + 0.1)
    return Example(m, x, {y: groups.reshape(x.shape) * gain + offset})


def attention():
    m, x = start(2, 3, 4, opset=23)
    gain = 1 + m.random(4) / 4
    q = m.RMSNormalization("x", gain)
    y = m.Gelu(m.Einsum(q, "x", "x", equation="bqd,bkd,bke->bqe"), approximate="tanh")
    t = x * gain / np.sqrt((x * x).mean(2, keepdims=True) + 1e-5) @ x.transpose(0, 2, 1) @ x
    return Example(m, x, {y: t / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (t + 0.044715 * t**3)))})


def cache_and_best():
    m, x = start(3, 5)
    doubled = m.Mul(m.Slice("x", ints(0), ints(1)), np.float32(2))
    cache = m.ScatterND("x", ints([2]), doubled)
    y = np.stack([x[0], x[1], 2 * x[0]])
    values, places = m.TopK(cache, ints(2), outputs=2)
    return Example(m, x, {cache: y, values: -np.sort(-y)[:, :2], places: np.argsort(-y)[:, :2]})


def channel_shuffle():
    """As PyTorch writes it, on an image whose channels are innermost in memory."""
    m, x = start(1, 2, 3, 4)
    w = m.random(6, 2, 1, 1)
    groups = m.Transpose(m.Reshape(m.Conv("x", w), ints(2, 3, 12)), perm=(1, 0, 2))
    y = conv(x, w).reshape(2, 3, 12).transpose(1, 0, 2)
    return Example(m, x, {m.Reshape(groups, ints(3, 2, 2, 6)): y.reshape(3, 2, 2, 6),
                          m.Reshape(groups, ints(3, 8, 3)): y.reshape(3, 8, 3)})


def embedding():
    m, x = Model([1, 3], dtype=np.int64), ints([4, -1, 0])
    table = m.random(6, 4)
    return Example(m, x, {m.Gather(table, "x"): table[x]})


def float16_weights():
    """The tool that makes such models leaves their nodes out of order."""
    m, x = start(1, 2, 4, 4)
    w = m.random(3, 2, 3, 3).astype(np.float16)
    y = m.Cast(m.Conv(m.Cast("x", to=TensorProto.FLOAT16), w), to=TensorProto.FLOAT)
    m.nodes.reverse()
    return Example(m, x, {y: conv(x, w.astype(np.float32))})


def exact_integers():
    """Beyond what a float holds, and wrapping around as the narrower type does."""
    m = Model([1, 4], dtype=np.int32)
    x = np.int32([[2**24 - 1, -2**23 - 3, 7, 300]])
    large, y = m.Add(m.Mul("x", np.int32(101)), np.int32(2**25 + 1)), 101 * x + 2**25 + 1
    return Example(m, x, {m.Div(large, np.int32(3)): np.int32(np.fix(y / 3)),
                          m.Cast(large, to=TensorProto.UINT8): y.astype(np.uint8),
                          m.ReduceSum(large): y.sum(keepdims=True, dtype=np.int32)}, False)


def dynamically_quantised():
    m, x = start(1, 2, 4, 4)
    q, scale, zero = m.DynamicQuantizeLinear("x", outputs=3)
    w, matrix = m.rng.integers(0, 256, (4, 1, 2, 2)), m.rng.integers(-128, 128, (4, 3))
    sums = m.ConvInteger(q, np.uint8(w), zero, np.uint8(120), group=2, pads=(1, 0, 0, 1))
    products = m.MatMulInteger(q, np.int8(matrix), zero, np.int8([1, -2, 3]))
    step = (x.max() - x.min()) / np.float32(255)
    centred = np.int64(np.clip(np.rint(x / step) + np.rint(-x.min() / step), 0, 255)
                       - np.rint(-x.min() / step))
    reals = m.Mul(m.Cast(products, to=TensorProto.FLOAT), scale)
    return Example(m, x, {sums: np.int32(conv(centred, w - 120, pads=(1, 0, 0, 1), group=2)),
                          reals: centred @ (matrix - [1, -2, 3]) * step}, False)


def nibbles(values):
    values = np.uint8(values & 15)
    return values[..., 0::2] | values[..., 1::2] << 4


def blocks_of_four_bits():
    """The last block is short, and some scales are negative."""
    m, x = start(2, 10, opset=21)
    w, scales = m.rng.integers(-8, 8, (10, 4)), m.random(3, 4)
    packed = TensorProto(dims=w.shape, data_type=INT4, raw_data=nibbles(w).tobytes())
    y = m.MatMul("x", m.DequantizeLinear(packed, scales, axis=0, block_size=4))
    return Example(m, x, {y: x @ (w * scales.repeat(4, 0)[:10])})


def matmul_n_bits():
    m, x = start(2, 40)
    w, zeros = m.rng.integers(0, 16, (5, 3, 16)), m.rng.integers(0, 16, (5, 4))
    scales = m.random(5, 3)
    y = m.MatMulNBits("x", nibbles(w), scales.ravel(), nibbles(zeros).ravel(), K=40, N=5, bits=4,
                      block_size=16, **MICROSOFT)
    weights = ((w - zeros[:, :3, None]) * scales[..., None]).reshape(5, 48)[:, :40]
    return Example(m, x, {y: x @ weights.T})


def dynamic_lstm():
    m, x = start(2, 1, 3)
    w, r = (m.rng.integers(0, 256, (1, inputs, 8), np.uint8) for inputs in (3, 2))
    scales = m.rng.uniform(0.005, 0.01, (1, 8)).astype(np.float32)
    zeros = np.full((1, 8), 120, np.uint8)
    _, last = m.DynamicQuantizeLSTM("x", w, r, *[""] * 5, scales, zeros, scales, zeros, outputs=2,
                                    hidden_size=2, **MICROSOFT)
    h = c = np.zeros((1, 2))
    for row in x:
        h, c = step("LSTM", row, h, c, *(((each[0] - 120.0) * scales).T for each in (w, r)),
                    np.zeros(16), np.zeros(6), np.inf)
    return Example(m, x, {last: h[None]})


def integers_between_quantised_layers():
    """As ONNX Runtime's quantiser leaves them: padded and resized as integers, and then read with
    another scale, for each channel."""
    m, x = start(1, 2, 2, 2)
    q = m.QuantizeLinear("x", np.float32(0.01), np.uint8(110))
    padded = m.Pad(q, ints(0, 0, 1, 0, 0, 0, 0, 0), np.uint8(7))
    wide = m.Resize(padded, "", np.float32([1, 1, 1, 2]))
    y = np.rint(x / np.float32(0.01)) + 110
    y = np.pad(y, [(0, 0), (0, 0), (1, 0), (0, 0)], constant_values=7).repeat(2, 3)
    again = m.DequantizeLinear(wide, np.float32([2, 3]), np.uint8([4, 5]))
    return Example(m, x, {wide: np.uint8(y), again: (y - [[[4]], [[5]]]) * [[[2]], [[3]]]}, False)


EXAMPLES = {each.__name__: each for each in (
    constant_if, counted_loop, local_functions, shape_arithmetic, six_dimensions,
    grouped_transposed_convolution, resizing, group_normalisation, attention, cache_and_best,
    channel_shuffle, embedding, float16_weights, exact_integers, dynamically_quantised,
    blocks_of_four_bits, matmul_n_bits, dynamic_lstm, integers_between_quantised_layers)}
EXAMPLES.update({f"{kind} of {units}": partial(recurrent, kind, units)
                 for kind in ("RNN", "GRU", "linear GRU", "LSTM") for units in (2, 16)})
EXAMPLES["sequences of two lengths"] = partial(recurrent, "LSTM", 2, (3, 1))
