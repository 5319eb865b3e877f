"""Ops that change nothing. The delegates remove some, which can leave the next op reading one tensor twice."""

from collections.abc import Callable, Iterator
from itertools import product

from scripts.gpu_probes.expression import Probe, Value, ints, multi, op, probe, x
from scripts.gpu_probes.families import layers, movement

_IMAGE = (1, 4, 4, 8)


def _zeros(value: Value) -> Value:
    return ints([0] * len(value.shape))


_COPIES: dict[str, Callable[[Value], Value]] = {
    "RESHAPE": lambda value: movement.reshape(value, value.shape),
    "two RESHAPEs": lambda value: movement.reshape(movement.reshape(value, value.shape), value.shape),
    "RESHAPE and back": lambda value: movement.reshape(movement.reshape(value, (1, 2, 8, 8)), value.shape),
    "SLICE": lambda value: op("SLICE", value, _zeros(value), ints(value.shape), out=value.shape),
    "STRIDED_SLICE": lambda value: movement.strided(value, 1, slice(None)),
    "SPLIT": lambda value: multi("SPLIT", ints(1), value, outs=[(value.shape, value.kind)], num_splits=1)[0],
    "SPLIT_V": lambda value: multi(
        "SPLIT_V", value, ints([4]), ints(1), outs=[(value.shape, value.kind)], num_splits=1
    )[0],
    "TILE": lambda value: op("TILE", value, ints([1, 1, 1, 1]), out=value.shape),
    "TRANSPOSE": lambda value: movement.transpose(value, range(4)),
    "RESIZE_BILINEAR": lambda value: op("RESIZE_BILINEAR", value, ints(value.shape[1:3]), out=value.shape),
}
_READERS: dict[str, Callable[[Value, Value], Value]] = {
    "ADD": lambda value, copy: op("ADD", value, copy),
    "MUL": lambda value, copy: op("MUL", copy, value),
    "CONCATENATION": lambda value, copy: movement.concat([value, copy], 3),
}


def probes() -> Iterator[Probe]:
    for (name, copy), (reader, read), kind in product(_COPIES.items(), _READERS.items(), ("f32", "q8")):
        value = op("ABS", x(_IMAGE, kind))
        yield probe(read(value, copy(value)), name=f"{reader} of {kind} and its copy by {name}")
    for name, copy in _COPIES.items():
        value = x(_IMAGE)
        yield probe(op("ADD", value, copy(value)), name=f"ADD of an input and its copy by {name}")
        yield probe(op("ADD", copy(value), copy(value)), name=f"ADD of two copies by {name}")
        yield probe(op("ADD", value, op("ABS", copy(value))), name=f"ADD with an op after the copy by {name}")
        kept = copy(value)
        yield probe(op("ADD", value, kept), kept, name=f"ADD of a copy by {name} that is an output")
    value = x(_IMAGE, "q8")
    yield probe(op("ADD", value, _COPIES["RESHAPE"](value)), name="ADD of a quantized input and its copy")
    for before, after in (((1, 8), (1, 1, 8)), ((1, 6, 8), (1, 1, 6, 8)), ((6, 8), (1, 6, 8)), ((1, 8), (1, 8, 1))):
        value = op("ABS", x(before))
        yield probe(op("MUL", value, movement.reshape(value, after)))
    value = x((1, 4, 4))
    yield probe(layers.matmul(value, movement.reshape(value, value.shape)))
    value = x((1, 1, 8))
    yield probe(op("ADD", value, multi("UNPACK", value, outs=[((1, 8), "f32")], num=1, axis=1)[0]))
    value = x((1, 8))
    yield probe(op("ADD", value, movement.pack([value], 1)))
