"""Fully quantized LSTMs."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from scripts.support.differential import Case
from scripts.support.drafting import Draft
from scripts.support.recurrent_drafts import BATCH, FEATURES, input_shape, over_runs

_CELLS = 9


def _full(features: str, time_major: bool | None) -> Case:
    draft = Draft(f"integer LSTM {features} {time_major}")
    graph, rng = draft.graph, draft.rng
    outputs, first = 4 if "projection" in features else _CELLS, int("coupled" in features)

    def near(scale: float, zero_points: int = 0) -> dict[str, Any]:
        return {"scale": scale * rng.uniform(0.5, 2), "zero_point": rng.integers(-zero_points, zero_points + 1)}

    def group(count: int, shape: tuple[int, ...], dtype: str, scale: float) -> list[int]:
        return [-1] * first + [draft.weights(shape, dtype, **near(scale)) for _ in range(first, count)]

    def bias(size: int) -> int:
        return graph.constant(rng.integers(-9000, 9000, size), "INT32")

    output = near(1 / 128, 30)
    inputs = [
        draft.input(input_shape(time_major), "INT8", **near(0.02, 100)),
        *group(4, (_CELLS, FEATURES), "INT8", 0.008),
        *group(4, (_CELLS, outputs), "INT8", 0.008),
        *(group(3, (_CELLS,), "INT16", 2**-15) if "peephole" in features else [-1] * 3),
        *[-1] * first,
        *(bias(_CELLS) for _ in range(first, 4)),
        draft.weights((outputs, _CELLS), "INT8", **near(0.008)) if "projection" in features else -1,
        bias(outputs) if "bias" in features else -1,
        graph.tensor((BATCH, outputs), "INT8", is_variable=True, **output),
        graph.tensor((BATCH, _CELLS), "INT16", is_variable=True, scale=2.0 ** rng.integers(-15, -8)),
        *(group(4, (_CELLS,), "INT16", 2**-14) if "norm" in features else [-1] * 4),
    ]
    intermediates = [graph.tensor((0,), "INT16", **near(2**-12)) for _ in range(4)]
    intermediates.append(graph.tensor((0,), "INT8", **near(1 / 128, 20)))
    options: dict[str, Any] = {"cell_clip": 0.9, "proj_clip": 0.5} if "clip" in features else {}
    options |= {"fused_activation_function": "TANH"} | ({} if time_major is None else {"time_major": time_major})
    op = "LSTM" if time_major is None else "UNIDIRECTIONAL_SEQUENCE_LSTM"
    graph.op(op, inputs, [draft.output("INT8", **output)], intermediates=intermediates, **options)
    return over_runs(draft)


def _basic(has_variables: bool) -> Case:
    draft = Draft(f"basic integer LSTM {has_variables}")
    byte: dict[str, Any] = {"dtype": "UINT8", "scale": 1 / 128, "zero_point": 128}
    word: dict[str, Any] = {"dtype": "INT16", "scale": 2**-11}
    shape, scale = (BATCH, _CELLS), draft.rng.uniform(0.005, 0.03)
    output, cell = (
        draft.graph.tensor(shape, is_variable=True, **kind) if has_variables else draft.input(shape, **kind)
        for kind in (byte, word)
    )
    weights = draft.weights((4 * _CELLS, FEATURES + _CELLS), "UINT8", scale=scale, zero_point=120)
    bias = draft.graph.constant(draft.rng.integers(-9000, 9000, 4 * _CELLS), "INT32", scale=scale / 128)
    inputs = [draft.input((BATCH, FEATURES), **byte), output, weights, bias, cell]
    outputs = [draft.output(**kind) for kind in (byte, word, byte, word)]
    draft.graph.op("LSTM", inputs, outputs, kernel_type="BASIC", fused_activation_function="TANH")
    return over_runs(draft)


def cases() -> Iterator[Case]:
    variants = ("plain", "coupled peephole clip", "projection bias clip", "norm", "coupled norm peephole projection")
    yield from (_full(*each) for each in product(variants, (None, True, False)))
    yield from map(_basic, (False, True))
