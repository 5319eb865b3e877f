"""ResNet-50 for benchmarks. Only its graph is stored; seeded weights are appended to that by offset."""

import math
from typing import Any

import numpy as np

from model_analyzer import load

STAGES = ((64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2))  # width, blocks, stride
IMAGE = (224, 224, 3)
_WEIGHTS_START, _FILE_SIZE = 1 << 16, 100 << 20


def build_graph() -> bytes:
    """Needs LiteRT's bindings."""
    from scripts.support.builder import ModelBuilder, make_table

    model = ModelBuilder()
    graph = model.subgraph()
    end = _WEIGHTS_START

    def weights(*shape: int) -> int:
        nonlocal end
        model.table.buffers.append(make_table("Buffer", offset=end, size=4 * math.prod(shape)))
        end += -(-4 * math.prod(shape) // 64) * 64
        return graph.tensor(shape, buffer=len(model.table.buffers) - 1)

    def layer(op_type: str, inputs: list[int], shape: list[int], **options: Any) -> int:
        output = graph.tensor([1, *shape], shape_signature=[-1, *shape])
        graph.op(op_type, inputs, [output], **options)
        return output

    def convolve(x: int, width: int, size: int, stride: int = 1, activation: str = "RELU") -> int:
        _, side, _, channels = graph.table.tensors[x].shape
        inputs, shape = [x, weights(width, size, size, channels), weights(width)], [side // stride] * 2 + [width]
        return layer("CONV_2D", inputs, shape, stride_w=stride, stride_h=stride, fused_activation_function=activation)

    x = convolve(graph.input((1, *IMAGE), name="image", shape_signature=[-1, *IMAGE]), 64, 7, 2)
    x = layer("MAX_POOL_2D", [x], [56, 56, 64], stride_w=2, stride_h=2, filter_width=3, filter_height=3)
    for width, blocks, first_stride in STAGES:
        for block in range(blocks):
            stride = 1 if block else first_stride
            shortcut = x if block else convolve(x, 4 * width, 1, stride, "NONE")
            x = convolve(convolve(convolve(x, width, 1), width, 3, stride), 4 * width, 1, 1, "NONE")
            x = layer("ADD", [x, shortcut], graph.table.tensors[x].shape[1:], fused_activation_function="RELU")
    x = layer("MEAN", [x, graph.constant([1, 2])], [2048])
    graph.output(layer("FULLY_CONNECTED", [x, weights(1000, 2048), weights(1000)], [1000]))
    return model.build()


def with_weights(graph: bytes) -> bytes:
    content, rng = bytearray(graph.ljust(_FILE_SIZE, b"\0")), np.random.RandomState(0)  # Its stream never changes.
    with load(content) as model:
        for tensor in model.subgraphs[0].tensors:
            offset, size = model.layout.buffers[tensor.buffer]
            if offset >= _WEIGHTS_START:
                spread = math.prod(tensor.shape[1:]) ** -0.5 if tensor.rank > 1 else 0.1
                content[offset : offset + size] = rng.normal(0, spread, tensor.shape).astype(np.float32).tobytes()
    return bytes(content)


def images(batch: int) -> np.ndarray[Any, Any]:
    return np.random.RandomState(1).uniform(-1, 1, (batch, *IMAGE)).astype(np.float32)
