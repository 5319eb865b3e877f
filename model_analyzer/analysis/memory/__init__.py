"""Predicts the arenas of LiteRT and TFLite Micro, and estimates GPU memory."""

from model_analyzer.analysis.memory.gpu import estimate_gpu
from model_analyzer.analysis.memory.litert import plan_litert
from model_analyzer.analysis.memory.micro import plan_micro
from model_analyzer.analysis.memory.result import (
    Buffer,
    GpuMemory,
    LitertMemory,
    MicroMemory,
    Plan,
    Step,
    SubgraphMemory,
    UnpackedWeights,
    Weights,
)

__all__ = [
    "Buffer",
    "GpuMemory",
    "LitertMemory",
    "MicroMemory",
    "Plan",
    "Step",
    "SubgraphMemory",
    "UnpackedWeights",
    "Weights",
    "estimate_gpu",
    "plan_litert",
    "plan_micro",
]
