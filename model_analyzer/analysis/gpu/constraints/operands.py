"""Requirements that many ops share: versions, counts, ranks, types, constants and options."""

from collections.abc import Collection
from typing import Any

from model_analyzer.analysis.gpu.constraint import Found, constraint
from model_analyzer.analysis.gpu.view import GraphView
from model_analyzer.graph import Operator
from model_analyzer.shapes.result import Storage


@constraint("op-version", "the op version must be at most {most}")
def version(op: Operator, view: GraphView, *, most: int) -> Found | None:
    return Found(f"version {op.version}") if op.version > most else None


@constraint("unmeasured-op", "the op must be one whose conditions have been measured")
def unmeasured(op: Operator, view: GraphView) -> Found | None:
    return Found(op.options.get("name", op.name))


@constraint("tensor-rank", "operands must have at most 4 dimensions")
def at_most_4d(op: Operator, view: GraphView) -> Found | None:
    for tensor in op.inputs + op.outputs:
        if tensor and len(tensor.shape) > 4:
            return Found(f"{tensor.rank} dimensions", tensor)
    return None


@constraint("tensor-type", "runtime inputs must be {inputs}, and outputs {outputs}")
def types(op: Operator, view: GraphView, *, inputs: Collection[str], outputs: Collection[str]) -> Found | None:
    for tensor in op.inputs:
        if tensor and tensor.dtype not in inputs and view.storage[tensor.index] is Storage.ARENA:
            return Found(f"an input of type {tensor.dtype}", tensor)
    for tensor in op.outputs:
        if tensor and tensor.dtype not in outputs and view.storage[tensor.index] is Storage.ARENA:
            return Found(f"an output of type {tensor.dtype}", tensor)
    return None


@constraint("runtime-input-count", "the op must have {count} input(s) that are not constant")
def runtime_inputs(op: Operator, view: GraphView, *, count: Collection[int]) -> Found | None:
    found = 0
    for tensor in op.inputs:
        if tensor and not tensor.is_constant:
            found += 1
    return None if found in count else Found(str(found))


@constraint("operand-count", "the op must have {count} inputs")
def input_count(op: Operator, view: GraphView, *, count: Collection[int]) -> Found | None:
    return None if len(op.inputs) in count else Found(str(len(op.inputs)))


@constraint("constant-required", "the {role} must be constant")
def constant(op: Operator, view: GraphView, *, at: int, role: str) -> Found | None:
    tensor = op.optional_input(at)
    return Found("a runtime tensor", tensor) if tensor and not tensor.is_constant else None


@constraint("constant-required", "the {role} must be constant, or be folded while preparing")
def prepared(op: Operator, view: GraphView, *, at: int, role: str) -> Found | None:
    tensor = op.input(at)
    return (
        None if view.storage[tensor.index] in (Storage.CONSTANT, Storage.FOLDED) else Found("a runtime tensor", tensor)
    )


@constraint("runtime-required", "the {role} must not be constant")
def runtime(op: Operator, view: GraphView, *, at: int, role: str) -> Found | None:
    tensor = op.input(at)
    return Found("a constant", tensor) if tensor.is_constant else None


@constraint("operand-rank", "the {role} must have {ranks} dimension(s)")
def rank(op: Operator, view: GraphView, *, at: int, role: str, ranks: Collection[int]) -> Found | None:
    tensor = op.input(at)
    return None if tensor.rank in ranks else Found(str(tensor.rank), tensor)


@constraint("operand-rank", "a constant {role} must have {ranks} dimension(s)")
def constant_rank(op: Operator, view: GraphView, *, at: int, role: str, ranks: Collection[int]) -> Found | None:
    tensor = op.input(at)
    return Found(str(tensor.rank), tensor) if tensor.is_constant and tensor.rank not in ranks else None


@constraint("operand-type", "the {role} must be {dtypes}")
def dtype(op: Operator, view: GraphView, *, at: int, role: str, dtypes: Collection[str]) -> Found | None:
    tensor = op.optional_input(at)
    return Found(tensor.dtype, tensor) if tensor and tensor.dtype not in dtypes else None


@constraint("op-option", "`{name}` must be {values}")
def option(op: Operator, view: GraphView, *, name: str, values: Collection[Any]) -> Found | None:
    value = op.options.get(name)
    return None if value in values else Found(str(value))


@constraint("op-option", "`{name}` must be at least {least}")
def option_at_least(op: Operator, view: GraphView, *, name: str, least: int) -> Found | None:
    value = op.options.get(name, 0)
    return Found(str(value)) if value < least else None


@constraint("identical-inputs", "the two inputs must be different tensors")
def distinct_inputs(op: Operator, view: GraphView) -> Found | None:
    first = op.input(0)
    return Found("one tensor twice", first) if first.index == op.input(1).index else None


ACTIVATION = option(name="fused_activation_function", values=("NONE", "RELU", "RELU6", "RELU_N1_TO_1", "TANH"))
