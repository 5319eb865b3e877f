"""Cases for FULLY_CONNECTED and BATCH_MATMUL. Each form gets random options, from a seed that is part of its name."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from scripts.support.builder import encode_values, make_table
from scripts.support.differential import Case
from scripts.support.drafting import Draft
from scripts.support.layer_cases import CLAMPS, Form, LayerDraft, forms
from scripts.support.reference import with_optimized_outputs

_FLOAT = "FLOAT32/FLOAT32/FLOAT32"
_FULLY_CONNECTED = forms(
    f"{_FLOAT} FLOAT32/UINT8/FLOAT32 FLOAT32/INT8/FLOAT32* FLOAT32/INT4/FLOAT32* FLOAT32/INT2/FLOAT32* "
    "UINT8/UINT8/INT32 UINT8/UINT8/INT32/INT16 INT8/INT8/INT32* INT8/INT4/INT32* INT8/INT2/INT32* "
    "INT16/INT8/INT64* INT16/INT8/INT32* INT16/INT4/INT64* INT16/INT2/INT32 INT16/INT16/INT64* INT16/INT16/INT32"
)
_BATCH_MATMUL = forms("FLOAT32/FLOAT32/- FLOAT32/INT8/-* INT8/INT8/-* INT8/INT8/-/INT32 INT16/INT16/- INT16/INT8/-*")
# with the width of a block
_SPARSE = [(form, 16) for form in forms("INT8/INT8/INT32* FLOAT32/INT8/FLOAT32*")]
_SPARSE += [(form, width) for form in forms(_FLOAT) for width in (1, 4)]


def _options(draft: LayerDraft) -> dict[str, Any]:
    form = draft.form
    return {
        "fused_activation_function": draft.pick(CLAMPS + ("TANH", "SIGN_BIT") * form.is_hybrid),
        "asymmetric_quantize_inputs": draft.pick([False, True]),
        **form.bias_option,
    }


def _fully_connected(form: Form, seed: int) -> Case:
    draft = LayerDraft(f"FULLY_CONNECTED {form} {seed}", form)
    units, depth, keeps = draft.between(1, 9), draft.between(1, 20), draft.pick([False, True])
    rows = draft.shape(draft.between(0, 2), 3)
    source = draft.source((*rows, depth) if keeps else (depth, *rows))
    offset = form.weights == form.source == "INT8" and not form.per_channel
    weights = draft.filter((units, depth), 0, depth, offset=offset)
    # LiteRT's kernel from uint8 to int16 crashes without a bias.
    bias = draft.bias(units) if form.source != form.output or draft.between(0, 3) else -1
    draft.graph.op("FULLY_CONNECTED", [source, weights, bias], [draft.result()], keep_num_dims=keeps, **_options(draft))
    return draft.case()


def _sparse(form: Form, width: int, seed: int) -> Case:
    draft, units, blocks = LayerDraft(f"FULLY_CONNECTED {form} sparse by {width} {seed}", form), 5, 3
    kept = draft.rng.random((units, blocks)) < 0.6
    kept[0, 0] = True
    columns = make_table("DimensionMetadata", format="SPARSE_CSR")
    columns.arraySegmentsType = columns.arrayIndicesType = schema.SparseIndexVector.Int32Vector
    columns.arraySegments = make_table("Int32Vector", values=[0, *kept.sum(axis=1).cumsum().tolist()])
    columns.arrayIndices = make_table("Int32Vector", values=kept.nonzero()[1].tolist())
    levels = [make_table("DimensionMetadata", dense_size=units), columns]
    levels += [make_table("DimensionMetadata", dense_size=width)] * (width > 1)
    sparsity = make_table(
        "SparsityParameters", traversal_order=list(range(len(levels))), block_map=[1] * (width > 1), dim_metadata=levels
    )
    buffer = draft.model.buffer(encode_values(draft.random((int(kept.sum()), width), form.weights), form.weights))
    source, details = draft.source((3, blocks * width)), draft.weight_details(units, 0, 2 * width)
    weights = draft.graph.tensor((units, blocks * width), form.weights, buffer=buffer, sparsity=sparsity, **details)
    draft.graph.op("FULLY_CONNECTED", [source, weights, draft.bias(units)], [draft.result()], **_options(draft))
    return draft.case()


def _shuffled(batch: int, seed: int) -> Case:
    draft = Draft(f"FULLY_CONNECTED shuffled, batch {batch} {seed}")
    source = draft.input((batch, 32), "UINT8", scale=0.03, zero_point=128)
    weights = draft.weights((8, 32), "UINT8", scale=0.007, zero_point=128)
    bias = draft.graph.constant(draft.rng.integers(-9999, 9999, 8), "INT32", scale=0.03 * 0.007)
    outputs = [draft.output("INT16", scale=2**-11), draft.output("UINT8", (batch, 32))]
    draft.graph.op("FULLY_CONNECTED", [source, weights, bias], outputs, weights_format="SHUFFLED4x16INT8")
    return draft.case()


def _blockwise(size: int, activation: str) -> Case:
    draft = Draft(f"FULLY_CONNECTED blocks of {size} {activation}")
    scales = draft.graph.constant(draft.rng.uniform(0.01, 0.1, (6, 64 // size)), "FLOAT16")
    quantization = make_table("QuantizationParameters")
    quantization.detailsType = schema.QuantizationDetails.BlockwiseQuantization
    quantization.details = make_table("BlockwiseQuantization", scales=scales, zero_points=-1, block_size=size)
    operands = [draft.input((3, 64)), draft.weights((6, 64), "INT4", quantization=quantization), draft.weights((6,))]
    draft.graph.op("FULLY_CONNECTED", operands, [draft.output()], fused_activation_function=activation)
    return with_optimized_outputs(draft.case())


def _batch_matmul(form: Form, seed: int) -> Case:
    draft = LayerDraft(f"BATCH_MATMUL {form} {seed}", form)
    (rows, depth, columns), batch = draft.shape(3), draft.shape(draft.between(0, 3), 2)
    adj_x, adj_y = draft.pick([False, True]), draft.pick([False, True])
    if form.is_hybrid:  # LiteRT picks the scales of the wrong rows if two batch dimensions exceed 1.
        batch = (1,) * len(batch[1:]) + batch[-1:]

    def broadcast() -> list[int]:
        return [draft.pick([1, size, size]) for size in batch[draft.pick([0, 0, 1, 3]) :]]

    left = draft.source((*broadcast(), *((depth, rows) if adj_x else (rows, depth))))
    shape = (*broadcast(), *((columns, depth) if adj_y else (depth, columns)))
    right = draft.filter(shape, len(shape) - 1 - adj_y, depth, offset=form.source == "INT8" and not form.per_channel)
    options: dict[str, Any] = {"adj_x": adj_x, "adj_y": adj_y, "asymmetric_quantize_inputs": draft.pick([False, True])}
    draft.graph.op("BATCH_MATMUL", [left, right], [draft.result()], **options)
    return draft.case()


def _edge_rows(asymmetric: bool) -> Case:
    """Rows of zeros, of one sign, and with values halfway between two levels, in and after LiteRT's vector loop."""
    draft = Draft(f"FULLY_CONNECTED hybrid edge rows {asymmetric}")
    rows: list[list[float]] = [
        [0, 0, 0, 0],
        [1, 2, 3, 4],
        [-1, -2, -3, -4],
        [127, 0.5, -1.5, 2.5],
        [127, -128, 0.5, -2.5],
    ]
    under_half = float(np.nextafter(np.float32(0.5), np.float32(0)))
    rows += [[127, -127, under_half, -under_half], [227, -28, under_half, -1.5]]
    operands = [draft.feed(np.tile(rows, 3), "FLOAT32"), draft.graph.constant(np.eye(12), "INT8", scale=1.0), -1]
    draft.graph.op("FULLY_CONNECTED", operands, [draft.output()], asymmetric_quantize_inputs=asymmetric)
    return draft.case()


def _empty(rows: int, depth: int) -> Case:
    draft = Draft(f"FULLY_CONNECTED {rows} rows of {depth}")
    operands = [draft.input((rows, depth)), draft.input((3, depth)), draft.weights((3,))]
    draft.graph.op("FULLY_CONNECTED", operands, [draft.output()])
    return draft.case()


def random_cases(seeds: range) -> Iterator[Case]:
    for seed in seeds:
        yield from (_fully_connected(form, seed) for form in _FULLY_CONNECTED)
        yield from (_sparse(form, width, seed) for form, width in _SPARSE)
        yield from (_shuffled(batch, seed) for batch in (1, 4))
        yield from (_batch_matmul(form, 2 * seed + i) for form in _BATCH_MATMUL for i in range(2))


def cases() -> Iterator[Case]:
    yield from random_cases(range(2))
    yield from map(_edge_rows, (False, True))
    yield from (_blockwise(32, "NONE"), _blockwise(16, "RELU"))
    yield _shuffled(4, 135)  # One value here shows that the scales are multiplied in float64.
    yield from (_empty(0, 4), _empty(2, 0))
