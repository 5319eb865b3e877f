"""LSTMs with float and hybrid weights."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from scripts.support.differential import Case
from scripts.support.drafting import Draft
from scripts.support.recurrent_drafts import BATCH, FEATURES, REAL_WEIGHTS, input_shape, over_runs, real_weights

_CELLS = 6


def _direction(draft: Draft, dtype: str, features: str) -> tuple[list[int], list[int]]:
    """Its weights and its states."""
    outputs, first = 4 if "projection" in features else _CELLS, int("coupled" in features)

    def group(count: int, shape: tuple[int, ...], dtype: str) -> list[int]:
        return [-1] * first + [real_weights(draft, shape, dtype) for _ in range(first, count)]

    weights = [
        *group(4, (_CELLS, FEATURES), dtype),
        *(group(4, (_CELLS,), "FLOAT32") if "diagonal" in features else group(4, (_CELLS, outputs), dtype)),
        *(group(3, (_CELLS,), dtype) if "peephole" in features else [-1] * 3),
        *group(4, (_CELLS,), "FLOAT32"),
        real_weights(draft, (outputs, _CELLS), dtype) if "projection" in features else -1,
        draft.weights((outputs,)) if "bias" in features else -1,
    ]
    return weights, [draft.graph.tensor((BATCH, size), is_variable=True) for size in (outputs, _CELLS)]


def _options(draft: Draft, features: str) -> dict[str, Any]:
    return {
        "fused_activation_function": str(draft.rng.choice(["RELU", "RELU6", "RELU_N1_TO_1"]))
        if "clip" in features
        else "TANH",
        "asymmetric_quantize_inputs": bool(draft.rng.integers(2)),
        **({"cell_clip": 0.8, "proj_clip": 0.6} if "clip" in features else {}),
    }


def _one_way(dtype: str, features: str, time_major: bool | None) -> Case:
    draft = Draft(f"LSTM {dtype} {features} {time_major}")
    weights, states = _direction(draft, dtype, features)
    inputs, options = [draft.input(input_shape(time_major)), *weights, *states], _options(draft, features)
    if "norm" in features:
        inputs += [-1 if matrix < 0 else draft.weights((_CELLS,)) for matrix in weights[:4]]
    if time_major is not None:
        options |= {"time_major": time_major, "diagonal_recurrent_tensors": "diagonal" in features}
    draft.graph.op(
        "LSTM" if time_major is None else "UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, [draft.output()], **options
    )
    return over_runs(draft)


def _both_ways(dtype: str, features: str, time_major: bool) -> Case:
    draft = Draft(f"bidirectional LSTM {dtype} {features} {time_major}")
    shape, merges = input_shape(time_major), "merged" in features
    (forward, forward_states), (backward, backward_states) = (_direction(draft, dtype, features) for _ in range(2))
    inputs = [draft.input(shape), *forward, *backward, *forward_states, *backward_states]
    inputs.append(draft.input((*shape[:2], 3) if "weighted" in features else shape) if "aux" in features else -1)
    for matrix in forward[:4] + backward[:4]:
        inputs.append(real_weights(draft, (_CELLS, 3), dtype) if matrix >= 0 and "weighted" in features else -1)
    options = {"time_major": time_major, "merge_outputs": merges, **_options(draft, features)}
    draft.graph.op("BIDIRECTIONAL_SEQUENCE_LSTM", inputs, [draft.output() for _ in range(2 - merges)], **options)
    return over_runs(draft)


def _basic(has_variables: bool) -> Case:
    draft = Draft(f"basic LSTM {has_variables}")
    shape = (BATCH, _CELLS)
    output, cell = (draft.graph.tensor(shape, is_variable=True) if has_variables else draft.input(shape) for _ in "oc")
    weights, bias = draft.weights((4 * _CELLS, FEATURES + _CELLS)), draft.weights((4 * _CELLS,))
    inputs, outputs = [draft.input((BATCH, FEATURES)), output, weights, bias, cell], [draft.output() for _ in range(4)]
    draft.graph.op("LSTM", inputs, outputs, kernel_type="BASIC", fused_activation_function="TANH")
    return over_runs(draft)


def cases() -> Iterator[Case]:
    one_way = {
        None: ("plain", "coupled peephole projection norm clip"),
        True: ("peephole projection bias clip", "coupled norm"),
        False: ("clip", "peephole norm projection", "diagonal"),
    }
    for dtype, (time_major, variants) in product(REAL_WEIGHTS, one_way.items()):
        yield from (_one_way(dtype, features, time_major) for features in variants)
    # LiteRT overruns its state when it merges the outputs of several batches that come first.
    both_ways = {"merged": True, "aux peephole projection bias clip": False, "weighted aux coupled": False}
    both_ways["weighted aux merged"] = True
    yield from (_both_ways(dtype, *each) for dtype, each in product(REAL_WEIGHTS[:2], both_ways.items()))
    yield _both_ways("UINT8", "aux", True)
    yield from map(_basic, (False, True))
