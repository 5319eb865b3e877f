"""Normalization along the last axis."""

from collections.abc import Iterator

import numpy as np

from scripts.support.differential import Case
from scripts.support.elementwise_draft import SAMPLES, ElementwiseDraft, registered

_OUTPUTS = {"INT8": {"scale": 1 / 128}, "UINT8": {"scale": 1 / 128, "zero_point": 128}}


def cases() -> Iterator[Case]:
    for op, dtype in registered("L2_NORMALIZATION"):
        draft = ElementwiseDraft(f"{op} {dtype}")
        for shape in ((SAMPLES // 4, 5), (1, 2, 3, 2), (200,)):
            draft.result(op, [draft.input(shape, dtype, **draft.quantization(dtype))], dtype, _OUTPUTS.get(dtype))
        tiny = np.array([[0, 0], [1, 0], [1, 1], [2, 1]]) * (1e-7 if dtype == "FLOAT32" else 1)
        draft.result(op, [draft.feed(tiny, dtype, scale=0.1)], dtype, _OUTPUTS.get(dtype))
        yield draft.case()
    draft = ElementwiseDraft("LOCAL_RESPONSE_NORMALIZATION")
    x = draft.input((1, 2, 2, 7))
    for radius, beta in ((0, 0.5), (2, 0.75), (20, 1)):
        draft.result("LOCAL_RESPONSE_NORMALIZATION", [x], "FLOAT32", radius=radius, bias=1.5, alpha=0.3, beta=beta)
    yield draft.case()
