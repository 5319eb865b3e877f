"""Reads LiteRT's tensor records in place, which ties this to the pinned 64-bit wheel."""

import ctypes
from itertools import pairwise
from typing import Any

_INTERPRETER_WORDS = 48  # how far into the interpreter its list of subgraphs may lie


class NativeTensor(ctypes.Structure):
    _fields_ = (
        ("_type", ctypes.c_int),
        ("data", ctypes.c_size_t),
        ("_dims_and_params", ctypes.c_byte * 16),
        ("allocation_type", ctypes.c_int),
        ("bytes", ctypes.c_size_t),
        ("_rest", ctypes.c_byte * 64),
    )


class NativeContext(ctypes.Structure):
    _fields_ = (
        ("tensors_size", ctypes.c_size_t),
        ("_get_execution_plan", ctypes.c_void_p),
        ("tensors", ctypes.POINTER(NativeTensor)),
        ("subgraph", ctypes.c_size_t),
    )


def subgraph_contexts(interpreter: Any) -> list[NativeContext]:
    """Each subgraph's TfLiteContext. The interpreter starts with a pointer to the first."""
    handle, count = interpreter._native_handle(), interpreter.num_subgraphs()
    words = (ctypes.c_size_t * _INTERPRETER_WORDS).from_address(handle)
    first = NativeContext.from_address(words[0])
    for begin, end in pairwise(words):
        if end - begin == 8 * count and begin > 1 << 16:
            subgraphs = (ctypes.c_size_t * count).from_address(begin)
            if subgraphs[0] == first.subgraph:
                contexts = [NativeContext.from_address(subgraph + words[0] - first.subgraph) for subgraph in subgraphs]
                if all(c.tensors_size == interpreter._interpreter.NumTensors(i) for i, c in enumerate(contexts)):
                    return contexts
    raise RuntimeError("this LiteRT build has another interpreter layout")
