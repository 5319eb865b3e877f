"""Ops that are accepted and then stop the delegate from starting. There is no fallback at that point."""

from model_analyzer.analysis.gpu.constraint import Constraint, row
from model_analyzer.analysis.gpu.constraints import broadcasting, building, indexing, layers
from model_analyzer.analysis.gpu.constraints.operands import (
    ACTIVATION,
    constant,
    constant_rank,
    rank,
    runtime,
    runtime_inputs,
)
from model_analyzer.analysis.gpu.table.groups import ADD_MUL, COMPARISONS, CONVOLUTIONS, OTHER_BINARY, RELUS, SELECTS
from model_analyzer.analysis.gpu.targets import BOTH, CLASSIC, LITERT


def _operand(constraint: Constraint) -> Constraint:
    return constraint.under("startup-operand")


def _runtime(at: int, role: str = "input") -> Constraint:
    return _operand(runtime(at=at, role=role))


_READABLE_AS_FLOAT = ("FLOAT32", "FLOAT16", "INT8", "UINT8", "INT32")

ROWS = (
    row("CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED", BOTH, building.constant_bias(at=2)),
    row("DEPTHWISE_CONV_2D", LITERT, building.plain_runtime_depthwise()),
    row("*", LITERT, building.no_empty_tensors()),
    row("*", CLASSIC, building.no_scalars(), building.one_scale()),
    row(
        f"CONV_2D DEPTHWISE_CONV_2D SOFTMAX CUMSUM PRELU {RELUS} GATHER ONE_HOT SLICE STRIDED_SLICE SPLIT_V UNPACK"
        f" BATCH_MATMUL {SELECTS}",
        CLASSIC,
        _runtime(0, "first input"),
    ),
    row("SPLIT", CLASSIC, _runtime(1)),
    row("TRANSPOSE_CONV", CLASSIC, _runtime(2), building.constant_bias(at=3)),
    row(f"{ADD_MUL} {COMPARISONS}", CLASSIC, _operand(runtime_inputs(count=(1, 2)))),
    row(f"{OTHER_BINARY} BATCH_MATMUL {SELECTS}", CLASSIC, building.no_repeated_input()),
    row("PACK", CLASSIC, building.no_repeated_part()),
    row(
        f"{CONVOLUTIONS} FULLY_CONNECTED BATCH_MATMUL DEQUANTIZE",
        CLASSIC,
        building.constant_types(dtypes=_READABLE_AS_FLOAT),
    ),
    row("CONCATENATION PACK DEQUANTIZE DENSIFY", CLASSIC, building.constants_are_4d()),
    row(f"{ADD_MUL} {OTHER_BINARY}", CLASSIC, building.constant_batch_of_one()),
    row(
        SELECTS,
        CLASSIC,
        building.constant_branch(at=1, role="true branch", ranks=(4,)),
        building.constant_branch(at=2, role="false branch", ranks=(3, 4)),
    ),
    row("BATCH_MATMUL", CLASSIC, constant_rank(at=1, role="right operand", ranks=(2,)).under("startup-constant-shape")),
    row("CONV_2D", CLASSIC, building.ungrouped_runtime_weights()),
    row("FULLY_CONNECTED", CLASSIC, layers.no_flatten_into_constant()),
    row(
        "PRELU",
        CLASSIC,
        _operand(constant(at=1, role="alpha")),
        broadcasting.prelu_alpha().under("startup-constant-shape"),
    ),
    row("STRIDED_SLICE", CLASSIC, indexing.classic_bounds()),
    row("TRANSPOSE", CLASSIC, _operand(rank(at=0, role="input", ranks=(2, 3, 4)))),
    row("ADD", CLASSIC, _operand(ACTIVATION)),
    row("LSTM", CLASSIC, building.batch_of_one()),
)
