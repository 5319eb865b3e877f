"""The `subgraphs` key. It depends only on the model's own bytes."""

from collections.abc import Iterable

from model_analyzer.analysis.analysis import Analysis
from model_analyzer.analysis.contents import Preview
from model_analyzer.analysis.listing import CustomOptions
from model_analyzer.graph import Operator, Quantization, Tensor
from model_analyzer.report.json.plain import Json, plain, plain_value


def subgraphs_json(analysis: Analysis) -> list[Json]:
    return [
        {
            "index": subgraph.index,
            "name": subgraph.name,
            "inputs": _indices(subgraph.inputs),
            "outputs": _indices(subgraph.outputs),
            "operators": [
                _operator(op, analysis.custom_options.get((subgraph.index, op.index))) for op in subgraph.operators
            ],
            "tensors": [_tensor(tensor, previews.get(tensor.index)) for tensor in subgraph.tensors],
        }
        for subgraph, previews in zip(analysis.model.subgraphs, analysis.previews, strict=True)
    ]


def _indices(tensors: Iterable[Tensor | None]) -> list[int]:
    return [tensor.index if tensor else -1 for tensor in tensors]


def _kind(op: Operator) -> str:
    if op.is_unknown:
        return "unknown"
    if op.is_flex:
        return "flex"
    return "builtin" if op.custom_code is None else "custom"


def _operator(op: Operator, custom: CustomOptions | None) -> Json:
    return {
        "index": op.index,
        "op": op.name,
        "kind": _kind(op),
        "version": op.version,
        "inputs": _indices(op.inputs),
        "outputs": _indices(op.outputs),
        "intermediates": _indices(op.intermediates),
        "options": plain(dict(op.options.items())) if op.options.stored else {},
        "custom_options": custom and {"bytes": custom.size, "decoded": plain(custom.decoded)},
        "calls": [{"role": role, "subgraph": index} for role, index in op.calls],
    }


def _tensor(tensor: Tensor, preview: Preview | None) -> Json:
    sparsity = tensor.sparsity
    return {
        "index": tensor.index,
        "name": tensor.name,
        "type": tensor.dtype,
        "shape": list(tensor.shape),
        "shape_signature": None if tensor.shape_signature is None else list(tensor.shape_signature),
        "constant": tensor.is_constant,
        "variable": tensor.is_variable,
        "buffer": tensor.buffer,
        "stored_bytes": tensor.stored_bytes,
        "first_values": preview and list(map(plain_value, preview.values)),
        "quantization": tensor.quantization and _quantization(tensor.quantization),
        "sparsity": sparsity
        and {
            "traversal_order": list(sparsity.traversal_order),
            "block_map": list(sparsity.block_map),
            "levels": [level.format for level in sparsity.levels],
        },
        "external": tensor.external and tensor.external._asdict(),
    }


def _quantization(quantization: Quantization) -> Json:
    return {
        "scheme": quantization.scheme,
        "scales": plain(quantization.scales),
        "zero_points": list(quantization.zero_points),
        "axis": quantization.axis,
        "min": plain(quantization.min),
        "max": plain(quantization.max),
        "blocks": quantization.blocks
        and {
            "scales_tensor": quantization.blocks.scales,
            "zero_points_tensor": quantization.blocks.zero_points,
            "block_size": quantization.blocks.block_size,
            "block_shape": list(quantization.blocks.block_shape),
            "axes": list(quantization.blocks.axes),
        },
    }
