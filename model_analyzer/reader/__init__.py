"""From bytes to graph values."""

from model_analyzer.reader.source import Source, load

__all__ = ["Source", "load"]
