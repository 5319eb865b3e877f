"""Ops with weights or windows."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from scripts.gpu_probes.expression import Probe, Shape, Value, const, feed, half, ints, op, probe, x
from scripts.gpu_probes.families.reductions import arg_max
from scripts.gpu_probes.families.samples import ACTIVATIONS, IMAGE, KINDS, RANKS_1_TO_4, RANKS_1_TO_5

# The kinds of the activations, the weights and the bias under each way to quantize.
_SCHEMES = (
    *(("f32", weights, "f32") for weights in ("f32", "q8", "p8", "p4")),
    *(("q8", "q8", "q32"), ("q8", "p8", "p32"), ("q8", "p4", "p32"), ("qu8", "qu8", "q32"), ("q16", "p8", "q64")),
    ("f16", "f16", "f16"),
)
_EVEN = (1, 4, 2, 6)


def window(stride: int = 1, padding: str = "SAME") -> dict[str, Any]:
    return {"stride_w": stride, "stride_h": stride, "padding": padding}


def weights(shape: Shape, kind: str = "f32", **details: Any) -> Value:
    return const(shape, kind, signed=True, **details)


def conv(image: Value, kernel: Value, bias: Value | None, stride: int = 1, **options: Any) -> Value:
    batch, height, width, _ = image.shape
    depthwise = "depth_multiplier" in options
    out = (batch, -(-height // stride), -(-width // stride), kernel.shape[3 if depthwise else 0])
    name = "DEPTHWISE_CONV_2D" if depthwise else "CONV_2D"
    return op(name, image, kernel, bias, out=out, **window(stride), **options)


def transpose_conv(image: Value, kernel: Value, *bias: Value, stride: int = 2, **options: Any) -> Value:
    out = (image.shape[0], image.shape[1] * stride, image.shape[2] * stride, kernel.shape[0])
    return op("TRANSPOSE_CONV", ints(out), kernel, image, *bias, out=out, kind=image.kind, **window(stride), **options)


def dense(rows: Value, matrix: Value, bias: Value | None = None, *, keep: bool = False, **options: Any) -> Value:
    units, width = matrix.shape
    out = (*rows.shape[:-1], units) if keep else (int(np.prod(rows.shape)) // width, units)
    return op("FULLY_CONNECTED", rows, matrix, bias, out=out, keep_num_dims=keep, **options)


def matmul(left: Value, right: Value, adj_x: bool = False, adj_y: bool = False, **options: Any) -> Value:
    batch = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    out = (*batch, left.shape[-1 if adj_x else -2], right.shape[-2 if adj_y else -1])
    return op("BATCH_MATMUL", left, right, out=out, adj_x=adj_x, adj_y=adj_y, **options)


def pool(name: str, image: Value, size: int = 2, **options: Any) -> Value:
    return op(name, image, **window(), filter_width=size, filter_height=size, **options)


def probes() -> Iterator[Probe]:
    for values in (_convolutions(), _fully_connected(), _matmuls(), _pools_and_resizes(), _softmax(), _sparse()):
        yield from map(probe, values)


def _convolutions() -> Iterator[Value]:
    yield conv(x((1, 4, 5, 1)), x((1, 3, 3, 6)), const((6,)), depth_multiplier=6)
    scores = conv(x((1, 48, 48, 6), "q8"), weights((8, 3, 3, 6), "p8"), const((8,), "p32"))
    scores = op("RESIZE_BILINEAR", scores, ints((96, 96)), out=(1, 96, 96, 8), half_pixel_centers=True)
    yield from (arg_max(value, 3) for value in (scores, op("DEQUANTIZE", scores, kind="f32")))
    for (data, kernel, bias), size in product(_SCHEMES, (1, 3)):
        for stride in (1, 2):
            yield conv(feed(IMAGE, data), weights((8, size, size, 6), kernel), const((8,), bias), stride)
        depthwise = weights((1, size, size, 6), kernel, **({"axis": 3} if kernel[0] == "p" else {}))
        if (data, kernel) != ("f32", "q8"):  # These CPU kernels assume a scale for each channel, so are no reference.
            yield conv(feed(IMAGE, data), depthwise, const((6,), bias), depth_multiplier=1)
            yield transpose_conv(feed(_EVEN, data), weights((8, size, size, 6), kernel), const((8,), bias))
    for image, kernel_of, bias_of in product((x, const), (x, weights, half), (x, const, half)):
        yield conv(image(IMAGE), kernel_of((8, 3, 3, 6)), bias_of((8,)))
        yield conv(image(IMAGE), kernel_of((1, 3, 3, 6)), bias_of((6,)), depth_multiplier=1)
        yield transpose_conv(image(_EVEN), kernel_of((8, 3, 3, 6)), bias_of((8,)))
    for (channels, group, out), size in product(((8, 4, 8), (6, 3, 4), (6, 1, 6), (6, 1, 12), (6, 2, 6)), (1, 3)):
        for grouped in (
            weights((out, size, size, group)),
            weights((out, size, size, group), "p8"),
            x((out, 3, 3, group)),
        ):
            yield conv(x((1, 4, 5, channels)), grouped, const((out,)))
        yield conv(x((1, 4, 5, channels), "q8"), weights((out, size, size, group), "p8"), const((out,), "p32"))
    for channels, multiplier, size, stride in product((1, 6), (0, 1, 2), (1, 3), (1, 2)):
        shape = (1, size, size, channels * max(multiplier, 1))
        yield conv(x((1, 4, 5, channels)), weights(shape), const(shape[3:]), stride, depth_multiplier=multiplier)
    yield conv(x(IMAGE), x((1, 3, 3, 12)), const((12,)), depth_multiplier=2)
    yield conv(x(IMAGE, "q8"), weights((1, 3, 3, 12), "p8", axis=3), const((12,), "p32"), depth_multiplier=2)
    yield conv(x(IMAGE, "q8"), x((8, 3, 3, 6), "p8"), const((8,), "p32"))
    yield conv(x(IMAGE, "q8"), x((8, 3, 3, 6), "q8"), const((8,), "q32"))
    yield conv(x(IMAGE), op("DEQUANTIZE", weights((8, 3, 3, 6), "p8"), kind="f32"), const((8,)))
    yield conv(x(IMAGE), weights((8, 3, 3, 6)), None)
    yield conv(x(IMAGE), weights((1, 3, 3, 6)), None, depth_multiplier=1)
    yield op("DEPTHWISE_CONV_2D", x(IMAGE), weights((1, 3, 3, 6)), out=IMAGE, depth_multiplier=1, **window())
    variants: list[dict[str, Any]] = [{"fused_activation_function": name} for name in ACTIVATIONS]
    for options in (*variants, {"dilation_w_factor": 2, "dilation_h_factor": 2}):
        yield conv(x(IMAGE), weights((8, 3, 3, 6)), const((8,), signed=True), **options)
        yield conv(x(IMAGE), weights((1, 3, 3, 6)), const((6,), signed=True), depth_multiplier=1, **options)
    for options in variants:
        yield transpose_conv(x(_EVEN), weights((8, 3, 3, 6)), const((8,), signed=True), **options)
    for batch, size, stride in product((1, 3), (2, 3, 4), (1, 2)):
        yield transpose_conv(x((batch, 4, 5, 6)), weights((8, size, size, 6)), stride=stride)
    for (size, stride), side in product(((3, 2), (5, 2), (4, 3), (8, 4), (1, 2)), (3, 4, 5)):
        kernel_and_image = (weights((4, size, size, 4)), x((1, side, 4, 4)))
        for padding, height, width in (
            ("SAME", side * stride, 4 * stride),
            ("SAME", side * stride - 1, 4 * stride),
            ("VALID", (side - 1) * stride + size, 3 * stride + size),
        ):
            grown = (1, height, width, 4)
            yield op("TRANSPOSE_CONV", ints(grown), *kernel_and_image, out=grown, kind="f32", **window(stride, padding))
    yield conv(x((3, 4, 5, 6)), weights((8, 3, 3, 6)), const((8,)))


def _fully_connected() -> Iterator[Value]:
    for shape, keep, source in product(RANKS_1_TO_5, (False, True), (weights, x)):
        yield dense(x(shape), source((8, 6)), const((8,)), keep=keep)
        yield dense(x(shape), weights((8, 6), "p8"), keep=keep)
    for shape, width in (((1, 4, 5, 6), 120), ((1, 4, 5, 6), 30), ((3, 5, 6), 30), ((2, 6), 12), ((1, 12), 6)):
        yield from (dense(x(shape), source((8, width))) for source in (weights, x))
        yield dense(x(shape), weights((8, width), "p8"))
    for shape in ((1, 1, 1, 6), (3, 1, 6), (1, 8, 6), (1, 9, 6)):
        yield from (dense(x(shape), weights((8, 6), kind)) for kind in ("f32", "p8"))
        yield dense(x(shape), x((8, 6)))
    twice = x((3, 6))
    yield dense(twice, twice)
    yield dense(x((3, 6)), x((8, 6)), ints([0] * 8, "f32"))
    for (data, matrix, bias), shape in product(
        (*_SCHEMES, ("f32", "b4", "f32"), ("f32", "p2", "f32")), ((1, 32), (1, 5, 32))
    ):
        yield dense(feed(shape, data), weights((8, 32), matrix), const((8,), bias), keep=True)
    for rows, matrix_of, bias_of in product((x, const), (x, weights, half), (x, const, half)):
        yield dense(rows((3, 6)), matrix_of((8, 6)), bias_of((8,)))
    yield dense(x((3, 6), "q8"), x((8, 6), "q8"))
    yield dense(x((3, 6)), op("DEQUANTIZE", weights((8, 6), "p8"), kind="f32"))
    yield op("FULLY_CONNECTED", x((3, 6)), weights((8, 6)), out=(3, 8))
    for name in ACTIVATIONS:
        yield dense(x((3, 6)), weights((8, 6)), const((8,), signed=True), fused_activation_function=name)


def _matmuls() -> Iterator[Value]:
    batches: tuple[Shape, ...] = ((), (1,), (3,), (1, 3), (2, 3), (2, 1))
    for left, right, source in product(batches, batches, (x, weights)):
        yield matmul(x((*left, 5, 6)), source((*right, 6, 7)))
    for batch, adj_x, adj_y, source in product(batches[::2], (False, True), (False, True), (x, weights)):
        yield matmul(
            x((*batch, *((6, 5) if adj_x else (5, 6)))), source((*batch, *((7, 6) if adj_y else (6, 7)))), adj_x, adj_y
        )
    for batch in batches:
        yield matmul(weights((*batch, 5, 6)), x((*batch, 6, 7)))
        yield matmul(x((*batch, 5, 6)), weights((*batch, 6, 7), "q8"))
        yield matmul(x((*batch, 5, 6)), half((*batch, 6, 7)))
        yield matmul(x((*batch, 5, 6), "q8"), weights((*batch, 6, 7), "q8"))
        square = x((*batch, 5, 6))
        yield matmul(square, square, adj_y=True)
    row = x((1, 6))
    yield matmul(row, row, adj_y=True)
    yield matmul(x((1, 5, 6)), weights((6, 6)), adj_y=True)
    yield matmul(x((1, 6, 6)), weights((6, 7)), adj_x=True)
    yield matmul(x((1, 5, 6)), op("DEQUANTIZE", weights((6, 7), "q8"), kind="f32"))
    for kind in ("q8", "q16"):
        yield matmul(feed((1, 3, 5, 6), kind), feed((1, 3, 6, 7), kind))
    yield matmul(x((1, 2, 3, 5, 6)), x((1, 2, 3, 6, 7)))


def _pools_and_resizes() -> Iterator[Value]:
    for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D"):
        yield from (pool(name, feed(IMAGE, kind)) for kind in ("f32", "f16", "q8", "qu8", "q16"))
        yield from (pool(name, x(IMAGE), fused_activation_function=activation) for activation in ACTIVATIONS)
        yield from (pool(name, x((3, 4, 5, 6)), size) for size in (1, 3, 9))
        yield op("ADD", x(IMAGE), pool(name, const(IMAGE)))
    for name in ("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"):
        for size, corners, centers in product(((8, 10), (7, 9), (2, 3), (1, 1)), (False, True), (False, True)):
            yield op(name, x(IMAGE), ints(size), out=(1, *size, 6), align_corners=corners, half_pixel_centers=centers)
        for image in (*(feed(IMAGE, kind) for kind in KINDS[:4]), x((3, 4, 5, 6)), x((1, 1, 1, 6))):
            yield op(name, image, ints((8, 10)), out=(image.shape[0], 8, 10, 6))
        yield op(name, x(IMAGE), x((2,), "i32"), out=IMAGE)


def _softmax() -> Iterator[Value]:
    for shape in (*RANKS_1_TO_5, (1,), (1, 1, 1, 6), (1, 300)):
        yield op("SOFTMAX", x(shape), beta=1.0)
    for shape, kind in product(RANKS_1_TO_4[1::2], KINDS[:4]):
        yield op("SOFTMAX", feed(shape, kind), beta=1.0)
    yield op("SOFTMAX", x(IMAGE), beta=0.5)
    yield op("ADD", x(IMAGE), op("SOFTMAX", const(IMAGE), beta=1.0))


def _sparse() -> Iterator[Value]:
    def densified(shape: Shape, kind: str = "f32") -> Value:
        values = op("DENSIFY", weights(shape, kind, sparse=True))
        return op("DEQUANTIZE", values, kind="f32", version=3) if kind == "f16" else values

    for kind in ("f32", "f16"):
        yield conv(x(IMAGE), densified((8, 1, 1, 6), kind), const((8,)))
        yield conv(x(IMAGE), densified((1, 3, 3, 6), kind), const((6,)), depth_multiplier=1)
        yield dense(x((3, 6)), densified((8, 6), kind))
        yield op("ADD", x(IMAGE), densified(IMAGE, kind))
    yield dense(x((3, 6)), weights((8, 6), sparse=True), version=8)
