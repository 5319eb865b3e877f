"""Each of the ops that the delegates merge with a neighbour, followed by each."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from scripts.gpu_probes.expression import Probe, Value, const, ints, op, probe, x
from scripts.gpu_probes.families import layers, movement, reductions
from scripts.gpu_probes.families.layers import conv, weights, window

_IMAGE = (1, 6, 6, 8)


def _framed(name: str, image: Value, *fill: Value, **options: str) -> Value:
    batch, height, width, channels = image.shape
    paddings = ints([[0, 0], [1, 1], [1, 1], [0, 0]])
    return op(name, image, paddings, *fill, out=(batch, height + 2, width + 2, channels), **options)


def _valid_pool(name: str, image: Value) -> Value:
    batch, height, width, channels = image.shape
    out = (batch, max(height - 2, 1), max(width - 2, 1), channels)
    size: dict[str, Any] = {"filter_height": min(height, 3), "filter_width": min(width, 3)}
    return op(name, image, out=out, **window(1, "VALID"), **size)


def _channels(image: Value, *leading: int) -> Value:
    return weights((*leading, image.shape[3]))


_STEPS: dict[str, Callable[[Value], Value]] = {
    "PAD": lambda image: _framed("PAD", image),
    "PADV2": lambda image: _framed("PADV2", image, const(())),
    "PADV2 with -1000": lambda image: _framed("PADV2", image, ints(-1000, "f32")),
    "PAD of channels": lambda image: movement.pad("PAD", image, 3),
    "CONV_2D": lambda image: conv(image, _channels(image, 8, 3, 3), const((8,))),
    "1x1 CONV_2D": lambda image: conv(image, _channels(image, 8, 1, 1), const((8,))),
    "DEPTHWISE_CONV_2D": lambda image: conv(image, _channels(image, 1, 3, 3), _channels(image), depth_multiplier=1),
    "TRANSPOSE_CONV": lambda image: layers.transpose_conv(image, _channels(image, 8, 2, 2), const((8,))),
    "FULLY_CONNECTED": lambda image: layers.dense(image, _channels(image, 8), const((8,)), keep=True),
    "AVERAGE_POOL_2D": lambda image: _valid_pool("AVERAGE_POOL_2D", image),
    "MAX_POOL_2D": lambda image: _valid_pool("MAX_POOL_2D", image),
    "SAME MAX_POOL_2D": lambda image: layers.pool("MAX_POOL_2D", image),
    "MEAN": lambda image: reductions.reduce("MEAN", image, (1, 2), True),
    "ADD": lambda image: op("ADD", image, _channels(image)),
    "MUL": lambda image: op("MUL", image, _channels(image)),
    "MUL by an image": lambda image: op("MUL", image, weights(image.shape)),
    "runtime ADD": lambda image: op("ADD", image, x(image.shape)),
    "reverse": lambda image: op("REVERSE_V2", image, ints([2]), out=image.shape),
}


def probes() -> Iterator[Probe]:
    for first, second in product(_STEPS, repeat=2):
        yield probe(_STEPS[second](_STEPS[first](op("NEG", x(_IMAGE)))), name=f"{first}, then {second}")
    for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D"):
        yield probe(_valid_pool(name, _framed("PAD", op("RELU", x(_IMAGE)))), name=f"RELU, PAD, then {name}")
        yield probe(_valid_pool(name, _framed("PAD", x(_IMAGE, "q8"))), name=f"quantized PAD, then {name}")
        yield probe(
            _valid_pool(name, _framed("MIRROR_PAD", x(_IMAGE), mode="REFLECT")), name=f"MIRROR_PAD, then {name}"
        )
        shared = _framed("PAD", op("NEG", x(_IMAGE)))
        yield probe(_valid_pool(name, shared), op("ABS", shared), name=f"PAD with two readers, then {name}")
