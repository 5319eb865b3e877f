"""Activation functions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from scripts.support.differential import Case
from scripts.support.elementwise_draft import EDGE_FLOATS, ElementwiseDraft, registered

_OPS = "RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 LEAKY_RELU HARD_SWISH ELU GELU LOGISTIC TANH"
_OPTIONS: dict[str, list[dict[str, Any]]] = {
    "LEAKY_RELU": [{"alpha": alpha} for alpha in (0.2, 1.7, -0.3)],
    "GELU": [{"approximate": False}, {"approximate": True}],
}
_FIXED_OUTPUTS = {
    ("LOGISTIC", "INT8"): {"scale": 1 / 256, "zero_point": -128},
    ("LOGISTIC", "UINT8"): {"scale": 1 / 256},
    ("LOGISTIC", "INT16"): {"scale": 1 / 32768},
    ("TANH", "INT16"): {"scale": 1 / 32768},
}


def cases() -> Iterator[Case]:
    for op, dtype in registered(_OPS):
        draft = ElementwiseDraft(f"{op} {dtype}")
        x = draft.operand(draft.samples(dtype), dtype, **draft.quantization(dtype))
        for options in _OPTIONS.get(op, [{}]):
            draft.result(op, [x], dtype, _FIXED_OUTPUTS.get((op, dtype)) or draft.quantization(dtype), **options)
            if dtype == "FLOAT32":
                for values in (np.array(EDGE_FLOATS), np.array(-0.7), np.empty((1, 0))):
                    draft.result(op, [draft.feed(values, dtype)], dtype, **options)
        yield draft.case()
    for op in ("LOGISTIC", "TANH"):
        draft = ElementwiseDraft(f"{op} INT16 with special scales")
        for scale in (2**-13, 2**-12, 2**-11, 0.01):
            x = draft.feed(draft.samples("INT16"), "INT16", scale=scale)
            draft.result(op, [x], "INT16", _FIXED_OUTPUTS[op, "INT16"])
        yield draft.case()
    for dtype in ("INT8", "UINT8"):
        draft = ElementwiseDraft(f"HARD_SWISH {dtype} over narrow and wide ranges")
        for bounds in ((0.1, 1), (30, 300)):
            x = draft.feed(draft.samples(dtype), dtype, **draft.quantization(dtype, *bounds))
            draft.result("HARD_SWISH", [x], dtype, draft.quantization(dtype, *bounds))
        yield draft.case()
    for op, types in registered("PRELU"):
        draft, (dtype, slope_type) = ElementwiseDraft(f"{op} {types}"), types.split("/")
        for shape, slopes in (((1, 3, 2, 5), (1, 1, 5)), ((4, 6), (4, 6)), ((7,), ())):
            x = draft.input(shape, dtype, **draft.quantization(dtype))
            alpha = draft.weights(slopes, slope_type, **draft.quantization(slope_type, 0.2, 2))
            draft.result(op, [x, alpha], dtype, draft.quantization(dtype))
        yield draft.case()
