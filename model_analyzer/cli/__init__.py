"""The `model-analyze` command: parse, call the passes, write, choose the exit status."""

import gc

from model_analyzer.cli.process import tidy_exit


def main() -> None:
    # Imports and models make many small objects and hardly any cycles. Collecting at the usual rate
    # costs a tenth of the time on a small model, and a third on a large one.
    gc.set_threshold(2_000_000)
    try:
        with tidy_exit():
            from model_analyzer.cli.group import cli

            cli(prog_name="model-analyze")
    finally:
        gc.freeze()  # spares the last collection, at exit
