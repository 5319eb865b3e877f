"""Reductions along axes."""

from scripts.support.trials import Trial, Trials

TRIALS = Trials()
cases = TRIALS.cases


def _axes(t: Trial, rank: int) -> int:
    return t.operand([t.axis(rank) for _ in range(t.pick(0, 1, 1, 1, 2, 2, rank))])


@TRIALS.of("MEAN SUM REDUCE_PROD", each=3)
def rescaling(t: Trial) -> None:
    shape = t.dims(1)
    if t.op == "REDUCE_PROD" and (t.dtype == "UINT8" or t.pick(True, False, False)):
        t.quantization = {}
    inputs = [t.data(shape), _axes(t, len(shape))]
    if t.quantization:
        t.quantization = t.pick(t.quantization, t.random_quantization(), t.random_quantization())
    t.apply(inputs, keep_dims=t.pick(True, False))


@TRIALS.of("REDUCE_MAX REDUCE_MIN REDUCE_ANY REDUCE_ALL", each=2)
def selecting(t: Trial) -> None:
    shape = t.dims(1)
    t.apply([t.awkward_data(shape), _axes(t, len(shape))], keep_dims=t.pick(True, False))


@TRIALS.of("CUMSUM", each=4)
def running_sum(t: Trial) -> None:
    shape = t.dims(1)
    inputs = [t.data(shape), t.operand(t.axis(len(shape)))]
    t.apply(inputs, exclusive=t.pick(True, False), reverse=t.pick(True, False))
