"""Constants and options at the edges of float32, which the delegates may write into a shader's text."""

from collections.abc import Iterator

import numpy as np

from scripts.gpu_probes.expression import Probe, Shape, Value, const, ints, op, probe, x
from scripts.gpu_probes.families import layers

_IMAGE = (1, 4, 4, 8)
_LARGEST = float(np.finfo(np.float32).max)
_VALUES = (-np.inf, np.inf, np.nan, -_LARGEST, _LARGEST, -1e9, 1e-12)
_ARITHMETIC = ("ADD", "SUB", "MUL", "DIV", "MAXIMUM", "MINIMUM", "POW", "SQUARED_DIFFERENCE", "FLOOR_DIV", "FLOOR_MOD")
_COMPARISONS = ("EQUAL", "NOT_EQUAL", "GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL")


def _filled(shape: Shape, value: float, kind: str = "f32") -> Value:
    return Value(shape, kind, f"{value:g}:{x(shape, kind).label}", np.full(shape, value))


def _padded(image: Value, fill: Value, axis: int) -> Value:
    paddings = [[1, 1] if at == axis else [0, 0] for at in range(len(image.shape))]
    out = [size + sum(sides) for size, sides in zip(image.shape, paddings, strict=True)]
    return op("PADV2", image, ints(paddings), fill, out=out)


def _operands(value: float) -> Iterator[Value]:
    image = x(_IMAGE)
    mask = op("GREATER", image, const(()), kind="bool")
    for shape in ((), (1, 1, 1, 1), (8,), _IMAGE):
        constant = _filled(shape, value)
        for name in (*_ARITHMETIC, *_COMPARISONS) if shape == () else ("ADD", "MAXIMUM"):
            yield op(name, image, constant, kind="bool" if name in _COMPARISONS else None)
        yield op("SUB", constant, image)
        yield op("SELECT_V2", mask, constant, image, kind="f32")
        yield op("SELECT_V2", mask, image, constant, kind="f32")
    yield op("PRELU", op("NEG", image), _filled((8,), value))
    yield op("LEAKY_RELU", op("NEG", image), alpha=value)
    yield op("SOFTMAX", image, beta=value)
    yield op("ONE_HOT", x((1,), "i32"), ints(8), const(()), _filled((), value), out=(1, 8), kind="f32", axis=-1)
    yield op("ONE_HOT", x((1,), "i32"), ints(8), _filled((), value), const(()), out=(1, 8), kind="f32", axis=-1)


def _paddings(value: float) -> Iterator[Probe]:
    fill, image = _filled((), value), op("NEG", x(_IMAGE))
    yield from (probe(_padded(image, fill, axis)) for axis in range(5))  # The last pads nothing.
    yield from (probe(_padded(x(shape), fill, len(shape) - 1)) for shape in ((1, 8), (1, 4, 8)))
    framed = _padded(image, fill, 1)
    readers = {
        "MAX_POOL_2D": layers.pool("MAX_POOL_2D", framed, 4),
        "AVERAGE_POOL_2D": layers.pool("AVERAGE_POOL_2D", framed),
        "CONV_2D": layers.conv(framed, layers.weights((8, 3, 3, 8)), const((8,))),
        "DEPTHWISE_CONV_2D": layers.conv(framed, layers.weights((1, 3, 3, 8)), const((8,)), depth_multiplier=1),
        "FULLY_CONNECTED": layers.dense(framed, layers.weights((8, 8)), const((8,)), keep=True),
        "CONV_2D of int8 weights": layers.conv(framed, layers.weights((8, 3, 3, 8), "p8"), const((8,))),
        "1x1 CONV_2D of int8 weights": layers.conv(framed, layers.weights((8, 1, 1, 8), "p8"), const((8,))),
        "CONV_2D of runtime weights": layers.conv(framed, x((8, 3, 3, 8)), const((8,))),
        "TRANSPOSE_CONV": layers.transpose_conv(framed, layers.weights((8, 2, 2, 8)), const((8,))),
        "NEG": op("NEG", framed),
    }
    yield from (probe(reader, name=f"PADV2 with {value:g}, then {name}") for name, reader in readers.items())
    pooled = readers["MAX_POOL_2D"]
    yield probe(pooled, op("NEG", framed), name=f"PADV2 with {value:g} and two readers")
    yield probe(pooled, framed, name=f"PADV2 with {value:g} as an output, then MAX_POOL_2D")
    yield probe(layers.pool("MAX_POOL_2D", _padded(image, fill, 3)), name=f"PADV2 of channels with {value:g}, pooled")
    yield probe(layers.pool("MAX_POOL_2D", _padded(x(_IMAGE), fill, 1), 4), name=f"input padded with {value:g}, pooled")


def probes() -> Iterator[Probe]:
    for value in _VALUES:
        yield from map(probe, _operands(value))
    for value in (-np.inf, np.nan, -_LARGEST):
        yield from _paddings(value)
    yield from (probe(op("LEAKY_RELU", op("NEG", x(_IMAGE)), alpha=alpha)) for alpha in (-0.5, 0.0, 1.0, 2.0))
    half = op("DEQUANTIZE", _filled((), -np.inf, "f16"), kind="f32", version=3)
    yield probe(_padded(x(_IMAGE), half, 3))
    yield probe(op("MAXIMUM", x(_IMAGE), half))
