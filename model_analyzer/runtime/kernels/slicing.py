"""Ops that read or replace a box within a tensor."""

from model_analyzer.errors import MalformedOp
from model_analyzer.graph import Operator
from model_analyzer.runtime.arrays import Array
from model_analyzer.runtime.kernel import Context, Run, kernel
from model_analyzer.shapes.slices import slice_selection, strided_selection

_TYPES = "FLOAT32 FLOAT16 BFLOAT16 INT8 UINT8 INT16 INT32 UINT32 INT64 BOOL STRING"


@kernel("SLICE", f"{_TYPES} INT4")
@kernel("STRIDED_SLICE", _TYPES)
def take_slice(op: Operator, ctx: Context) -> Run:
    bounds = {op.input(position).index: ctx.values(position).ravel().tolist() for position in range(1, len(op.inputs))}
    select = slice_selection if op.type == "SLICE" else strided_selection
    taken, shape = select(op, lambda tensor: bounds[tensor.index])
    box = (*map(_as_slice, taken, op.input().shape), ...)
    return lambda x, *_: x[box].reshape(shape)


def _as_slice(indices: range, size: int) -> slice:
    if not indices:
        return slice(0)
    for index in (indices[0], indices[-1]):
        if not 0 <= index < size:
            raise MalformedOp(f"index {index} is outside [0, {size})")
    return slice(indices.start, indices.stop if indices.stop >= 0 else None, indices.step)


@kernel("DYNAMIC_UPDATE_SLICE", "FLOAT32 FLOAT16 INT8 INT16 INT32 INT64 BOOL")
def update_slice(op: Operator, ctx: Context) -> Run:
    """A start is moved as far as it must be for the update to fit."""
    axes = zip(ctx.values(2).tolist(), op.input(0).shape, op.input(1).shape, strict=True)
    box = [slice(first := min(max(start, 0), size - length), first + length) for start, size, length in axes]

    def run(x: Array, update: Array, _: None) -> Array:
        result = x.copy()
        result[(*box, ...)] = update
        return result

    return run
