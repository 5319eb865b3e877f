"""Reading at indices."""

from scripts.support.trials import Trial, Trials

TRIALS = Trials()
cases = TRIALS.cases


@TRIALS.of("GATHER", each=2)
def gather(t: Trial) -> None:
    shape = t.dims(1, 1 if t.dtype == "STRING" else 4)  # LiteRT gathers strings only from a vector.
    if t.dtype == "INT4":  # LiteRT copies whole bytes.
        shape = (*shape, 2)
    axis = t.between(0, len(shape) - 1 - (t.dtype == "INT4"))
    batch_dims, each = t.between(0, axis), t.dims(0, 2)
    indices = t.operand(t.rng.integers(0, shape[axis], (*shape[:batch_dims], *each)), "INT16", "INT32", "INT64")
    if each:
        batch_dims = t.pick(batch_dims, -len(each))
    t.apply([t.data(shape), indices], axis=axis - t.pick(0, len(shape)), batch_dims=batch_dims)


@TRIALS.of("GATHER_ND")
def gather_nd(t: Trial) -> None:
    depth = t.between(1, len(shape := t.dims(1)))
    indices = t.rng.integers(0, shape[:depth], (*t.dims(0, 2), depth))
    t.apply([t.data(shape), t.operand(indices, "INT16", "INT32", "INT64")])


@TRIALS.of("REVERSE_SEQUENCE")
def reverse_sequence(t: Trial) -> None:
    shape = t.dims(2)
    batch, steps = t.rng.permutation(len(shape))[:2].tolist()
    lengths = t.operand(t.rng.integers(0, shape[steps] + 1, shape[batch]), "INT32", "INT64")
    t.apply([t.data(shape), lengths], batch_dim=batch, seq_dim=steps)
