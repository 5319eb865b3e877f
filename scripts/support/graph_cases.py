"""Small models of several ops: computed shapes, control flow and resources. All run on zeros."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from scripts.support.builder import ModelBuilder, SubgraphBuilder, make_table


def apply(graph: SubgraphBuilder, op: str, *inputs: int, dtype: str = "FLOAT32", **options: Any) -> int:
    """Adds an op whose one output is stored without a shape."""
    output = graph.tensor((), dtype)
    graph.op(op, inputs, [output], **options)
    return output


def _single(fill: Callable[[SubgraphBuilder], Sequence[int]]) -> Callable[[], bytes]:
    def build() -> bytes:
        graph = ModelBuilder().subgraph()
        graph.output(*fill(graph))
        return graph.model.build()

    return build


def _shape(graph: SubgraphBuilder, tensor: int, start: int, stop: int, shrink: int = 0) -> int:
    shape = apply(graph, "SHAPE", tensor, dtype="INT32", out_type="INT32")
    bounds = (graph.constant([bound]) for bound in (start, stop, 1))
    return apply(graph, "STRIDED_SLICE", shape, *bounds, dtype="INT32", shrink_axis_mask=shrink)


def _flatten(graph: SubgraphBuilder, joiner: str) -> list[int]:
    x = graph.input((1, 4, 6), name="x")
    if joiner == "PACK":
        target = apply(graph, joiner, _shape(graph, x, 0, 1, 1), graph.constant(-1), dtype="INT32", values_count=2)
    else:
        target = apply(graph, joiner, _shape(graph, x, 0, 1), graph.constant([-1]), dtype="INT32")
    return [apply(graph, "RELU", apply(graph, "RESHAPE", apply(graph, "ABS", x), target))]


def _scaled_resize(graph: SubgraphBuilder) -> list[int]:
    x = graph.input((1, 5, 7, 2))
    scaled = apply(graph, "MUL", apply(graph, "CAST", _shape(graph, x, 1, 3)), graph.constant(1.5))
    return [apply(graph, "RESIZE_BILINEAR", x, apply(graph, "CAST", scaled, dtype="INT32"))]


def _fixed_reshape(graph: SubgraphBuilder) -> list[int]:
    return [apply(graph, "RELU", apply(graph, "RESHAPE", graph.input((1, 6)), graph.constant([2, 3])))]


def _fixed_slice(graph: SubgraphBuilder) -> list[int]:
    output = graph.tensor((1, 2))
    graph.op("SLICE", [graph.input((1, 6)), graph.constant([0, 1]), graph.constant([-1, 2])], [output])
    return [output]


def _fixed_transpose_conv(graph: SubgraphBuilder) -> list[int]:
    shape, weights = graph.constant([1, 4, 4, 1]), graph.constant(np.ones((1, 2, 2, 3), np.float32))
    return [apply(graph, "TRANSPOSE_CONV", shape, weights, graph.input((1, 2, 2, 3)), stride_h=2, stride_w=2)]


def _masked(graph: SubgraphBuilder) -> list[int]:
    found = apply(graph, "CAST", apply(graph, "WHERE", graph.input((4,), "BOOL"), dtype="INT64"))
    filled = apply(graph, "FILL", _shape(graph, found, 0, 1), graph.constant(1.0))
    return [filled]


def _densified(graph: SubgraphBuilder) -> list[int]:
    levels = [make_table("DimensionMetadata", format="DENSE", dense_size=2) for _ in range(2)]
    sparsity = make_table("SparsityParameters", traversal_order=(0, 1), dim_metadata=levels)
    return [apply(graph, "DENSIFY", graph.constant(np.ones((2, 2), np.float32), sparsity=sparsity))]


def _variable(graph: SubgraphBuilder) -> list[int]:
    handle, value = apply(graph, "VAR_HANDLE", dtype="RESOURCE", shared_name="v"), graph.tensor((1, 3))
    graph.op("ASSIGN_VARIABLE", [handle, graph.constant([[1.0, 2.0, 3.0]])], [])
    graph.op("READ_VARIABLE", [handle], [value])
    return [apply(graph, "ADD", value, graph.input((1, 3)))]


def _hashtable(graph: SubgraphBuilder) -> list[int]:
    def table(owner: SubgraphBuilder) -> int:
        return apply(owner, "HASHTABLE", dtype="RESOURCE", key_dtype="INT64", value_dtype="STRING")

    init = graph.model.subgraph("init")
    init.op("HASHTABLE_IMPORT", [table(init), init.constant([0], "INT64"), init.constant(["a"])], [])
    graph.op("CALL_ONCE", [], [], init_subgraph_index=init.index)
    handle = table(graph)
    found = apply(graph, "HASHTABLE_FIND", handle, graph.input((3,), "INT64"), graph.constant(["?"]), dtype="STRING")
    return [found, apply(graph, "HASHTABLE_SIZE", handle, dtype="INT64")]


def _callee(graph: SubgraphBuilder, repeats: int) -> int:
    callee = graph.model.subgraph(None)
    callee.output(apply(callee, "TILE", callee.input((1, 3)), callee.constant([1, repeats])))
    return callee.index


def _branches(graph: SubgraphBuilder, op: str, other_repeats: int) -> list[int]:
    x, selector = graph.input((1, 3)), graph.input((1,), "BOOL" if op == "IF" else "INT32")
    first, second = _callee(graph, 2), _callee(graph, other_repeats)
    options: dict[str, Any] = {"then_subgraph_index": first, "else_subgraph_index": second}
    options = options if op == "IF" else {"branch_subgraph_indices": (first, second)}
    return [apply(graph, "ABS", apply(graph, op, selector, x, **options))]


def _composite(graph: SubgraphBuilder) -> list[int]:
    options: dict[str, Any] = {"name": "test.tile", "composite_attributes": b"\0\0\1"}
    x = graph.input((1, 3))
    return [apply(graph, "STABLEHLO_COMPOSITE", x, decomposition_subgraph_index=_callee(graph, 2), **options)]


def _loop(graph: SubgraphBuilder, repeats: int, forwarded: str) -> list[int]:
    condition, body = graph.model.subgraph("cond"), graph.model.subgraph("body")
    condition.output(apply(condition, "LESS", condition.input((), "INT32"), condition.constant(2), dtype="BOOL"))
    condition.input((1, 3))
    body.output(apply(body, "ADD", body.input((), "INT32"), body.constant(1), dtype="INT32"))
    body.output(apply(body, "TILE", body.input((1, 3)), body.constant([1, repeats])))
    condition.input((1,), forwarded)
    body.output(body.input((1,), forwarded))
    outputs = [graph.tensor((), "INT32"), graph.tensor(()), graph.tensor((1,), forwarded)]
    inputs = [graph.constant(0), graph.input((1, 3)), graph.constant([1], forwarded)]
    graph.op("WHILE", inputs, outputs, cond_subgraph_index=condition.index, body_subgraph_index=body.index)
    return outputs[:2]


GRAPHS: dict[str, Callable[[], bytes]] = {
    "flatten by pack": _single(partial(_flatten, joiner="PACK")),
    "flatten by concatenation": _single(partial(_flatten, joiner="CONCATENATION")),
    "scaled resize": _single(_scaled_resize),
    "fixed reshape": _single(_fixed_reshape),
    "fixed slice": _single(_fixed_slice),
    "fixed transpose conv": _single(_fixed_transpose_conv),
    "masked": _single(_masked),
    "densified": _single(_densified),
    "variable": _single(_variable),
    "hashtable": _single(_hashtable),
    "if": _single(partial(_branches, op="IF", other_repeats=2)),
    "uneven if": _single(partial(_branches, op="IF", other_repeats=3)),
    "case": _single(partial(_branches, op="STABLEHLO_CASE", other_repeats=2)),
    "composite": _single(_composite),
    "loop": _single(partial(_loop, repeats=1, forwarded="STRING")),
    "growing loop": _single(partial(_loop, repeats=2, forwarded="INT32")),
}
