"""Holds a model to the limits on its counts, and on how much it may repeat."""

from collections.abc import Iterable, Sequence

from model_analyzer import limits
from model_analyzer.errors import OverLimit
from model_analyzer.graph import Signature, Subgraph, Tensor
from model_analyzer.reader.flatbuffer import FlatBuffer

_PORT_COST = 4  # an index


def check_counts(file: FlatBuffer, subgraphs: int) -> None:
    """From the lengths of the lists alone, so that a refusal decodes none of their items."""
    _require(file.count(subgraphs), limits.MAX_SUBGRAPHS, "subgraphs")
    lists = [file.fields("SubGraph", position) for position in file.tables(subgraphs)]
    _require(sum(file.count(operators) for _, _, _, operators, *_ in lists), limits.MAX_OPERATORS, "ops")
    _require(sum(file.count(tensors) for tensors, *_ in lists), limits.MAX_TENSORS, "tensors")


def _require(count: int, limit: int, noun: str) -> None:
    if count > limit:
        raise OverLimit(f"it has {count:,} {noun}, and the limit is {limit:,}")


def charge_ports(file: FlatBuffer, subgraphs: Sequence[Subgraph], signatures: Sequence[Signature]) -> None:
    """Reports describe a tensor anew for each port that it is, and a subgraph's ports for each of its signatures."""
    for graph in subgraphs:
        file.spend(_cost((*graph.inputs, *graph.outputs), ""))
    for key, index, inputs, outputs in signatures:
        graph = subgraphs[index]
        named = (graph.tensors[tensor] for _, tensor in (*inputs, *outputs))
        file.spend(_cost((*graph.inputs, *graph.outputs, *named), key))


def _cost(ports: Iterable[Tensor], key: str) -> int:
    return sum(
        _PORT_COST + len(key) + len(tensor.name) + (len(tensor.quantization.scales) if tensor.quantization else 0)
        for tensor in ports
    )
