"""What buffers hold. Each is read only as far as the answer needs."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from model_analyzer.graph import Extent, Model, Tensor
from model_analyzer.graph.values import first_values, stored_count

PREVIEW_VALUES = 5
_PREVIEW_STRING_BYTES = 64
_SAMPLE = 64
_CHUNK = 1 << 16
_ZEROS = bytes(_CHUNK)


class Preview(NamedTuple):
    values: tuple[Any, ...]
    more: bool


class BufferTotals(NamedTuple):
    data_bytes: int
    zero_bytes: int
    by_subgraph: tuple[int, ...]  # A buffer counts once for each tensor that uses it.


def preview(tensor: Tensor) -> Preview | None:
    """The first stored values. None if there is no data, or the type is unknown."""
    if tensor.data is None or (count := stored_count(tensor.dtype, tensor.data)) is None:
        return None
    if count > len(tensor.data) and not tensor.sparsity:  # The last byte of a sub-byte type is padded.
        count = max(0, min(count, tensor.elements))
    values = first_values(tensor.dtype, tensor.data, min(count, PREVIEW_VALUES), _PREVIEW_STRING_BYTES)
    return Preview(values, count > PREVIEW_VALUES)


def _is_zero(data: memoryview) -> bool:
    if any(data[:_SAMPLE]):
        return False
    return all(_ZEROS.startswith(data[at : at + _CHUNK]) for at in range(0, len(data), _CHUNK))


def zero_extents(model: Model) -> frozenset[Extent]:
    stored = dict(zip(model.layout.buffers, model.buffers, strict=True))
    return frozenset(extent for extent, data in stored.items() if data and _is_zero(data))


def duplicate_extents(model: Model, extents: Iterable[Extent]) -> set[Extent]:
    """Those of `extents` that repeat the bytes of an earlier one."""
    alike = defaultdict(list)
    for start, length in sorted(extents):
        data = model.content[start : start + length]
        alike[length, bytes(data[:_SAMPLE]), bytes(data[-_SAMPLE:])].append((start, length))
    duplicates = set()
    for (length, _, _), group in alike.items():
        if len(group) > 1 and length <= 2 * _SAMPLE:  # The samples were the whole.
            duplicates.update(group[1:])
        elif len(group) > 1:
            from hashlib import sha256

            firsts = {sha256(model.content[at : at + length]).digest(): (at, length) for at, _ in reversed(group)}
            duplicates |= set(group) - set(firsts.values())
    return duplicates


def total_buffers(model: Model, zeros: frozenset[Extent]) -> BufferTotals:
    return BufferTotals(
        data_bytes=sum(length for _, length in set(model.layout.buffers)),
        zero_bytes=sum(length for _, length in zeros),
        by_subgraph=tuple(
            sum(len(tensor.data_in_file or b"") for tensor in subgraph.tensors) for subgraph in model.subgraphs
        ),
    )
