"""Facts about element types. A type is its schema name, or UNKNOWN_<code> when it is newer than our tables."""

from array import array

# STRING, RESOURCE and VARIANT have no fixed width.
BITS: dict[str, int] = {
    "INT2": 2,
    **dict.fromkeys(("INT4", "UINT4"), 4),
    **dict.fromkeys(("BOOL", "INT8", "UINT8", "FLOAT8_E4M3FN", "FLOAT8_E5M2"), 8),
    **dict.fromkeys(("INT16", "UINT16", "FLOAT16", "BFLOAT16"), 16),
    **dict.fromkeys(("INT32", "UINT32", "FLOAT32"), 32),
    **dict.fromkeys(("INT64", "UINT64", "FLOAT64", "COMPLEX64"), 64),
    "COMPLEX128": 128,
}

FLOATS = frozenset(name for name in BITS if "FLOAT" in name)
INTEGERS = frozenset(name for name in BITS if "INT" in name)


def byte_size(dtype: str, elements: int) -> int | None:
    """Bytes that hold `elements` values; sub-byte types pad their last byte."""
    bits = BITS.get(dtype)
    return None if bits is None else (elements * bits + 7) // 8


def integer_range(dtype: str) -> tuple[int, int]:
    """The least and the greatest value of an integer type."""
    bits = BITS[dtype]
    return (0, (1 << bits) - 1) if dtype.startswith("U") else (-(1 << bits - 1), (1 << bits - 1) - 1)


def to_float32(number: float) -> float:
    return array("f", (number,))[0]
