"""Cases for the convolutions. Each form gets random options, from a seed that is part of its name."""

import math
import struct
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from model_analyzer.shapes.windows import output_size, window_extent
from scripts.support.differential import Array, Case
from scripts.support.drafting import Draft
from scripts.support.layer_cases import CLAMPS, LayerDraft, forms

_FLOAT = "FLOAT32/FLOAT32/FLOAT32"
_COMMON = f"{_FLOAT} UINT8/UINT8/INT32 INT8/INT8/INT32* INT16/INT8/INT64* FLOAT32/INT8/FLOAT32*"


def _window(draft: LayerDraft, names: str, *, dilates: bool = True) -> tuple[list[int], list[int], dict[str, Any]]:
    """The sizes of an image and of a window on it, and the options."""
    options: dict[str, Any] = {
        "padding": draft.pick(["SAME", "VALID"]),
        "fused_activation_function": draft.pick(CLAMPS),
    }
    sizes, window, pointwise = [], [], draft.between(0, 5) == 0
    for name in names:
        taps = 1 if pointwise else draft.between(1, 6 - len(names))
        dilation = draft.pick([1, 1, 2]) if dilates else 1
        options[f"stride_{name}"] = 1 if pointwise else draft.pick([1, 1, 2, 2, 3])
        if dilates:
            options[f"dilation_{name}_factor"] = dilation
        least = window_extent(taps, dilation) if options["padding"] == "VALID" else 1
        sizes.append(least + draft.between(0, 8 - 2 * len(names)))
        window.append(taps)
    return sizes, window, options


def _steps(names: str, sizes: list[int], window: list[int], options: dict[str, Any]) -> list[int]:
    return [
        output_size(options["padding"], size, taps, options[f"stride_{n}"], options.get(f"dilation_{n}_factor", 1))
        for n, size, taps in zip(names, sizes, window, strict=True)
    ]


def _conv_2d(draft: LayerDraft) -> None:
    (sizes, window, options), form = _window(draft, "hw"), draft.form
    # With one scale, LiteRT's grouped hybrid kernel reads past it.
    groups = draft.pick([1, 1, 2, 3]) if form.per_channel or not form.is_hybrid else 1
    depth, channels = draft.between(1, 4), groups * draft.between(2, 4)
    image = draft.source((draft.between(1, 2), *sizes, groups * depth))
    weights = draft.filter((channels, *window, depth), 0, depth * math.prod(window))
    draft.graph.op("CONV_2D", [image, weights, draft.bias(channels)], [draft.result()], **options, **form.bias_option)


def _depthwise_conv_2d(draft: LayerDraft) -> None:
    sizes, window, options = _window(draft, "hw")
    depth, multiplier = draft.between(1, 4), draft.pick([1, 1, 2, 3])
    image = draft.source((draft.between(1, 2), *sizes, depth))
    offset = draft.form.source == "INT8" and not draft.form.per_channel
    operands = [image, draft.filter((1, *window, depth * multiplier), 3, math.prod(window), offset=offset)]
    if draft.between(0, 4):
        operands.append(draft.bias(depth * multiplier))
    draft.graph.op("DEPTHWISE_CONV_2D", operands, [draft.result()], depth_multiplier=multiplier, **options)


def _conv_3d(draft: LayerDraft) -> None:
    (sizes, window, options), (batch, depth, channels) = _window(draft, "dhw"), draft.shape(3, 2)
    operands = [draft.source((batch, *sizes, depth)), draft.filter((*window, depth, channels), 4, 1)]
    if draft.between(0, 2):
        operands.append(draft.bias(channels))
    draft.graph.op("CONV_3D", operands, [draft.result()], **options)


def _transposed(draft: LayerDraft, op: str, names: str) -> None:
    flat = names == "hw"
    sizes, window, options = _window(draft, names, dilates=not flat)
    batch, depth, channels = draft.between(1, 2), draft.between(1, 4), draft.between(1, 3)
    shape = draft.pick([draft.graph.constant, draft.feed])([batch, *sizes, channels], "INT32")
    image = draft.source((batch, *_steps(names, sizes, window, options), depth))
    stored = (channels, *window, depth) if flat else (*window, channels, depth)
    offset = draft.form.source == "INT8" and not draft.form.per_channel
    operands = [shape, draft.filter(stored, 0 if flat else 3, 2 * depth, offset=offset), image]
    if draft.between(0, 3):
        operands.append(draft.bias(channels))
    draft.graph.op(op, operands, [draft.result()], **options, **draft.form.bias_option)


_OPS: dict[str, tuple[Callable[[LayerDraft], None], str]] = {
    "CONV_2D": (
        _conv_2d,
        f"{_COMMON} INT16/INT8/INT32* INT8/INT4/INT32* INT16/INT4/INT64* FLOAT32/INT4/FLOAT32* FLOAT32/UINT8/FLOAT32",
    ),
    "DEPTHWISE_CONV_2D": (_depthwise_conv_2d, f"{_COMMON} INT8/INT4/INT32*"),
    "TRANSPOSE_CONV": (lambda draft: _transposed(draft, "TRANSPOSE_CONV", "hw"), f"{_COMMON} INT16/INT8/INT32*"),
    "CONV_3D": (_conv_3d, _FLOAT),
    "CONV_3D_TRANSPOSE": (lambda draft: _transposed(draft, "CONV_3D_TRANSPOSE", "dhw"), _FLOAT),
}


def random_cases(seeds: range) -> Iterator[Case]:
    for op, (add_op, table) in _OPS.items():
        for form in forms(table):
            if op != "CONV_2D" and form.is_hybrid and not form.per_channel:
                continue  # LiteRT would read past the one scale.
            for seed in seeds:
                for variant in range(3 if form.weights == "FLOAT32" else 1):
                    draft = LayerDraft(f"{op} {form} {seed}.{variant}", form)
                    add_op(draft)
                    yield draft.case()


def _resized(op: str, dtype: str) -> Case:
    """The weights and the bias are laid out for the width of the input, so they must follow it."""
    (form,) = forms(_FLOAT if dtype == "FLOAT32" else "INT8/INT8/INT32")
    draft = LayerDraft(f"{op} {dtype} resized", form)
    image = draft.source((1, 4, 6, 2), shape_signature=[-1, -1, -1, 2])
    weights = draft.weights((2 if op == "CONV_2D" else 1, 3, 3, 2), dtype, **draft.weight_details(2, 0, 9))
    bias = draft.graph.constant([3, -2], form.bias)
    draft.graph.op(op, [image, weights, bias], [draft.result()], stride_h=1, stride_w=1)
    return draft.case([draft.random((2, 3, 5, 2), dtype)], [draft.random((0, 3, 5, 2), dtype)])


def _beyond_float32() -> Case:
    """The sums pass 2**24, and the bias takes them back to where their last bit shows."""
    draft, depth = Draft("CONV_2D sums beyond float32"), 601
    pixels = np.full((1, 1, 2, depth), 127)
    pixels[0, 0, 1, 0] = 126
    image = draft.feed(pixels, "INT8", scale=1.0, zero_point=-128)
    weights = draft.graph.constant(np.full((1, 1, 1, depth), 127), "INT8", scale=1.0)
    bias = draft.graph.constant([60 - depth * 255 * 127], "INT32", scale=1.0)
    draft.graph.op("CONV_2D", [image, weights, bias], [draft.output("INT8", scale=1.0)], stride_h=1, stride_w=1)
    return draft.case()


def _large(op: str, depth: int, stride: int) -> Case:
    """Big enough to be worked in pieces. Tiling a small input, and slicing the output, keeps the case small."""
    (form,) = forms("INT8/INT8/INT32*")[1:]
    draft, axis = LayerDraft(f"{op} large, {depth} channels, stride {stride}", form), 0 if op == "CONV_2D" else 3
    graph, channels = draft.graph, depth if axis else 9
    seed = draft.input((1, 3, 5, depth), "INT8", scale=0.03, zero_point=5)
    image = graph.tensor((), "INT8", scale=0.03, zero_point=5)
    graph.op("TILE", [seed, graph.constant([2, 17, 10, 1])], [image])
    details = draft.weight_details(channels, axis, 9 if axis else 9 * depth)
    weights = draft.weights((1 if axis else channels, 3, 3, depth), "INT8", **details)
    operands = [image, weights, graph.constant(draft.rng.integers(-999, 999, channels), "INT32")]
    whole = graph.tensor((), "INT8", scale=0.05, zero_point=-9)
    graph.op(op, operands, [whole], stride_h=stride, stride_w=stride)
    bounds = [graph.constant(values) for values in ([0] * 4, [2, 51, 50, channels], [1, 5, 7, 3])]
    graph.op("STRIDED_SLICE", [whole, *bounds], [draft.output("INT8", scale=0.05, zero_point=-9)])
    return draft.case()


def _spread_by_definition(image: Array, weights: Array, strides: tuple[int, int], same: bool) -> Array:
    batch, height, width, _ = image.shape
    channels, rows, columns, _ = weights.shape
    full = np.zeros((batch, (height - 1) * strides[0] + rows, (width - 1) * strides[1] + columns, channels))
    for y, x, i, j in np.ndindex(height, width, rows, columns):
        full[:, y * strides[0] + i, x * strides[1] + j] += image[:, y, x] @ weights[:, i, j].T
    cut_y, cut_x = (
        max(taps - (size - 1) % stride - 1, 0) * same
        for size, taps, stride in zip((height, width), (rows, columns), strides, strict=True)
    )
    return full[:, cut_y // 2 :, cut_x // 2 :][:, : full.shape[1] - cut_y, : full.shape[2] - cut_x]


def _with_bias(window: tuple[int, int], strides: tuple[int, int], same: bool) -> Case:
    draft = Draft(f"Convolution2DTransposeBias {window} {strides} {same}")
    weights, bias = draft.random((2, *window, 3), "FLOAT32"), draft.random((2,), "FLOAT32")
    operands = [draft.input((2, 4, 3, 3)), draft.graph.constant(weights), draft.graph.constant(bias)]
    options = struct.pack("<3i", 1 if same else 2, *reversed(strides))
    draft.graph.custom_op("Convolution2DTransposeBias", operands, [draft.output()], options)
    expected = (_spread_by_definition(draft.feeds[0], weights, strides, same) + bias).astype(np.float32)
    return draft.case()._replace(expected=[[expected]], checked_against="a plain-loop definition")


def cases() -> Iterator[Case]:
    yield from random_cases(range(3))
    yield from (_resized(op, dtype) for op in ("CONV_2D", "DEPTHWISE_CONV_2D") for dtype in ("FLOAT32", "INT8"))
    yield _beyond_float32()
    yield _large("CONV_2D", 32, 1)
    yield from (_large("DEPTHWISE_CONV_2D", depth, stride) for depth, stride in ((96, 1), (96, 2), (32, 2)))
    for window, strides in (((2, 2), (2, 2)), ((4, 3), (2, 1)), ((3, 5), (3, 2)), ((1, 2), (2, 3))):
        yield from (_with_bias(window, strides, same) for same in (False, True))
