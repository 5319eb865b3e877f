"""SOFTMAX and LOG_SOFTMAX."""

from collections.abc import Iterator

import numpy as np

from model_analyzer.graph.dtypes import BITS, integer_range
from scripts.support.differential import Case
from scripts.support.elementwise_draft import QUANTIZED, SAMPLES, Details, ElementwiseDraft, registered


def _output(op: str, source: str, dtype: str) -> Details:
    if dtype not in QUANTIZED:
        return {}
    least, greatest = integer_range(dtype)
    if op == "LOG_SOFTMAX":
        return {"scale": 1 / 16, "zero_point": greatest}
    return {"scale": 2.0**-15} if source == "INT16" else {"scale": 2.0 ** -BITS[dtype], "zero_point": least}


def cases() -> Iterator[Case]:
    for op, types in registered("SOFTMAX LOG_SOFTMAX"):
        draft, source, dtype = ElementwiseDraft(f"{op} {types}"), types.split("/")[0], types.split("/")[-1]
        for shape, beta, widest in (
            ((SAMPLES // 8, 10), 1, 30),
            ((1, 2, 9, 2), 0.4, 4),
            ((90,), 2.5, 900),
            ((2, 1), 1, 9),
        ):
            x = draft.input(shape, source, **draft.quantization(source, widest / 4, widest))
            draft.result(op, [x], dtype, _output(op, source, dtype), **({"beta": beta} if op == "SOFTMAX" else {}))
        if source == "FLOAT32":
            masked = draft.feed(np.array([[0, -np.inf, 1], [-np.inf] * 3, [900, 901, -900]]), source)
            draft.result(op, [masked], dtype, None, **({"beta": 1} if op == "SOFTMAX" else {}))
        yield draft.case()
