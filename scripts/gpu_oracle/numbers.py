"""Runs a CompiledModel on fixed inputs, and compares two runs."""

from typing import Any

import numpy as np
from numpy.random import default_rng

Array = np.ndarray[Any, Any]


def infer(compiled: Any) -> list[Array]:
    """Runs signature 0 on seeded inputs that are safe as divisors and as indices."""
    rng = default_rng(0)
    inputs, outputs = compiled.create_input_buffers(0), compiled.create_output_buffers(0)
    for buffer in inputs:
        details = buffer.get_tensor_details()
        dtype = np.dtype(details["dtype"])
        if dtype.kind == "f":
            values = rng.uniform(0.1, 1, details["shape"])
        else:
            low, high = (0, 2) if dtype.kind == "b" else (1, 100) if dtype.itemsize < 4 else (1, 3)
            values = rng.integers(low, high, details["shape"])
        buffer.write(np.asarray(values).astype(dtype))
    compiled.run_by_index(0, inputs, outputs)
    described = ((buffer, buffer.get_tensor_details()) for buffer in outputs)
    return [buffer.read(int(np.prod(d["shape"])), np.dtype(d["dtype"]).type) for buffer, d in described]


def worst_difference(got: list[Array], want: list[Array]) -> dict[str, float]:
    """Of the output that is furthest off for its size. 8-bit outputs count as spanning their type's range."""
    figures = []
    for pair in zip(got, want, strict=True):
        gpu, cpu = (np.nan_to_num(values.astype(float), nan=-1e30, posinf=1e30, neginf=-1e30) for values in pair)
        least = 128 if pair[1].dtype in (np.int8, np.uint8) else 1e-6
        figures.append((float(abs(gpu - cpu).max(initial=0)), float(abs(cpu).max(initial=least))))
    difference, size = max(figures, key=lambda figure: figure[0] / figure[1])
    return {"max_abs_diff": difference, "max_abs_cpu": size}
