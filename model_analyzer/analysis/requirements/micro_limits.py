"""What TFLite Micro's kernels refuse or ignore, apart from types."""

from collections.abc import Iterator

from model_analyzer.graph import Operator

_CONSTANT_INPUTS = {
    "BROADCAST_TO": (1,),
    "EXPAND_DIMS": (1,),
    "FILL": (0,),
    "PAD": (1,),
    "PADV2": (1,),
    "RESIZE_BILINEAR": (1,),
    "RESIZE_NEAREST_NEIGHBOR": (1,),
    "SPLIT": (0,),
    "SPLIT_V": (2,),
    "STRIDED_SLICE": (1, 2, 3),
    "TRANSPOSE": (1,),
}
MAX_RANK = {
    **dict.fromkeys(("BATCH_TO_SPACE_ND", "L2_NORMALIZATION", "SPACE_TO_BATCH_ND", "STRIDED_SLICE"), 4),
    **dict.fromkeys(("BATCH_MATMUL", "BROADCAST_TO", "PAD", "PADV2", "SLICE", "TRANSPOSE"), 5),
    "CONCATENATION": 6,
}
_MAX_CONCATENATED = 10
_FUSING_NOTHING = ("CONCATENATION", "L2_NORMALIZATION")
_CLAMPS = ("NONE", "RELU", "RELU6", "RELU_N1_TO_1")
_LSTM_VARIANTS = {"peepholes": (9, 10, 11), "a projection": (16, 17), "layer normalization": (20, 21, 22, 23)}


def broken_limits(op: Operator) -> Iterator[str]:
    """Each is the rest of a sentence that starts with "Micro's kernel"."""
    for position in _CONSTANT_INPUTS.get(op.type, ()):
        if (tensor := op.optional_input(position)) and not tensor.is_constant:
            yield f"needs a constant for input {position}"
    if op.type in MAX_RANK:
        highest = MAX_RANK[op.type]
        ranked = op.present_outputs if op.type == "BROADCAST_TO" else op.present_inputs
        if any(tensor.rank > highest for tensor in ranked):
            yield f"takes at most {highest} dimensions"
    activation = op.options.get("fused_activation_function", "NONE")
    if op.type == "UNIDIRECTIONAL_SEQUENCE_LSTM":
        yield from _lstm_limits(op)
    elif op.type != "SVDF" and activation not in (("NONE",) if op.type in _FUSING_NOTHING else _CLAMPS):
        yield f"cannot fuse the activation {activation}"
    if op.type == "CONCATENATION":
        yield from _concatenation_limits(op)
    elif op.type == "REVERSE_V2":
        yield from _reverse_limits(op)
    elif op.type == "STRIDED_SLICE":
        yield from (f"ignores {name}" for name in ("ellipsis_mask", "new_axis_mask", "offset") if op.options.get(name))
    elif op.type == "FULLY_CONNECTED" and op.options.weights_format != "DEFAULT":
        yield "does not read shuffled weights"


def _lstm_limits(op: Operator) -> Iterator[str]:
    if len(op.inputs) != 24:
        yield "needs all 24 input slots"
    if op.optional_input(1) is None:
        yield "does not support a coupled input gate"
    for variant, positions in _LSTM_VARIANTS.items():
        if any(map(op.optional_input, positions)):
            yield f"does not support {variant}"


def _concatenation_limits(op: Operator) -> Iterator[str]:
    if len(op.inputs) > _MAX_CONCATENATED:
        yield f"takes at most {_MAX_CONCATENATED} inputs"
    tensors = op.present_inputs + op.present_outputs
    if len({(tensor.scale, tensor.zero_point) for tensor in tensors if tensor.dtype in ("INT8", "INT16")}) > 1:
        yield "needs one scale and zero point for its inputs and output"


def _reverse_limits(op: Operator) -> Iterator[str]:
    source, axes = op.optional_input(0), op.optional_input(1)
    if source and source.rank and axes and axes.dtype == "INT32" and 1 < axes.elements <= source.rank:
        reversed_axes = sorted(axis % source.rank for axis in axes.values() or ())
        if reversed_axes and reversed_axes[-1] - reversed_axes[0] >= len(reversed_axes):
            yield "reverses only adjacent axes"
