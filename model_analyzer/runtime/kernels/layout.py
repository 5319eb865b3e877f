"""Ops that give the same values another shape or order, or repeat them."""

from model_analyzer.graph import Operator
from model_analyzer.runtime.kernel import Context, Run, kernel
from model_analyzer.shapes.rule import axis_in, require


@kernel("RESHAPE SQUEEZE EXPAND_DIMS")
def reshape(op: Operator, ctx: Context) -> Run:
    shape = op.output().shape
    return lambda x, *_: x.reshape(shape)


@kernel("TRANSPOSE", "FLOAT32 INT8 UINT8 INT16 INT32 INT64 BOOL")
def transpose(op: Operator, ctx: Context) -> Run:
    order = [axis_in(axis, op.input().rank) for axis in ctx.values(1).tolist()]
    require(len(set(order)) == len(order), f"the permutation {order} repeats an axis")
    return lambda x, _: x.transpose(order)
