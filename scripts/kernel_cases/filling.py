"""Tensors made from a shape or a few numbers."""

from scripts.support.trials import Trial, Trials

TRIALS = Trials()
cases = TRIALS.cases


@TRIALS.of("SHAPE", each=2)
def shape_of(t: Trial) -> None:
    t.apply([t.input(t.dims(), t.pick("FLOAT32", "INT8", "STRING"))], out_type=t.dtype)


@TRIALS.of("RANK", each=2)
def rank_of(t: Trial) -> None:
    t.apply([t.input(t.dims())])


@TRIALS.of("BROADCAST_ARGS", each=2)
def broadcast_args(t: Trial) -> None:
    target = t.dims(1)
    shapes = [[t.pick(1, size) for size in target[t.between(0, len(target) - 1) :]] for _ in range(2)]
    t.apply([t.operand(shape, t.dtype) for shape in shapes])


@TRIALS.of("FILL")
def fill(t: Trial) -> None:
    t.apply([t.operand(t.dims(), "INT32", "INT64"), t.data(())])


@TRIALS.of("ZEROS_LIKE")
def zeros_like(t: Trial) -> None:
    t.apply([t.data(t.dims())])


@TRIALS.of("RANGE", each=3)
def number_range(t: Trial) -> None:
    start, step = t.rng.uniform(-50, 50), t.rng.uniform(1, 4) * t.pick(1, -1)
    t.apply([t.operand(bound, t.dtype) for bound in (start, start + step * t.between(0, 20), step)])


@TRIALS.of("ONE_HOT")
def one_hot(t: Trial) -> None:
    shape, depth = t.dims(0, 3), t.between(1, 4)
    indices = t.operand(t.rng.integers(-1, depth + 1, shape), "INT32", "INT64")
    t.apply([indices, t.operand(depth), t.data(()), t.data(())], axis=t.between(-1, len(shape)))
