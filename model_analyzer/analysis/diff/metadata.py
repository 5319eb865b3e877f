"""Changes to what a model carries beside its graph."""

import io
import zipfile
from collections.abc import Iterator

from model_analyzer.analysis.diff.result import Change
from model_analyzer.analysis.diff.tensors import same_bytes
from model_analyzer.analysis.precompiled import bytecode_extents
from model_analyzer.graph import Model

_ZIP_DIRECTORY_REACH = 1 << 20


def _attached_files(model: Model) -> dict[str, memoryview]:
    """Each file's checksum and size, from the directory of the zip that ends the model."""
    tail = model.content[max(model.layout.flatbuffer_end, model.size - _ZIP_DIRECTORY_REACH) :]
    try:
        entries = zipfile.ZipFile(io.BytesIO(tail)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return {}
    return {entry.filename: memoryview(b"%d %d" % (entry.CRC, entry.file_size)) for entry in entries}


def _carried(model: Model) -> dict[str, memoryview]:
    found = {entry.name: entry.data for entry in reversed(model.metadata)} | _attached_files(model)
    for number, (start, length) in enumerate(dict.fromkeys(bytecode_extents(model))):
        found[f"NPU bytecode {number}"] = model.content[start : start + length]
    return found


def metadata_changes(old: Model, new: Model) -> Iterator[Change]:
    ours, theirs = _carried(old), _carried(new)
    for name in sorted(ours | theirs):
        if name not in ours or name not in theirs:
            yield Change("removed" if name in ours else "added", "metadata", name)
        elif not same_bytes(ours[name], theirs[name]):
            yield Change("changed", "metadata", name)
