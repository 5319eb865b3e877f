"""Binary arithmetic, on plain and on quantized numbers."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from model_analyzer.graph.dtypes import INTEGERS
from scripts.support.differential import Case
from scripts.support.elementwise_draft import EDGE_FLOATS, QUANTIZED, SAMPLES, ElementwiseDraft, registered

_FUSING = "ADD SUB MUL DIV"
_BROADCASTING = (
    "FLOOR_DIV FLOOR_MOD POW MAXIMUM MINIMUM SQUARED_DIFFERENCE BITWISE_XOR RIGHT_SHIFT LOGICAL_AND LOGICAL_OR"
)
_SAME_SHAPE = (
    "ATAN2 STABLEHLO_ADD STABLEHLO_AND STABLEHLO_MAXIMUM STABLEHLO_MINIMUM STABLEHLO_MULTIPLY STABLEHLO_SHIFT_LEFT"
)
_ACTIVATIONS = ("NONE", "RELU", "RELU6", "RELU_N1_TO_1", "TANH")


def _fill(
    draft: ElementwiseDraft, op: str, types: str, shapes: Sequence[Sequence[int]], quantized: bool, **options: Any
) -> None:
    dtype, result = types.split("/")[0], types.split("/")[-1]
    first, second, output = (draft.quantization(name) if quantized else {} for name in (dtype, dtype, result))
    a, b = (draft.random(shape, dtype) for shape in shapes)
    if dtype in INTEGERS and not quantized:  # half of the values small, so that not all results overflow
        a, b = (np.where(draft.random(x.shape, "BOOL"), x, x >> 8 * x.itemsize - 4) for x in (a, b))
    if "DIV" in op or "MOD" in op:
        zero = second.get("zero_point", 0)
        b = np.where((b == zero) | (b == -1), 5 + (zero == 5), b)  # The least integer over -1 traps.
    if op == "POW" and dtype == "INT32":
        b = b % 12
    if op == "STABLEHLO_SHIFT_LEFT":
        b = b % (8 * b.itemsize)
    draft.result(op, [draft.operand(a, dtype, **first), draft.operand(b, dtype, **second)], result, output, **options)


def _fused_cases() -> Iterator[Case]:
    for op, types in registered(_FUSING):
        dtype, result = types.split("/")[0], types.split("/")[-1]
        plain_too = result == "INT16" and op in ("ADD", "MUL")
        for quantized in (True, False) if plain_too else (dtype in QUANTIZED,):
            draft = ElementwiseDraft(f"{op} {types} {quantized=}")
            _fill(draft, op, types, [(SAMPLES,)] * 2, quantized)
            for activation in _ACTIVATIONS[: {"COMPLEX64": 1, "UINT32": 3}.get(dtype)]:
                shapes = draft.broadcastable() if dtype == result else [(12,)] * 2
                _fill(draft, op, types, shapes, quantized, fused_activation_function=activation)
            if dtype in ("INT8", "UINT8"):  # large enough for a table
                _fill(draft, op, types, [(SAMPLES // 2, 1), (SAMPLES // 2,)], quantized)
            yield draft.case()


def _power_of_two_cases() -> Iterator[Case]:
    for op, is_allowed in product(("ADD", "SUB"), (True, False)):
        draft = ElementwiseDraft(f"{op} with power-of-two scales {is_allowed=}")
        for exponents in ((-12, -12), (-15, -12), (-12, -13)):
            inputs = [draft.input((SAMPLES // 2,), "INT16", scale=2.0**exponent) for exponent in exponents]
            draft.result(op, inputs, "INT16", {"scale": 2.0**-12}, pot_scale_int16=is_allowed)
        yield draft.case()


def _near_tie_cases() -> Iterator[Case]:
    """These tell a ratio of scales taken in float64 from one taken in float32."""
    for op in ("MUL", "DIV"):
        draft = ElementwiseDraft(f"{op} INT16 near ties")
        for first, second, factor in draft.rng.uniform(1, 2, (4, 3)).astype(np.float32).tolist():
            exact = first * second if op == "MUL" else first / second
            scale = float(np.float32(exact / factor))
            x = np.argsort(np.abs(np.arange(16000) * exact / scale % 1 - 0.5))[:8]
            inputs = [draft.feed(x, "INT16", scale=first), draft.feed(1, "INT16", scale=second)]
            draft.result(op, inputs, "INT16", {"scale": scale})
        yield draft.case()


def _mistyped_case() -> Case:
    draft = ElementwiseDraft("ADD with a wrong output type in the file")
    x, middle = draft.input((4,), "UINT8", scale=0.1), draft.graph.tensor((4,), "FLOAT32", scale=0.2)
    draft.graph.op("ADD", [x, x], [middle])
    draft.result("ADD", [middle, x], "FLOAT32", {"scale": 0.3})
    return draft.case()


def cases() -> Iterator[Case]:
    yield _mistyped_case()
    yield from _near_tie_cases()
    yield from _fused_cases()
    yield from _power_of_two_cases()
    for op, dtype in registered(f"{_BROADCASTING} {_SAME_SHAPE}"):
        draft = ElementwiseDraft(f"{op} {dtype}")
        quantized = (op, dtype) == ("SQUARED_DIFFERENCE", "INT8")
        _fill(draft, op, dtype, [(SAMPLES // 2,)] * 2, quantized)
        if op in _BROADCASTING.split():
            _fill(draft, op, dtype, draft.broadcastable(), quantized)
        yield draft.case()
    for op, dtype in registered(f"{_FUSING} {_BROADCASTING} {_SAME_SHAPE}"):
        if dtype.startswith("FLOAT32"):
            draft = ElementwiseDraft(f"{op} of edge values")
            divisors = [value for value in EDGE_FLOATS[:7] if value or op != "FLOOR_DIV"]
            draft.result(op, [draft.feed(x, "FLOAT32") for x in np.meshgrid(EDGE_FLOATS[:7], divisors)], "FLOAT32")
            _fill(draft, op, dtype, [(), ()], False)
            yield draft.case()
    for op, dtype in registered("POW"):
        draft = ElementwiseDraft(f"{op} {dtype} with one exponent")
        draft.result(op, [draft.feed([-3, 0, 2, 77777, 2**30], dtype), draft.feed([[1]], dtype)], dtype)
        yield draft.case(*([draft.feeds[0], np.full_like(draft.feeds[1], power)] for power in (0, 2, 2.5, 7)))
    for op, dtype in registered("ADD_N"):
        draft = ElementwiseDraft(f"{op} {dtype}")
        draft.result(op, [draft.input((2, 5), dtype) for _ in range(4)], dtype)
        yield draft.case()
