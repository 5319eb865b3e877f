"""Graphs of several ops: partitions, fp16 weights, control flow and dynamic tensors."""

from collections.abc import Iterator, Sequence
from random import Random

from scripts.gpu_probes.expression import Function, Probe, Value, const, half, ints, multi, op, probe, x
from scripts.gpu_probes.families.layers import conv, window
from scripts.gpu_probes.families.movement import pack, strided
from scripts.gpu_probes.families.samples import IMAGE

_ROW = (1, 8)


def _refused(value: Value) -> Value:
    return op("L2_NORMALIZATION", value)


def _chain(lengths: Sequence[int]) -> Value:
    """Runs of accepted ops, with one refused op between each two."""
    value = x(_ROW)
    for at, length in enumerate(lengths):
        value = _refused(value) if at else value
        for _ in range(length):
            value = op("TANH", value)
    return value


def _tangle(seed: int) -> list[Value]:
    random = Random(seed).random  # the one method whose stream Python keeps stable
    values = [x(_ROW)]
    unread: list[Value] = []
    for _ in range(8 + seed % 20):
        first, second = (values[int(len(values) * random() ** 0.4)] for _ in range(2))
        draw = random()
        if draw < 0.3:
            values.append(_refused(first))
        else:
            values.append(op("ADD", first, half(_ROW) if draw < 0.5 and seed % 2 else second))
        assert values[-1].node
        unread = [value for value in (*unread, values[-1]) if value not in values[-1].node.inputs]
    return unread


def probes() -> Iterator[Probe]:
    lengths: tuple[int, ...]
    for lengths in ((2, 1), (1, 2), (2, 2), (0, 2, 0), (1, 3, 3, 2), (0, 0)):
        for most in (1, 2):
            yield probe(_chain(lengths), name=f"chain{list(lengths)} keep {most}", max_partitions=most)
    for count in (15, 16, 17, 18, 24, 25, 31, 33, 50, 70, 130):  # Ties are settled by an unstable sort.
        for period in (1, 2, 3, 5):
            lengths = tuple(1 + at % period for at in range(count))
            yield probe(_chain(lengths), name=f"{count} partitions of 1 to {period} ops")
        random = Random(count).random
        for most in (1, 3):
            lengths = tuple(1 + int(3 * random()) for _ in range(count))
            yield probe(_chain(lengths), name=f"{count} uneven partitions keep {most}", max_partitions=most)
    for seed in range(60):
        most = 2 if seed % 5 == 0 else 1
        yield probe(*_tangle(seed), name=f"tangle {seed} keep {most}", max_partitions=most)
    yield from _fp16()
    yield from _control_flow()
    yield from _computed_shapes()


def _fp16() -> Iterator[Probe]:
    def layer(image: Value) -> Value:
        return conv(image, half((6, 3, 3, 6), signed=True), half((6,)))

    yield probe(layer(layer(x(IMAGE))), name="fp16 weights")
    yield probe(layer(_refused(layer(layer(x(IMAGE))))), name="fp16 weights and a refused op")
    shared = half(IMAGE)
    yield probe(op("ADD", op("MUL", x(IMAGE), shared), _refused(shared)), name="fp16 constant read on both sides")
    yield probe(op("MUL", x(IMAGE), shared), shared, name="fp16 constant as an output")


def _control_flow() -> Iterator[Probe]:
    def function(refuse: bool) -> Function:
        row = x(_ROW)
        return Function([row], [op("TANH", _refused(row) if refuse else row)])

    for refuse in (False, True):
        branches = {"then_subgraph_index": function(refuse), "else_subgraph_index": function(False)}
        chosen = op("IF", x((1,), "bool"), op("ABS", x(_ROW)), kind="f32", **branches)
        yield probe(op("NEG", op("ABS", chosen)), name=f"IF, refusing {refuse}")
    for counter in (const(()), const((1,)), const((), "i32")):
        count, row = x(counter.shape, counter.kind), x(_ROW)
        more = Function([count, row], [op("LESS", count, ints(3, counter.kind), kind="bool")])
        body = Function([count, row], [op("ADD", count, ints(1, counter.kind)), op("TANH", row)])
        outs = [(counter.shape, counter.kind), (_ROW, "f32")]
        loop = multi("WHILE", counter, x(_ROW), outs=outs, cond_subgraph_index=more, body_subgraph_index=body)
        yield probe(op("NEG", loop[1]), name=f"WHILE counting in {counter.label}")
    handle = op("VAR_HANDLE", out=(), kind="resource", shared_name="state")
    yield probe(
        op("ADD", x(_ROW), op("ZEROS_LIKE", op("READ_VARIABLE", handle, out=_ROW, kind="f32"))),
        name="resource variable",
    )


def _computed_shapes() -> Iterator[Probe]:
    image = x(IMAGE, shape_signature=(-1, *IMAGE[1:]))
    yield probe(op("TANH", image), name="free batch")
    shape = op("SHAPE", image, out=(4,), kind="i32", out_type="INT32")
    batch = strided(shape, 0, slice(0, 1), shrink_axis_mask=1, out=())
    yield probe(op("RESHAPE", image, pack([batch, ints(120)], 0), out=(1, 120)), name="free batch and a packed shape")
    yield probe(op("NEG", op("RESHAPE", x((1, 120)), shape, out=IMAGE)), name="RESHAPE to another tensor's shape")
    yield probe(op("ADD", image, op("FILL", shape, const(()), out=IMAGE, kind="f32")), name="FILL to a tensor's shape")
    yield probe(op("NEG", op("CAST", shape, kind="f32")), name="CAST of a shape")
    yield probe(op("NEG", op("CAST", op("MUL", shape, ints(2)), kind="f32")), name="MUL of a shape")
    size = op("MUL", strided(shape, 0, slice(1, 3)), ints(2))
    yield probe(op("RESIZE_BILINEAR", op("NEG", image), size, out=(1, 8, 10, 6)), name="resize to a computed size")
    folded = op("SHAPE", x((1, 2, 3, 4)), out=(4,), kind="i32", out_type="INT32")
    zeros, ones = ints([0] * 4), ints([1] * 4)
    yield probe(op("SLICE", image, zeros, folded, out=(1, 2, 3, 4)), name="SLICE to a tensor's shape")
    yield probe(op("STRIDED_SLICE", image, zeros, folded, ones, out=(1, 2, 3, 4)), name="STRIDED_SLICE to a shape")
    yield probe(op("TILE", image, folded, out=(1, 8, 15, 24)), name="TILE by a tensor's shape")
    paddings = op("ADD", ints([[0, 0]] * 4), ints([[0, 0], [1, 1], [1, 1], [0, 0]]))
    yield probe(op("PAD", image, paddings, out=(1, 6, 7, 6)), name="PAD by computed paddings")
    yield probe(
        op("ADD", image, op("CAST", op("GATHER", folded, ints([1]), out=(1,)), kind="f32")), name="ADD of a size"
    )
    out = op("SHAPE", x((1, 8, 4, 6)), out=(4,), kind="i32", out_type="INT32")
    operands = (out, const((6, 2, 2, 6)), x((1, 4, 2, 6)))
    upsampled = op("TRANSPOSE_CONV", *operands, out=(1, 8, 4, 6), kind="f32", **window(2))
    yield probe(upsampled, name="TRANSPOSE_CONV to a tensor's shape")
