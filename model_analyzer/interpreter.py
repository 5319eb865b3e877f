"""The public Interpreter."""

from collections.abc import Generator, Mapping
from typing import Any, Self

import numpy as np

from model_analyzer import limits
from model_analyzer.errors import MalformedOp, RunError, UsageError
from model_analyzer.reader import Source, load
from model_analyzer.runtime.arrays import Array
from model_analyzer.runtime.backend import HOST, select_backend
from model_analyzer.runtime.ports import checked_inputs, find_ports
from model_analyzer.runtime.program import Executed
from model_analyzer.runtime.session import Limits, Session
from model_analyzer.runtime.user_ops import UserOp, user_kernel


class Interpreter:
    """Runs a model with this package's own kernels, which give the results of LiteRT's reference kernels.

    `device` is cpu, gpu, gpu:N or auto. `custom_ops` maps a custom op's name to a function of its inputs and its
    options. State, such as an LSTM's, carries over from run to run until `reset`. One thread may use it at a time.
    """

    def __init__(
        self,
        source: Source,
        device: str = "cpu",
        *,
        custom_ops: Mapping[str, UserOp] | None = None,
        max_iterations: int = limits.DEFAULT_MAX_ITERATIONS,
        max_tensor_bytes: int = limits.DEFAULT_MAX_TENSOR_BYTES,
    ) -> None:
        backend = select_backend(device)
        kernels = {name: user_kernel(function) for name, function in (custom_ops or {}).items()}
        model = load(source)
        self._owns_model = model is not source
        self._session: Session | None = Session(model, backend, kernels, Limits(max_iterations, max_tensor_bytes))
        self._device = backend.name

    @property
    def device(self) -> str:
        """Where it runs: cpu or gpu:N."""
        return self._device

    def run(
        self, inputs: Any, signature: str | None = None, *, quantize: bool = False, keep_on_device: bool = False
    ) -> dict[str, Any]:
        """Outputs by name, in the subgraph's order. Without a signature, subgraph 0 runs.

        `inputs` is a list in the subgraph's order or a mapping by name, of NumPy arrays, CuPy arrays or DLPack
        objects. With `quantize`, float values are accepted for quantized inputs. Outputs are NumPy arrays, unless
        `keep_on_device` leaves them where they were computed.
        """
        running = self._execute(inputs, signature, quantize=quantize, keep_on_device=keep_on_device, watched=False)
        try:
            with self._open_session().backend.active(), np.errstate(all="ignore"):
                while True:
                    next(running)
        except StopIteration as finished:
            outputs: dict[str, Any] = finished.value
            return outputs

    def reset(self) -> None:
        """Forget all state: recurrent ops' memory, variables, hash tables and random generators."""
        self._open_session().reset()

    def close(self) -> None:
        """Free the weights and unmap the model's file."""
        session, self._session = self._session, None
        if session is not None:
            session.close()
            if self._owns_model:
                session.model.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open_session(self) -> Session:
        if self._session is None:
            raise UsageError("this interpreter is closed")
        return self._session

    def _execute(
        self, inputs: Any, signature: str | None, *, quantize: bool, keep_on_device: bool, watched: bool
    ) -> Generator[Executed, None, dict[str, Array]]:
        session = self._open_session()
        ports = find_ports(session.model, signature)
        arrays = checked_inputs(ports, inputs, session.backend, quantize=quantize)
        session.watched = watched
        session.copies.clear()
        try:
            results = yield from session.program(ports.subgraph).run(arrays)
        except MalformedOp as error:
            raise RunError(f"Subgraph#{ports.subgraph}: {error}") from None
        outputs = {}
        for (name, tensor), array in zip(ports.outputs.items(), results, strict=True):
            moved = array if keep_on_device else session.move(array, HOST, (ports.subgraph, tensor.index))
            # A result can be a view of an input, a weight or the state.
            outputs[name] = array.copy() if moved is array else moved
        return outputs
