"""Generated graphs that give the arena planners something to decide.

Only in `tied_graph` has an op two buffers of one size: LiteRT leaves their order to the C++ library.
"""

import random

import numpy as np

from scripts.support.builder import ModelBuilder

_UNARY = ("RELU", "TANH", "NEG", "SOFTMAX")
_BINARY = ("ADD", "SUB", "MUL", "DIV", "MAXIMUM")


def grow(graph, rng, values, ops):
    """Adds random ops. `values` maps each tensor so far to its rows and columns, and gains the new ones."""

    def add(op_type, inputs, *shapes, **options):
        outputs = [graph.tensor(shape) for shape in shapes]
        graph.op(op_type, inputs, outputs, **options)
        values.update(zip(outputs, shapes, strict=True))

    for _ in range(ops):
        source = rng.choice(list(values)[-rng.choice((1, 3, 100)) :])
        rows, columns = shape = values[source]
        alike = [tensor for tensor in values if values[tensor] == shape]
        match rng.randrange(10):
            case 0:
                add(rng.choice(_UNARY), [source], shape)
            case 1 | 2:
                add(rng.choice(_BINARY), rng.sample([source, rng.choice(alike)], 2), shape)
            case 3:
                add("RESHAPE", [source, graph.constant([-1, columns])], shape)
            case 4 | 5:
                units = rng.randint(1, 70)
                add("FULLY_CONNECTED", [source, graph.constant(np.ones((units, columns), "f")), -1], (rows, units))
            case 6:
                other = rng.choice([tensor for tensor in values if values[tensor][0] == rows])
                add("CONCATENATION", [source, other], (rows, columns + values[other][1]), axis=1)
            case 7 if columns > 2:
                left = rng.randint(1, (columns - 1) // 2)
                inputs = [source, graph.constant([left, columns - left]), graph.constant(1)]
                add("SPLIT_V", inputs, (rows, left), (rows, columns - left), num_splits=2)
            case 8:
                add("BATCH_MATMUL", [source, graph.constant(np.ones((columns, columns + 5), "f"))], (rows, columns + 5))
            case _:
                add("REDUCE_MAX", [source, graph.constant([1])], (rows, 1), keep_dims=True)


def random_graph(seed, ops=30):
    """Every tensor has the rows of the inputs, so the model can be resized along them."""
    rng, model = random.Random(seed), ModelBuilder()
    graph, rows = model.subgraph(), rng.randint(3, 7)
    shapes = [(rows, rng.randint(1, 60)) for _ in range(rng.randint(1, 3))]
    values = {
        graph.input(shape, name=f"in{i}", shape_signature=(-1, shape[1])): shape for i, shape in enumerate(shapes)
    }
    grow(graph, rng, values, ops)
    graph.output(*{max(values), *rng.sample(list(values)[len(shapes) :], 2)})
    return model


def _same_shape_again(graph, rng, source, shape):
    values = {source: shape}
    grow(graph, rng, values, 6)
    last, result = max(values), graph.tensor(shape)
    graph.op("FULLY_CONNECTED", [last, graph.constant(np.zeros((shape[1], values[last][1]), "f")), -1], [result])
    return result


def _loop(model, graph, rng, source, shape, depth):
    """A counter, a value that changes, and one that only passes through."""
    condition, body = model.subgraph("condition"), model.subgraph("body")
    for callee in (condition, body):
        counter, state, passing = callee.input((), "INT32"), callee.input(shape), callee.input(shape)
    result = condition.tensor((), "BOOL")
    condition.op("LESS", [counter, condition.constant(2)], [result])
    condition.output(result)
    counted = body.tensor((), "INT32")
    body.op("ADD", [counter, body.constant(1)], [counted])
    body.output(counted, _block(model, body, rng, state, shape, depth), passing)
    outputs = [graph.tensor((), "INT32"), graph.tensor(shape), graph.tensor(shape)]
    inputs = [graph.constant(0), source, source]
    graph.op("WHILE", inputs, outputs, cond_subgraph_index=condition.index, body_subgraph_index=body.index)
    return outputs[1]


def _branches(model, graph, rng, source, shape, depth):
    branches = [model.subgraph("then"), model.subgraph("else")]
    for branch in branches:
        branch.output(_block(model, branch, rng, branch.input(shape), shape, depth))
    result = source
    for _ in range(rng.randint(1, 2)):
        inputs, result = [graph.constant([True]), result], graph.tensor(shape)
        graph.op("IF", inputs, [result], then_subgraph_index=branches[0].index, else_subgraph_index=branches[1].index)
    return result


def _block(model, graph, rng, source, shape, depth):
    value = _same_shape_again(graph, rng, source, shape)
    if depth:
        value = rng.choice((_loop, _branches))(model, graph, rng, value, shape, depth - 1)
        value = _same_shape_again(graph, rng, value, shape)
    return value


def control_flow_graph(seed):
    rng, model = random.Random(seed), ModelBuilder()
    graph, shape = model.subgraph(), (rng.randint(3, 6), rng.randint(2, 40))
    graph.output(_block(model, graph, rng, graph.input(shape), shape, depth=2))
    return model


def staged_graph(seed):
    """Reshapes to a computed shape, as Keras does for a free batch size, which makes LiteRT plan in stages."""
    rng, model = random.Random(seed), ModelBuilder()
    graph, shape = model.subgraph(), (rng.randint(3, 6), rng.randint(2, 40))
    values = {graph.input(shape): shape}
    for _ in range(2):
        grow(graph, rng, values, 8)
        source = max(values)
        sizes, rows, packed = graph.tensor((2,), "INT32"), graph.tensor((), "INT32"), graph.tensor((2,), "INT32")
        graph.op("SHAPE", [source], [sizes], out_type="INT32")
        graph.op("STRIDED_SLICE", [sizes, *map(graph.constant, ([0], [1], [1]))], [rows], shrink_axis_mask=1)
        graph.op("PACK", [rows, graph.constant(values[source][1])], [packed], values_count=2)
        reshaped = graph.tensor(values[source])
        graph.op("RESHAPE", [source, packed], [reshaped])
        values[reshaped] = values[source]
    grow(graph, rng, values, 8)
    graph.output(max(values))
    return model


def tied_graph(seed):
    """Pairs of hybrid 1x1 convolutions, whose accumulators are as large as their outputs."""
    rng, model = random.Random(seed), ModelBuilder()
    graph = model.subgraph()
    source, channels = graph.input((1, 8, 8, 4)), 4
    for _ in range(6):
        units = rng.choice((4, 8, 16, 24, 48))
        halves = [graph.tensor((1, 8, 8, units)) for _ in range(2)]
        for half in halves:
            weights = graph.constant(np.ones((units, 1, 1, channels), np.int8), scale=0.1)
            graph.op("CONV_2D", [source, weights, graph.constant([0.0] * units)], [half], stride_h=1, stride_w=1)
        channels = 2 * units
        source = graph.tensor((1, 8, 8, channels))
        graph.op("CONCATENATION", halves, [source], axis=3)
    graph.output(source)
    return model
