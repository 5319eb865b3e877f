"""Ops that change the element type."""

from collections.abc import Iterator

import numpy as np

from scripts.support.differential import Case
from scripts.support.elementwise_draft import EDGE_FLOATS, ElementwiseDraft, registered

_BITCASTS = ("FLOAT32/INT32", "UINT32/INT8", "UINT8/INT64", "INT16/UINT16", "BFLOAT16/INT16", "BOOL/UINT8")


def cases() -> Iterator[Case]:
    pairs = [types.split("/") for _, types in registered("CAST")]
    for source in dict.fromkeys(source for source, _ in pairs):
        draft = ElementwiseDraft(f"CAST from {source}")
        values = draft.random((8,), source)
        if "FLOAT" in source:
            values = np.append(values * 100, EDGE_FLOATS)
        inputs = [draft.operand(values, source)]
        if source in ("FLOAT32", "FLOAT64"):
            inputs.append(draft.feed([7e4, -7e4, 2.0**31, -3e9, 5e9, 2.0**63, -1e19], source))
        for target in (target for first, target in pairs if first == source):
            for x in inputs:
                draft.result("CAST", [x], target)
        yield draft.case()
    for types in _BITCASTS:
        draft, (source, target) = ElementwiseDraft(f"BITCAST {types}"), types.split("/")
        draft.result("BITCAST", [draft.operand(draft.random((2, 8), source), source)], target)
        yield draft.case()
    draft = ElementwiseDraft("BITCAST to BFLOAT16")
    draft.result("BITCAST", [draft.feed([0x3F80, 0xC049, 0], "UINT16")], "BFLOAT16")
    yield draft.case()
    for op, dtype in registered("BUCKETIZE"):
        draft = ElementwiseDraft(f"{op} {dtype}")
        x = draft.feed([-9, -2, 0, 1, 3, 3, 7, 2**25 - 1, *(EDGE_FLOATS if "FLOAT" in dtype else ())], dtype)
        draft.result(op, [x], "INT32", boundaries=[-2.0, 0.5, 3.0, 3.0, 2.0**25])
        yield draft.case()
