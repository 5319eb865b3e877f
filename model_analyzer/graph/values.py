"""Turns stored bytes into Python values, without NumPy. Meant for previews and small tensors."""

import math
import struct
from itertools import pairwise
from typing import Any

from model_analyzer.graph.dtypes import BITS, byte_size

_STRUCT_CODES = {
    **{"BOOL": "?", "FLOAT16": "e", "FLOAT32": "f", "FLOAT64": "d"},
    **{"INT8": "b", "INT16": "h", "INT32": "i", "INT64": "q"},
    **{"UINT8": "B", "UINT16": "H", "UINT32": "I", "UINT64": "Q"},
}
_COMPLEX_PARTS = {"COMPLEX64": "FLOAT32", "COMPLEX128": "FLOAT64"}


def stored_count(dtype: str, data: memoryview) -> int | None:
    """How many values `data` holds, sub-byte padding included. None if the type has no known layout."""
    if dtype == "STRING":
        count: int = struct.unpack_from("<i", data)[0] if len(data) >= 4 else 0
        return count if 0 <= count <= (len(data) - 8) // 4 else 0
    bits = BITS.get(dtype)
    return None if bits is None else len(data) * 8 // bits


def first_values(dtype: str, data: memoryview, count: int, longest_string: int | None = None) -> tuple[Any, ...]:
    """The first `count` values, which must not exceed `stored_count`."""
    if code := _STRUCT_CODES.get(dtype):
        return struct.unpack_from(f"<{count}{code}", data)
    if dtype == "STRING":
        offsets = struct.unpack_from(f"<{count + 1}I", data, 4) if count else ()
        return tuple(bytes(data[start:end][:longest_string]) for start, end in pairwise(offsets))
    if dtype in _COMPLEX_PARTS:
        parts = first_values(_COMPLEX_PARTS[dtype], data, 2 * count)
        return tuple(map(complex, parts[::2], parts[1::2]))
    if dtype == "BFLOAT16":  # the upper half of a float32
        return tuple(struct.unpack("<f", b"\0\0" + data[at : at + 2])[0] for at in range(0, 2 * count, 2))
    if dtype == "FLOAT8_E5M2":  # the upper half of a float16
        return tuple(struct.unpack("<e", bytes((0, byte)))[0] for byte in data[:count])
    if dtype == "FLOAT8_E4M3FN":
        return tuple(map(_float8_e4m3fn, data[:count]))
    return _unpack_sub_byte(dtype, data[: byte_size(dtype, count)])[:count]


def _float8_e4m3fn(byte: int) -> float:
    exponent, mantissa = byte >> 3 & 15, byte & 7
    if (exponent, mantissa) == (15, 7):
        return math.nan
    magnitude = math.ldexp(8 + mantissa, exponent - 10) if exponent else math.ldexp(mantissa, -9)
    return -magnitude if byte & 128 else magnitude


def _unpack_sub_byte(dtype: str, data: memoryview) -> tuple[int, ...]:
    bits = BITS[dtype]
    sign = 0 if dtype.startswith("U") else 1 << bits - 1
    mask = (1 << bits) - 1
    return tuple(((byte >> shift & mask) ^ sign) - sign for byte in data for shift in range(0, 8, bits))
