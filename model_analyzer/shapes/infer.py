"""Shape inference for a whole model."""

from collections.abc import Mapping, Sequence
from typing import Any

from model_analyzer.errors import MalformedOp
from model_analyzer.graph import Model, Shape, Subgraph, Tensor
from model_analyzer.shapes.inputs import resolve_input_shapes
from model_analyzer.shapes.result import Problem, ShapedModel, ShapedSubgraph, Storage
from model_analyzer.shapes.rule import DataDependent
from model_analyzer.shapes.rules import output_shapes


def infer_shapes(model: Model, input_shapes: Mapping[str, Sequence[int]] | None = None) -> ShapedModel:
    given = resolve_input_shapes(model, input_shapes or {})
    graphs = tuple(_walk(g, {t: s for (i, t), s in given.items() if i == g.index}) for g in model.subgraphs)
    return ShapedModel(model, graphs, any(model.subgraphs[g].tensors[t].shape != s for (g, t), s in given.items()))


def _values(tensor: Tensor) -> Sequence[Any]:
    found = tensor.values()
    if found is None:
        raise DataDependent(tensor)
    return found


def _walk(graph: Subgraph, given: Mapping[int, Shape]) -> ShapedSubgraph:
    tensors = [t._replace(shape=given[t.index]) if t.index in given else t for t in graph.tensors]
    storage = [
        Storage.CONSTANT if t.is_constant else Storage.PERSISTENT if t.is_variable else Storage.ARENA for t in tensors
    ]
    problems, operators = [], []
    for op in graph.operators:
        op = op._replace(inputs=tuple(t and tensors[t.index] for t in op.inputs))
        try:
            for tensor, shape in zip(op.outputs, output_shapes(op, _values) or (), strict=False):
                if tensor:
                    tensors[tensor.index] = tensor._replace(shape=shape)
            if op.type in ("DEQUANTIZE", "DENSIFY") and op.input().is_constant:
                storage[op.output().index] = Storage.PERSISTENT
        except MalformedOp as error:
            problems.append(Problem("invalid", op.index, None, str(error)))
        operators.append(op._replace(outputs=tuple(t and tensors[t.index] for t in op.outputs)))
    shaped = graph._replace(
        tensors=tuple(tensors),
        operators=tuple(operators),
        inputs=tuple(tensors[t.index] for t in graph.inputs),
        outputs=tuple(tensors[t.index] for t in graph.outputs),
    )
    return ShapedSubgraph(shaped, tuple(storage), {}, {}, {}, tuple(problems))
