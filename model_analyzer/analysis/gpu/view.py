"""A subgraph as a delegate sees it."""

from functools import cached_property
from typing import Any

from model_analyzer.graph import Operator, Shape, Tensor
from model_analyzer.graph.dtypes import FLOATS
from model_analyzer.reader.flexbuffer import flexbuffer_map
from model_analyzer.shapes.result import ShapedSubgraph

_MOST_PARAMETER_VALUES = 32
_NEVER_NEGATIVE = ("RELU", "RELU6", "SOFTMAX", "LOGISTIC", "ABS", "EXP")


class GraphView:
    """In `ops`, readers of a dequantized fp16 constant read the constant itself."""

    def __init__(self, shaped: ShapedSubgraph) -> None:
        self.shaped = shaped
        self.graph = shaped.graph
        self.storage = shaped.storage
        self.fp16_dequantize: set[int] = set()
        self.on_gpu: set[int] = set()  # filled in once the partitions are chosen
        self.ops: list[Operator] = []
        self._attributes: dict[int, dict[str, Any]] = {}
        self._repeats: dict[tuple[object, int], bool] = {}
        halves: dict[int, Tensor] = {}
        for op in self.graph.operators:
            if op.type == "DEQUANTIZE" and _widens_fp16_constant(op):
                self.fp16_dequantize.add(op.index)
                halves[op.output().index] = op.input()
            elif halves:
                op = op._replace(inputs=tuple(tensor and halves.get(tensor.index, tensor) for tensor in op.inputs))
            self.ops.append(op)

    @cached_property
    def producers(self) -> dict[int, Operator]:
        return {tensor.index: op for op in self.ops for tensor in op.outputs if tensor}

    @cached_property
    def readers(self) -> dict[int, list[Operator]]:
        """An op appears once for each operand that is the tensor."""
        readers: dict[int, list[Operator]] = {}
        for op in self.ops:
            for tensor in op.inputs:
                if tensor:
                    readers.setdefault(tensor.index, []).append(op)
        return readers

    @cached_property
    def outputs(self) -> set[int]:
        return {tensor.index for tensor in self.graph.outputs}

    @cached_property
    def op_types(self) -> set[str]:
        return {op.type for op in self.ops}

    def is_weight(self, tensor: Tensor) -> bool:
        """Whether it is a constant, or is unpacked from a sparse one."""
        if tensor.is_constant:
            return True
        source = self.producers.get(tensor.index)
        if source and source.type == "DEQUANTIZE":
            source = self.producers.get(source.input().index)
        return source is not None and source.type == "DENSIFY"

    def repeats_every(self, constant: Tensor, step: int) -> bool:
        """Whether a constant's bytes are the first `step` of them over and over."""
        key, data = (constant.external or constant.buffer, step), constant.data
        if key not in self._repeats:
            self._repeats[key] = data is not None and step > 0 and data[step:] == data[:-step]
        return self._repeats[key]

    def never_negative(self, tensor: Tensor) -> bool:
        """As far as the op that makes it shows."""
        source = self.producers.get(tensor.index)
        if source is None:
            return False
        return source.type in _NEVER_NEGATIVE or source.options.get("fused_activation_function") in _NEVER_NEGATIVE

    def attributes(self, op: Operator) -> dict[str, Any]:
        """Those of a composite."""
        if op.index not in self._attributes:
            self._attributes[op.index] = flexbuffer_map(op.options.get("composite_attributes"))
        return self._attributes[op.index]


def _widens_fp16_constant(op: Operator) -> bool:
    source = op.optional_input(0)
    return bool(source and source.dtype == "FLOAT16" and source.is_constant and op.outputs and op.outputs[0])


def table_key(op: Operator) -> str:
    """The name under which the rule table lists an op."""
    if op.custom_code is not None:
        return f"custom:{op.custom_code}"
    return f"composite:{op.options.get('name')}" if op.type == "STABLEHLO_COMPOSITE" else op.type


def integers(tensor: Tensor | None) -> tuple[int, ...] | None:
    """The values of a small INT32 constant, such as axes or paddings."""
    if tensor is None or tensor.dtype != "INT32" or tensor.elements > _MOST_PARAMETER_VALUES:
        return None
    return tensor.values()


def holds_integers(tensor: Tensor) -> bool:
    """Whether the GPU computes on its raw integers. It turns only quantized values of up to 8 bits into floats."""
    if tensor.dtype in ("INT8", "UINT8", "INT4"):
        return not (tensor.quantization and tensor.quantization.scales)
    return tensor.dtype not in FLOATS


def bhwc(shape: Shape) -> Shape:
    """How the GPU lays a tensor out: ranks 1, 2 and 3 are B, BC and BWC, so the first axis is always the batch."""
    if len(shape) >= 4:
        return shape
    if len(shape) < 2:
        return (*(shape or (1,)), 1, 1, 1)
    return (shape[0], *(1,) * (4 - len(shape)), *shape[1:])


def show(shape: Shape) -> str:
    return str(list(shape))
