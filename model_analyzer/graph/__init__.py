"""Immutable values that describe a model. Weights are views of the file."""

from model_analyzer.graph.model import Extent, FileLayout, Metadata, Model, Notice, Place, Signature, Subgraph
from model_analyzer.graph.operator import Operator
from model_analyzer.graph.options import Options
from model_analyzer.graph.tensor import (
    BlockQuantization,
    ExternalData,
    Quantization,
    Shape,
    SparseLevel,
    Sparsity,
    Tensor,
    VariantType,
)

__all__ = [
    "BlockQuantization",
    "Extent",
    "ExternalData",
    "FileLayout",
    "Metadata",
    "Model",
    "Notice",
    "Operator",
    "Options",
    "Place",
    "Quantization",
    "Shape",
    "Signature",
    "SparseLevel",
    "Sparsity",
    "Subgraph",
    "Tensor",
    "VariantType",
]
