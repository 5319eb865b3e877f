"""Runs native code in a forked child, because it can crash or hang, and collects what it logged."""

import json
import os
import re
import signal
import tempfile
from collections.abc import Callable
from typing import Any, NamedTuple

from scripts.support.forked import fork

Json = dict[str, Any]

MARK = "@oracle "  # starts a child's own lines within the native log
_SECONDS = 120

REFUSALS = re.compile(r"not supported by GPU delegate:\n(.*?)\n(?:No|\d+) operations will run on the GPU.*?\n", re.S)
CLAIM = re.compile(r"Replacing (\d+) out of \d+ node\(s\) with delegate \(\w*(?:GPU|Gpu)\w*\).* subgraph (\d+) ")
DYNAMIC = re.compile(r"Attempting to use a delegate that only supports static-sized.*")
_ERROR = re.compile(r"^(?:ERROR: |[EF]\d{4} [^\]]*\] |└ )(?!\[\S+\]$)(.+)", re.M)


def emit(**event: Any) -> None:
    os.write(2, f"\n{MARK}{json.dumps(event)}\n".encode())


class Attempt(NamedTuple):
    """What one child left behind."""

    log: str
    events: list[Json]
    died: str | None  # the signal's name; SIGALRM is a timeout

    def get(self, key: str) -> Any:
        return next((event[key] for event in self.events if key in event), None)

    def first_error(self) -> str:
        log = REFUSALS.sub("\n", self.log).replace("ERROR: Following operations are ", "")
        log = log.rpartition("Created a WebGPU environment")[2]  # Start-up is noisy.
        lines = [line for line in _ERROR.findall(log) if "shared library" not in line]
        found = [self.get("error"), *DYNAMIC.findall(log), *lines, self.get("exception"), self.died]
        return str(next(filter(None, found), "unknown"))[:400]


def attempt(step: Callable[[], object]) -> Attempt:
    def logged_step() -> None:
        os.dup2(2, 1)
        try:
            step()
        except Exception as error:  # The bindings raise several types.
            emit(exception=str(error))

    with tempfile.TemporaryFile() as sink:
        status = os.waitpid(fork(logged_step, sink.fileno(), _SECONDS), 0)[1]
        sink.seek(0)
        log = sink.read().decode(errors="replace")
    events = [json.loads(line[len(MARK) :]) for line in log.split("\n") if line.startswith(MARK)]
    return Attempt(log, events, signal.Signals(os.WTERMSIG(status)).name if os.WIFSIGNALED(status) else None)
