"""Makes the process end tidily, whatever signal comes and whatever state its standard streams are in."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def tidy_exit() -> Iterator[None]:
    _replace_closed_streams()
    statuses: list[int] = []

    def leave(number: int, _frame: object) -> None:
        """Unwinding removes temporary files and ends child processes."""
        statuses.append(128 + number)
        sys.unraisablehook = lambda _: None  # This may be inside a finalizer, which cannot raise.
        sys.exit(statuses[0])

    handled = [number for number in _SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    for number in handled:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
        _flush_or_drop_streams()
        if statuses:  # An interrupted import can turn the exit into any other error.
            sys.exit(statuses[0])


def reset_signals_in_worker() -> None:
    """Ctrl-C is the parent's to handle."""
    for number in _SIGNALS:
        if number == signal.SIGINT or callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_IGN if number == signal.SIGINT else signal.SIG_DFL)


def _replace_closed_streams() -> None:
    """Writing a result must still fail, so that stand-in is read-only. Complaints just vanish."""
    for name, access in (("stdout", os.O_RDONLY), ("stderr", os.O_WRONLY)):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), "w", encoding="utf-8", errors="replace"))


def _flush_or_drop_streams() -> None:
    """Python flushes them at exit, where a failure would print a second message and replace the exit status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
