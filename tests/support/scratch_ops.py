"""One-op models for kernels that ask for working memory, with sizes chosen so that no two are alike by chance."""

from functools import partial

import numpy as np
from flatbuffers import flexbuffers

from scripts.support.builder import make_table, schema
from scripts.support.typed_ops import OneOp

F, Q8, Q16, U8 = "FLOAT32", "QINT8", "QINT16", "QUINT8"
_BIAS = {F: F, Q8: "INT32", U8: "INT32", Q16: "INT64"}

SCRATCH_MODELS = {}


def _models(op_types, *variants):
    def register(fill):
        def build(op_type, variant):
            draft = OneOp(op_type)
            fill(draft, *variant)
            return draft.model.build()

        for op_type in op_types.split():
            for variant in variants or [()]:
                SCRATCH_MODELS["-".join(map(str, (op_type, *variant)))] = partial(build, op_type, variant)

    return register


def _channel_scales(count):
    return np.linspace(0.1, 0.2, count)


@_models(
    "CONV_2D",
    *((kind, weights, 3, 1, 1) for kind, weights in ((F, F), (Q8, Q8), (U8, U8), (Q16, Q8), (Q8, "INT4"))),
    *((F, weights, *window) for weights in (F, Q8) for window in ((1, 1, 1), (1, 2, 1), (3, 1, 1))),
    *((F, weights, 3, 1, groups, True) for weights in (Q8, "INT4") for groups in (1, 2)),
)
def _(m, kind, weights, size, stride, groups, per_channel=False):
    scales = {"scale": _channel_scales(10)} if per_channel else {}
    inputs = [m.input((2, 9, 7, 6), kind), m.weights((10, size, size, 6 // groups), weights, **scales)]
    output = m.output((2, -(-9 // stride), -(-7 // stride), 10), kind)
    m.op([*inputs, m.bias(10, _BIAS[kind])], output, stride_h=stride, stride_w=stride)


@_models("CONV_2D", ("dilated",))
def _(m, _):
    inputs = [m.input((2, 9, 7, 6), F), m.weights((10, 1, 1, 6), F), m.bias(10, F)]
    m.op(inputs, m.output((2, 9, 7, 10), F), stride_h=1, stride_w=1, dilation_h_factor=2)


@_models("DEPTHWISE_CONV_2D", (F, F), (F, Q8), (Q8, Q8), (Q8, "INT4"))
def _(m, kind, weights):
    scales = {"scale": _channel_scales(6), "axis": 3} if kind == F else {}
    inputs = [m.input((2, 9, 7, 6), kind), m.weights((1, 3, 3, 6), weights, **scales), m.bias(6, _BIAS[kind])]
    m.op(inputs, m.output((2, 9, 7, 6), kind), stride_h=1, stride_w=1, depth_multiplier=1)


@_models("TRANSPOSE_CONV", (F, F, F), (F, Q8, F), (Q8, Q8, "INT32"), (Q16, Q8, "INT64"), (Q16, Q8, "INT16"))
def _(m, kind, weights, bias):
    inputs = [m.integers([2, 10, 14, 3]), m.weights((3, 2, 2, 6), weights), m.input((2, 5, 7, 6), kind)]
    m.op([*inputs, m.bias(3, bias)], m.output((2, 10, 14, 3), kind), stride_h=2, stride_w=2)


@_models("CONV_3D", (1,), (2,))
def _(m, size):
    inputs = [m.input((2, 3, 4, 5, 6), F), m.weights((size, 1, size, 6, 7), F)]
    m.op(inputs, m.output((2, 3, 4, 5, 7), F), stride_d=1, stride_h=1, stride_w=1)


@_models("CONV_3D_TRANSPOSE", (1,), (2,))
def _(m, dilation):
    inputs = [m.integers([2, 3, 4, 5, 7]), m.weights((2, 1, 2, 7, 6), F), m.input((2, 3, 4, 5, 6), F)]
    m.op(inputs, m.output((2, 3, 4, 5, 7), F), stride_d=1, stride_h=1, stride_w=1, dilation_d_factor=dilation)


@_models(
    "FULLY_CONNECTED",
    *((F, weights, 3, 36) for weights in (F, Q8, U8, "INT2")),
    *((F, "INT4", rows, depth) for rows, depth in ((1, 40), (3, 40), (5, 70), (5, 30))),
    (Q8, Q8, 3, 36),
    (Q8, "INT4", 3, 36),
)
def _(m, kind, weights, rows, depth):
    ones = np.ones((10, depth))
    matrix = m.graph.constant(ones, "INT2", scale=0.5) if weights == "INT2" else m.weights(ones.shape, weights)
    m.op([m.input((rows, depth), kind), matrix, -1], m.output((rows, 10), kind))


@_models("FULLY_CONNECTED", ("per-channel",))
def _(m, _):
    m.op([m.input((3, 36), Q8), m.weights((50, 36), Q8, scale=_channel_scales(50)), -1], m.output((3, 50), Q8))


@_models("FULLY_CONNECTED", ("blockwise", 1), ("blockwise", 5))
def _(m, _, rows):
    scales = m.graph.constant(np.ones((12, 2), np.float16))
    details = make_table("BlockwiseQuantization", scales=scales, zero_points=-1, block_size=32)
    quantization = make_table("QuantizationParameters")
    quantization.detailsType, quantization.details = schema.QuantizationDetails.BlockwiseQuantization, details
    matrix = m.graph.constant(np.ones((12, 64)), "INT4", quantization=quantization)
    m.op([m.input((rows, 64), F), matrix, -1], m.output((rows, 12), F))


def sparse_matrix(m, dtype, **details):
    """Five rows of two blocks of 16 columns, of which only the first is stored."""
    columns = make_table("DimensionMetadata", format="SPARSE_CSR")
    columns.arraySegmentsType = columns.arrayIndicesType = schema.SparseIndexVector.Int32Vector
    columns.arraySegments = make_table("Int32Vector", values=list(range(6)))
    columns.arrayIndices = make_table("Int32Vector", values=[0] * 5)
    levels = [make_table("DimensionMetadata", dense_size=5), columns, make_table("DimensionMetadata", dense_size=16)]
    sparsity = make_table("SparsityParameters", traversal_order=[0, 1, 2], block_map=[1], dim_metadata=levels)
    buffer = m.model.buffer(np.ones(80, dtype.lower()).tobytes())
    return m.graph.tensor((5, 32), dtype, buffer=buffer, sparsity=sparsity, **details)


@_models("FULLY_CONNECTED", ("sparse",))
def _(m, _):
    m.op([m.input((3, 32), F), sparse_matrix(m, "INT8", scale=0.5), -1], m.output((3, 5), F))


@_models("BATCH_MATMUL", *((a, b, c, t) for a, b in ((F, F), (F, Q8), (Q8, Q8)) for c, t in ((0, 0), (1, 0), (1, 1))))
def _(m, kind, right, constant, transposed):
    left = m.input((2, 11, 3) if transposed else (2, 3, 11), kind)
    other = (m.weights if constant else m.input)((2, 7, 11) if transposed else (2, 11, 7), right)
    m.op([left, other], m.output((2, 3, 7), kind), adj_x=bool(transposed), adj_y=bool(transposed))


@_models("REDUCE_ANY REDUCE_ALL", ("BOOL",))
def _(m, kind):
    m.op([m.input((3, 5, 7, 2, 2), kind), m.integers([0, 3])], m.output((5, 7, 2), kind))


@_models("MEAN SUM REDUCE_PROD REDUCE_MAX REDUCE_MIN", (F,), (Q8,), (Q16,), ("INT32",), ("INT64",), (F, "constant"))
def _(m, kind, constant=False):
    source = (m.weights if constant else m.input)((3, 5, 7, 2, 2), kind)
    m.op([source, m.integers([0, 3])], m.output((5, 7, 2), kind))


@_models("ADD_N", (F,), ("INT32",), (Q8,))
def _(m, kind):
    m.op([m.input((3, 11), kind) for _ in range(5)], m.output((3, 11), kind))


@_models("MIRROR_PAD")
def _(m):
    m.op([m.input((2, 2, 2, 2, 3), F), m.integers([[0, 0]] * 4 + [[1, 1]])], m.output((2, 2, 2, 2, 5), F))


@_models("RFFT2D", (1, 64), (32, 8))
def _(m, height, width):
    m.op([m.input((2, 5, 9), F), m.integers([height, width])], m.output((2, height, width // 2 + 1), "COMPLEX64"))


@_models("STABLEHLO_REDUCE_WINDOW")
def _(m):
    body = m.model.subgraph("body")
    operands, total = [body.input(()), body.input(())], body.tensor(())
    body.op("STABLEHLO_ADD", operands, [total])
    body.output(total)
    window = {"window_dimensions": (2, 2), "window_strides": (1, 1), "window_dilations": (1, 1)}
    options = {"base_dilations": (2, 1), "padding": (1, 2, 0, 1), "body_subgraph_index": 1, **window}
    m.op([m.input((5, 7), F), m.weights((), F)], m.output((11, 7), F), **options)


@_models("SVDF", (F, F, F), (F, Q8, Q8), (Q8, Q8, Q16))
def _(m, kind, features, times):
    inputs = [m.input((3, 7), kind), m.weights((22, 7), features), m.weights((22, 5), times), m.bias(11, _BIAS[kind])]
    state = m.state((3, 110), F if kind == F else times)
    m.op([*inputs, state], m.output((3, 11), kind), rank=2, fused_activation_function="RELU")


def _rnn(m, units, weights):
    return [
        m.weights((units, 7), weights),
        m.weights((units, units), weights),
        m.bias(units, F),
        m.state((3, units), F),
    ]


@_models("RNN UNIDIRECTIONAL_SEQUENCE_RNN", (F,), (Q8,))
def _(m, weights):
    steps = () if m.op_type == "RNN" else (5,)
    m.op([m.input((3, *steps, 7), F), *_rnn(m, 11, weights)], m.output((3, *steps, 11), F))


@_models("BIDIRECTIONAL_SEQUENCE_RNN", (F, False), (Q8, False), (Q8, True))
def _(m, weights, auxiliary):
    inputs = [m.input((5, 3, 7), F), *_rnn(m, 11, weights), *_rnn(m, 13, weights)]
    inputs += [m.input((5, 3, 2), F), m.weights((11, 2), Q8), m.weights((13, 2), Q8)] if auxiliary else [-1] * 3
    m.op(inputs, m.output((5, 3, 11), F), m.output((5, 3, 13), F), time_major=True)


def _lstm(m, units, outputs, kind, weights, coupled):
    def gates(make):
        return [-1 if coupled else make(), make(), make(), make()]

    matrices = gates(lambda: m.weights((units, 7), weights)) + gates(lambda: m.weights((units, outputs), weights))
    projection = -1 if outputs == units else m.weights((outputs, units), weights)
    return [*matrices, -1, -1, -1, *gates(lambda: m.bias(units, _BIAS[kind])), projection, -1]


def _lstm_states(m, units, outputs, kind):
    return [m.state((3, outputs), kind), m.state((3, units), F if kind == F else Q16, scale=2**-11)]


@_models(
    "LSTM UNIDIRECTIONAL_SEQUENCE_LSTM",
    *((F, weights, *form) for weights in (F, Q8) for form in ((11, False), (13, True))),
    (Q8, Q8, 11, False),
)
def _(m, kind, weights, outputs, coupled):
    steps = () if m.op_type == "LSTM" else (5,)
    inputs = [m.input((3, *steps, 7), kind), *_lstm(m, 11, outputs, kind, weights, coupled)]
    between = [m.graph.tensor((0,), "INT8", scale=0.25) for _ in range(5)] if kind == Q8 else None
    inputs += [*_lstm_states(m, 11, outputs, kind), *[-1] * 4]
    m.op(inputs, m.output((3, *steps, outputs), kind), intermediates=between, fused_activation_function="TANH")


@_models("LSTM", ("8x8",))
def _(m, _):
    inputs = [m.input((3, 7), Q8), *_lstm(m, 11, 11, Q8, Q8, False), m.state((3, 11), Q8)]
    inputs += [m.state((3, 11), Q16, scale=2**-15), *[-1] * 4]
    between = [m.graph.tensor((0,), "INT8", scale=0.25) for _ in range(12)]
    m.op(inputs, m.output((3, 11), Q8), intermediates=between, fused_activation_function="TANH")


@_models("LSTM", ("basic",))
def _(m, _):
    inputs = [m.input((3, 7), F), m.input((3, 11), F), m.weights((44, 18), F), m.bias(44, F), m.input((3, 11), F)]
    outputs = [m.output((3, size), F) for size in (11, 11, 18, 44)]
    m.op(inputs, *outputs, kernel_type="BASIC", fused_activation_function="TANH", op_version=2)


@_models("BIDIRECTIONAL_SEQUENCE_LSTM", (F, False, False), (Q8, False, False), (Q8, True, False), (Q8, False, True))
def _(m, weights, coupled, auxiliary):
    inputs = [m.input((3, 5, 7), F), *_lstm(m, 11, 13, F, weights, coupled), *_lstm(m, 11, 13, F, weights, False)]
    inputs += _lstm_states(m, 11, 13, F) + _lstm_states(m, 11, 13, F)
    extra = [m.input((3, 5, 7), F), *(m.weights((n, 7), Q8) for n in [11] * 8)] if auxiliary else [-1] * 9
    m.op(inputs + extra, m.output((3, 5, 13), F), m.output((3, 5, 13), F), time_major=False)


@_models("TFLite_Detection_PostProcess")
def _(m):
    options = {"max_detections": 3, "max_classes_per_detection": 1, "num_classes": 5}
    options |= dict.fromkeys(
        ("nms_score_threshold", "nms_iou_threshold", "y_scale", "x_scale", "h_scale", "w_scale"), 0.5
    )
    inputs = [m.input((1, 19, 4), F), m.input((1, 19, 6), F), m.weights((19, 4), F)]
    outputs = [m.output(shape, F) for shape in ((1, 3, 4), (1, 3), (1, 3), (1,))]
    m.graph.custom_op(m.op_type, inputs, outputs, bytes(flexbuffers.Dumps(options)))


def _signal(name, source, result, **options):
    @_models(name, (source[1],))
    def _(m, _):
        outputs = [m.output(*result), *([m.output((), "BOOL")] if name in ("SignalFramer", "SignalStacker") else [])]
        m.graph.custom_op(name, [m.input(*source)], outputs, bytes(flexbuffers.Dumps(options)))


for _dtype, _code in ((F, 0), ("INT32", 2), ("INT16", 7)):  # The options give the type by its code in the schema.
    _signal("SignalRfft", ((2, 100), _dtype), ((2, 130), _dtype), T=_code, fft_length=128)
    _signal("SignalIrfft", ((2, 130), _dtype), ((2, 128), _dtype), T=_code, fft_length=128)
_signal("SignalDelay", ((3, 50), "INT16"), ((3, 50), "INT16"), delay_length=70)
_signal("SignalFramer", ((3, 40), "INT16"), ((3, 2, 90), "INT16"), frame_size=90, frame_step=20, prefill=True)
_STACKING = {"num_channels": 40, "stacker_left_context": 2, "stacker_right_context": 1, "stacker_step": 1}
_signal("SignalStacker", ((40,), "INT16"), ((160,), "INT16"), **_STACKING)
_signal("SignalOverlapAdd", ((3, 2, 90), F), ((3, 40), F), T=0, frame_step=20)
