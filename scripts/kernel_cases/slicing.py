"""Reading and replacing boxes."""

from scripts.support.trials import Trial, Trials

TRIALS = Trials()
cases = TRIALS.cases


@TRIALS.of("SLICE")
def plain_slice(t: Trial) -> None:
    shape, index_type = t.dims(1, 5), t.pick("INT32", "INT64")
    begin = [t.between(0, size - 1) for size in shape]
    extent = [t.pick(-1, t.between(1, size - start)) for size, start in zip(shape, begin, strict=True)]
    t.apply([t.data(shape), t.operand(begin, index_type), t.operand(extent, index_type)])


@TRIALS.of("STRIDED_SLICE", each=3)
def strided_slice(t: Trial) -> None:
    shape, offset = t.shape(t.between(1, 3), 5), t.pick(False, False, False, True)
    entries: list[tuple[int, int, int, str]] = []  # begin, end, stride and the mask that is set
    for size in shape if offset else shape[: t.pick(len(shape), t.between(1, len(shape)))]:
        low = t.between(0, size - 1)
        high, stride = t.between(low, size - 1), t.pick(1, 1, 2)
        if offset:
            entries.append((low, high + 1 - low, stride, ""))
            continue
        forward = (low - t.pick(0, size), t.pick(high + 1, size + 2), stride)
        backward = (t.pick(high, size + 2), low - 1 - size, -stride)
        mask = t.pick("", "", "begin", "end", "shrink_axis")
        entries.append((*(forward if mask == "shrink_axis" else t.pick(forward, backward)), mask))
    if not offset and len(entries) == len(shape):
        if t.pick(True, False, False):
            entries[t.axis(len(entries))] = (0, 0, 1, "ellipsis")
        if t.pick(True, False, False):
            entries.insert(t.between(0, len(entries)), (0, 0, 1, "new_axis"))
    *bounds, flags = zip(*entries, strict=True)
    masks = {f"{mask}_mask": sum((flag == mask) << bit for bit, flag in enumerate(flags)) for mask in flags if mask}
    begin, end, strides = bounds
    # LiteRT reads a length for every axis while preparing, and crashes if they are not there.
    operands = [t.operand(begin), t.graph.constant(end) if offset else t.operand(end), t.operand(strides)]
    t.apply([t.data(shape), *operands], [None], offset=offset, **masks)


@TRIALS.of("DYNAMIC_UPDATE_SLICE")
def update_slice(t: Trial) -> None:
    shape = t.dims(1)
    starts = t.operand([t.between(-1, size) for size in shape], "INT32", "INT64")
    t.apply([t.data(shape), t.data([t.between(1, size) for size in shape]), starts])
