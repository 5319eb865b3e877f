"""Turns exact sums of integer products into a quantized output: adds the bias, rescales, rounds and clamps."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from model_analyzer.graph import Tensor
from model_analyzer.runtime.arrays import ARRAY_TYPES, Array, Namespace
from model_analyzer.runtime.fixed_point import FixedPoint, activation_range, affine
from model_analyzer.runtime.kernel import Context
from model_analyzer.runtime.tiling import repeats, row_blocks

# twice: FixedPoint.apply, on 32-bit sums. wide: a 16-bit multiplier, on 64-bit sums. real: one float64 product.
Rounding = Literal["twice", "wide", "real"]
Finish = Callable[[Array, Array | None], Array]  # takes the sums, which it may overwrite, and the bias


def _fixed_point(factors: Sequence[float]) -> FixedPoint:
    return FixedPoint(*np.array([FixedPoint.from_real(factor) for factor in factors], np.int64).T)


def _rescaler(ctx: Context, rounding: Rounding, factors: Sequence[float]) -> Callable[[Array], Array]:
    xp = ctx.xp
    if rounding == "real":
        real = ctx.upload(np.array(factors))
        return lambda sums: _nearest(xp, sums * real)
    fixed = FixedPoint(*map(ctx.upload, _fixed_point(factors)))
    if rounding == "twice":
        return lambda sums: fixed.apply(xp, sums)
    return lambda sums: fixed.apply_wide(xp, sums)


def _nearest(xp: Namespace, real: Array) -> Array:
    """Ties go away from zero. What does not fit int32 becomes its least value, as on x86."""
    whole = xp.trunc(real + xp.copysign(np.nextafter(0.5, 0), real))
    return xp.where(xp.abs(whole) < 2.0**31, whole, -(2.0**31))


def requantizer(
    ctx: Context, output: Tensor, activation: str, factors: Sequence[float], rounding: Rounding, *, wraps: bool
) -> Finish:
    """There is a factor for each channel. With `wraps`, LiteRT sums in 32 bits."""
    xp, rescale = ctx.xp, _rescaler(ctx, rounding, factors)
    (low, high), (_, zero_point) = activation_range(activation, output), affine(output)

    def finish(sums: Array, bias: Array | None) -> Array:
        rows = sums.reshape(-1, len(factors))
        result = xp.empty(rows.shape, ARRAY_TYPES[output.dtype])
        for block in row_blocks(xp, rows):
            total = rows[block].astype(xp.int64)
            if bias is not None:
                total += bias.reshape(-1)
            scaled = rescale(total.astype(xp.int32) if wraps else total).astype(xp.int32)
            result[block] = xp.clip(scaled + zero_point, low, high)
        return result.reshape(sums.shape)

    return finish


def fast_requantizer(
    ctx: Context, output: Tensor, activation: str, factors: Sequence[float], bias: Array, reach: int
) -> Finish | None:
    """Rounds `twice` with one multiplication, addition and shift, for a constant bias and sums within +-reach.

    None unless every factor is below a half and no sum can overflow, which holds for nearly every real layer.
    """
    xp, (multiplier, shift) = ctx.xp, _fixed_point(factors)
    bias, bits = bias.reshape(-1).astype(np.int64), np.where(multiplier == 0, 1, -shift)
    if bits.min() < 1 or reach + np.abs(bias).max() >= 1 << 31:
        return None
    (low, high), (_, zero_point) = activation_range(activation, output), affine(output)
    # Both roundings add a half. Only a negative value needs more, and a ReLU discards those.
    halves, signed = 1 << 30, low < zero_point
    halves += 1 << (bits + 30)
    count = repeats(xp, output.elements // len(factors), len(factors))

    def tiled(vector: Array) -> Array:
        return ctx.upload(np.tile(vector, count))

    multipliers, offsets, shifts = tiled(multiplier), tiled(bias * multiplier + halves), tiled(bits + 31)
    negative_below = tiled(-bias) if signed else None
    least, greatest = np.int32(low - zero_point), np.int32(high - zero_point)

    def finish(sums: Array, _: Array | None) -> Array:
        rows = sums.reshape(-1, count * len(factors))
        result = xp.empty(rows.shape, ARRAY_TYPES[output.dtype])
        for block in row_blocks(xp, rows):
            total = rows[block].astype(xp.int64)
            if signed:
                negative = total - negative_below
                negative >>= 63
                negative <<= 31
            total *= multipliers
            total += offsets
            if signed:
                total += negative
            total >>= shifts
            scaled = total.astype(xp.int32)
            scaled.clip(least, greatest, out=scaled)
            scaled += zero_point
            result[block] = scaled
        return result.reshape(sums.shape)

    return finish
