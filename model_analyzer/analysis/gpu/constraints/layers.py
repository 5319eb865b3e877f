"""Requirements on ops with weights, and on quantization."""

from model_analyzer.analysis.gpu.constraint import Found, constraint
from model_analyzer.analysis.gpu.view import GraphView, bhwc, show
from model_analyzer.graph import Operator


@constraint("op-option", "`depth_multiplier` must be the ratio of output to input channels")
def depth_multiplier(op: Operator, view: GraphView) -> Found | None:
    multiplier = op.options.get("depth_multiplier", 0)
    fits = bhwc(op.input().shape)[3] * multiplier == bhwc(op.output().shape)[3]
    return None if fits else Found(str(multiplier))


@constraint("op-option", "`align_corners` and `half_pixel_centers` must not both be set")
def one_alignment(op: Operator, view: GraphView) -> Found | None:
    return Found("both") if op.options.get("align_corners") and op.options.get("half_pixel_centers") else None


@constraint("quantization", "8-bit runtime tensors must be quantized per tensor")
def per_tensor(op: Operator, view: GraphView) -> Found | None:
    for tensor in op.inputs + op.outputs:
        if tensor and tensor.quantization and len(tensor.quantization.scales) > 1 and not tensor.is_constant:
            return Found(f"{len(tensor.quantization.scales)} scales", tensor)
    return None


@constraint("quantization", "quantized weights must be signed")
def signed_weights(op: Operator, view: GraphView) -> Found | None:
    weights = op.input(1)
    return Found(weights.dtype, weights) if weights.dtype == "UINT8" and weights.scale is not None else None


@constraint("quantization", "the input must have a scale")
def quantized_input(op: Operator, view: GraphView) -> Found | None:
    source = op.input()
    if source.is_constant or (source.quantization and source.quantization.scales):
        return None
    return Found(f"plain {source.dtype}", source)


@constraint("op-option", "`depth_multiplier` must be 1, unless the input has one channel")
def multiplier_on_one_channel(op: Operator, view: GraphView) -> Found | None:
    multiplier, channels = op.options.get("depth_multiplier"), bhwc(op.input().shape)[3]
    return None if multiplier == 1 or channels == 1 else Found(f"{multiplier} on {channels} channels")


@constraint("op-option", "the basic kernel must not clip")
def unclipped_basic_cell(op: Operator, view: GraphView) -> Found | None:
    clip = op.options.get("cell_clip") or op.options.get("proj_clip")
    return Found(f"a clip at {clip}") if clip and op.options.get("kernel_type") == "BASIC" else None


@constraint("wrong-flatten", "the input must have at least 2 dimensions, of which the last is the weights' width")
def no_flatten(op: Operator, view: GraphView) -> Found | None:
    rows, weights = op.input(0), op.input(1)
    if bhwc(rows.shape)[3:] == weights.shape[-1:]:
        return None
    return Found(f"{show(rows.shape)} into weights of {show(weights.shape)}", rows)


@constraint(
    "startup-flatten", "the input must have at least 2 dimensions, of which the last is the constant weights' width"
)
def no_flatten_into_constant(op: Operator, view: GraphView) -> Found | None:
    return no_flatten().check(op, view) if op.input(1).is_constant else None
