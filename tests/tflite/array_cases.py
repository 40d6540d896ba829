"""Operators that move elements, and arithmetic on shapes, for families.py."""

from tflite_models import INT32, Kind


def slices(m):
    x = m.input(m.kind(), (1, 6, 5, 4))
    m.result("SLICE", [x, [0, 1, 2, 0], [1, 3, -1, 2]])
    for begin, end, step, masks in (
            ([0, -1, 1, 0], [1, -9, 99, 4], [1, -2, 2, 3], {}),
            ([0, 2, -1], [0, 0, 0], [1, 1, 1], dict(begin_mask=1, end_mask=3, shrink_axis_mask=4)),
            ([0, 0, 1], [0, 0, 3], [1, 1, 1], dict(ellipsis_mask=1, new_axis_mask=2)),
            ([0, 1, 2, 1], [1, 2, 2, 2], [1, 1, 1, 1], dict(offset=True))):
        m.result("STRIDED_SLICE", [x, begin, end, step], StridedSlice=masks)
    m.result("SPLIT", [1, x], [x.kind] * 2, Split=dict(num_splits=2))
    m.result("SPLIT_V", [x, [1, -1], -2], [x.kind] * 2, SplitV=dict(num_splits=2))
    m.result("UNPACK", [x], [x.kind] * 4, Unpack=dict(num=4, axis=-1))
    m.result("REVERSE_V2", [x, [2]])
    m.result("GATHER", [x, [[4, 0], [1, 1]]], Gather=dict(axis=2))
    m.result("GATHER", [x, [[3, 1]]], Gather=dict(axis=1, batch_dims=1))
    m.result("GATHER_ND", [x, [[0, 5, 1], [0, 2, 4]]])
    words = m.bounded_input(INT32, (1, 7), (0, 8))
    m.result("GATHER", [m.random(x.kind, (9, 3)), words], Gather={})
    if m.type != "int16":
        m.result("EMBEDDING_LOOKUP", [m.add("RESHAPE", [words, [7]]), m.random(x.kind, (9, 3))],
                 x.kind)


def joins(m):
    x = m.input(m.kind(), (1, 4, 6, 4))
    y = m.input(m.kind() if m.type == "uint8" else x.kind, (1, 4, 6, 4))
    m.result("CONCATENATION", [x, y, m.random(x.kind, (1, 4, 1, 4))], Concatenation=dict(axis=-2))
    five = m.result("PACK", [x, m.add("REVERSE_V2", [x, [1]])], Pack=dict(values_count=2, axis=3))
    m.result("TRANSPOSE", [five, [4, 2, 0, 3, 1]])
    m.result("PAD", [five, [[0, 0], [1, 0], [0, 2], [1, 1], [0, 1]]])
    if m.type != "int16":
        m.result("TILE", [x, [1, 2, 1, 2]])
        m.result("MUL", [five, m.random(m.kind(1), (4, 1, 2, 1))], Mul={})
    pads = [[0, 0], [2, 1], [1, 3], [0, 0]]
    m.result("PADV2", [x, pads, m.random(x.kind, ())])
    for mode in ("REFLECT", "SYMMETRIC"):
        m.result("MIRROR_PAD", [x, pads], MirrorPad=dict(mode=mode))
    m.result("BROADCAST_TO", [x, [2, 4, 6, 4]])
    m.result("SQUEEZE", [m.add("EXPAND_DIMS", [x, -1])], Squeeze=dict(squeeze_dims=[0]))
    # A move copies elements, whatever format its output states.
    m.result("RESHAPE", [x], m.kind(), Reshape=dict(new_shape=[-1, 8]))
    if m.type in ("int8", "float32"):
        m.result("DYNAMIC_UPDATE_SLICE", [x, m.random(x.kind, (1, 2, 3, 4)), [0, 1, 5, 0]])


def images(m):
    x = m.input(m.kind(), (2, 4, 6, 4))
    for size, mode in (([9, 7], {}), ([7, 13], dict(align_corners=True)),
                       ([8, 5], dict(half_pixel_centers=True))):
        m.result("RESIZE_BILINEAR", [x, size], ResizeBilinear=mode)
        m.result("RESIZE_NEAREST_NEIGHBOR", [x, size], ResizeNearestNeighbor=mode)
    window = dict(padding="SAME", stride_w=2, stride_h=1, filter_width=2, filter_height=3)
    m.result("AVERAGE_POOL_2D", [x], Pool2D=window)
    m.result("MAX_POOL_2D", [x], Pool2D=dict(window, fused_activation_function="RELU_N1_TO_1"))
    batch = m.result("SPACE_TO_BATCH_ND", [x, [3, 2], [[1, 1], [0, 2]]])
    m.result("BATCH_TO_SPACE_ND", [batch, [2, 3], [[0, 1], [2, 1]]])
    if m.type != "int16":
        m.result("DEPTH_TO_SPACE", [x], DepthToSpace=dict(block_size=2))
        m.result("SPACE_TO_DEPTH", [x], SpaceToDepth=dict(block_size=2))
    if m.is_real:
        m.result("L2_POOL_2D", [x], Pool2D=window)


def shapes(m):
    x = m.input(m.kind(), (1, 4, 6, 2))
    shape = m.add("SHAPE", [x], INT32, Shape=dict(out_type="INT32"))
    sides = m.add("STRIDED_SLICE", [shape, [1], [3], [1]], StridedSlice={})
    real_sides = m.add("CAST", [sides], Kind("float32"))
    larger = m.add("MUL", [real_sides, m.constant(1.4, real_sides.kind)], Mul={})
    m.result("RESIZE_NEAREST_NEIGHBOR", [x, m.add("CAST", [larger], INT32)],
             ResizeNearestNeighbor={})
    area = m.add("REDUCE_PROD", [sides, [0]], Reducer={})
    third = m.add("FLOOR_DIV", [m.add("ADD", [area, 2], Add={}), 3])
    rows = m.add("PACK", [third, -1], Pack=dict(values_count=2))
    nothing = m.add("SLICE", [shape, [0], [0]])
    m.result("RESHAPE", [x, m.add("CONCATENATION", [nothing, rows], Concatenation={})])
    places = m.add("RANGE", [m.add("RANK", [x], INT32), 0, -2])
    m.result("GATHER", [x, places], Gather=dict(axis=2))
    both = m.add("BROADCAST_ARGS", [shape, [3, 1, 1, 1]])
    m.result("MAXIMUM", [x, m.add("FILL", [both, m.random(x.kind, ())], x.kind)])
    words = m.bounded_input(INT32, (1, 5), (0, 3))
    m.result("ONE_HOT", [words, 4, 7, -2], OneHot=dict(axis=-1))
    m.result("DIV", [m.add("SUB", [m.add("ZEROS_LIKE", [words]), words], Sub={}), 2], Div={})


CASES = {slices: "int8 int16 float32", joins: "int8 uint8 int16 float32",
         images: "int8 uint8 int16 float32", shapes: "int8"}
