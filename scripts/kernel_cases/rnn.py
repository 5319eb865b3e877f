"""Plain recurrent layers and SVDF."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

from scripts.support.differential import Case
from scripts.support.drafting import Draft
from scripts.support.recurrent_drafts import (
    ACTIVATIONS,
    BATCH,
    FEATURES,
    REAL_WEIGHTS,
    input_shape,
    over_runs,
    real_weights,
)


def _direction(draft: Draft, units: int, dtype: str) -> list[int]:
    matrices = [real_weights(draft, (units, width), dtype) for width in (FEATURES, units)]
    return [*matrices, draft.weights((units,)), draft.graph.tensor((BATCH, units), is_variable=True)]


def _one_way(dtype: str, time_major: bool | None, **options: Any) -> Case:
    draft = Draft(f"RNN {dtype} {time_major} {options}")
    inputs = [draft.input(input_shape(time_major)), *_direction(draft, 6, dtype)]
    if time_major is None:
        draft.graph.op("RNN", inputs, [draft.output()], **options)
    else:
        draft.graph.op("UNIDIRECTIONAL_SEQUENCE_RNN", inputs, [draft.output()], time_major=time_major, **options)
    return over_runs(draft)


def _both_ways(dtype: str, aux: str, time_major: bool, **options: Any) -> Case:
    draft = Draft(f"bidirectional RNN {dtype} {aux} {time_major} {options}")
    shape, merges = input_shape(time_major), bool(draft.rng.integers(2))
    if time_major and dtype != "FLOAT32" and not options["asymmetric_quantize_inputs"]:
        merges = False  # LiteRT would crash.
    inputs = [draft.input(shape), *_direction(draft, 6, dtype), *_direction(draft, 3, dtype)]
    inputs.append(-1 if aux == "none" else draft.input(shape))
    inputs += [real_weights(draft, (units, FEATURES), dtype) if aux == "weighted" else -1 for units in (6, 3)]
    outputs = [draft.output() for _ in range(2 - merges)]
    draft.graph.op(
        "BIDIRECTIONAL_SEQUENCE_RNN", inputs, outputs, time_major=time_major, merge_outputs=merges, **options
    )
    return over_runs(draft)


def _svdf(dtype: str, rank: int, **options: Any) -> Case:
    draft = Draft(f"SVDF {dtype} {rank} {options}")
    inputs = [
        draft.input((BATCH, FEATURES)),
        *(real_weights(draft, (6, width), dtype) for width in (FEATURES, 3)),
        draft.weights((6 // rank,)) if rank > 1 else -1,
        draft.graph.tensor((BATCH, 18), is_variable=True),
    ]
    draft.graph.op("SVDF", inputs, [draft.output()], rank=rank, **options)
    return over_runs(draft)


def _integer_svdf(rank: int) -> Case:
    draft = Draft(f"integer SVDF {rank}")
    scales, zero_points = draft.rng.uniform(0.5, 2, 5), draft.rng.integers(-50, 50, 2)
    inputs = [
        draft.input((BATCH, FEATURES), "INT8", scale=scales[0], zero_point=zero_points[0]),
        draft.weights((6, FEATURES), "INT8", scale=scales[1]),
        draft.weights((6, 3), "INT16", scale=scales[2] / 2**15),
        draft.graph.constant(draft.rng.integers(-(2**26), 2**26, 6 // rank), "INT32") if rank > 1 else -1,
        draft.graph.tensor((BATCH, 18), "INT16", scale=scales[3], is_variable=True),
    ]
    output = draft.output("INT8", scale=scales[4] * 400, zero_point=zero_points[1])
    draft.graph.op("SVDF", inputs, [output], rank=rank, fused_activation_function="RELU")
    return over_runs(draft)


def _ties() -> Case:
    """Each row spans 255, so its halves lie between two levels."""
    draft = Draft("hybrid RNN with ties")
    rows = draft.feed([[-1, 254, 0.5, 2.5, 7.5], [-254, 1, -0.5, -2.5, -7.5]], "FLOAT32")
    draft.graph.op("RNN", [rows, *_direction(draft, 6, "INT8")], [draft.output()], asymmetric_quantize_inputs=True)
    return draft.case()


def cases() -> Iterator[Case]:
    activations = cycle(ACTIVATIONS)
    for dtype, asymmetric in zip((*REAL_WEIGHTS, "INT8"), (False, False, False, True), strict=True):
        for time_major, aux, rank in ((None, "none", 1), (True, "weighted", 2), (False, "backward", 3)):
            options = {"fused_activation_function": next(activations), "asymmetric_quantize_inputs": asymmetric}
            yield _one_way(dtype, time_major, **options)
            yield _svdf(dtype, rank, **options)
            yield from (_both_ways(dtype, aux, major, **options) for major in (False, True))
    yield _ties()
    yield from map(_integer_svdf, (1, 2, 3))
