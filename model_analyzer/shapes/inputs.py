"""Finds the input tensors that a caller names."""

from collections.abc import Mapping, Sequence
from operator import index as as_integer

from model_analyzer import limits
from model_analyzer.errors import UsageError
from model_analyzer.graph import Model, Place, Shape, Tensor
from model_analyzer.graph.labels import tensor_label

_LARGEST_DIMENSION = (1 << 31) - 1


def resolve_input_shapes(model: Model, input_shapes: Mapping[str, Sequence[int]]) -> dict[Place, Shape]:
    resolved: dict[Place, Shape] = {}
    for name, dimensions in input_shapes.items():
        places, shape = find_input(model, name), _checked_shape(model, name, dimensions)
        for place in places:
            tensor = model.subgraphs[place[0]].tensors[place[1]]
            if tensor.is_constant and tensor.shape != shape:
                raise UsageError(f"input T#{tensor.index} has its data in the file, so it cannot be resized")
            if resolved.setdefault(place, shape) != shape:
                raise UsageError(f"input {name!r} is given two shapes: {list(resolved[place])} and {list(shape)}")
    return resolved


def find_input(model: Model, name: str) -> list[Place]:
    """Every input called `name`: in a signature, else as a tensor, else as T#3. "" is the sole input."""
    inputs = [(graph, tensor) for graph in model.entry_subgraphs for tensor in model.subgraphs[graph].inputs]
    main = model.subgraphs[0].inputs
    if not name:
        if len(main) != 1:
            raise UsageError(f"the model has {len(main)} inputs, so a shape needs a name. {_listing(model)}")
        return [(0, main[0].index)]
    found = (
        [(entry.subgraph, index) for entry in model.signatures for key, index in entry.inputs if key == name]
        or [(graph, tensor.index) for graph, tensor in inputs if tensor.name == name]
        or [(0, tensor.index) for tensor in main if name == tensor_label(0, tensor.index)]
    )
    if not found:
        raise UsageError(f"the model has no input named {name!r}. {_listing(model)}")
    return found


def _checked_shape(model: Model, name: str, dimensions: Sequence[int]) -> Shape:
    try:
        shape = tuple(map(as_integer, dimensions))
    except TypeError:
        shape = None
    if shape is None or len(shape) > limits.MAX_RANK or not all(0 < size <= _LARGEST_DIMENSION for size in shape):
        raise UsageError(
            f"{dimensions!r} is no shape for {f'input {name!r}' if name else 'the input'}: give up to "
            f"{limits.MAX_RANK} whole numbers from 1 to {_LARGEST_DIMENSION:,}. {_listing(model)}"
        )
    return shape


def _listing(model: Model) -> str:
    keys = {(entry.subgraph, index): key for entry in model.signatures for key, index in entry.inputs}

    def describe(graph: int, tensor: Tensor) -> str:
        name = keys.get((graph, tensor.index)) or tensor.name
        where = f"T#{tensor.index}" + (f" of Subgraph#{graph}" if graph else "")
        return f"{name!r} ({where}) {list(tensor.shape_signature or tensor.shape)}"

    inputs = [describe(graph, tensor) for graph in model.entry_subgraphs for tensor in model.subgraphs[graph].inputs]
    return f"Its inputs: {', '.join(inputs) or 'none'}"
