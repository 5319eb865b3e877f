"""Calls into native runtimes from a forked child, since they can abort."""

import contextlib
import os
import pickle
import resource
import signal
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS = 60


class Refused(Exception):
    """The runtime reported an error, or crashed."""


def fork(step: Callable[[], object], log: int, seconds: int = _SECONDS) -> int:
    """Starts `step` in a child whose standard error is the descriptor `log`, and gives the child's id."""
    if pid := os.fork():
        return pid
    try:
        os.dup2(log, 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for fatal in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGALRM):
            signal.signal(fatal, signal.SIG_DFL)
        signal.alarm(seconds)
        step()
    except Exception as error:  # The bindings raise several types.
        os.write(2, f"\n{error}".encode())
    finally:
        os._exit(0)  # Native destructors are not under test.


def in_child(call: Callable[[], Result]) -> tuple[Result, str]:
    """What `call` returns, and what native code logs meanwhile."""
    with tempfile.TemporaryFile() as log, tempfile.TemporaryFile() as result:

        def answer() -> None:
            result.write(pickle.dumps(call()))
            result.flush()

        status = os.waitpid(fork(answer, log.fileno()), 0)[1]
        log.seek(0)
        result.seek(0)
        logged, returned = log.read().decode(errors="replace"), result.read()
    if not returned:
        raise Refused(" ".join(logged.split())[:400] + (f" (crashed with status {status})" if status else ""))
    return pickle.loads(returned), logged


def map_forked(function: Callable[[Item], Result], items: Sequence[Item], crashed: Result) -> list[Result]:
    """An item that kills or hangs the child gives `crashed`, and a new child takes the rest."""
    results: list[Result] = []

    def answer_the_rest(writer: int) -> None:
        with open(writer, "wb") as sink:
            for item in items[len(results) :]:
                signal.alarm(_SECONDS)
                pickle.dump(function(item), sink)
                sink.flush()

    while len(results) < len(items):
        reader, writer = os.pipe()
        with open(os.devnull, "wb") as nowhere:
            pid = fork(partial(answer_the_rest, writer), nowhere.fileno())
        os.close(writer)
        with open(reader, "rb") as source, contextlib.suppress(EOFError):
            while True:
                results.append(pickle.load(source))
        os.waitpid(pid, 0)
        if len(results) < len(items):
            results.append(crashed)
    return results
