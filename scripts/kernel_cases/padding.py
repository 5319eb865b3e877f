"""Padding and dilation."""

from scripts.support.trials import Trial, Trials

TRIALS = Trials()
cases = TRIALS.cases


@TRIALS.of("PAD PADV2")
def pad(t: Trial) -> None:
    shape = t.shape(t.between(1, 4), 2)
    amounts = t.operand(t.rng.choice([0, 0, 1, 2], (len(shape), 2)), "INT32", "INT64")
    t.apply([t.data(shape), amounts, *([t.data(t.pick((), (1,)))] if t.op == "PADV2" else [])])


@TRIALS.of("MIRROR_PAD", each=2)
def mirror_pad(t: Trial) -> None:
    shape, mode = t.dims(1, 3), t.pick("REFLECT", "SYMMETRIC")
    amounts = [[t.between(0, size - (mode == "REFLECT")) for _ in range(2)] for size in shape]
    t.apply([t.data(shape), t.operand(amounts, "INT32", "INT64")], mode=mode)


@TRIALS.of("DILATE")
def dilate(t: Trial) -> None:
    shape = t.dims(1, 3)
    t.apply([t.data(shape), t.operand(t.shape(len(shape), 3)), t.data(())])
