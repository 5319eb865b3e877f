"""Output shapes that hold even though the size of an input is unknown."""

from model_analyzer.graph import Operator, Shape
from model_analyzer.graph.families import REDUCERS
from model_analyzer.shapes.rule import Values, integers, sizes
from model_analyzer.shapes.rules.layout import reshape_target

_SHAPE_OPERAND = {"BROADCAST_TO": 1, "CONV_3D_TRANSPOSE": 0, "SCATTER_ND": 2, "SPARSE_TO_DENSE": 1, "TRANSPOSE_CONV": 0}


def independent_shapes(op: Operator, values: Values) -> list[Shape] | None:
    """Takes the rank of an unknown input from the file, where the file has one."""
    if op.type in _SHAPE_OPERAND:
        return [sizes(op, _SHAPE_OPERAND[op.type], values)]
    if op.type == "RESHAPE":
        return [reshape_target(op, values)]
    if op.type == "RANK":
        return [()]
    if op.type.startswith("NON_MAX_SUPPRESSION"):
        return [*[integers(op, 2, values)] * (len(op.outputs) - 1), ()]
    rank = op.input().rank
    if rank and op.type == "SHAPE":
        return [(rank,)]
    if rank and op.type in REDUCERS and len({axis % rank for axis in integers(op, 1, values)}) == rank:
        return [(1,) * rank if op.options.keep_dims else ()]
    return None
