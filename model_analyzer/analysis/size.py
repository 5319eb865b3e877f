"""Gives every byte of the file exactly one label."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from model_analyzer.analysis.contents import duplicate_extents
from model_analyzer.analysis.precompiled import bytecode_extents
from model_analyzer.graph import Extent, Model, Subgraph, Tensor

Owner = tuple[str, int, int]  # the type, subgraph and index of the first tensor that holds the bytes
Label = tuple[str, Owner | None]  # what the bytes are, and for tensor data whose

_ZIP_END = b"PK\x05\x06"
_ZIP_END_REACH = 22 + 0xFFFF  # the end record and its longest comment
_MOST_CONSTANTS = 100


class ConstantSize(NamedTuple):
    subgraph: int
    tensor: int
    name: str
    bytes: int


class SizePart(NamedTuple):
    # weights, shared (one buffer, several tensors), duplicate (a second copy), all-zero, unused, npu-bytecode,
    # metadata, names, quantization, sparsity, custom-options, structure or trailing (padding or foreign data)
    label: str
    dtype: str | None
    bytes: int
    largest: tuple[ConstantSize, ...] = ()  # of the constants among these bytes


class FileSize(NamedTuple):
    total_bytes: int
    parts: tuple[SizePart, ...]  # the largest first; they sum to the total
    external_bytes: int  # weights in other files


def measure_size(model: Model, zeros: frozenset[Extent]) -> FileSize:
    parts = _parts(model, _sweep(list(_claims(model, zeros)), model.size))
    external = {tensor.external for subgraph in model.subgraphs for tensor in subgraph.tensors if tensor.external}
    return FileSize(
        model.size,
        tuple(sorted(parts, key=lambda part: (-part.bytes, part.label, part.dtype or ""))),
        sum(data.length for data in {entry._replace(id=0) for entry in external}),
    )


def _parts(model: Model, totals: Counter[Label]) -> Iterator[SizePart]:
    grouped: defaultdict[tuple[str, str | None], Counter[Owner | None]] = defaultdict(Counter)
    for (label, owner), size in totals.items():
        grouped[label, owner[0] if owner else None][owner] = size
    for (label, dtype), sizes in grouped.items():
        largest = ((*owner[1:], size) for owner, size in sizes.most_common(_MOST_CONSTANTS) if owner)
        constants = (ConstantSize(at, i, model.subgraphs[at].tensors[i].name, size) for at, i, size in largest)
        yield SizePart(label, dtype, sizes.total(), tuple(constants))


def _claims(model: Model, zeros: frozenset[Extent]) -> Iterator[tuple[Extent, Label]]:
    """Where claims overlap, the earlier one wins."""
    layout = model.layout
    for extent in bytecode_extents(model):
        yield extent, ("npu-bytecode", None)
    yield from _tensor_data(model, zeros)
    for index in (*(entry.buffer for entry in model.metadata), *model.metadata_buffers):
        yield layout.buffers[index], ("metadata", None)
    for label, extents in (
        ("unused", layout.buffers),
        ("names", layout.names),
        ("quantization", layout.quantization),
        ("sparsity", layout.sparsity),
        ("custom-options", layout.custom_options.values()),
    ):
        claim = (label, None)
        yield from ((extent, claim) for extent in extents)
    # The last string's terminator and padding lie just past what was decoded.
    yield (0, layout.flatbuffer_end + 4), ("structure", None)
    has_attached_files = _ZIP_END in bytes(model.content[max(layout.flatbuffer_end, model.size - _ZIP_END_REACH) :])
    yield (0, model.size), ("metadata" if has_attached_files else "trailing", None)


def _tensor_data(model: Model, zeros: frozenset[Extent]) -> Iterator[tuple[Extent, Label]]:
    users = defaultdict(list)
    for subgraph in model.subgraphs:
        for tensor in _constants_in_use(subgraph):
            users[model.layout.buffers[tensor.buffer]].append((tensor.dtype, subgraph.index, tensor.index))
    duplicates = duplicate_extents(model, users.keys() - zeros)
    for extent, tensors in users.items():
        if extent in zeros:
            label = "all-zero"
        elif extent in duplicates:
            label = "duplicate"
        else:
            label = "shared" if len(tensors) > 1 else "weights"
        yield extent, (label, tensors[0])


def _constants_in_use(subgraph: Subgraph) -> list[Tensor]:
    used = {tensor.index for tensor in (*subgraph.inputs, *subgraph.outputs)}
    for op in subgraph.operators:
        used.update(tensor.index for tensor in op.inputs + op.outputs + op.intermediates if tensor)
    for tensor in subgraph.tensors:
        if tensor.quantization and (blocks := tensor.quantization.blocks) and tensor.index in used:
            used.update((blocks.scales, blocks.zero_points))
    return [tensor for tensor in subgraph.tensors if tensor.data_in_file and tensor.index in used]


def _sweep(claims: Sequence[tuple[Extent, Label]], size: int) -> Counter[Label]:
    """Bytes by label. The claims must cover the file."""
    starts = sorted((start, rank) for rank, ((start, length), _) in enumerate(claims) if length and start < size)
    totals: Counter[Label] = Counter()
    active: list[int] = []
    at = 0
    for stop, rank in (*starts, (size, 0)):
        while at < stop:
            (start, length), label = claims[active[0]]
            end = min(start + length, stop)
            if end > at:
                totals[label] += end - at
                at = end
            else:
                heapq.heappop(active)
        heapq.heappush(active, rank)
    return totals
