"""Predicts what the GPU delegates do with a model."""

from model_analyzer.analysis.gpu.docs import changes_placement, rule_docs
from model_analyzer.analysis.gpu.predict import predict_gpu
from model_analyzer.analysis.gpu.result import Cause, Finding, GpuVerdict, RuleDoc, SubgraphPlacement
from model_analyzer.analysis.gpu.targets import TARGETS, Target

__all__ = [
    "TARGETS",
    "Cause",
    "Finding",
    "GpuVerdict",
    "RuleDoc",
    "SubgraphPlacement",
    "Target",
    "changes_placement",
    "predict_gpu",
    "rule_docs",
]
