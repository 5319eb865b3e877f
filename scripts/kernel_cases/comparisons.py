"""Comparisons, and choosing by their results."""

from collections.abc import Iterator

import numpy as np

from scripts.support.differential import Case
from scripts.support.elementwise_draft import QUANTIZED, SAMPLES, ElementwiseDraft, registered


def _comparison(op: str, dtype: str) -> Case:
    draft = ElementwiseDraft(f"{op} {dtype}")
    pool = draft.random((6,), dtype)  # few values, so that some are equal
    if "FLOAT" in dtype:
        pool[0] = np.nan
    same, coarse = draft.quantization(dtype, 0.2, 2), draft.quantization(dtype, 1e5, 1e6)
    settings = [(same, same)]
    if dtype in QUANTIZED:
        settings += [(same, draft.quantization(dtype)), (coarse, coarse)]
    if dtype == "INT16" and op != "NOT_EQUAL":  # For that one, LiteRT leaves the output unwritten.
        settings.append(({}, {}))
    for number, details in enumerate(settings):
        shapes = draft.broadcastable() if number else [(SAMPLES // 16, 1), (6,)]
        inputs = [draft.operand(draft.rng.choice(pool, shapes[i]), dtype, **details[i]) for i in (0, 1)]
        draft.result(op, inputs, "BOOL")
    return draft.case()


def cases() -> Iterator[Case]:
    for op, dtype in registered("EQUAL NOT_EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL"):
        yield _comparison(op, dtype)
    for op, dtype in registered("SELECT SELECT_V2"):
        draft = ElementwiseDraft(f"{op} {dtype}")
        shapes = [(3, 3)] * 2 if op == "SELECT" else [(2, 1, 3), (3, 1)]
        values = [draft.operand(draft.random(shape, dtype), dtype) for shape in shapes]
        for condition in ((3, 3), (3,), ()):
            draft.result(op, [draft.input(condition, "BOOL"), *values], dtype)
        yield draft.case()
