"""Times whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")
Command = Sequence[str | os.PathLike[str]]

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float  # resident, mapped files included


def measure(command: Command, statuses: Sequence[int] = (0,)) -> Usage:
    """A child's peak starts from its parent's, so call this from a process that has stayed small."""
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if child.returncode not in statuses:
            errors.seek(0)
            sys.exit(f"{command} exited with {child.returncode}:\n{errors.read().decode(errors='replace')[-2000:]}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _RSS_UNIT / (1 << 20))


def best_of(commands: Mapping[Key, Command], rounds: int, statuses: Sequence[int] = (0,)) -> dict[Key, Usage]:
    """The commands take turns, so that a busy spell falls on all. Each is credited with its fastest run."""
    runs = [{key: measure(command, statuses) for key, command in commands.items()} for _ in range(rounds)]
    return {key: min(run[key] for run in runs) for key in commands}
