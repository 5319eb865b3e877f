"""Seeded random numbers, over several runs."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from scripts.support.differential import Case
from scripts.support.drafting import Draft

_SEEDS: tuple[dict[str, Any], ...] = (
    {"seed": 1, "seed2": 0},
    {"seed": -(2**40) - 5, "seed2": 2**50 + 3},
    {"seed": 0, "seed2": -7},
)


def cases() -> Iterator[Case]:
    for op, seeds in product(("RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL"), _SEEDS):
        draft = Draft(f"{op} {seeds}")
        draft.graph.op(op, [draft.graph.constant([2, 5])], [draft.output()], **seeds)
        draft.graph.op(op, [draft.feed([3, 2], "INT32")], [draft.output()], **seeds)
        yield draft.case(draft.feeds, [np.array([4, 4], np.int32)])
    for dtype, seeds in product(("INT32", "INT64"), _SEEDS):
        draft = Draft(f"MULTINOMIAL {dtype} {seeds}")
        logits = draft.random((3, 6), "FLOAT32")
        logits[0, :3], logits[1] = (np.inf, np.nan, -np.inf), -np.inf
        inputs = [draft.feed(logits, "FLOAT32", shape_signature=(-1, -1)), draft.graph.constant(7)]
        draft.graph.op("MULTINOMIAL", inputs, [draft.output(dtype)], **seeds)
        yield draft.case(draft.feeds, [draft.random((2, 9), "FLOAT32")])
    generators = (("THREEFRY", 2), ("PHILOX", 2), ("DEFAULT", 3))
    for dtype, (algorithm, size) in product(("INT32", "INT64", "UINT32", "UINT64"), generators):
        draft = Draft(f"bits {dtype} {algorithm}")
        outputs = [draft.output("UINT64", (size,)), draft.output(dtype, (3, 3))]
        draft.graph.op("STABLEHLO_RNG_BIT_GENERATOR", [draft.input((size,), "UINT64")], outputs, algorithm=algorithm)
        yield draft.case([np.full(size, 2**64 - 2, np.uint64)])
