"""Ops that make a tensor from a shape or a few numbers."""

import numpy as np

from model_analyzer.graph import Operator
from model_analyzer.runtime.arrays import ARRAY_TYPES
from model_analyzer.runtime.kernel import Context, Run, kernel


@kernel("SHAPE RANK", "INT32 INT64", key="o0")
def shape_or_rank(op: Operator, ctx: Context) -> Run:
    x = op.input()
    result = ctx.upload(np.array(x.shape if op.type == "SHAPE" else x.rank, ARRAY_TYPES[op.output().dtype]))
    return lambda _: result
