"""Ops that run other subgraphs."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from scripts.support.builder import ModelBuilder, SubgraphBuilder
from scripts.support.differential import Case
from scripts.support.drafting import Draft
from scripts.support.graph_cases import apply

Body = Callable[[SubgraphBuilder, int], int]


def _doubled(graph: SubgraphBuilder, x: int) -> int:
    return apply(graph, "ADD", x, x)


def _squared(graph: SubgraphBuilder, x: int) -> int:
    return apply(graph, "MUL", x, x)


def _grown(graph: SubgraphBuilder, x: int) -> int:
    return apply(graph, "CONCATENATION", x, _doubled(graph, x), axis=0)


def _unchanged(graph: SubgraphBuilder, x: int) -> int:
    return x


def _callee(model: ModelBuilder, body: Body) -> int:
    graph = model.subgraph(None)
    graph.output(body(graph, graph.input((3,))))
    return graph.index


def _loop(graph: SubgraphBuilder, x: int, count: int, body: Body) -> int:
    """Applies the body as often as the tensor `count` says."""
    condition, step = graph.model.subgraph(None), graph.model.subgraph(None)
    left, _ = condition.input((), "INT32"), condition.input((3,))
    condition.output(apply(condition, "GREATER", left, condition.constant(0), dtype="BOOL"))
    left, carried = step.input((), "INT32"), step.input((3,))
    step.output(apply(step, "SUB", left, step.constant(1), dtype="INT32"), body(step, carried))
    outputs = [graph.tensor((), "INT32"), graph.tensor((3,))]
    graph.op("WHILE", [count, x], outputs, cond_subgraph_index=condition.index, body_subgraph_index=step.index)
    return outputs[1]


def _nested(graph: SubgraphBuilder, x: int) -> int:
    return _loop(graph, x, graph.constant(2), _doubled)


def _while(body: Body) -> Case:
    draft = Draft(f"WHILE {body.__name__}")
    draft.graph.output(_loop(draft.graph, draft.input((3,)), draft.feed(3, "INT32"), body))
    return draft.case(*([draft.random((3,), "FLOAT32"), np.array(count, np.int32)] for count in (0, 1, 4)))


def _if(other: Body) -> Case:
    draft = Draft(f"IF {other.__name__}")
    draft.graph.op(
        "IF",
        [draft.feed([True], "BOOL"), draft.input((3,))],
        [draft.output()],
        then_subgraph_index=_callee(draft.model, _squared),
        else_subgraph_index=_callee(draft.model, other),
    )
    return draft.case(*([np.array([taken]), draft.random((3,), "FLOAT32")] for taken in (False, True)))


def _case() -> Case:
    draft = Draft("STABLEHLO_CASE")
    branches = [_callee(draft.model, body) for body in (_doubled, _unchanged, _squared)]
    inputs = [draft.feed(0, "INT32"), draft.input((3,))]
    draft.graph.op("STABLEHLO_CASE", inputs, [draft.output(shape=(3,))], branch_subgraph_indices=branches)
    return draft.case(*([np.array(index, np.int32), draft.feeds[1]] for index in (1, 2, 3, -1)))


def _composite(body: Body) -> Case:
    draft = Draft(f"STABLEHLO_COMPOSITE {body.__name__}")
    options: dict[str, Any] = {"name": "test.op", "composite_attributes": b"\0", "version": 1}
    callee = _callee(draft.model, body)
    draft.graph.op(
        "STABLEHLO_COMPOSITE",
        [draft.input((3,), shape_signature=(-1,))],
        [draft.output()],
        decomposition_subgraph_index=callee,
        **options,
    )
    return draft.case([draft.random((5,), "FLOAT32")])


def _running_total() -> Case:
    draft = Draft("CALL_ONCE")
    main, setup = draft.graph, draft.model.subgraph(None)

    def handle(graph: SubgraphBuilder) -> int:
        return apply(graph, "VAR_HANDLE", dtype="RESOURCE", container="", shared_name="total")

    setup.op("ASSIGN_VARIABLE", [handle(setup), setup.constant([1.0, 2.0, 3.0])], [])
    main.op("CALL_ONCE", [], [], init_subgraph_index=setup.index)
    before = draft.output(shape=(3,))
    main.op("READ_VARIABLE", [handle(main)], [before])
    main.op("ASSIGN_VARIABLE", [handle(main), apply(main, "ADD", before, draft.input((3,)))], [])
    return draft.case(draft.feeds, draft.feeds)


def cases() -> Iterator[Case]:
    yield from map(_if, (_doubled, _grown, _unchanged, _nested))
    yield from map(_while, (_doubled, _grown, _unchanged, _nested))
    yield from map(_composite, (_squared, _grown))
    yield _case()
    yield _running_total()
