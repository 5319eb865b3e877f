"""Mathematical functions of one operand."""

from collections.abc import Iterator

import numpy as np

from scripts.support.differential import Case
from scripts.support.elementwise_draft import EDGE_FLOATS, QUANTIZED, ElementwiseDraft, registered

_OPS = "ABS CEIL COS EXP FLOOR LOG NEG ROUND RSQRT SIGN SIN SQRT SQUARE COMPLEX_ABS REAL IMAG LOGICAL_NOT"
_PARTS = {"COMPLEX64": "FLOAT32", "COMPLEX128": "FLOAT64"}


def cases() -> Iterator[Case]:
    for op, dtype in registered(_OPS):
        draft = ElementwiseDraft(f"{op} {dtype}")
        values, details = draft.samples(dtype), draft.quantization(dtype)
        if "SQRT" in op and dtype in QUANTIZED:
            values = np.maximum(values, details["zero_point"])
        draft.result(op, [draft.operand(values, dtype, **details)], _PARTS.get(dtype, dtype), draft.quantization(dtype))
        if dtype == "FLOAT32":
            for edges in (EDGE_FLOATS, 0.7):
                draft.result(op, [draft.feed(edges, dtype)], dtype)
        if op == "EXP" and dtype in QUANTIZED:  # far beyond int32
            draft.result(op, [draft.feed([1, 20, 30, 127], dtype, scale=1.0)], dtype, {"scale": 0.1})
        if (op, dtype) == ("ABS", "INT16"):
            draft.result(op, [draft.feed(values, dtype)], dtype)
        yield draft.case()
