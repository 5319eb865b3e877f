"""Says which runtimes can load a model."""

from model_analyzer.analysis.requirements.micro_support import find_micro_support
from model_analyzer.analysis.requirements.runtimes import find_requirements

__all__ = ["find_micro_support", "find_requirements"]
