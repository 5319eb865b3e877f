"""Finds the models under a folder."""

import os
from collections.abc import Iterator
from contextlib import suppress

from model_analyzer.errors import ModelError
from model_analyzer.reader.sniff import is_model

# A file with such a name is checked whatever it holds, so that an LFS pointer or a bad download is not passed over.
_MODEL_SUFFIXES = (".tflite", ".lite")


def find_models(folder: str) -> Iterator[str]:
    """In sorted order. Hidden folders, virtual environments and node_modules are left out."""

    def refuse(error: OSError) -> None:
        raise ModelError(f"{error.filename}: cannot list this folder ({error.strerror})")

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _is_foreign(parent, name))
        paths = (os.path.join(parent, name) for name in sorted(names) if not name.startswith("._"))  # macOS sidecars
        yield from (os.path.normpath(path) for path in paths if _looks_like_model(path))


def _is_foreign(parent: str, name: str) -> bool:
    return name.startswith(".") or name == "node_modules" or os.path.exists(os.path.join(parent, name, "pyvenv.cfg"))


def _looks_like_model(path: str) -> bool:
    if path.lower().endswith(_MODEL_SUFFIXES):
        return True
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return is_model(memoryview(file.read(8)))
    return False
