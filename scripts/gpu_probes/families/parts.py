"""Ops that join the parts of one split again, as gated units and maxout do."""

from collections.abc import Iterator
from itertools import product

from scripts.gpu_probes.expression import Probe, Shape, Value, ints, multi, op, probe, x
from scripts.gpu_probes.families import movement
from scripts.gpu_probes.families.samples import with_size

_IMAGE = (1, 4, 2, 8)


def _split(shape: Shape = _IMAGE, kind: str = "f32", axis: int = -1, count: int = 2) -> list[Value]:
    outs = [(with_size(shape, axis, shape[axis] // count), kind)] * count
    return multi("SPLIT", ints(axis), x(shape, kind), outs=outs, num_splits=count)


def _orders(name: str) -> Iterator[Probe]:
    a, b = _split()
    thirds = _split((1, 4, 2, 12), count=3)
    gate = op("TANH", a)
    cases = {  # the two operands, then other outputs
        "f(a) and b": (gate, b),
        "a and f(b)": (a, op("TANH", b)),
        "g(f(a)) and b": (op("GELU", gate), b),
        "a + 1 and b": (op("ADD", a, ints(1, "f32")), b),
        "softmax(a) and b": (op("SOFTMAX", a, beta=1.0), b),
        "f(a) and b, with f(a) read again": (gate, b, op("ABS", gate)),
        "a and b, with a read again": (a, b, gate),
        "a and b, with b read again": (a, b, op("TANH", b)),
        "a and b, with a as an output": (a, b, a),
        "a and c, with b read elsewhere": (thirds[0], thirds[2], op("TANH", thirds[1])),
        "b and c, with a read elsewhere": (thirds[1], thirds[2], op("TANH", thirds[0])),
    }
    for case, (left, right, *others) in cases.items():
        yield probe(op(name, left, right), *others, name=f"{name} of {case}")
        yield probe(op(name, right, left), *others, name=f"{name} of {case}, swapped")


def probes() -> Iterator[Probe]:
    for name, kind in product(("ADD", "MUL", "SUB", "MAXIMUM"), ("f32", "q8")):
        first, second = _split(kind=kind)
        yield probe(op(name, first, second), name=f"{name} of {kind} halves")
        yield probe(op(name, second, first), name=f"{name} of swapped {kind} halves")
    for shape, axis in (((1, 4, 2, 14), 3), (_IMAGE, 1), ((2, 4, 2, 8), 0), ((1, 8), 1), ((3, 5, 8), 2)):
        yield probe(op("SUB", *_split(shape, axis=axis)))
    yield probe(op("SUB", *movement.ALONG["SPLIT_V"](x(_IMAGE), 2)))
    yield probe(op("CAST", op("GREATER", *_split(), kind="bool"), kind="f32"))
    for name in ("SUB", "MUL", "ADD"):
        yield from _orders(name)
    a, b = _split()
    for name, part, at in product(("SUB", "MUL", "ADD"), (a, op("EXP", a)), (0, 1)):
        other = x(a.shape)
        mixed = op(name, other, part) if at else op(name, part, other)
        yield probe(op("SUB", mixed, b), name=f"{name} with {'a' if part is a else 'f(a)'} as operand {at}, less b")
    for shape, axis in (((1, 2, 8), 1), ((1, 2, 4, 8), 1), ((1, 4, 2, 8), 2)):
        parts = movement.ALONG["UNPACK"](x(shape), axis)
        yield from (probe(op(name, *parts)) for name in ("SUB", "ADD"))
        yield probe(movement.pack(parts[::-1], axis))
    a, b = movement.ALONG["SPLIT"](op("NEG", x(_IMAGE)), 3)
    yield probe(movement.concat([a, b], 3), name="computed halves concatenated")
    yield probe(movement.concat([b, a], 3), name="computed halves swapped and concatenated")
    yield probe(movement.concat([a, b], 3), a, name="computed halves concatenated, with one as an output")
    a, b = _split()
    thirds = _split((1, 4, 2, 12), count=3)
    cases = {
        "a negated half concatenated": [movement.concat([op("NEG", b), a], 3)],
        "halves concatenated, with one read again": [movement.concat([b, a], 3), op("TANH", a)],
        "a swish of the first half": [op("MUL", op("MUL", a, op("LOGISTIC", a)), b)],
        "an op on each half": [op("MUL", op("TANH", a), op("LOGISTIC", b))],
        "an op on one half": [op("TANH", a)],
        "one half squared": [op("MUL", a, a)],
        "one half and an input": [op("MUL", b, x(a.shape))],
        "halves with two joins": [op("MUL", a, b), op("SUB", a, b)],
        "halves, of which the first has another reader": [op("MUL", a, b), op("TANH", a)],
        "halves, of which the second has another reader": [op("MUL", a, b), op("TANH", b)],
        "halves, of which the first is an output": [op("MUL", a, b), a],
        "halves, of which the second is an output": [op("MUL", a, b), b],
        "halves joined before another op": [op("TANH", op("MUL", a, b))],
        "halves concatenated": [movement.concat([a, b], 3)],
        "halves swapped and concatenated": [movement.concat([b, a], 3)],
        "halves concatenated on another axis": [movement.concat([a, b], 1)],
        "halves packed": [movement.pack(_split((1, 4, 8)), 1)],
        "the first two thirds": [op("MUL", thirds[0], thirds[1])],
        "the last two thirds": [op("MUL", thirds[1], thirds[2])],
        "two thirds, then the last": [op("ADD", op("MUL", thirds[0], thirds[1]), thirds[2])],
    }
    yield from (probe(*outputs, name=name) for name, outputs in cases.items())
