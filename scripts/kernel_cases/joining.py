"""Joining and splitting."""

from scripts.support.trials import Trial, Trials

TRIALS = Trials()
cases = TRIALS.cases


def _resized(shape: tuple[int, ...], axis: int, size: int) -> list[int]:
    return [size if position == axis % len(shape) else kept for position, kept in enumerate(shape)]


@TRIALS.of("CONCATENATION", each=2)
def concatenation(t: Trial) -> None:
    axis, parts = t.axis(len(shape := t.dims(1))), []
    for _ in range(t.between(1, 3)):
        parts.append(t.data(_resized(shape, axis, t.between(1, 3))))
        if t.dtype == "UINT8":  # the one type that is rescaled
            t.quantization = t.pick(t.quantization, t.random_quantization(), t.random_quantization())
    t.apply(parts, axis=axis)


@TRIALS.of("PACK")
def pack(t: Trial) -> None:
    shape, count = t.dims(0, 3), t.between(1, 3)
    t.apply([t.data(shape) for _ in range(count)], values_count=count, axis=t.axis(len(shape) + 1))


@TRIALS.of("UNPACK")
def unpack(t: Trial) -> None:
    axis = t.axis(len(shape := t.dims(1)))
    t.apply([t.data(shape)], [None] * shape[axis], num=shape[axis], axis=axis)


@TRIALS.of("SPLIT")
def split(t: Trial) -> None:
    axis, count = t.axis(len(shape := t.dims(1, 3))), t.between(1, 3)
    t.apply([t.operand(axis), t.data(_resized(shape, axis, shape[axis] * count))], [None] * count, num_splits=count)


@TRIALS.of("SPLIT_V")
def split_unevenly(t: Trial) -> None:
    axis, sizes = t.axis(len(shape := t.dims(1, 3))), list(t.shape(t.between(1, 3), 3))
    x = t.data(_resized(shape, axis, sum(sizes)))
    if t.pick(True, False):
        sizes[t.axis(len(sizes))] = -1
    t.apply([x, t.operand(sizes, "INT32", "INT64"), t.operand(axis)], [None] * len(sizes), num_splits=len(sizes))
