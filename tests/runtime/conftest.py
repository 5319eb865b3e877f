import sys

import pytest

from model_analyzer.runtime.backend import list_devices


@pytest.fixture
def double(monkeypatch):
    """Makes `import cupy` give the strict test double."""
    pytest.importorskip("cupy", reason="the test double is checked against CuPy, which this platform lacks")
    from tests.support.strict_cupy import cupy

    monkeypatch.setitem(sys.modules, "cupy", cupy)
    return cupy


@pytest.fixture(params=["cpu", "double", "gpu"])
def device(request):
    if request.param == "double":
        request.getfixturevalue("double")
    elif request.param == "gpu" and (reason := list_devices()[1]):
        pytest.skip(f"needs a CUDA GPU: {reason}")
    return "cpu" if request.param == "cpu" else "gpu"
