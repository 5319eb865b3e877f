"""Random graphs of everyday ops, which show what only happens when the delegates fuse or reorder ops."""

import math
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, TypeVar

from scripts.gpu_probes.expression import Probe, Shape, Value, const, half, ints, op, probe, x
from scripts.gpu_probes.families import layers, movement, reductions
from scripts.gpu_probes.families.samples import with_size

_T = TypeVar("_T")
_INPUTS: tuple[Shape, ...] = (
    (1, 8, 8, 8),
    (1, 6, 6, 3),
    (2, 4, 4, 8),
    (1, 7, 5, 6),
    (1, 6, 8),
    (4, 6, 8),
    (1, 12),
    (5, 8),
)


class _Mixer:
    """Each step returns None where it does not fit the tensor."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed).random  # the one method whose stream Python keeps stable
        self.scheme = self._pick(("float", "float", "fp16", "dynamic", "int8"))
        self.kind = "q8" if self.scheme == "int8" else "f32"
        self.values = [x(self._pick(_INPUTS), self.kind)]

    def _pick(self, choices: Sequence[_T]) -> _T:
        return choices[int(self._random() * len(choices))]

    def grow(self, count: int) -> Value:
        steps: tuple[Callable[[Value], Value | None], ...] = (
            *(self._unary, self._with_constant, self._with_earlier, self._convolve, self._move) * 2,
            *(self._dense, self._reshape, self._reduce, self._attend, self._resample, self._mask),
        )
        while len(self.values) <= count:
            value = self._pick(steps)(self.values[-1])
            if value and 1 <= len(value.shape) <= 4 and math.prod(value.shape) < 5000:
                self.values.append(value)
        return self.values[-1]

    def _constant(self, shape: Shape) -> Value:
        return half(shape) if self.scheme == "fp16" else const(shape, self.kind)

    def _weights_and_bias(self, shape: Shape, axis: int = 0) -> tuple[Value, Value]:
        if self.scheme == "fp16":
            return half(shape, signed=True), half((shape[axis],))
        weights = layers.weights(shape) if self.scheme == "float" else layers.weights(shape, "p8", axis=axis)
        return weights, const((shape[axis],), "p32" if self.scheme == "int8" else "f32")

    def _unary(self, value: Value) -> Value:
        return op(self._pick(("RELU", "RELU6", "HARD_SWISH", "ABS", *("TANH", "GELU") * (self.kind == "f32"))), value)

    def _with_constant(self, value: Value) -> Value:
        shape = value.shape
        constant = self._constant(self._pick(((), shape[-1:], shape[-1:], shape, shape[1:], with_size(shape, -1, 1))))
        operands = self._pick(((value, constant), (value, constant), (constant, value)))
        return op(self._pick(("ADD", "MUL", "SUB")), *operands, kind=self.kind)

    def _with_earlier(self, value: Value) -> Value | None:
        other = self._pick(self.values)
        if any(a != b and 1 not in (a, b) for a, b in zip(value.shape[::-1], other.shape[::-1], strict=False)):
            return None
        names = ("ADD", "MUL") if other is value else ("ADD", "MUL", "SUB", "MAXIMUM")
        return op(self._pick(names), *self._pick(((value, other), (other, value))))

    def _convolve(self, value: Value) -> Value | None:
        if len(value.shape) != 4:
            return None
        size, stride, channels = self._pick((1, 3)), self._pick((1, 1, 2)), value.shape[3]
        fused: dict[str, Any] = {"fused_activation_function": self._pick(("NONE", "RELU6"))}
        if self._pick((False, False, True)):
            weights, bias = self._weights_and_bias((1, 3, 3, channels), 3)
            return layers.conv(value, weights, bias, stride, depth_multiplier=1, **fused)
        return layers.conv(value, *self._weights_and_bias((self._pick((3, 8)), size, size, channels)), stride, **fused)

    def _dense(self, value: Value) -> Value:
        return layers.dense(value, *self._weights_and_bias((self._pick((5, 8)), value.shape[-1])), keep=True)

    def _move(self, value: Value) -> Value | None:
        along = movement.ALONG[
            self._pick(("PAD", "PAD", "SLICE", "STRIDED_SLICE", "SPLIT", "TRANSPOSE", "TILE", "GATHER"))
        ]
        axis = self._pick(range(len(value.shape)))
        if self._pick(range(5)) == 0:
            return movement.concat([value, self._unary(value)], axis)
        return along(value, axis)[0]

    def _reshape(self, value: Value) -> Value:
        *outer, width = shape = value.shape
        rows = math.prod(outer)
        return movement.reshape(value, self._pick(((rows, width), (1, rows, width), (1, rows * width), (1, *shape))))

    def _reduce(self, value: Value) -> Value:
        axes = self._pick(((-1,), (1, 2))) if len(value.shape) == 4 else (-1,)
        return reductions.reduce(
            self._pick(("MEAN", "MEAN", "REDUCE_MAX")), value, axes, self._pick((True, True, False))
        )

    def _attend(self, value: Value) -> Value | None:
        if len(value.shape) < 2 or self.kind != "f32":
            return None
        return layers.matmul(op("SOFTMAX", layers.matmul(value, op("TANH", value), adj_y=True), beta=1.0), value)

    def _resample(self, value: Value) -> Value | None:
        if len(value.shape) != 4:
            return None
        batch, height, width, channels = value.shape
        name = self._pick(
            ("AVERAGE_POOL_2D", "MAX_POOL_2D", "RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR", "TRANSPOSE_CONV")
        )
        if name == "TRANSPOSE_CONV":
            return layers.transpose_conv(value, *self._weights_and_bias((4, *[self._pick((2, 3))] * 2, channels)))
        if "POOL" in name:
            return layers.pool(name, value)
        return op(name, value, ints((2 * height, 2 * width)), out=(batch, 2 * height, 2 * width, channels))

    def _mask(self, value: Value) -> Value | None:
        if self.kind != "f32":
            return None
        mask = op("GREATER", x(value.shape), self._constant(()), kind="bool")
        return op("SELECT_V2", mask, value, self._constant(()), kind="f32")


def mixture(seed: int) -> Probe:
    mixer = _Mixer(seed)
    return probe(mixer.grow(3 + seed % 4), name=f"mixture {seed}, {mixer.scheme}")


def probes() -> Iterator[Probe]:
    return map(mixture, range(400))
