"""Stores differential cases with their expected outputs in one file, which loads without LiteRT."""

import json
import lzma
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from scripts.support.differential import Array, Case, Runs


def _text(raw: bytes) -> str:
    return raw.hex()  # Hex keeps repeats aligned, so it packs better than base64.


def _encode(array: Array) -> list[Any]:
    if array.dtype.kind in "SO":
        return ["O", array.shape, [_text(item) for item in array.ravel().tolist()]]
    return [array.dtype.str, array.shape, _text(array.tobytes())]


def _decode(dtype: str, shape: list[int], data: Any) -> Array:
    flat = (
        np.array(list(map(bytes.fromhex, data)), object) if dtype == "O" else np.frombuffer(bytes.fromhex(data), dtype)
    )
    return flat.reshape(shape)


def pack_cases(cases: Iterable[tuple[Case, Runs]]) -> bytes:
    rows = [
        [
            case.name,
            _text(case.model),
            *([[_encode(np.asarray(a)) for a in run] for run in runs] for runs in (case.runs, expected)),
        ]
        for case, expected in cases
    ]
    return lzma.compress(json.dumps(rows).encode())


def read_cases(path: Path) -> list[tuple[Case, Runs]]:
    def runs(encoded: list[list[Any]]) -> Runs:
        return [[_decode(*array) for array in run] for run in encoded]

    rows = json.loads(lzma.decompress(path.read_bytes()))
    return [(Case(name, bytes.fromhex(model), runs(inputs)), runs(expected)) for name, model, inputs, expected in rows]
