"""Measures the arenas that LiteRT and TFLite Micro really plan.

    python -m scripts.arena_oracle MODEL... [--invoke] [--tensors]

Prints a line of JSON for each model. LiteRT runs its optimised kernels on one thread without a delegate; it exports
no call that gives its plan, so the plan is read from tensor addresses, which ties this to the pinned 64-bit wheel.
Every model is loaded in a forked child, as both runtimes can abort.
"""

import argparse
import ctypes
import json
import os
import pickle
import re
import resource
import signal
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

try:
    from tflite_micro.python.tflite_micro import runtime as micro
except ImportError:  # Its wheel exists for Linux on x86-64 only.
    micro = None

T = TypeVar("T")
Array = np.ndarray[Any, Any]

AMPLE_MICRO_ARENA = 1 << 28  # Pages that are never touched cost nothing.
_SECONDS = 60
_M_PERTURB = -6
_ARENA, _PERSISTENT, _DYNAMIC = 2, 3, 4  # values of TfLiteAllocationType
_INTERPRETER_WORDS = 48  # how far into the interpreter its list of subgraphs may lie


class Refused(Exception):
    """The runtime reported an error, or crashed."""


class LitertArenas(NamedTuple):
    """One subgraph's."""

    arena: int
    persistent: int
    heap: int
    complete: bool  # false if planning paused at a dynamic tensor
    placed: dict[int, tuple[int, int]]  # offset and size by tensor index; scratch is numbered after the file's tensors


class MicroArena(NamedTuple):
    head: int
    tail: int


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("_type", ctypes.c_int),
        ("data", ctypes.c_size_t),
        ("_dims_and_params", ctypes.c_byte * 16),
        ("allocation_type", ctypes.c_int),
        ("bytes", ctypes.c_size_t),
        ("_rest", ctypes.c_byte * 64),
    )


class _Context(ctypes.Structure):
    _fields_ = (
        ("tensors_size", ctypes.c_size_t),
        ("_get_execution_plan", ctypes.c_void_p),
        ("tensors", ctypes.POINTER(_Tensor)),
        ("subgraph", ctypes.c_size_t),
    )


def in_child(call: Callable[[], T]) -> tuple[T, str]:
    """What `call` returns, and what native code logs meanwhile."""
    with tempfile.TemporaryFile() as log, tempfile.TemporaryFile() as result:
        pid = os.fork()
        if not pid:
            try:
                os.dup2(log.fileno(), 2)
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                for crash in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGALRM):
                    signal.signal(crash, signal.SIG_DFL)
                signal.alarm(_SECONDS)
                result.write(pickle.dumps(call()))
                result.flush()
            except Exception as error:  # The bindings raise several types.
                os.write(2, f"\n{error}".encode())
            finally:
                os._exit(0)
        status = os.waitpid(pid, 0)[1]
        log.seek(0)
        result.seek(0)
        logged, returned = log.read().decode(errors="replace"), result.read()
    if not returned:
        raise Refused(" ".join(logged.split())[:400] + (f" (crashed with status {status})" if status else ""))
    return pickle.loads(returned), logged


def _contexts(interpreter: Any) -> list[_Context]:
    """Each subgraph's TfLiteContext. The interpreter starts with a pointer to the first."""
    handle, count = interpreter._native_handle(), interpreter.num_subgraphs()
    words = (ctypes.c_size_t * _INTERPRETER_WORDS).from_address(handle)
    first = _Context.from_address(words[0])
    for begin, end in pairwise(words):
        if end - begin == 8 * count and begin > 1 << 16:
            subgraphs = (ctypes.c_size_t * count).from_address(begin)
            if subgraphs[0] == first.subgraph:
                contexts = [_Context.from_address(subgraph + words[0] - first.subgraph) for subgraph in subgraphs]
                if all(c.tensors_size == interpreter._interpreter.NumTensors(i) for i, c in enumerate(contexts)):
                    return contexts
    raise RuntimeError("this LiteRT build has another interpreter layout")


def _layout(tensors: Sequence[_Tensor], allocation_type: int) -> dict[int, tuple[int, int]]:
    placed = {i: t for i, t in enumerate(tensors) if t.allocation_type == allocation_type and t.data and t.bytes}
    base = min((tensor.data for tensor in placed.values()), default=0)
    return {index: (tensor.data - base, tensor.bytes) for index, tensor in placed.items()}


def _read_arenas(context: _Context, written: Sequence[int]) -> LitertArenas:
    tensors = [context.tensors[index] for index in range(context.tensors_size)]
    arena, persistent = _layout(tensors, _ARENA), _layout(tensors, _PERSISTENT)
    outputs = [tensors[index] for index in written if index >= 0]
    return LitertArenas(
        arena=max(map(sum, arena.values()), default=0),
        persistent=max(map(sum, persistent.values()), default=0),
        heap=sum(tensor.bytes for tensor in tensors if tensor.allocation_type == _DYNAMIC and tensor.data),
        complete=all(t.allocation_type != _DYNAMIC and (t.data or not t.bytes) for t in outputs),
        placed=arena,
    )


def _litert(content: bytes, resolver: Any) -> Any:
    return Interpreter(model_content=content, num_threads=1, experimental_op_resolver_type=resolver)


def litert_arenas(
    content: bytes, input_shapes: Mapping[int, Sequence[int]] | None = None, *, invoke: bool = False
) -> list[LitertArenas]:
    """By subgraph. `input_shapes` is by tensor index; `invoke` first runs the model once, on ones."""

    def measure() -> list[LitertArenas]:
        interpreter = _litert(content, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)
        for index, shape in (input_shapes or {}).items():
            interpreter.resize_tensor_input(index, list(shape))
        interpreter.allocate_tensors()
        if invoke:
            for detail in interpreter.get_input_details():
                interpreter.set_tensor(detail["index"], np.ones(detail["shape"], detail["dtype"]))
            interpreter.invoke()
        native = interpreter._interpreter
        written = [index for node in range(native.NumNodes()) for index in native.NodeOutputs(node)]
        return [_read_arenas(context, () if i else written) for i, context in enumerate(_contexts(interpreter))]

    return in_child(measure)[0]


def litert_outputs(content: bytes, inputs: Sequence[Array]) -> list[Array]:
    """From the reference kernels."""

    def run() -> list[Array]:
        interpreter = _litert(content, OpResolverType.BUILTIN_REF)
        interpreter.allocate_tensors()
        for detail, value in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(detail["index"], value)
        interpreter.invoke()
        return [interpreter.get_tensor(detail["index"]) for detail in interpreter.get_output_details()]

    return in_child(run)[0]


def micro_arena(content: bytes, arena_size: int = AMPLE_MICRO_ARENA, *, invoke: bool = False) -> MicroArena:
    """The tail is that of a 64-bit build with the recording allocator. `invoke` also runs the model, on ones."""

    def load() -> None:
        interpreter = micro.Interpreter.from_bytes(content, arena_size=arena_size)
        interpreter.print_allocations()
        if invoke:
            for position in range(schema.Model.GetRootAs(content).Subgraphs(0).InputsLength()):
                detail = interpreter.get_input_details(position)
                interpreter.set_input(np.ones(detail["shape"], detail["dtype"]), position)
            interpreter.invoke()

    sizes = dict(re.findall(r"Arena allocation (head|tail) (\d+) bytes", in_child(load)[1]))
    return MicroArena(int(sizes["head"]), int(sizes["tail"]))


def micro_outputs(content: bytes, inputs: Sequence[Array], count: int) -> list[Array]:
    """Some kernels only log that they lack a type, so a log counts as a refusal."""

    def run() -> list[Array]:
        # On types that they lack, kernels read memory that nothing wrote. A fixed fill makes that repeatable.
        ctypes.CDLL(None).mallopt(_M_PERTURB, 0x5A)
        interpreter = micro.Interpreter.from_bytes(content, arena_size=1 << 18)
        for position, value in enumerate(inputs):
            interpreter.set_input(value, position)
        interpreter.invoke()
        return [interpreter.get_output(position) for position in range(count)]

    outputs, logged = in_child(run)
    if logged.strip():
        raise Refused(logged.strip())
    return outputs


def smallest_micro_arena(content: bytes) -> int:
    """The smallest arena that loads, in steps of 16 bytes."""
    used = sum(micro_arena(content))
    too_small, enough, step = used // 16 - 1, None, 1
    while enough is None or enough - too_small > 1:
        trial = too_small + step if enough is None else (too_small + enough) // 2
        try:
            micro_arena(content, 16 * trial)
            enough = trial
        except Refused:
            too_small, step = trial, 4 * step
    return 16 * enough


def _as_json(measure: Callable[[], Any]) -> Any:
    try:
        return measure()
    except Refused as error:
        return {"error": str(error)}


def _litert_json(content: bytes, invoke: bool, tensors: bool) -> list[dict[str, Any]]:
    rows = [arenas._asdict() for arenas in litert_arenas(content, invoke=invoke)]
    return [{key: value for key, value in row.items() if tensors or key != "placed"} for row in rows]


def _micro_json(content: bytes) -> dict[str, int]:
    return {**micro_arena(content)._asdict(), "smallest": smallest_micro_arena(content)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--invoke", action="store_true", help="measure LiteRT after one run")
    parser.add_argument("--tensors", action="store_true", help="add each tensor's offset and size")
    args = parser.parse_args()
    for path in args.models:
        content = path.read_bytes()
        litert = _as_json(partial(_litert_json, content, args.invoke, args.tensors))
        print(json.dumps({"model": str(path), "litert": litert, "micro": _as_json(partial(_micro_json, content))}))


if __name__ == "__main__":
    main()
