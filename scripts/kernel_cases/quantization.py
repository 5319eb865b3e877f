"""Ops between real and quantized values, and sparse constants."""

from collections.abc import Iterator, Sequence
from itertools import product

from ai_edge_litert import schema_py_generated as schema

from scripts.support.builder import encode_values, make_table
from scripts.support.differential import Case
from scripts.support.elementwise_draft import EDGE_FLOATS, QUANTIZED, Details, ElementwiseDraft, registered

# The shape, the block size of each blocked axis, the order of the levels, and for each level Dense or Sparse.
_LAYOUTS: list[tuple[tuple[int, ...], dict[int, int], tuple[int, ...], str]] = [
    *(((4, 6), {}, order, levels) for order in ((0, 1), (1, 0)) for levels in ("DD", "DS", "SD", "SS")),
    ((7,), {}, (0,), "S"),
    ((3, 2, 4), {}, (2, 0, 1), "SDS"),
    ((3, 8), {1: 4}, (0, 1, 2), "DSD"),
    ((4, 3), {0: 2}, (0, 1, 2), "DSD"),
    ((4, 6), {0: 2, 1: 3}, (0, 1, 2, 3), "DSDD"),
    ((4, 6), {0: 2, 1: 3}, (1, 0, 3, 2), "SSDD"),
    ((4, 1, 1, 8), {0: 2, 3: 4}, (0, 1, 2, 3, 4, 5), "DDDSDD"),
]


def _sparse_constant(
    draft: ElementwiseDraft, dtype: str, shape: Sequence[int], blocks: dict[int, int], order: Sequence[int], levels: str
) -> int:
    sizes = [*(size // blocks.get(axis, 1) for axis, size in enumerate(shape)), *blocks.values()]
    vector = str(draft.rng.choice(["Uint8Vector", "Uint16Vector", "Int32Vector"]))
    count, metadata = 1, []
    for axis, level in zip(order, levels, strict=True):
        if level == "D":
            metadata.append(make_table("DimensionMetadata", format="DENSE", dense_size=sizes[axis]))
            count *= sizes[axis]
            continue
        kept = draft.random((count, sizes[axis]), "BOOL")
        kept[0, -1] = True
        segments, indices = [0, *kept.sum(axis=1).cumsum().tolist()], kept.nonzero()[1].tolist()
        vectors = {
            "array_segments": make_table(vector, values=segments),
            "array_indices": make_table(vector, values=indices),
        }
        kinds = {f"{name}_type": getattr(schema.SparseIndexVector, vector) for name in vectors}
        metadata.append(make_table("DimensionMetadata", format="SPARSE_CSR", **vectors, **kinds))
        count = len(indices)
    sparsity = make_table("SparsityParameters", traversal_order=order, block_map=list(blocks), dim_metadata=metadata)
    buffer = draft.model.buffer(encode_values(draft.random((count,), dtype), dtype))
    return draft.graph.tensor(shape, dtype, buffer=buffer, sparsity=sparsity)


def _per_channel(draft: ElementwiseDraft, dtype: str, axis: int, channels: int) -> Details:
    zero_points = draft.random((channels,), dtype) // 2
    return {"scale": draft.rng.uniform(0.005, 0.05, channels), "zero_point": zero_points, "axis": axis}


def _quantize(source: str, dtype: str) -> Case:
    draft = ElementwiseDraft(f"QUANTIZE {source} to {dtype}")
    if "INT" in source:
        x = draft.feed(draft.samples(source), source, **draft.quantization(source) or {"scale": 3e-9, "zero_point": 0})
        draft.result("QUANTIZE", [x], dtype, draft.quantization(dtype) or {"scale": 1e-7, "zero_point": 7})
        return draft.case()
    x = draft.feed(draft.samples(source), source)
    draft.result("QUANTIZE", [x], dtype, draft.quantization(dtype) or {"scale": 0.6, "zero_point": 2})
    edges = draft.feed([*EDGE_FLOATS, *((0.49999997, 1e12, -1e12) if source == "FLOAT32" else ())], source)
    for zero_point in (0, 3 if dtype.startswith("U") else -3):
        draft.result("QUANTIZE", [edges], dtype, {"scale": 1.0, "zero_point": zero_point})
    for axis in (0, 2) if dtype in QUANTIZED else ():
        draft.result("QUANTIZE", [draft.input((3, 2, 3), source)], dtype, _per_channel(draft, dtype, axis, 3))
    return draft.case()


def _dequantize(dtype: str) -> Case:
    draft = ElementwiseDraft(f"DEQUANTIZE {dtype}")
    details = draft.quantization(dtype) or {"scale": 0.3, "zero_point": 1}
    inputs = [draft.operand(draft.random((5, 3), dtype), dtype, **details), draft.weights((), dtype, **details)]
    if dtype not in ("INT16", "FLOAT16"):
        inputs += [draft.weights((3, 3, 3), dtype, **_per_channel(draft, dtype, axis, 3)) for axis in range(3)]
    for x in inputs:
        draft.result("DEQUANTIZE", [x], "FLOAT32")
    draft.result("DEQUANTIZE", inputs[:1], "FLOAT16")  # It gives float32 all the same.
    return draft.case()


def cases() -> Iterator[Case]:
    yield from (_quantize(*types.split("/")) for _, types in registered("QUANTIZE"))
    yield from (_dequantize(dtype) for _, dtype in registered("DEQUANTIZE"))
    draft = ElementwiseDraft("FAKE_QUANT")
    x = draft.feed(draft.samples("FLOAT32"), "FLOAT32")
    for (low, high), bits in product(((-3.1, 4.7), (0.0, 6.0), (-2.0, 0.0)), (4, 8, 16)):
        draft.result("FAKE_QUANT", [x], "FLOAT32", min=low, max=high, num_bits=bits)
    yield draft.case()
    for op, dtype in registered("DENSIFY"):
        draft = ElementwiseDraft(f"{op} {dtype}")
        for layout in _LAYOUTS:
            draft.result(op, [_sparse_constant(draft, dtype, *layout)], dtype)
        yield draft.case()
