"""The public Interpreter."""

from collections.abc import Mapping
from typing import Any, Self

from model_analyzer import limits
from model_analyzer.errors import UsageError
from model_analyzer.reader import Source, load
from model_analyzer.runtime.backend import select_backend
from model_analyzer.runtime.runner import Runner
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
        return Runner(self._open_session(), signature).run(inputs, quantize=quantize, keep_on_device=keep_on_device)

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
