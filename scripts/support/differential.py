"""Holds the interpreter to expected outputs. It needs no LiteRT, so it also serves recorded cases on a GPU machine."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from model_analyzer import Interpreter, load

Array = np.ndarray[Any, Any]
Runs = Sequence[Sequence[Array]]

# As a share of the largest expected value. Integers are always exact.
FLOAT_TOLERANCE = 1e-4
# Every looser tolerance, by op or by output type, with its reason.
TOLERANCES: dict[str, tuple[float, str]] = {
    "float16": (2**-10, "one unit in the last place of a float16 output"),
}


class Case(NamedTuple):
    name: str
    model: bytes
    runs: Runs  # the inputs of each run, in order, on one interpreter: so state and resizing show
    # Only where LiteRT's Python API cannot run the op: the outputs of each run, and where they come from.
    expected: Runs | None = None
    checked_against: str = "LiteRT"


def difference(actual: Array, expected: Array, tolerance: float) -> str | None:
    if expected.dtype.kind in "SO":
        expected = expected.astype(object)
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"{actual.dtype}{list(actual.shape)} for {expected.dtype}{list(expected.shape)}"
    if expected.dtype.kind in "fc":
        wide = expected.astype(np.result_type(expected, np.float64))
        allowed = tolerance * np.abs(wide[np.isfinite(wide)]).max(initial=0)
        wrong = ~np.isclose(actual, wide, rtol=0, atol=allowed, equal_nan=True)
    else:
        wrong = np.asarray(actual != expected)
    if not wrong.any():
        return None
    return f"{wrong.sum()} of {wrong.size} values differ, first {actual[wrong][:4]} for {expected[wrong][:4]}"


def mismatches(case: Case, expected: Runs, device: str = "cpu") -> list[str]:
    ops = {op.name for graph in load(case.model).subgraphs for op in graph.operators}
    interpreter, found = Interpreter(case.model, device), []
    for number, (inputs, wanted) in enumerate(zip(case.runs, expected, strict=True)):
        guarded = [np.array(array) for array in inputs]
        for array in guarded:
            array.flags.writeable = False  # A kernel must not change its inputs.
        for (name, actual), array in zip(interpreter.run(guarded).items(), wanted, strict=True):
            looser = [TOLERANCES[key][0] for key in (*ops, array.dtype.name) if key in TOLERANCES]
            if problem := difference(actual, array, max(looser, default=FLOAT_TOLERANCE)):
                found.append(f"{case.name}, run {number}, output {name}: {problem}")
    return found
