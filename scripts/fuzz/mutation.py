"""Mutations that several harnesses share."""

import random
from collections.abc import Sequence

_NUMBERS = (0, 1, 2, 4, 127, 255, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1, 2**63, 2**64 - 1)
_COMMON_WORDS = (*"-0 1e99 1e999 nan inf \0 \r \n é ９ ² \u202e".split(" "), "9" * 20, "9" * 5000)  # noqa: RUF001, SIM905


def mutate_bytes(data: bytes, rng: random.Random) -> bytes:
    """Cuts the end off, or puts telling numbers in place of others."""
    if rng.random() < 0.05:
        return data[: rng.randint(0, len(data))]
    content = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 4))):
        width = rng.choice((1, 2, 4, 4, 8))
        at = rng.randint(0, len(data)) // rng.choice((1, width)) * rng.choice((1, width)) % (len(data) + 1)
        old = int.from_bytes(content[at : at + width], "little")
        new = rng.choice((rng.choice(_NUMBERS), old + rng.choice((-4, -1, 1, 4)), rng.randint(0, len(data))))
        content[at : at + width] = (new % 256**width).to_bytes(width, "little")
    return bytes(content)


def mutate_text(data: bytes, rng: random.Random, words: Sequence[str]) -> bytes:
    """Splices in words of the grammar. Some come thousands of times, to find backtracking and recursion."""
    for _ in range(rng.choice((1, 1, 2, 3))):
        at = rng.randint(0, len(data))
        word = rng.choice(words if rng.random() < 0.8 else _COMMON_WORDS).encode()
        if rng.random() < 0.05:
            word *= rng.choice((30, 1000, 10_000)) // len(word) + 1
        data = data[:at] + word + data[at + rng.choice((0, 0, 1, 2, 5)) :]
    return data
