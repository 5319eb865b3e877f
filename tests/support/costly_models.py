"""Small files in which thousands of ops or ports refer to one large thing. Each takes the number of references."""

import numpy as np
from flatbuffers import flexbuffers

from model_analyzer._schema.tflite import ENUMS
from scripts.support.builder import ModelBuilder, make_table

SHAPE = (1, 4)
LARGEST = 2**31 - 1


def shared(table):
    """Written once, however often it is referred to."""
    pack, packed = table.Pack, []

    def pack_once(builder):
        packed[:] = packed or [pack(builder)]
        return packed[0]

    table.Pack = pack_once
    return table


def _start(shape=SHAPE, dtype="FLOAT32", **details):
    model = ModelBuilder()
    graph = model.subgraph()
    return model, graph, graph.input(shape, dtype, **details)


def _readers(graph, count, op_type, inputs, shape=SHAPE, dtype="FLOAT32", **options):
    """So many ops that read the same tensors, and share one table of options."""
    for _ in range(count):
        result = graph.tensor(shape, dtype, **({"scale": 1.0} if dtype == "INT8" else {}))
        (graph.op if op_type.isupper() else graph.custom_op)(op_type, inputs, [result], **options)
        options = {}
    first, *rest = graph.table.operators[-count:]
    for field in ("builtinOptions", "builtinOptions2"):
        if table := getattr(first, field):
            shared(table)
            for op in rest:
                setattr(op, field, table)
    graph.output(result)
    return graph.model


def _long(count):
    return "n" * 40 * count


def _channels(count):
    return {"scale": np.ones(4 * count), "axis": 0}


def tensor_name_in_ops(count):
    _, graph, x = _start(name=_long(count))
    return _readers(graph, count, "ROUND", [x])


def result_name_in_ops(count):
    model, graph, x = _start()
    y = graph.tensor(SHAPE, name=_long(count))
    for _ in range(count):
        graph.op("ROUND", [x], [y])
    graph.output(y)
    return model


def tensor_name_in_ports(count):
    model, graph, x = _start(name=_long(count))
    graph.output(*[x] * count)
    return model


def tensor_name_in_a_signature(count):
    model, graph, x = _start(name=_long(count))
    model.signature("main", graph, {f"k{i}": x for i in range(count)}, {})
    return model


def key_of_many_ports(count):
    model, graph, _ = _start()
    model.signature(_long(count), graph, {f"k{i}": graph.input(SHAPE) for i in range(count)}, {})
    return model


def signatures_of_one_graph(count):
    model, graph, x = _start()
    for i in range(count):
        graph.input(SHAPE)
        model.signature(f"s{i}", graph, {}, {})
    return _readers(graph, count, "RELU", [x])


def custom_op_name(count):
    _, graph, x = _start()
    return _readers(graph, count, _long(count), [x])


def subgraph_name(count):
    model, graph, x = _start()
    graph.table.name = _long(count)
    callee = model.subgraph(_long(count))
    callee.output(callee.input(SHAPE))
    return _readers(graph, count, "STABLEHLO_COMPOSITE", [x], decomposition_subgraph_index=1)


def scales_in_ports(count):
    model, graph, x = _start((4 * count,), "INT8", **_channels(count))
    graph.output(*[x] * count)
    return model


def scales_in_ops(count):
    _, graph, x = _start((1, 1), "INT8", scale=1.0)
    weights = graph.constant(np.ones((4 * count, 1), np.int8), **_channels(count))
    bias = graph.constant(np.ones(4 * count, np.int32), **_channels(count))
    return _readers(graph, count, "FULLY_CONNECTED", [x, weights, bias], (1, 4 * count), "INT8")


def sparse_constant_in_ops(count):
    model, graph, _ = _start()
    levels = [make_table("DimensionMetadata", dense_size=1) for _ in range(count)]
    sparsity = make_table("SparsityParameters", traversal_order=list(range(count)), dim_metadata=levels)
    return _readers(graph, count, "DENSIFY", [graph.tensor(SHAPE, buffer=model.buffer(bytes(16)), sparsity=sparsity)])


def sparse_indices_in_tensors(count):
    model, graph, x = _start()
    indices = make_table("Uint8Vector", values=[0] * 40 * count)
    level = make_table("DimensionMetadata", array_indices_type=3, array_indices=indices)
    sparsity, buffer = shared(make_table("SparsityParameters", dim_metadata=[level])), model.buffer(bytes(16))
    for _ in range(count):
        _readers(graph, 1, "ADD", [x, graph.tensor(SHAPE, buffer=buffer, sparsity=sparsity)])
    return model


def block_scales_in_tensors(count):
    model, graph, x = _start()
    blocks = make_table("BlockwiseQuantization", scales=graph.constant(np.ones(50 * count, np.float16)), block_size=32)
    details, buffer = make_table("QuantizationParameters", details_type=2, details=blocks), model.buffer(bytes(8))
    for _ in range(count):
        weights = graph.tensor((4, 4), "INT4", buffer=buffer, quantization=details)
        _readers(graph, 1, "FULLY_CONNECTED", [x, weights, -1])
    return model


def scales_of_an_activation(count):
    _, graph, _ = _start()
    return _readers(graph, count, "DEQUANTIZE", [graph.input((4 * count,), "INT8", **_channels(count))], (4 * count,))


def weights_in_valid_ops(count):
    size = 50 * count
    _, graph, x = _start((1, size))
    values = np.linspace(1, 2, size, dtype=np.float32)
    row, half = graph.constant(values.reshape(1, size)), graph.constant(values.astype(np.float16))
    indices, filters = graph.constant(np.zeros(size, np.int32)), graph.constant(values.reshape(1, 1, 1, size))
    for op_type, inputs, shape in (
        *((op_type, [x, row], (1, size)) for op_type in ("ADD", "MUL", "DIV", "POW", "MAXIMUM", "PRELU")),
        ("FULLY_CONNECTED", [x, row, -1], (1, 1)),
        ("DEQUANTIZE", [half], (size,)),
        ("GATHER", [graph.input((4,)), indices], (size,)),
    ):
        _readers(graph, count // 10, op_type, inputs, shape)
    steps = dict.fromkeys(("stride_w", "stride_h", "dilation_w_factor", "dilation_h_factor"), 1)
    inputs = [graph.input((1, 1, 1, size)), filters, graph.constant([0.0])]
    return _readers(graph, count // 10, "CONV_2D", inputs, (1, 1, 1, 1), **steps)


def constant_in_every_op(count):
    _, graph, x = _start()
    large = graph.constant(np.arange(50 * count, dtype=np.int32) % 2)
    op_types = sorted(set(ENUMS["BuiltinOperator"].values()) - {"CUSTOM"})
    for op_type in op_types:
        for inputs in ([large], [x, large], [large, x], [x, large, large], [large] * 4):
            _readers(graph, max(count // 400, 1), op_type, inputs)
    return graph.model


def buffer_in_tensors(count):
    model, graph, _ = _start()
    words = graph.table.tensors[graph.constant(["w"] * 10 * count)].buffer
    for i in range(count):
        graph.output(graph.tensor((10 * count,), ("STRING", "FLOAT16", "INT4")[i % 3], buffer=words))
    return model


def buffer_in_metadata(count):
    model, _, _ = _start()
    buffer = model.buffer(bytes(40 * count))
    names = ("OfflineMemoryAllocation", "TFLITE_METADATA", "note")
    model.table.metadata = [make_table("Metadata", name=names[i % 3], buffer=buffer) for i in range(count)]
    return model


def weight_file_name(count):
    model, graph, _ = _start()
    model.table.externalBufferGroups = [make_table("ExternalBufferGroup", name=_long(count))]
    model.table.externalBuffers = [make_table("ExternalBuffer", id=1, length=16)]
    for _ in range(count):
        graph.tensor(SHAPE, external_buffer=1)
    return model


def options_vector(count):
    _, graph, x = _start()
    return _readers(graph, count, "SQUEEZE", [x], squeeze_dims=[0] * 10 * count)


def composite_attributes(count):
    model, graph, x = _start()
    callee = model.subgraph()
    callee.output(callee.input(SHAPE))
    attributes = bytes(flexbuffers.Dumps({"values": [1] * 10 * count}))
    options = {"decomposition_subgraph_index": 1, "composite_attributes": attributes}
    return _readers(graph, count, "STABLEHLO_COMPOSITE", [x], **options)


def operand_lists(count):
    model, graph, x = _start()
    for op_type in ("CONCATENATION", "ADD_N", "PACK", "SPLIT", "UNPACK", "ADD"):
        results = [graph.tensor(SHAPE) for _ in range(count // 2)]
        graph.op(op_type, [x] * 4 * count, results[:1])
        graph.op(op_type, results, results[:1] * count)
        graph.op(op_type, [x], results)
    graph.output(*results)
    return model


def readers_of_a_wide_op(count):
    _, graph, x = _start()
    y = graph.tensor((4 * count, 4))
    graph.op("CONCATENATION", [x] * 4 * count, [y])
    return _readers(graph, count, "RELU", [y], (4 * count, 4))


def all_alive_at_once(count):
    model, graph, _ = _start()
    for i in range(count):
        x, y = graph.input((1, 1 + i)), graph.tensor((1, 1 + i))
        graph.op(("RELU", "ROUND")[i % 2], [x], [y])
        graph.output(y)
    return model


def _calls(count, width):
    """Each subgraph calls the next so many times, and the last calls the first."""
    model = ModelBuilder()
    for index in range(count):
        graph, following = model.subgraph(), (index + 1) % count
        x = graph.input(SHAPE)
        for _ in range(width):
            y = graph.tensor(SHAPE)
            graph.op("STABLEHLO_COMPOSITE", [x], [y], decomposition_subgraph_index=following)
            x = y
        graph.output(x)
    return model


def _ended(model):
    model.table.subgraphs[-1].operators, model.table.subgraphs[-1].outputs = [], [0]
    return model


def deep_calls(count):
    return _ended(_calls(count, 1))


def exponential_calls(count):
    return _ended(_calls(60, count // 60))


def cyclic_calls(count):
    return _calls(count // 2, 2)


def signatures_of_deep_calls(count):
    model = deep_calls(count)
    model.table.signatureDefs = [make_table("SignatureDef", subgraph_index=index) for index in range(count)]
    return model


def wide_callee(count):
    model, graph, _ = _start()
    callee = model.subgraph()
    x, y = callee.input(SHAPE), callee.tensor(SHAPE)
    callee.op("ADD_N", [x] * 10 * count, [y])
    callee.output(y)
    for i in range(count):
        shape = (1, 1 + i)
        _readers(graph, 1, "STABLEHLO_COMPOSITE", [graph.input(shape)], shape, decomposition_subgraph_index=1)
    return model


def long_callee(count):
    model, graph, x = _start()
    callee = model.subgraph()
    _readers(callee, count, "RELU", [callee.input(SHAPE)])
    flag = graph.input((1,), "BOOL")
    _readers(graph, count // 2, "IF", [flag, x], then_subgraph_index=1, else_subgraph_index=1)
    return _readers(graph, count // 2, "STABLEHLO_COMPOSITE", [x], decomposition_subgraph_index=1)


def shifting_loop(count):
    """A change of shape moves on by one loop variable in each round."""
    model = ModelBuilder()
    main, condition, body = graphs = [model.subgraph() for _ in range(3)]
    lanes = [[graph.input(SHAPE) for _ in range(count)] for graph in graphs]
    condition.output(condition.constant(np.array([False])))
    body.output(body.constant(np.ones(3, np.float32)), *lanes[2][:-1])
    results = [main.tensor(SHAPE) for _ in range(count)]
    main.op("WHILE", lanes[0], results, cond_subgraph_index=1, body_subgraph_index=2)
    main.output(*results)
    return model


def huge_dimensions(count):
    _, graph, _ = _start()
    for shape in ((LARGEST,), (1, LARGEST, LARGEST, 4), (LARGEST,) * 16):
        x, sizes = graph.input(shape), graph.constant([LARGEST] * len(shape))
        for op_type in sorted(set(ENUMS["BuiltinOperator"].values()) - {"CUSTOM"}):
            for inputs in ([x], [x, x], [x, sizes], [sizes, x, x])[: max(count // 500, 1)]:
                _readers(graph, 1, op_type, inputs, shape)
    return graph.model


COSTLY = (
    *(tensor_name_in_ops, result_name_in_ops, tensor_name_in_ports, tensor_name_in_a_signature, key_of_many_ports),
    *(signatures_of_one_graph, custom_op_name, subgraph_name, scales_in_ports, scales_in_ops, sparse_constant_in_ops),
    *(sparse_indices_in_tensors, block_scales_in_tensors, scales_of_an_activation, weights_in_valid_ops),
    *(constant_in_every_op, buffer_in_tensors, buffer_in_metadata, weight_file_name, options_vector),
    *(composite_attributes, operand_lists, readers_of_a_wide_op, all_alive_at_once, deep_calls, exponential_calls),
    *(cyclic_calls, signatures_of_deep_calls, wide_callee, long_callee, shifting_loop, huge_dimensions),
)
