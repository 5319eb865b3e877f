"""MediaPipe's pooling pair. LiteRT has neither op, so the expected values come from loops over the windows.

With each of these settings, the loops agree exactly with the CPU kernels of MediaPipe 0.10.14.
"""

import struct
from collections.abc import Iterator

import numpy as np

from scripts.support.differential import Array, Case
from scripts.support.drafting import Draft

_SAME, _VALID = 1, 2
_NONE, _RELU = 0, 1
# The image's size, the padding, the stride, the filter and the activation. Pairs are height and width.
_SETTINGS = (
    ((4, 6), _SAME, (2, 2), (2, 2), _NONE),
    ((5, 7), _SAME, (2, 3), (2, 3), _RELU),
    ((6, 5), _VALID, (3, 2), (3, 2), _NONE),
    ((5, 6), _SAME, (2, 1), (3, 3), _NONE),
    ((5, 5), _VALID, (1, 2), (2, 3), _NONE),
)


def _pooled(x: Array, padding: int, stride: Array, window: Array) -> tuple[Array, Array]:
    size = np.array(x.shape[1:3])
    steps = -(-size // stride) if padding == _SAME else (size - window) // stride + 1
    margin = np.maximum((steps - 1) * stride + window - size, 0)
    padded = np.pad(x, [(0, 0), *zip(margin // 2, margin, strict=True), (0, 0)], constant_values=-np.inf)
    best, positions = np.zeros((2, len(x), *steps, x.shape[3]), np.float32)
    for place in np.ndindex(best.shape):
        top, left = place[1:3] * stride
        values = padded[place[0], top : top + window[0], left : left + window[1], place[3]]
        best[place], positions[place] = values.max(), values.argmax() + 0.1
    return best, positions


def _unpooled(x: Array, positions: Array, stride: Array, window: Array) -> Array:
    result = np.zeros((len(x), *x.shape[1:3] * window, x.shape[3]), np.float32)
    for place in np.ndindex(x.shape):
        row, column = place[1:3] * stride + divmod(int(positions[place]), window[1])
        result[place[0], row, column, place[3]] = x[place]
    return result


def cases() -> Iterator[Case]:
    for size, padding, stride, window, activation in _SETTINGS:
        draft = Draft(f"pool and unpool {size}")
        x = draft.feed(draft.rng.integers(-4, 3, (2, *size, 2)), "FLOAT32")  # with ties
        pooled, indices, unpooled = (draft.output() for _ in range(3))
        options = struct.pack("<10i", padding, *stride[::-1], *window[::-1], activation, 0, 0, 0, 0)
        draft.graph.custom_op("MaxPoolingWithArgmax2D", [x], [pooled, indices], options)
        draft.graph.custom_op("MaxUnpooling2D", [pooled, indices], [unpooled], options)
        best, positions = _pooled(draft.feeds[0], padding, np.array(stride), np.array(window))
        best = np.maximum(best, 0) if activation == _RELU else best
        expected = [best, positions, _unpooled(best, positions, np.array(stride), np.array(window))]
        yield draft.case()._replace(expected=[expected], checked_against="a plain-loop definition")
