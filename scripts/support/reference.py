"""Expected outputs, from LiteRT's reference kernels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from scripts.support.differential import Array, Case, Runs
from scripts.support.forked import map_forked


def reference_outputs(cases: Sequence[Case], resolver: OpResolverType = OpResolverType.BUILTIN_REF) -> list[Runs | str]:
    """For each case the outputs of its runs, or why LiteRT gave none."""
    return map_forked(lambda case: _outputs(case, resolver), cases, "LiteRT crashed")


def with_optimized_outputs(case: Case) -> Case:
    """For what only LiteRT's optimized kernels run."""
    resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    (outputs,) = reference_outputs([case], resolver)
    if isinstance(outputs, str):
        raise RuntimeError(f"{case.name}: {outputs}")
    return case._replace(expected=outputs, checked_against="LiteRT's optimized kernel")


def _outputs(case: Case, resolver: OpResolverType) -> Runs | str:
    if case.expected is not None:
        return case.expected
    try:
        runtime = Interpreter(model_content=case.model, num_threads=1, experimental_op_resolver_type=resolver)
        runtime.allocate_tensors()
        results = []
        for inputs in case.runs:
            fed = list(zip(runtime.get_input_details(), inputs, strict=True))
            if resized := [(port, array) for port, array in fed if tuple(port["shape"]) != array.shape]:
                for port, array in resized:
                    runtime.resize_tensor_input(port["index"], list(array.shape))
                runtime.allocate_tensors()
            for port, array in fed:
                if array.size:
                    runtime.set_tensor(port["index"], array.astype(bytes) if array.dtype == object else array)
            runtime.invoke()
            results.append([_output(runtime, port) for port in runtime.get_output_details()])
    except (ValueError, RuntimeError) as error:
        return f"LiteRT refuses it: {error}"
    return results


def _output(runtime: Interpreter, port: dict[str, Any]) -> Array:
    if 0 in port["shape"]:  # The Python API cannot read an empty tensor that was sized while running.
        return np.zeros(port["shape"], port["dtype"])
    return np.array(runtime.get_tensor(port["index"]))
