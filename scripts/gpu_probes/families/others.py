"""One use of each remaining builtin op, to see that neither delegate has learnt it."""

from collections.abc import Iterator
from typing import Any

from scripts.gpu_probes.expression import Probe, Value, const, ints, multi, op, probe, x
from scripts.gpu_probes.families.layers import pool, weights
from scripts.gpu_probes.families.samples import IMAGE

_STABLEHLO_UNARY = ("ABS", "CBRT", "COSINE", "EXPONENTIAL", "FLOOR", "LOG", "LOGISTIC", "NEGATE", "RSQRT", "TANH")
_STABLEHLO_BINARY = ("ADD", "DIVIDE", "MAXIMUM", "MINIMUM", "MULTIPLY", "POWER", "REMAINDER", "SUBTRACT")


def probes() -> Iterator[Probe]:
    for values in (_plain(), _indexing(), _recurrent(), _stablehlo()):
        yield from map(probe, values)


def _plain() -> Iterator[Value]:
    image, volume = x(IMAGE), x((1, 3, 4, 5, 6))
    yield from (op(name, image) for name in ("L2_NORMALIZATION", "LOG_SOFTMAX", "ZEROS_LIKE"))
    yield pool("L2_POOL_2D", image)
    yield op("LOCAL_RESPONSE_NORMALIZATION", image, radius=1, bias=1.0, alpha=1.0, beta=0.5)
    yield op("FAKE_QUANT", image, min=-1.0, max=1.0, num_bits=8)
    yield op("SQUEEZE", image, out=IMAGE[1:])
    yield op("EXPAND_DIMS", x((5, 6)), ints(0), out=(1, 5, 6))
    for shape in ((6,), (1, 6), (5, 1), (1, 5, 6), (1, 1, 5, 6), (1, 4, 5, 1)):
        yield op("BROADCAST_TO", x(shape), ints(IMAGE), out=IMAGE, version=2)
    yield op("SHAPE", image, out=(4,), kind="i32", out_type="INT32")
    yield op("RANK", image, out=(), kind="i32")
    yield op("FILL", ints(IMAGE), x(()), out=IMAGE, kind="f32")
    yield op("RANGE", ints(0), ints(6), ints(1), out=(6,))
    yield op("ARG_MIN", image, ints(3), out=IMAGE[:3], kind="i32", output_type="INT32")
    yield op("BUCKETIZE", image, kind="i32", boundaries=(0.5,))
    yield op("RANDOM_UNIFORM", ints(IMAGE), out=IMAGE, kind="f32", seed=1, seed2=1)
    yield op("RANDOM_STANDARD_NORMAL", ints(IMAGE), out=IMAGE, kind="f32", seed=1, seed2=1)
    yield op("MULTINOMIAL", x((1, 6)), ints(2), out=(1, 2), kind="i32", seed=1, seed2=1)
    yield op("BROADCAST_ARGS", ints((1, 6)), ints((5, 1)))
    strides: dict[str, Any] = {f"stride_{axis}": 1 for axis in "dhw"}
    yield op("CONV_3D", volume, weights((1, 1, 1, 6, 6)), out=volume.shape, **strides)
    yield op(
        "CONV_3D_TRANSPOSE",
        ints(volume.shape),
        weights((1, 1, 1, 6, 6)),
        volume,
        out=volume.shape,
        kind="f32",
        **strides,
    )
    spectrum = op("RFFT2D", x((4, 8)), ints((4, 8)), out=(4, 5), kind="c64")
    yield from (op(name, spectrum, kind="f32") for name in ("REAL", "IMAG", "COMPLEX_ABS"))


def _indexing() -> Iterator[Value]:
    rows, ids = x((3, 6)), ints((0, 0, 1))
    yield op("GATHER_ND", rows, ints([[1], [0]]), out=(2, 6))
    yield op("GATHER_ND", const((3, 6)), x((2, 1), "i32"), out=(2, 6))
    yield op("SCATTER_ND", ints([[1], [0], [3]]), rows, ints((4, 6)), out=(4, 6), kind="f32")
    yield op("SPARSE_TO_DENSE", ints((0, 2)), ints([4]), x((2,)), x(()), out=(4,), kind="f32")
    yield op("SPACE_TO_BATCH_ND", x((1, 4, 4, 6)), ints((2, 2)), ints([[0, 0]] * 2), out=(4, 2, 2, 6))
    yield op("BATCH_TO_SPACE_ND", x((4, 2, 2, 6)), ints((2, 2)), ints([[0, 0]] * 2), out=(1, 4, 4, 6))
    yield op("MATRIX_DIAG", rows, out=(3, 6, 6))
    yield op("MATRIX_SET_DIAG", x((3, 3)), x((3,)))
    yield op("REVERSE_SEQUENCE", rows, ints((1, 2, 3)), out=(3, 6), seq_dim=1, batch_dim=0)
    yield op("SEGMENT_SUM", rows, ids, out=(2, 6))
    yield from (op(f"UNSORTED_SEGMENT_{how}", rows, ids, ints(2), out=(2, 6)) for how in ("SUM", "PROD", "MAX", "MIN"))
    yield op("DILATE", rows, ints((1, 2)), const(()), out=(3, 11))
    yield op("WHERE", x((6,), "bool"), out=(1, 1), kind="i64")
    yield multi("UNIQUE", x((6,)), outs=[((6,), "f32"), ((6,), "i32")], idx_out_type="INT32")[0]
    boxes = (x((6, 4)), x((6,)), ints(3), const(()), const(()))
    yield multi("NON_MAX_SUPPRESSION_V4", *boxes, outs=[((3,), "i32"), ((), "i32")])[0]
    yield multi("NON_MAX_SUPPRESSION_V5", *boxes, const(()), outs=[((3,), "i32"), ((3,), "f32"), ((), "i32")])[0]
    yield multi("HASHTABLE_LOOKUP", x((2,), "i32"), ints((0, 1, 2)), rows, outs=[((2, 6), "f32"), ((2,), "u8")])[0]


def _recurrent() -> Iterator[Value]:
    def state(batch: int = 1) -> Value:
        return x((batch, 4), is_variable=True)

    def lstm(name: str, data: Value, activation: str) -> Value:
        gates = [weights((4, width)) for width in (6, 4) for _ in range(4)]
        biases = [const((4,)) for _ in range(4)]
        states = (state(data.shape[0]), state(data.shape[0]))
        operands = (data, *gates, *[None] * 3, *biases, None, None, *states, *[None] * 4)
        return op(name, *operands, out=(*data.shape[:-1], 4), fused_activation_function=activation)

    for activation in ("TANH", "RELU"):
        yield lstm("LSTM", x((1, 6)), activation)
    yield lstm("LSTM", x((3, 6)), "TANH")
    yield lstm("UNIDIRECTIONAL_SEQUENCE_LSTM", x((1, 5, 6)), "TANH")
    cell = (weights((4, 6)), weights((4, 4)), const((4,)), state())
    yield op("RNN", x((1, 6)), *cell, out=(1, 4))
    yield op("UNIDIRECTIONAL_SEQUENCE_RNN", x((1, 5, 6)), *cell, out=(1, 5, 4))
    yield op("SVDF", x((1, 6)), weights((2, 6)), weights((2, 2)), const((2,)), state(), out=(1, 2), rank=1)
    for activation, clip in (("TANH", 0.0), ("RELU", 0.0), ("TANH", 1.0)):
        operands = (x((1, 4)), x((1, 4)), weights((16, 8)), const((16,)), x((1, 4)))
        outs = [((1, width), "f32") for width in (4, 4, 8, 16)]
        options = {"kernel_type": "BASIC", "fused_activation_function": activation}
        yield multi("LSTM", *operands, outs=outs, version=2, cell_clip=clip, **options)[0]


def _stablehlo() -> Iterator[Value]:
    yield from (op(f"STABLEHLO_{name}", x(IMAGE)) for name in _STABLEHLO_UNARY)
    yield from (op(f"STABLEHLO_{name}", x(IMAGE), x(IMAGE)) for name in _STABLEHLO_BINARY)
    yield from (op(f"STABLEHLO_{name}", x(IMAGE, "i32"), x(IMAGE, "i32")) for name in ("AND", "OR", "SHIFT_LEFT"))
    yield op("STABLEHLO_CLAMP", x(IMAGE), x(IMAGE), x(IMAGE))
    yield op("STABLEHLO_BROADCAST_IN_DIM", x((6,)), ints([3]), out=IMAGE, broadcast_dimensions=(3,))
    edges: dict[str, Any] = {"edge_padding_low": (0, 1), "edge_padding_high": (0, 1)}
    yield op("STABLEHLO_PAD", x((3, 6)), const(()), out=(3, 8), interior_padding=(0, 0), **edges)
