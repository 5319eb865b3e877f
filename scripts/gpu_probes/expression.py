"""Describes a probe as an expression, such as op("ADD", x((1, 4)), const((4,)))."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

import numpy as np

Shape = tuple[int, ...]
Array = np.ndarray[Any, Any]

# A kind is an element type and a way to quantize: q is per tensor, w the same over a wider range, p per
# channel and b by blocks.
DTYPES = {
    **{
        "f32": "FLOAT32",
        "f16": "FLOAT16",
        "f64": "FLOAT64",
        "bool": "BOOL",
        "c64": "COMPLEX64",
        "resource": "RESOURCE",
    },
    **{"i8": "INT8", "i16": "INT16", "i32": "INT32", "i64": "INT64", "u8": "UINT8", "u32": "UINT32"},
    **{"q4": "INT4", "q8": "INT8", "qu8": "UINT8", "q16": "INT16", "q32": "INT32", "q64": "INT64"},
    **{"p2": "INT2", "p4": "INT4", "p8": "INT8", "p32": "INT32", "b4": "INT4", "w16": "INT16"},
}

_UNREMARKABLE = (("stride_w", 1), ("stride_h", 1), ("padding", "SAME"))
_serials = count()


@dataclass(eq=False)
class Value:
    shape: Shape
    kind: str
    label: str
    data: Array | None = None
    node: "Node | None" = None
    details: Mapping[str, Any] = field(default_factory=dict)  # passed on to the model builder


@dataclass(eq=False)
class Node:
    type: str  # a builtin name, or custom:NAME
    inputs: Sequence[Value | None]
    version: int
    options: Mapping[str, Any]  # a Function stands for its subgraph's index
    outputs: list[Value] = field(default_factory=list)
    serial: int = field(default_factory=lambda: next(_serials))  # ops are written in the order they were made


class Function(NamedTuple):
    inputs: Sequence[Value]
    outputs: Sequence[Value]


class Probe(NamedTuple):
    name: str
    outputs: Sequence[Value]
    max_partitions: int = 1
    registered_ops: tuple[str, ...] = ()  # with a CPU kernel that does nothing


def compact(value: Any) -> str:
    return str(list(value) if isinstance(value, tuple) else value).replace(" ", "")


def x(shape: Shape, kind: str = "f32", **details: Any) -> Value:
    """A model input."""
    return Value(shape, kind, f"{kind}{compact(shape)}" + "".join(f":{key}" for key in details), details=details)


def const(shape: Shape, kind: str = "f32", *, signed: bool = False, **details: Any) -> Value:
    """A constant whose values differ from their neighbours, and follow from its shape alone."""
    steps = (np.arange(math.prod(shape)) * 37 + 11 * len(shape)) % 61
    data: Array
    if kind[0] == "f":
        data = (steps - 30) / 64 if signed else (steps + 16) / 64
    elif kind == "bool":
        data = steps % 2
    elif kind[0] in "iu" or kind[-1] in "24":
        data = steps % 2 + (kind != "p2")
    else:
        data = steps - 30 if signed and kind != "qu8" else steps + 16
    return Value(shape, kind, f"const:{x(shape, kind, **details).label}", data.reshape(shape), details=details)


def repeated(shape: Shape) -> Value:
    """A float constant that is the same all along its first axis."""
    return Value(shape, "f32", f"repeated:{x(shape).label}", np.broadcast_to(np.asarray(const(shape[1:]).data), shape))


def ints(values: Any, kind: str = "i32") -> Value:
    data = np.array(values, np.int64)
    return Value(data.shape, kind, compact(data.tolist()) + ("" if kind == "i32" else kind), data)


def multi(
    op_type: str, *inputs: Value | None, outs: Iterable[tuple[Shape, str]], version: int = 1, **options: Any
) -> list[Value]:
    node = Node(op_type, inputs, version, options)
    words = ["-" if not value else "same" if value in inputs[:at] else value.label for at, value in enumerate(inputs)]
    shown = ((name, value) for name, value in options.items() if isinstance(value, str | int | float))
    words += [f"{name}={value}" for name, value in shown if (name, value) not in _UNREMARKABLE and value]
    label = f"{op_type}{'' if version == 1 else f'.v{version}'}({' '.join(words)})"
    node.outputs = [Value(shape, kind, label, node=node) for shape, kind in outs]
    return node.outputs


def op(op_type: str, *inputs: Value | None, out: Any = None, kind: str | None = None, **options: Any) -> Value:
    """The output has the first input's kind and the inputs' broadcast shape, unless `kind` or `out` is given."""
    present = [value for value in inputs if value]
    shape = np.broadcast_shapes(*(value.shape for value in present)) if out is None else tuple(map(int, out))
    (result,) = multi(op_type, *inputs, outs=[(shape, kind or present[0].kind)], **options)
    if kind and present and kind != present[0].kind:
        result.label += f">{kind}"
    return result


def half(shape: Shape, *, signed: bool = False) -> Value:
    """A constant as fp16 quantization stores it."""
    return op("DEQUANTIZE", const(shape, "f16", signed=signed), kind="f32", version=3)


def feed(shape: Shape, kind: str = "f32") -> Value:
    """A runtime tensor. The Python API has no int16 buffers, so such a tensor is quantized from a float input."""
    return op("QUANTIZE", x(shape), kind=kind) if kind == "q16" else x(shape, kind)


def probe(*outputs: Value, name: str | None = None, max_partitions: int = 1) -> Probe:
    """Named after its expression by default. Int16 outputs are dequantized, so that they can be read."""
    readable = [op("DEQUANTIZE", value, kind="f32") if value.kind in ("q16", "w16") else value for value in outputs]
    return Probe(name or f"{outputs[0].label}{compact(outputs[0].shape)}", readable, max_partitions)
