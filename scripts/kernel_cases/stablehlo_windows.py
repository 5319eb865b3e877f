"""StableHLO's padding and reductions over windows."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from scripts.support.differential import Case
from scripts.support.drafting import Draft
from scripts.support.graph_cases import apply

_TYPES = ("BOOL", "INT8", "INT16", "INT32", "INT64", "UINT8", "FLOAT32", "FLOAT64")
_BODIES = {
    "ADD": "STABLEHLO_ADD",
    "MUL": "STABLEHLO_MULTIPLY",
    "MAXIMUM": "STABLEHLO_MAXIMUM",
    "MINIMUM": "MINIMUM",
    "ALL": "LOGICAL_AND",
    "ANY": "LOGICAL_OR",
}


def _operands(draft: Draft, dtype: str) -> tuple[list[int], int]:
    rank = int(draft.rng.integers(1, 4))
    return [draft.input(draft.rng.integers(4, 7, rank).tolist(), dtype), draft.input((), dtype)], rank


def _pad(dtype: str, seed: int) -> Case:
    draft = Draft(f"STABLEHLO_PAD {dtype} {seed}")
    inputs, rank = _operands(draft, dtype)
    low, high, inner = (draft.rng.integers(least, 3, rank).tolist() for least in (-2, -1, 0))
    outputs = [draft.output(dtype)]
    draft.graph.op(
        "STABLEHLO_PAD", inputs, outputs, edge_padding_low=low, edge_padding_high=high, interior_padding=inner
    )
    return draft.case()


def _reduce(dtype: str, function: str) -> Case:
    draft = Draft(f"windows {dtype} {function}")
    inputs, rank = _operands(draft, dtype)
    window, strides, dilations = (draft.shape(rank, largest) for largest in (3, 3, 2))
    geometry = [draft.graph.constant(np.array(numbers, np.int64)) for numbers in (window, strides, dilations)]
    draft.graph.op("REDUCE_WINDOW", inputs + geometry, [draft.output(dtype)], reduce_function=function)
    body = draft.model.subgraph(None)
    body.output(apply(body, _BODIES[function], body.input((), dtype), body.input((), dtype), dtype=dtype))
    draft.graph.op(
        "STABLEHLO_REDUCE_WINDOW",
        inputs,
        [draft.output(dtype)],
        window_dimensions=window,
        window_strides=strides,
        window_dilations=dilations,
        base_dilations=draft.shape(rank, 2),
        padding=draft.rng.integers(-1, 3, 2 * rank).tolist(),
        body_subgraph_index=body.index,
    )
    return draft.case()


def cases() -> Iterator[Case]:
    yield from (_pad(dtype, seed) for dtype, seed in product((*_TYPES, "FLOAT16", "COMPLEX64"), range(2)))
    yield from (_reduce(dtype, function) for dtype, function in product(_TYPES, _BODIES))
