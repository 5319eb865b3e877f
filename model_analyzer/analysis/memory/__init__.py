"""Predicts the arenas of LiteRT and TFLite Micro, and estimates GPU memory."""

from model_analyzer.analysis.memory.gpu import estimate_gpu
from model_analyzer.analysis.memory.litert import plan_litert
from model_analyzer.analysis.memory.micro import plan_micro

__all__ = ["estimate_gpu", "plan_litert", "plan_micro"]
