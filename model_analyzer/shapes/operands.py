"""The types and quantization that kernels insist on while preparing."""

from model_analyzer.graph import Operator


def output_type(op: Operator) -> str | None:
    return None


def check_operands(op: Operator) -> None:
    return None
