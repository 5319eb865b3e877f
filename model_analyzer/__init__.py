"""Analyze TFLite/LiteRT models without TensorFlow or a device.

Only the names in `__all__` are public. They are imported on first use, so that the command line starts quickly.
"""

from typing import TYPE_CHECKING, Any

from model_analyzer._version import __version__
from model_analyzer.errors import ModelError, UsageError

if TYPE_CHECKING:
    from model_analyzer.api import Analyzer, CheckResult, Report, analyze, analyze_all, check, load
    from model_analyzer.graph import Model

__all__ = [
    "Analyzer",
    "CheckResult",
    "Model",
    "ModelError",
    "Report",
    "UsageError",
    "__version__",
    "analyze",
    "analyze_all",
    "check",
    "load",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from model_analyzer import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
