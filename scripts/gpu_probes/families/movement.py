"""Ops that move data."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, product
from typing import Any

from scripts.gpu_probes.expression import Probe, Shape, Value, const, feed, half, ints, multi, op, probe, x
from scripts.gpu_probes.families.samples import (
    IMAGE,
    KINDS,
    RANKS_0_TO_5,
    RANKS_1_TO_4,
    RANKS_1_TO_5,
    with_size,
    without,
)

Along = Callable[[Value, int], Sequence[Value]]


def pad(name: str, data: Value, axis: int, *fill: Value, index: str = "i32", **options: Any) -> Value:
    paddings = [(1, 2) if at == axis else (0, 0) for at in range(len(data.shape))]
    out = with_size(data.shape, axis, data.shape[axis] + 3)
    return op(name, data, ints(paddings, index), *fill, out=out, **options)


def concat(parts: Sequence[Value], axis: int, **options: Any) -> Value:
    out = with_size(parts[0].shape, axis, sum(part.shape[axis] for part in parts))
    return op("CONCATENATION", *parts, out=out, axis=axis, **options)


def pack(parts: Sequence[Value], axis: int) -> Value:
    out = (*parts[0].shape[:axis], len(parts), *parts[0].shape[axis:])
    return op("PACK", *parts, out=out, axis=axis, values_count=len(parts))


def reshape(data: Value, shape: Shape) -> Value:
    return op("RESHAPE", data, ints(shape), out=shape)


def transpose(data: Value, order: Sequence[int]) -> Value:
    return op("TRANSPOSE", data, ints(order), out=[data.shape[axis] for axis in order])


def gather(data: Value, indices: Value, axis: int, batch_dims: int = 0) -> Value:
    out = (*data.shape[:axis], *indices.shape[batch_dims:], *data.shape[axis:][1:])
    return op("GATHER", data, indices, out=out, axis=axis, batch_dims=batch_dims)


def strided(data: Value, axis: int, cut: slice, index: str = "i32", **options: Any) -> Value:
    """`cut` applies to one axis. Like the converters, this masks the bounds that are left out."""
    cuts = [cut if at == axis else slice(None) for at in range(len(data.shape))]
    options.setdefault("begin_mask", sum(1 << at for at, one in enumerate(cuts) if one.start is None))
    options.setdefault("end_mask", sum(1 << at for at, one in enumerate(cuts) if one.stop is None))
    options.setdefault("out", with_size(data.shape, axis, len(range(data.shape[axis])[cut])))
    bounds = zip(*((one.start or 0, one.stop or 0, one.step or 1) for one in cuts), strict=True)
    return op("STRIDED_SLICE", data, *(ints(values, index) for values in bounds), **options)


def sliced(data: Value, axis: int, size: int = 2, index: str = "i32") -> Value:
    start = min(1, data.shape[axis] - 1)
    kept = min(data.shape[axis] - start, size % 100)
    begin = ints(with_size((0,) * len(data.shape), axis, start), index)
    sizes = ints(with_size(data.shape, axis, min(size, kept)), index)
    return op("SLICE", data, begin, sizes, out=with_size(data.shape, axis, kept))


def _split(data: Value, axis: int) -> list[Value]:
    count = data.shape[axis] if data.shape[axis] % 2 else 2
    outs = [(with_size(data.shape, axis, data.shape[axis] // count), data.kind)] * count
    return multi("SPLIT", ints(axis), data, outs=outs, num_splits=count)


def _split_v(data: Value, axis: int) -> list[Value]:
    sizes = [1, data.shape[axis] - 1] if data.shape[axis] > 1 else [1]
    outs = [(with_size(data.shape, axis, size), data.kind) for size in sizes]
    return multi("SPLIT_V", data, ints(sizes), ints(axis), outs=outs, num_splits=len(sizes))


def _unpack(data: Value, axis: int) -> list[Value]:
    count = data.shape[axis]
    return multi("UNPACK", data, outs=[(without(data.shape, axis), data.kind)] * count, num=count, axis=axis)


def _tile(data: Value, axis: int, index: str = "i32") -> Value:
    times = ints(with_size((1,) * len(data.shape), axis, 2), index)
    return op("TILE", data, times, out=with_size(data.shape, axis, 2 * data.shape[axis]))


def _update(data: Value, axis: int) -> list[Value]:
    update = feed(with_size(data.shape, axis, 1), data.kind)
    return [op("DYNAMIC_UPDATE_SLICE", data, update, x((len(data.shape),), "i32"), out=data.shape)]


# Each applies an op along one axis.
ALONG: dict[str, Along] = {
    "PAD": lambda data, axis: [pad("PAD", data, axis)],
    "PADV2": lambda data, axis: [pad("PADV2", data, axis, const((), data.kind))],
    "MIRROR_PAD": lambda data, axis: [pad("MIRROR_PAD", data, axis, mode="REFLECT")] * (data.shape[axis] > 2),
    "CONCATENATION": lambda data, axis: [concat([data, feed(with_size(data.shape, axis, 2), data.kind)], axis)],
    "PACK": lambda data, axis: [pack([data, feed(data.shape, data.kind)], axis)],
    "SLICE": lambda data, axis: [sliced(data, axis)],
    "STRIDED_SLICE": lambda data, axis: [strided(data, axis, slice(0, None, 2))],
    "GATHER": lambda data, axis: [gather(data, ints((data.shape[axis] - 1, 0)), axis)],
    "TILE": lambda data, axis: [_tile(data, axis)],
    "REVERSE_V2": lambda data, axis: [op("REVERSE_V2", data, ints([axis]), out=data.shape)],
    "SPLIT": _split,
    "SPLIT_V": _split_v,
    "UNPACK": _unpack,
    "DYNAMIC_UPDATE_SLICE": _update,
    "RESHAPE": lambda data, axis: [reshape(data, (math.prod(data.shape[:axis]), math.prod(data.shape[axis:])))],
    "TRANSPOSE": lambda data, axis: [transpose(data, [*range(axis, len(data.shape)), *range(axis)])],
}


def probes() -> Iterator[Probe]:
    for along in ALONG.values():
        cases = [(x(shape), axis) for shape in RANKS_1_TO_4 for axis in range(len(shape))]
        cases += [(x(RANKS_1_TO_5[-1]), 3), (const(IMAGE), 2), (half(IMAGE), 2)]
        cases += [(feed(IMAGE, kind), 2) for kind in KINDS]
        cases += [(x(IMAGE, kind), 3) for kind in ("q8", "i32", "bool")]
        yield from (probe(*outputs) for case in cases if (outputs := along(*case)))
    for name, kind in product(("SPLIT", "SPLIT_V", "UNPACK"), ("f32", "q8")):
        yield probe(ALONG[name](x(IMAGE, kind), 3)[0], name=f"{name} of {kind} with an unread output")
    for values in (_slices(), _joins(), _lookups(), _layouts(), _parameters()):
        yield from map(probe, values)


def _slices() -> Iterator[Value]:
    cuts = (
        slice(1, 3),
        slice(-2, None),
        slice(None, -1),
        slice(1, 99),
        slice(-99, 2),
        slice(None, None, -1),
        slice(1, 99, 2),
    )
    for shape in RANKS_1_TO_4[2:]:
        for axis in (axis for axis, size in enumerate(shape) if size > 1):
            yield from (strided(x(shape), axis, cut) for cut in (cuts if axis == len(shape) - 1 else cuts[:2]))
            yield strided(x(shape), axis, slice(1, 2), shrink_axis_mask=1 << axis, out=without(shape, axis))
            yield sliced(x(shape), axis, -1)
        rank = len(shape)
        yield op("STRIDED_SLICE", x(shape), ints([0] * rank), ints(shape), ints([1] * rank), out=shape)
        rank -= 1
        yield op("STRIDED_SLICE", x(shape), ints([0] * rank), ints(shape[:-1]), ints([1] * rank), out=shape)
    yield strided(x((1, 5, 6)), 1, slice(0, None, 2))
    yield strided(x((5, 6)), 0, slice(None), new_axis_mask=1, out=(1, 5, 6))
    yield strided(x(IMAGE), 3, slice(1, 3), ellipsis_mask=1)
    yield strided(x(IMAGE), 3, slice(1, 2), offset=True, out=(1, 4, 5, 2))
    yield strided(x(IMAGE), 3, slice(2, 2))


def _joins() -> Iterator[Value]:
    for shape in RANKS_0_TO_5[:-1]:
        twice = x(shape)
        for parts in (
            [twice, twice],
            [twice, const(shape)],
            [twice, half(shape)],
            [twice],
            [twice, x(shape), x(shape)],
        ):
            yield from (pack(parts, axis) for axis in sorted({0, len(shape)}))
            yield from (concat(parts, axis) for axis in sorted({0, len(shape) - 1}) if shape)
    for kind in KINDS:
        yield concat([feed((1, 5, 6), kind), const((1, 1, 6), kind)], 1)
        yield concat([const((1, 1, 5, 6), kind), feed(IMAGE, kind)], 1)
        yield pack([feed((5, 6), kind), const((5, 6), kind)], 0)
    yield concat([x((1, 5, 6)), const((1, 1, 6))], 1)
    yield concat([x(IMAGE), x(IMAGE)], -1)
    yield concat([x(IMAGE), x((1, 4, 5, 0))], 3)
    yield concat([const(IMAGE), const(IMAGE)], 3)
    yield concat([x((1, 4, 5, 8)), x((1, 4, 5, 4))], 3)
    yield concat([x(IMAGE), x(IMAGE)], 3, fused_activation_function="SIGN_BIT")


def _lookups() -> Iterator[Value]:
    for shape, source in product(((6,), (5, 6), (3, 5, 6), (3, 4, 5, 6)), (x, const)):
        for axis in range(len(shape)):
            yield from (gather(source(shape), x((count,), "i32"), axis) for count in (1, 4))
        for indices in (
            ints(1),
            ints([1]),
            x((), "i32"),
            x((1, 4), "i32"),
            x((2, 4), "i32"),
            x((4, 1), "i32"),
            ints([[1, 0]]),
        ):
            yield gather(source(shape), indices, 0)
        yield op("EMBEDDING_LOOKUP", x((4,), "i32"), source(shape), kind="f32", out=(4, *shape[1:]))
    yield gather(x((3, 6)), x((3,), "i32"), 1, batch_dims=1)
    yield gather(x((3, 6)), ints((2, 0)), -1)
    for index in ("i16", "i64"):
        yield gather(x((5, 6)), x((4,), index), 0)
        yield gather(x((5, 6)), ints((1, 0), index), 0)
    for kind in ("q8", "i32", "f16"):
        yield gather(const((5, 6), kind), x((4,), "i32"), 0)
    yield gather(half((5, 6)), x((4,), "i32"), 0)
    for table in (*(const((5, 32), kind) for kind in ("q8", "p8", "qu8", "p4", "b4", "i32")), half((5, 32))):
        yield op("EMBEDDING_LOOKUP", x((4,), "i32"), table, kind="i32" if table.kind == "i32" else "f32", out=(4, 32))
    yield op("EMBEDDING_LOOKUP", x((4,), "i32"), const((5, 32), "q8"), kind="q8", out=(4, 32))
    yield op("EMBEDDING_LOOKUP", ints((1, 0)), const((5, 32)), kind="f32", out=(2, 32))
    yield op("EMBEDDING_LOOKUP", x((4,), "i32"), const((5, 4, 8), "p8"), kind="f32", out=(4, 4, 8))
    for shape in (
        (),
        (1,),
        (6,),
        (1, 6),
        (3, 6),
        (3, 1),
        (1, 1, 6),
        (1, 5, 6),
        (1, 5, 1),
        (3, 1, 6),
        (3, 1, 1),
        (3, 1, 1, 1),
    ):
        for axis in (-1, len(shape), 0):
            out = (*shape, 4) if axis else (4, *shape)
            yield op("ONE_HOT", x(shape, "i32"), ints(4), const(()), const((1,)), kind="f32", out=out, axis=axis)
    for ids, on in (
        (x((6,), "i64"), const(())),
        (x((6,), "i32"), x(())),
        (x((6,), "i32"), ints(3)),
        (ints([1] * 6), const(())),
    ):
        yield op("ONE_HOT", ids, ints(4), on, const((1,), on.kind), kind=on.kind, out=(6, 4), axis=-1)


def _layouts() -> Iterator[Value]:
    for order in (*permutations(range(3)), *list(permutations(range(4)))[::3]):
        yield transpose(x((3, 4, 5, 6)[-len(order) :]), order)
    for source, result in permutations(
        ((12,), (1, 12), (3, 4), (2, 3, 2), (1, 2, 3, 2), (2, 1, 3, 2), (1, 1, 2, 3, 2)), 2
    ):
        yield reshape(x(source), result)
    yield reshape(x(()), (1, 1))
    yield op("RESHAPE", x((1, 1)), out=(), new_shape=())
    yield op("RESHAPE", x(IMAGE), out=(1, 120), new_shape=(1, 120))
    for kind, batch, block in (*product(("f32",), (1, 3), (1, 2)), *product(KINDS[:3], (1,), (2,)), ("i32", 1, 2)):
        small, large = (batch, 2, 3, 3 * block**2), (batch, 2 * block, 3 * block, 3)
        yield op("DEPTH_TO_SPACE", x(small, kind), out=large, block_size=block)
        yield op("SPACE_TO_DEPTH", x(large, kind), out=small, block_size=block)


def _parameters() -> Iterator[Value]:
    """Operands that steer an op: computed, or of another integer type."""
    for name in ("PAD", "MIRROR_PAD"):
        yield pad(name, x(IMAGE), 2, index="i64")
        yield op(name, x(IMAGE), x((4, 2), "i32"), out=IMAGE)
    yield pad("MIRROR_PAD", x(IMAGE), 2, mode="SYMMETRIC")
    yield pad("PADV2", x(IMAGE), 2, x(()))
    yield pad("PADV2", x(IMAGE), 2, ints(0, "f32"))
    yield op("STRIDED_SLICE", x(IMAGE), ints([0] * 4), x((4,), "i32"), x((4,), "i32"), out=IMAGE)
    yield op("ONE_HOT", x((6,), "i32"), ints(4), const(()), x(()), kind="f32", out=(6, 4), axis=-1)
    yield pad("PADV2", x(IMAGE), 2, half(()))
    yield sliced(x(IMAGE), 2, index="i64")
    yield _tile(x(IMAGE), 2, "i64")
    yield op("SLICE", x(IMAGE), x((4,), "i32"), ints((1, 2, 2, 2)), out=(1, 2, 2, 2))
    yield op("STRIDED_SLICE", x(IMAGE), x((4,), "i32"), ints(IMAGE), ints([1] * 4), out=IMAGE)
    yield op("RESHAPE", x(IMAGE), x((2,), "i32"), out=(1, 120))
    yield op("REVERSE_V2", x(IMAGE), x((1,), "i32"), out=IMAGE)
    yield op("REVERSE_V2", x(IMAGE), ints((1, 2)), out=IMAGE)
    yield from (op("REVERSE_V2", x((1, 4, 5, size)), ints([-1]), out=(1, 4, 5, size)) for size in (3, 4, 8, 9))
    yield op("TRANSPOSE", x((3, 6)), ints((-1, 0)), out=(6, 3))
    for start in (ints((0, 1, 1, 0)), x((4,), "i64")):
        yield op("DYNAMIC_UPDATE_SLICE", x(IMAGE), x((1, 1, 1, 6)), start, out=IMAGE)
    yield op("DYNAMIC_UPDATE_SLICE", x(IMAGE), const((1, 1, 1, 6)), x((4,), "i32"), out=IMAGE)
