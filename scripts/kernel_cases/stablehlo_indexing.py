"""StableHLO's gather and scatter, with random dimension numbers and indices out of range."""

from collections.abc import Iterator
from itertools import cycle, product
from typing import NamedTuple

import numpy as np

from scripts.support.differential import Case
from scripts.support.drafting import Draft
from scripts.support.graph_cases import apply

_TYPES = "FLOAT16 FLOAT32 FLOAT64 INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64 BOOL"
_BODIES = ("STABLEHLO_ADD", "STABLEHLO_MULTIPLY", "STABLEHLO_MAXIMUM", "STABLEHLO_MINIMUM", None)


class _Layout(NamedTuple):
    inputs: list[int]
    slice_sizes: list[int]
    dropped: list[int]
    indexed: list[int]
    vector_axis: int
    window_axes: list[int]
    shape: list[int]


def _layout(draft: Draft, dtype: str) -> _Layout:
    rng = draft.rng
    operand, batch = draft.shape(int(rng.integers(2, 5)), 4), list(draft.shape(int(rng.integers(1, 3)), 3))
    rank = len(operand)
    dropped = sorted(rng.permutation(rank)[: rng.integers(1, rank)].tolist())
    indexed = rng.permutation(rank)[: rng.integers(1, rank + 1)].tolist()
    sizes = [1 if axis in dropped else int(rng.integers(1, size + 1)) for axis, size in enumerate(operand)]
    window = [size for axis, size in enumerate(sizes) if axis not in dropped]
    window_axes = sorted(rng.permutation(len(window) + len(batch))[: len(window)].tolist())
    vector_axis = int(rng.integers(len(batch) + 1))
    indices = rng.choice([-1, 0, 0, 0, 0, 1, 1, 2, 5], np.insert(batch, vector_axis, len(indexed)))
    inputs = [draft.input(operand, dtype), draft.feed(indices, str(rng.choice(["INT32", "INT64"])))]
    shape = [(window if axis in window_axes else batch).pop(0) for axis in range(len(window) + len(batch))]
    return _Layout(inputs, sizes, dropped, indexed, vector_axis, window_axes, shape)


def _gather(dtype: str, seed: int) -> Case:
    draft = Draft(f"STABLEHLO_GATHER {dtype} {seed}")
    layout = _layout(draft, dtype)
    draft.graph.op(
        "STABLEHLO_GATHER",
        layout.inputs,
        [draft.output(dtype, layout.shape)],
        offset_dims=layout.window_axes,
        collapsed_slice_dims=layout.dropped,
        start_index_map=layout.indexed,
        index_vector_dim=layout.vector_axis,
        slice_sizes=layout.slice_sizes,
    )
    return draft.case()


def _scatter(dtype: str, combiner: str | None) -> Case:
    draft = Draft(f"STABLEHLO_SCATTER {dtype} {combiner}")
    layout, body = _layout(draft, dtype), draft.model.subgraph(None)
    old, new = body.input((), dtype), body.input((), dtype)
    body.output(apply(body, combiner, old, new, dtype=dtype) if combiner else new)
    draft.graph.op(
        "STABLEHLO_SCATTER",
        [*layout.inputs, draft.input(layout.shape, dtype)],
        [draft.output(dtype)],
        update_window_dims=layout.window_axes,
        inserted_window_dims=layout.dropped,
        scatter_dims_to_operand_dims=layout.indexed,
        index_vector_dim=layout.vector_axis,
        update_computation_subgraph_index=body.index,
    )
    return draft.case()


def cases() -> Iterator[Case]:
    yield from (_gather(dtype, seed) for dtype, seed in product(_TYPES.split(), range(2)))
    yield from (_scatter(dtype, body) for dtype, body in zip(_TYPES.split() * 3, cycle(_BODIES)))
