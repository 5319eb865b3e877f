"""Reshaping, reordering and repeating."""

from scripts.support.trials import Trial, Trials

TRIALS = Trials()
cases = TRIALS.cases


@TRIALS.of("RESHAPE", each=2)
def reshape(t: Trial) -> None:
    shape = t.dims()
    target = [*shape[::-1], 1]
    target[t.axis(len(target))] = -1
    if t.pick(True, False):
        t.apply([t.data(shape), t.operand(target)])
    else:
        t.apply([t.data(shape)], new_shape=target)


@TRIALS.of("SQUEEZE")
def squeeze(t: Trial) -> None:
    t.apply([t.data((1, *t.dims(0, 3), 1))], squeeze_dims=t.pick((), (0,), (-1, 0)))


@TRIALS.of("EXPAND_DIMS")
def expand_dims(t: Trial) -> None:
    shape = t.dims()
    t.apply([t.data(shape), t.operand(t.axis(len(shape) + 1), "INT32", "INT64")])


@TRIALS.of("TRANSPOSE")
def transpose(t: Trial) -> None:
    shape = t.dims(2, 5)
    t.apply([t.data(shape), t.operand(t.rng.permutation(len(shape)) - t.pick(0, len(shape)))])


@TRIALS.of("BROADCAST_TO")
def broadcast_to(t: Trial) -> None:
    target = t.dims(1)
    shape = [t.pick(1, size) for size in target[t.between(0, len(target)) :]]
    t.apply([t.data(shape), t.operand(target, "INT32", "INT64")], op_version=2)


@TRIALS.of("TILE")
def tile(t: Trial) -> None:
    shape = t.dims(1, 3)
    t.apply([t.data(shape), t.operand(t.shape(len(shape), 2), "INT32", "INT64")])


@TRIALS.of("REVERSE_V2")
def reverse(t: Trial) -> None:
    rank = len(shape := t.dims(1))
    first = t.between(0, rank - 1)
    axes = [axis - t.pick(0, rank) for axis in range(t.between(first, rank - 1), first - 1, -1)]
    t.apply([t.data(shape), t.operand(axes)])


@TRIALS.of("MATRIX_DIAG")
def matrix_diag(t: Trial) -> None:
    t.apply([t.data(t.dims(1, 3))])


@TRIALS.of("MATRIX_SET_DIAG")
def matrix_set_diag(t: Trial) -> None:
    shape = t.dims(2)
    t.apply([t.data(shape), t.data((*shape[:-2], min(shape[-2:])))])
