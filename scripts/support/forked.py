"""Calls into native runtimes from a forked child, since they can abort."""

import contextlib
import os
import pickle
import signal
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS = 60


def map_forked(function: Callable[[Item], Result], items: Sequence[Item], crashed: Result) -> list[Result]:
    """An item that kills or hangs the child gives `crashed`, and a new child takes the rest."""
    results: list[Result] = []
    while len(results) < len(items):
        reader, writer = os.pipe()
        if not (pid := os.fork()):
            try:
                os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
                for fatal in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGALRM):
                    signal.signal(fatal, signal.SIG_DFL)
                with open(writer, "wb") as sink:
                    for item in items[len(results) :]:
                        signal.alarm(_SECONDS)
                        pickle.dump(function(item), sink)
                        sink.flush()
            finally:
                os._exit(0)
        os.close(writer)
        with open(reader, "rb") as source, contextlib.suppress(EOFError):
            while True:
                results.append(pickle.load(source))
        os.waitpid(pid, 0)
        if len(results) < len(items):
            results.append(crashed)
    return results
