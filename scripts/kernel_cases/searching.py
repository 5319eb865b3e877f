"""Finding where values are."""

import math

import numpy as np

from scripts.support.trials import Trial, Trials

TRIALS = Trials()
cases = TRIALS.cases


@TRIALS.of("ARG_MAX ARG_MIN", each=2)
def arg_extreme(t: Trial) -> None:
    shape, index_type = t.dims(1), t.pick("INT32", "INT64")
    axis, x = t.axis(len(shape)), t.awkward_data(shape)
    if t.dtype == "FLOAT32" and math.prod(shape[axis:]) == shape[axis]:
        # Along the last axis, what LiteRT makes of NaN depends on how its loop was vectorised.
        t.feeds[0][np.isnan(t.feeds[0])] = 0
    t.apply([x, t.operand([axis], "INT32", "INT64")], [index_type], output_type=index_type)


@TRIALS.of("TOPK_V2", each=2)
def top_k(t: Trial) -> None:
    length = t.between(1, 20)
    k = t.operand(t.between(0, length), "INT16", "INT32")
    t.apply([t.awkward_data((*t.shape(t.between(0, 2), 2), length)), k], [None, t.pick("INT16", "INT32")])


@TRIALS.of("WHERE")
def where(t: Trial) -> None:
    shape = t.dims(1, 3)
    t.apply([t.feed(t.random(shape, t.dtype) * t.random(shape, "BOOL"), t.dtype)], ["INT64"])


@TRIALS.of("UNIQUE")
def unique(t: Trial) -> None:
    values, index_type = t.rng.choice(t.random((6,), t.dtype), t.between(1, 20)), t.pick("INT32", "INT64")
    t.apply([t.feed(values, t.dtype)], [None, index_type], idx_out_type=index_type)
