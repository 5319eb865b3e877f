"""Writing and accumulating at indices."""

from scripts.support.trials import Trial, Trials

TRIALS = Trials()
cases = TRIALS.cases


@TRIALS.of("SCATTER_ND", each=2)
def scatter_nd(t: Trial) -> None:
    depth, points = t.between(1, len(shape := t.dims(1, 3))), t.dims(1, 2)
    indices = t.operand(t.rng.integers(0, shape[:depth], (*points, depth)))
    t.apply([indices, t.data((*points, *shape[depth:])), t.operand(shape)])


@TRIALS.of("SPARSE_TO_DENSE", each=2)
def sparse_to_dense(t: Trial) -> None:
    shape, count, index_type = t.dims(1), t.between(1, 6), t.pick("INT32", "INT64")
    indices = t.rng.integers(0, shape, (count, len(shape)))
    given = indices[:, 0] if len(shape) == 1 and t.pick(True, False) else indices
    t.apply([t.operand(given, index_type), t.operand(shape, index_type), t.data(t.pick((), (count,))), t.data(())])


@TRIALS.of("SEGMENT_SUM", each=2)
def segment_sum(t: Trial) -> None:
    shape = t.dims(1)
    ids = t.rng.integers(0, 2, shape[0]).cumsum()
    t.apply([t.data(shape), t.operand(ids - ids[0])])


@TRIALS.of("UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_SUM", each=3)
def unsorted_segments(t: Trial) -> None:
    shape, count = t.dims(1), t.between(1, 3)
    ids = t.rng.integers(-1, count, shape[: t.between(1, len(shape))])
    t.apply(
        [t.pick(t.data, t.awkward_data)(shape), t.operand(ids), t.operand([count] if t.pick(True, False) else count)]
    )
