"""Operators on single elements, pairs and rows, for families.py."""

from tflite_models import BOOL, INT32, INT64, REAL, Kind

SHAPE = (1, 2, 4, 16)
RELU = dict(fused_activation_function="RELU")


def functions(m):
    x, positive = m.input(m.kind(), SHAPE), m.positive_input(SHAPE)
    narrow = m.type != "int16"
    for name in ["RELU", "RELU6"] + ["RELU_N1_TO_1", "HARD_SWISH"] * narrow:
        m.result(name, [x], m.kind())
    m.result("LOGISTIC", [x], m.fixed(1 / 256, -128))
    m.result("TANH", [x], m.fixed(1 / 128, 0))
    for slope in (0.2, -1.3):
        m.result("LEAKY_RELU", [x], m.kind(), LeakyRelu=dict(alpha=slope))
    if narrow:
        m.result("PRELU", [x, m.random(m.kind(1), (1, 1, 16))], m.kind())
        for approximate in (False, True):
            m.result("GELU", [x], m.kind(), Gelu=dict(approximate=approximate))
    if m.type != "uint8":
        m.result("ABS", [x], m.kind())
        m.result("EXP", [x], m.kind(40))
        m.result("LOG", [positive], m.kind())
        m.result("RSQRT", [positive], m.kind())
    if m.is_real:
        for name in ("SQRT", "SQUARE", "NEG", "SIN", "COS"):
            m.result(name, [positive])


def arithmetic(m):
    a, b = m.input(m.kind(), SHAPE), m.input(m.kind(), SHAPE)
    row = m.random(m.kind(), [16])
    for other in (b, row):
        m.result("ADD", [a, other], m.kind(6), Add=dict(RELU, pot_scale_int16=False))
        m.result("SUB", [other, a], m.kind(6), Sub=dict(pot_scale_int16=False))
        m.result("MUL", [a, other], m.kind(12), Mul=RELU)
        if m.type in ("int8", "float32"):
            m.result("SQUARED_DIFFERENCE", [a, other], m.kind(40))
    for name in ("MINIMUM", "MAXIMUM"):
        m.result(name, [a, m.random(a.kind, [16])])
    positive = m.positive_input(SHAPE)
    if m.type in ("uint8", "float32"):
        # The reference shifts by more than 31 bits where a quotient is below half a step.
        sizes = m.rng.uniform(1, 2.4, SHAPE) * m.rng.choice([-1, 1], SHAPE)
        elements = sizes if m.is_real else sizes / a.kind.scale + a.kind.zero
        m.result("DIV", [m.constant(elements, a.kind), positive], m.kind(10), Div={})
    if m.is_real:
        m.result("POW", [positive, m.constant(1.5, REAL)])
        m.result("ADD_N", [a, b, positive])
    if m.type == "int16":
        coarse, fine = Kind("int16", 2**-12), Kind("int16", 2**-15)
        m.result("ADD", [m.input(coarse, SHAPE), m.random(fine, SHAPE)], Add={})


def logic(m):
    a, b = m.input(m.kind(), SHAPE), m.input(m.kind(), SHAPE)
    tests = [m.result(name, [a, b], BOOL) for name in
             ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")]
    m.result("LOGICAL_AND", tests[1:3])
    m.result("LOGICAL_OR", [tests[0], m.add("LOGICAL_NOT", [tests[2]])])
    m.result("REDUCE_ANY", [tests[0], [2]], Reducer={})
    m.result("REDUCE_ALL", [tests[1], [3]], Reducer={})
    m.result("SELECT", [tests[2], a, m.random(a.kind, SHAPE)], a.kind)
    m.result("SELECT_V2", [tests[4], m.random(a.kind, [16]), a], a.kind)


def conversions(m):
    x = m.input(m.kind(), SHAPE)
    real = m.result("DEQUANTIZE", [x], REAL)
    for element_type in ("int8", "uint8", "int16"):
        m.result("QUANTIZE", [real], m.kind(3, element_type))
        if element_type == "int8" or (m.type, element_type) in (("int8", "uint8"), (m.type,) * 2):
            m.result("QUANTIZE", [x], m.kind(3, element_type))
    if m.type == "int16":
        m.result("QUANTIZE", [x], Kind("int32", 3e-5))
    for kind in (REAL, INT32, BOOL, Kind("int8" if m.type == "uint8" else "uint8")):
        m.result("CAST", [x], kind)
    m.result("CAST", [real], INT32)
    m.result("FLOOR", [real])
    for name in ("FLOOR_DIV", "FLOOR_MOD"):
        m.result(name, [real, m.constant(-0.75, REAL)])


def ordinary(m):
    """The reference kernels lack most of these, and leave the last channel out of the window of
    LOCAL_RESPONSE_NORMALIZATION. The ordinary kernels give the results."""
    x = m.input(m.kind(), SHAPE)
    m.result("ELU", [x], m.kind())
    real = m.add("DEQUANTIZE", [x], REAL)
    m.result("RELU_0_TO_1", [x], m.kind())
    for name in ("ELU", "CEIL", "ROUND", "SIGN"):
        m.result(name, [real])
    m.result("LOCAL_RESPONSE_NORMALIZATION", [real],
             LocalResponseNormalization=dict(radius=1, bias=2, alpha=0.02, beta=0.75))
    m.result("ATAN2", [real, m.random(REAL, SHAPE)])


def float_parts(m):
    """What lies between a DEQUANTIZE and a QUANTIZE is not rounded as integers would be."""
    a, b = (m.add("DEQUANTIZE", [m.input(m.kind(), SHAPE)], REAL) for _ in range(2))
    window = dict(padding="VALID", stride_w=1, stride_h=1)
    weights = m.random(REAL, (4, 1, 3, 16), (-0.2, 0.2))
    for part in (m.add("ADD", [a, b], Add={}), m.add("NEG", [a]),
                 m.add("CONV_2D", [a, weights, m.random(REAL, [4])], Conv2D=window),
                 m.add("AVERAGE_POOL_2D", [b], Pool2D=dict(window, filter_width=3,
                                                           filter_height=1)),
                 m.add("SOFTMAX", [b], Softmax=dict(beta=0.5))):
        m.result("QUANTIZE", [part], m.kind(3))


def reductions(m):
    x = m.input(m.kind(), (2, 3, 5, 6))
    for axes, keep_dims in (([1, 2], True), ([-1], False), ([0, 2], False)):
        reducer = dict(keep_dims=keep_dims)
        m.result("MEAN", [x, axes], m.kind(2), Reducer=reducer)
        m.result("REDUCE_MAX", [x, axes], Reducer=reducer)
        m.result("REDUCE_MIN", [x, axes], Reducer=reducer)
        # The reference's sum of int8 takes the elements for uint8, and so is of no use.
        if m.type in ("uint8", "float32"):
            m.result("SUM", [x, axes], m.kind(20), Reducer=reducer)
    m.result("SOFTMAX", [x], m.fixed(1 / 256, -128), Softmax=dict(beta=1.5))
    if m.type != "int16":
        m.result("LOG_SOFTMAX", [x], m.fixed(1 / 16, 127))
        m.result("L2_NORMALIZATION", [x], m.fixed(1 / 128, 0), L2Norm={})
    if m.type in ("int8", "uint8"):
        m.result("SOFTMAX", [x], Kind("int16", 2**-16, -32768), Softmax=dict(beta=1))
        m.result("ARG_MAX", [x, 3], INT64, ArgMax=dict(output_type="INT64"))
        m.result("ARG_MIN", [x, [1]], INT32, ArgMin=dict(output_type="INT32"))
    if m.is_real:
        m.result("REDUCE_PROD", [x, [0]], Reducer={})


CASES = {functions: "int8 uint8 int16 float32", arithmetic: "int8 uint8 int16 float32",
         logic: "int8 uint8", conversions: "int8 uint8 int16", ordinary: "int8",
         float_parts: "int8",
         reductions: "int8 uint8 int16 float32"}
