"""The operands of differential cases for convolutions and matrix products."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from model_analyzer.graph.dtypes import integer_range
from scripts.support.differential import Array
from scripts.support.drafting import Draft

T = TypeVar("T")
CLAMPS = ("NONE", "RELU", "RELU6", "RELU_N1_TO_1")


class Form(NamedTuple):
    source: str
    weights: str
    bias: str
    output: str
    per_channel: bool

    def __str__(self) -> str:
        return "/".join(self[:4]) + " per channel" * self.per_channel

    @property
    def is_hybrid(self) -> bool:
        return self.source == "FLOAT32" != self.weights

    @property
    def bias_option(self) -> dict[str, Any]:
        return {"quantized_bias_type": self.bias} if self.source == "INT16" else {}


def forms(table: str) -> list[Form]:
    """From source/weights/bias[/output]. After a star, the weights come per tensor and also per channel."""
    found = []
    for entry in table.split():
        source, weights, bias, *output = entry.rstrip("*").split("/")
        for per_channel in (False, True)[: 1 + entry.endswith("*")]:
            found.append(Form(source, weights, bias, output[0] if output else source, per_channel))
    return found


class LayerDraft(Draft):
    """Picks scales with which sums of `terms` products spread over the output's range."""

    def __init__(self, name: str, form: Form) -> None:
        super().__init__(name)
        self.form = form
        # Powers of two make ties in rounding common.
        self._round_scales = self.pick([False, False, True])
        self._source_scale = 1.0 if form.source == "FLOAT32" else self._scale(4 / _spread(form.source))
        self._weight_scales = np.ones(1)

    def random(self, shape: Sequence[int], dtype: str) -> Array:
        """Hybrid weights lack the byte -128: the format forbids it, and LiteRT's x86 kernels get its sign wrong."""
        values = super().random(shape, dtype)
        if self.form.is_hybrid and dtype in ("INT8", "UINT8"):
            values[values.view(np.int8) == -128] += 1
        return values

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.rng.integers(len(choices)))]

    def between(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def _scale(self, about: float) -> float:
        exponent = np.log2(about) + self.rng.uniform(-1, 1)
        return float(np.float32(2 ** (round(exponent) if self._round_scales else exponent)))

    def _affine(self, dtype: str, scale: float) -> dict[str, Any]:
        if dtype == "FLOAT32":
            return {}
        low, high = integer_range(dtype)
        middle = (low + high + 1) // 2 + self.between(-30, 30)
        return {"scale": scale, "zero_point": self.pick([low, middle, middle]) if high < 256 else 0}

    def source(self, shape: Sequence[int], **details: Any) -> int:
        return self.input(shape, self.form.source, **self._affine(self.form.source, self._source_scale), **details)

    def weight_details(self, channels: int, axis: int, terms: int, *, offset: bool = False) -> dict[str, Any]:
        form = self.form
        if form.weights == "FLOAT32":
            return {}
        about = 1 / (_spread(form.weights) * terms**0.5)
        scales = [self._scale(about) for _ in range(channels if form.per_channel else 1)]
        if len(scales) > 2:
            scales[-1] *= self.pick([1, 2**-12, 2**-30, 2**9])  # Trained models have channels that are all but dead.
        self._weight_scales = np.array(scales)
        if offset or form.source == "UINT8":
            return self._affine(form.weights, scales[0])
        return {"scale": scales, "axis": axis}

    def filter(self, shape: Sequence[int], axis: int, terms: int, *, offset: bool = False) -> int:
        """Sometimes an input of the model, and not a constant. With `offset`, int8 weights have a zero point."""
        fed = self.form.weights not in ("INT2", "INT4") and self.pick([False, False, False, True])
        details = self.weight_details(shape[axis], axis, terms, offset=offset)
        return (self.input if fed else self.weights)(shape, self.form.weights, **details)

    def bias(self, channels: int) -> int:
        dtype, scales = self.form.bias, self._source_scale * self._weight_scales
        if dtype == "FLOAT32":
            return self.pick([self.weights, self.weights, self.input])((channels,))
        values = np.clip(self.rng.normal(size=channels) / scales, -(2**30), 2**30).astype(np.int64)
        return self.pick([self.graph.constant, self.graph.constant, self.feed])(values, dtype, scale=scales)

    def result(self) -> int:
        dtype = self.form.output
        details = {} if dtype in ("FLOAT32", "INT32") else self._affine(dtype, self._scale(6 / _spread(dtype)))
        return self.output(dtype, **details)


def _spread(dtype: str) -> float:
    low, high = integer_range(dtype)
    return (high - low) / 2
