"""Works through many files on all cores, with a progress bar."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from model_analyzer.cli.process import reset_signals_in_worker
from model_analyzer.cli.progress import tracked
from model_analyzer.errors import UsageError

Result = TypeVar("Result")

_FILES_PER_PROCESS = 4  # Fewer do not repay starting one.
_FILES_PER_TASK = 2  # Ctrl-C waits for the tasks that have begun.
_MOST_PROCESSES = 60  # Windows allows no more.


def map_files(function: Callable[[Any], Result], files: Sequence[Any], jobs: int | None) -> list[Result]:
    """Results come in the order of `files`."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    processes = min(jobs or cores, len(files) // _FILES_PER_PROCESS, _MOST_PROCESSES)
    # Standard input and the shell's <(...) are open in this process only.
    if not all(os.path.isfile(file) and not file.startswith("/dev/") for file in files):
        processes = 1
    with _mapped(function, files, processes) as results, tracked(results, len(files), "Checking") as shown:
        return list(shown)


@contextmanager
def _mapped(function: Callable[[Any], Result], files: Sequence[Any], processes: int) -> Iterator[Iterable[Result]]:
    if processes < 2:
        yield map(function, files)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    try:
        pool = ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(gc.get_threshold()[0],))
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        yield map(function, files)
        return
    try:
        yield pool.map(function, files, chunksize=_FILES_PER_TASK)
    except BrokenProcessPool:
        raise UsageError("a worker process died, perhaps for lack of memory. Try --jobs 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(collection_threshold: int) -> None:
    reset_signals_in_worker()
    gc.set_threshold(collection_threshold)
