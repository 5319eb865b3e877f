"""Ops that put values around or between those of a tensor."""

import numpy as np

from model_analyzer.graph import Operator
from model_analyzer.graph.dtypes import integer_range
from model_analyzer.runtime.arrays import Array
from model_analyzer.runtime.kernel import Context, Run, kernel
from model_analyzer.shapes.rule import require


@kernel("PAD PADV2", "FLOAT32 FLOAT16 BFLOAT16 INT8 UINT8 INT16 INT32 INT64 BOOL")
def pad(op: Operator, ctx: Context) -> Run:
    xp, output = ctx.xp, op.output()
    before = ctx.values(1).ravel().tolist()[::2]
    inside = [slice(start, start + size) for start, size in zip(before, op.input().shape, strict=False)]
    margins = [
        (*inside[:axis], side)
        for axis, kept in enumerate(inside)
        for side in (slice(0, kept.start), slice(kept.stop, output.shape[axis]))
        if side.start < side.stop
    ]
    zero = _stored_zero(op)

    def run(x: Array, _: None, given: Array | None = None) -> Array:
        result = xp.empty(output.shape, x.dtype)
        result[(*inside, ...)] = x
        for margin in margins:
            result[margin] = zero if given is None else given.reshape(())
        return result

    return run


def _stored_zero(op: Operator) -> int:
    output = op.output()
    if output.dtype not in ("INT8", "UINT8", "INT16"):
        return 0
    zero, (low, high) = output.zero_point or 0, integer_range(output.dtype)
    require(low <= zero <= high, f"its zero point {zero} does not fit in {output.dtype}")
    return zero


@kernel("MIRROR_PAD", "FLOAT32 INT8 UINT8 INT16 INT32 INT64")
def mirror_pad(op: Operator, ctx: Context) -> Run:
    require(op.options.mode in ("REFLECT", "SYMMETRIC"), f"its mode {op.options.mode} is unknown")
    sources = [
        (axis, ctx.upload(np.pad(np.arange(size), margin, op.options.mode.lower())))
        for axis, (size, margin) in enumerate(zip(op.input().shape, ctx.values(1).tolist(), strict=True))
        if any(margin)
    ]

    def run(x: Array, _: None) -> Array:
        for axis, indices in reversed(sources):
            x = x.take(indices, axis)
        return x

    return run


@kernel("DILATE", "FLOAT32 FLOAT64 INT8 UINT8 INT16 UINT16 INT32 UINT32 INT64 UINT64")
def dilate(op: Operator, ctx: Context) -> Run:
    xp, shape = ctx.xp, op.output().shape
    steps = ctx.values(1).ravel().tolist()[: len(shape)]
    require(min(steps) > 0, f"its dilations {steps} must be positive")
    grid = tuple(slice(None, None, step) for step in steps)

    def run(x: Array, _: None, gap: Array) -> Array:
        result = xp.empty(shape, x.dtype)
        result[...] = gap.reshape(())
        result[grid] = x
        return result

    return run
