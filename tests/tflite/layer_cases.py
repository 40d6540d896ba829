"""Operators with weights, and the end of a detector, for families.py."""

from flatbuffers import flexbuffers

from tflite_models import REAL, Kind


def convolutions(m):
    x = m.input(m.kind(), (1, 5, 6, 4))

    def layer(shape, axis):
        weights = m.weights(shape, axis)
        return [weights, m.bias(x, weights, shape[axis])]

    window = dict(padding="SAME", stride_w=2, stride_h=1, fused_activation_function="RELU6")
    m.result("CONV_2D", [x, *layer((5, 3, 2, 4), 0)], m.kind(6), Conv2D=window)
    m.result("DEPTHWISE_CONV_2D", [x, *layer((1, 3, 3, 8), 3)], m.kind(6),
             DepthwiseConv2D=dict(window, depth_multiplier=2, dilation_h_factor=2))
    for padding, kernel, stride, sides in (("SAME", 3, 2, [10, 12]), ("SAME", 4, 2, [9, 11]),
                                           ("VALID", 3, 2, [11, 14]), ("VALID", 2, 3, [15, 17])):
        weights, bias = layer((3, kernel, kernel, 4), 0)
        m.result("TRANSPOSE_CONV", [[1, *sides, 3], weights, x, bias], m.kind(6),
                 TransposeConv=dict(padding=padding, stride_w=stride, stride_h=stride,
                                    fused_activation_function="RELU" if kernel == 4 else "NONE"))
    batch = m.add("SPACE_TO_BATCH_ND", [x, [2, 2], [[2, 3], [2, 2]]])
    sums = m.add("CONV_2D", [batch, *layer((3, 3, 3, 4), 0)], m.kind(8),
                 Conv2D=dict(padding="VALID", stride_w=1, stride_h=1))
    m.result("BATCH_TO_SPACE_ND", [sums, [2, 2], [[0, 1], [0, 0]]])


def products(m):
    x = m.input(m.kind(), (2, 3, 8))
    for axis, keep in ((None, True), (0, False)):
        weights = m.weights((5, 8), axis)
        m.result("FULLY_CONNECTED", [x, weights, m.bias(x, weights, 5)], m.kind(6),
                 FullyConnected=dict(keep_num_dims=keep, fused_activation_function="RELU"))
    m.result("FULLY_CONNECTED", [x, m.weights((4, 24)), None], m.kind(9), FullyConnected={})
    if m.type == "int8":
        weights = m.constant(m.rng.integers(-7, 8, (4, 8)), Kind("int4", 0.05))
        m.result("FULLY_CONNECTED", [x, weights, None], m.kind(6), FullyConnected={})
    if m.type != "uint8":
        y = m.input(m.kind(1), (3, 1, 4, 8))
        m.result("BATCH_MATMUL", [x, y], m.kind(9), BatchMatMul=dict(adj_y=True))
        m.result("BATCH_MATMUL", [x, m.random(m.kind(1), (3, 2))], m.kind(6),
                 BatchMatMul=dict(adj_x=True))


def small_weights(m):
    """Layers of reals whose weights are stored in 16 or 8 bits."""
    x = m.input(REAL, (1, 4, 4, 16))
    halves = m.add("DEQUANTIZE", [m.random(Kind("float16"), (3, 2, 2, 16), (-0.5, 0.5))], REAL)
    window = dict(padding="VALID", stride_w=1, stride_h=1)
    for weights in (halves, m.random(Kind("int8", [0.004, 0.002, 0.003]), (3, 2, 2, 16))):
        m.result("CONV_2D", [x, weights, m.random(REAL, [3])], Conv2D=window)
    m.result("CONV_2D", [x, m.random(Kind("int8", 0.004), (3, 2, 2, 16)), m.random(REAL, [3])],
             Conv2D=window)
    planes = m.random(Kind("int8", [0.004, 0.002] * 8, 0, 3), (1, 2, 2, 16))
    m.result("DEPTHWISE_CONV_2D", [x, planes, m.random(REAL, [16])],
             DepthwiseConv2D=dict(window, depth_multiplier=1))
    for asymmetric in (False, True):
        rounding = dict(asymmetric_quantize_inputs=asymmetric)
        m.result("FULLY_CONNECTED", [x, m.random(Kind("int8", 0.004), (20, 64)), None],
                 FullyConnected=rounding)
        m.result("BATCH_MATMUL", [x, m.random(Kind("int8", 0.004), (16, 3))], BatchMatMul=rounding)


def detections(m):
    anchors = m.rng.uniform([0.2, 0.2, 0.2, 0.2], [0.8, 0.8, 0.5, 0.5], (40, 4))
    inputs = [m.input(m.kind(2), (1, 40, 4)), m.input(m.fixed(1 / 256, -128), (1, 40, 4)),
              m.constant(anchors * 255, Kind("uint8", 1 / 255))]
    for regular in (False, True):
        options = dict(max_detections=6, max_classes_per_detection=1, detections_per_class=3,
                       use_regular_nms=regular, nms_score_threshold=0.3, nms_iou_threshold=0.2,
                       num_classes=3, y_scale=10.0, x_scale=9.0, h_scale=5.0, w_scale=4.0)
        m.result("TFLite_Detection_PostProcess", inputs, [REAL] * 4,
                 fields=dict(custom_options=list(flexbuffers.Dumps(options))))


CASES = {convolutions: "int8 uint8 int16 float32", products: "int8 uint8 int16 float32",
         small_weights: "float32", detections: "uint8"}
