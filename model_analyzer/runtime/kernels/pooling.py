"""Pooling. Padding takes no part in a window, so no padded copy is made."""

from itertools import product
from typing import NamedTuple

import numpy as np

from model_analyzer.graph import Operator
from model_analyzer.runtime.arrays import Array, Namespace
from model_analyzer.runtime.fixed_point import activation_bounds, activation_range
from model_analyzer.runtime.kernel import Context, Run, kernel
from model_analyzer.runtime.summing import sum_in_order
from model_analyzer.shapes.rule import replaced, require
from model_analyzer.shapes.windows import output_size, padding_amounts

_LARGEST = float(np.finfo(np.float32).max)


class Tap(NamedTuple):
    """One position within the window."""

    offset: int
    outputs: slice  # the windows in which it falls inside the input
    inputs: slice  # where it falls


class Windows:
    """The windows along one axis."""

    def __init__(self, padding: str, size: int, length: int, stride: int) -> None:
        require(length > 0, "its filter size must be positive")
        self.count = output_size(padding, size, length, stride)
        before = padding_amounts(padding, size, length, stride)[0]
        starts = range(-before, self.count * stride - before, stride)
        self.spans = [slice(max(start, 0), min(start + length, size)) for start in starts]
        self.taps = []
        for offset in range(max(before - (self.count - 1) * stride, 0), min(before + size, length)):
            shift = offset - before
            first, last = max(-(shift // stride), 0), min((size - 1 - shift) // stride, self.count - 1)
            if first <= last:
                inputs = slice(first * stride + shift, last * stride + shift + 1, stride)
                self.taps.append(Tap(offset, slice(first, last + 1), inputs))


def _windows(op: Operator) -> tuple[Windows, Windows]:
    (_, height, width, _), options = op.input().shape, op.options
    return (
        Windows(options.padding, height, options.filter_height, options.stride_h),
        Windows(options.padding, width, options.filter_width, options.stride_w),
    )


def _bounds(op: Operator) -> tuple[float, float]:
    activation, output = op.options.fused_activation_function, op.output()
    if output.dtype != "FLOAT32":
        return activation_range(activation, output)
    low, high = activation_bounds(activation)
    return max(low, -_LARGEST), min(high, _LARGEST)


@kernel("MAX_POOL_2D", "FLOAT32 INT8 UINT8 INT16")
def max_pool(op: Operator, ctx: Context) -> Run:
    xp, windows, (low, high) = ctx.xp, _windows(op), _bounds(op)
    larger = xp.fmax if op.input().dtype == "FLOAT32" else xp.maximum  # LiteRT passes over NaN.

    def run(x: Array) -> Array:
        for axis, along in enumerate(windows, 1):
            best, leading = xp.full(replaced(x.shape, axis, along.count), low, x.dtype), (slice(None),) * axis
            for tap in along.taps:
                part = best[(*leading, tap.outputs)]
                larger(part, x[(*leading, tap.inputs)], out=part)
            x = best
        return xp.clip(x, low, high, out=x)

    return run


def _window_sums(xp: Namespace, x: Array, rows: Windows, columns: Windows, dtype: type) -> Array:
    """Loops over the windows or over the taps, whichever are fewer. Both add in LiteRT's order."""
    batch, _, _, channels = x.shape
    sums = xp.zeros((batch, rows.count, columns.count, channels), dtype)
    if rows.count * columns.count < len(rows.taps) * len(columns.taps):
        for (i, row), (j, column) in product(enumerate(rows.spans), enumerate(columns.spans)):
            window = x[:, row, column]
            sums[:, i, j] = sum_in_order(xp, window.reshape(batch, window.shape[1] * window.shape[2], channels), dtype)
    else:
        for down, across in product(rows.taps, columns.taps):
            part = sums[:, down.outputs, across.outputs]
            part += x[:, down.inputs, across.inputs]
    return sums


def _window_sizes(rows: Windows, columns: Windows, dtype: type) -> Array:
    heights, widths = ([span.stop - span.start for span in along.spans] for along in (rows, columns))
    return np.outer(heights, widths).astype(dtype)[:, :, None]


@kernel("AVERAGE_POOL_2D L2_POOL_2D", "FLOAT32")
def float_average_pool(op: Operator, ctx: Context) -> Run:
    xp, windows, (low, high), is_l2 = ctx.xp, _windows(op), _bounds(op), op.type == "L2_POOL_2D"
    sizes = ctx.upload(_window_sizes(*windows, np.float32))

    def run(x: Array) -> Array:
        means = _window_sums(xp, x * x if is_l2 else x, *windows, np.float32)
        means /= sizes
        return xp.clip(xp.sqrt(means) if is_l2 else means, low, high, out=means)

    return run


@kernel("AVERAGE_POOL_2D", "INT8 UINT8 INT16")
def quantized_average_pool(op: Operator, ctx: Context) -> Run:
    xp, windows, (low, high) = ctx.xp, _windows(op), _bounds(op)
    sizes = ctx.upload(_window_sizes(*windows, np.int32))

    def run(x: Array) -> Array:
        sums = _window_sums(xp, x, *windows, np.int32)
        return xp.clip(xp.sign(sums) * ((xp.abs(sums) + sizes // 2) // sizes), low, high).astype(x.dtype)

    return run
