"""What the cases of recurrent layers share."""

from collections.abc import Sequence

import numpy as np

from scripts.support.differential import Case
from scripts.support.drafting import Draft

REAL_WEIGHTS = ("FLOAT32", "INT8", "UINT8")
ACTIVATIONS = ("TANH", "RELU", "NONE", "RELU6", "RELU_N1_TO_1", "SIGN_BIT")
STEPS, BATCH, FEATURES = 4, 2, 5


def real_weights(draft: Draft, shape: Sequence[int], dtype: str) -> int:
    if dtype == "FLOAT32":
        return draft.graph.constant(draft.random(shape, dtype) / 2)
    levels = draft.rng.integers(-127, 128, shape).astype(np.int8)
    return draft.graph.constant(levels, dtype, scale=draft.rng.uniform(0.002, 0.008))


def input_shape(time_major: bool | None) -> tuple[int, ...]:
    """None stands for a single step."""
    return {None: (BATCH, FEATURES), True: (STEPS, BATCH, FEATURES), False: (BATCH, STEPS, FEATURES)}[time_major]


def over_runs(draft: Draft) -> Case:
    """Three runs, so that the state shows. The second is all zeros, for which hybrid kernels take another path."""
    return draft.case([np.zeros_like(feed) for feed in draft.feeds], [feed[::-1].copy() for feed in draft.feeds])
