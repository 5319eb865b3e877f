"""What stops a model before the delegate looks at any op."""

from collections.abc import Collection, Iterator

from model_analyzer.analysis.gpu.constraint import Found
from model_analyzer.analysis.gpu.findings import finding
from model_analyzer.analysis.gpu.result import Finding
from model_analyzer.analysis.gpu.view import GraphView

# CompiledModel registers placeholders for these, which only the GPU can run.
STUBBED_BY_LITERT = (
    "Convolution2DTransposeBias",
    "MaxPoolingWithArgmax2D",
    "MaxUnpooling2D",
    "Resampler",
    "moe",
    "custom_call.GroupNorm",
    "custom_call.LayerNorm",
    "custom_call.RmsNorm",
    "custom_call.PixelShuffle",
)
_NEWER_THAN_COMPILED_MODEL = ("STABLEHLO_SHIFT_LEFT",)  # The Interpreter API has a kernel.
_RULE_OF_PROBLEM = {
    "invalid": "invalid-model",
    "run-fails": "invalid-model",
    "no-kernel": "no-cpu-kernel",
    "stored-shape": "stored-shape",
}


def file_findings(view: GraphView, target: str) -> Iterator[Finding]:
    """These apply to every subgraph, whether or not it is offered to the delegate."""
    tensors = view.graph.tensors
    for problem in view.shaped.problems:
        op = None if problem.op is None else view.ops[problem.op]
        found = Found(problem.message, None if problem.tensor is None else tensors[problem.tensor])
        made = finding(_RULE_OF_PROBLEM[problem.kind], view, op, found, problem.message)
        yield made._replace(message=made.message[: len(problem.message)].rstrip(".") + ".", found=None, allowed=None)
    if target != "litert":
        return
    for op in view.ops:
        if op.type in _NEWER_THAN_COMPILED_MODEL:
            yield finding("invalid-model", view, op, Found(op.type), "every op must be one that CompiledModel can read")
    for tensor in tensors:
        if tensor.is_variable or tensor.variant_types:
            kind = "variable" if tensor.is_variable else "variant"
            op = next(iter(view.readers.get(tensor.index, ())), None)
            found = Found(f"{kind} tensor {tensor.index}", tensor)
            yield finding(f"{kind}-tensor", view, op, found, f"the model must have no {kind} tensors")


def prepare_findings(view: GraphView, target: str, registered: Collection[str], resized: bool) -> Iterator[Finding]:
    """Every op is prepared by its CPU kernel before the delegate is asked."""
    for op in view.ops:
        name = op.custom_code
        if name is None:
            continue
        if name not in registered and not (target == "litert" and name in STUBBED_BY_LITERT):
            rule = "flex-op" if op.is_flex else "unregistered-op"
            yield finding(rule, view, op, Found(f"no kernel for {name}"), "the app must register every custom op")
        elif resized:
            requirement = "output shapes must be known after the inputs are resized"
            yield finding("unknown-shape", view, op, Found("a custom op"), requirement)
    yield from _dynamic_tensors(view)


def _dynamic_tensors(view: GraphView) -> Iterator[Finding]:
    """One finding for each op from which dynamic tensors stem."""
    blamed = set()
    for index, cause in view.shaped.dynamic.items():
        if cause not in blamed and (index in view.producers or index in view.outputs):
            blamed.add(cause)
            op = None if cause.op is None else view.ops[cause.op]
            found = Found(f"that tensor {index} is sized while running: {cause.reason}", view.graph.tensors[index])
            yield finding("dynamic-tensor", view, op, found, "every tensor's size must be known before running")
