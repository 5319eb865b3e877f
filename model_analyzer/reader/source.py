"""Opens a path or a bytes-like object as a Model."""

import mmap
import os
import stat
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TypeAlias

from model_analyzer.errors import ModelError
from model_analyzer.graph import Model
from model_analyzer.reader import sniff
from model_analyzer.reader.flatbuffer import PastEnd
from model_analyzer.reader.tflite import Decoder

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | mmap.mmap | Model

IN_MEMORY = "<bytes>"


def load(source: Source) -> Model:
    """Read a model from a path or a bytes-like object, without copying its weights.

    Raises ModelError for anything unreadable. Use the result as a context manager to unmap the file promptly.
    """
    if isinstance(source, Model):
        return source
    if isinstance(source, str | os.PathLike):
        path = os.fsdecode(source)
        content = _open(path)
        return _decode(path, memoryview(content), content if isinstance(content, mmap.mmap) else None)
    try:
        view = memoryview(source)
    except TypeError:
        raise TypeError(f"expected a path, a bytes-like object or a Model, not {type(source).__name__}") from None
    with view:
        flat = view.cast("B").toreadonly() if view.c_contiguous and view.nbytes else memoryview(view.tobytes())
    return _decode(IN_MEMORY, flat, None)


def opened(source: Source) -> AbstractContextManager[Model]:
    """Like `load`, but a Model that the caller passed in stays open afterwards."""
    return nullcontext(source) if isinstance(source, Model) else load(source)


def _open(path: str) -> mmap.mmap | bytes:
    if os.path.isdir(path):
        raise ModelError(f"{path}: {sniff.describe_folder(path)}")
    try:
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            if stat.S_ISREG(status.st_mode) and status.st_size:
                with suppress(OSError):  # Some file systems cannot map.
                    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            # A pipe or a device may never end, so read on only if it starts like a model.
            start = file.read(1 << 16)
            return start + file.read() if sniff.is_model(memoryview(start)) else start
    except FileNotFoundError:
        raise ModelError(f"{path}: no such file. Check the path.") from None
    except OSError as error:
        raise ModelError(f"{path}: cannot read it ({error.strerror}). Check the path and its permissions.") from None
    except ValueError:
        raise ModelError("the path is not a valid file name. Pass a model's content as bytes, not as text.") from None


def _decode(name: str, content: memoryview, mapping: mmap.mmap | None) -> Model:
    decoder = Decoder(content)
    views = decoder.views

    def close() -> None:
        # Whatever a caller still has an array over stays mapped until that array goes.
        for view in (*views, content):
            try:
                view.release()
            except BufferError:
                continue
        if mapping is not None:
            with suppress(BufferError):
                mapping.close()

    if not sniff.is_model(content):
        problem = sniff.describe_non_model(content)
    else:
        try:
            return decoder.decode(name, close)
        except PastEnd as error:
            problem = (
                f"the file is cut short (truncated) or damaged: {error}, but has only {len(content):,} bytes. "
                "Download or export the model again."
            )
        except ModelError as error:
            problem = f"the model is damaged: {error}. Download or export it again."
    close()
    raise ModelError(f"{name}: {problem}")
