"""The `model-analyze` command: parse, call the passes, write, choose the exit status."""

from model_analyzer.cli.main import main

__all__ = ["main"]
