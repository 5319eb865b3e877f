"""Fuzzes one parser with atheris: python -m scripts.fuzz NAME. Needs the `fuzz` extra.

The run goes on after a fault, and saves one input for each place that raised. The exit status is 1 if there was any.
"""

import argparse
import hashlib
import os
import random
import resource
import signal
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from types import ModuleType

from scripts.fuzz import HARNESSES

_SLOW_SECONDS = 4  # of CPU, instrumented
_MEMORY_BYTES = 4 << 30
_LONGEST_INPUT = 40_000


class TooSlow(BaseException):
    """No `except Exception` on the way may swallow this."""


def _too_slow(*_: object) -> None:
    raise TooSlow


class Session:
    def __init__(self, harness: ModuleType, folder: Path, minutes: float) -> None:
        self._harness, self._folder, self._minutes = harness, folder, minutes
        self._faults: set[str] = set()
        self._executions = 0
        self._start, self._cpu_start = time.monotonic(), time.process_time()

    def feed(self, data: bytes) -> None:
        self._executions += 1
        try:
            signal.setitimer(signal.ITIMER_PROF, _SLOW_SECONDS)
            self._harness.feed(data)
        except (Exception, TooSlow) as error:
            self._save(data, error)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        if time.monotonic() - self._start > 60 * self._minutes:
            print(
                f"{self._minutes:g} minutes ({(time.process_time() - self._cpu_start) / 60:.1f} of CPU), "
                f"{self._executions:,} executions, {len(self._faults)} faults in {self._folder}",
                flush=True,
            )
            os._exit(bool(self._faults))  # libFuzzer never returns, and takes SystemExit for a crash.

    def _save(self, data: bytes, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        last = next((frame for frame in reversed(frames) if "model_analyzer" in frame.filename), frames[-1])
        name = f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
        if name not in self._faults:
            self._faults.add(name)
            (self._folder / f"{name}.input").write_bytes(data)
            (self._folder / f"{name}.txt").write_text("".join(traceback.format_exception(error)), errors="replace")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=HARNESSES)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--folder", type=Path, default=Path("build/fuzz"), help="keeps the corpus and the faults")
    parser.add_argument("--seed", type=Path, nargs="+", default=[], metavar="FILE", help="more inputs to start from")
    parser.add_argument("--replay", type=Path, nargs="+", metavar="FILE", help="feed only these, without atheris")
    arguments = parser.parse_args()
    if arguments.replay:
        for path in arguments.replay:
            import_module(f"scripts.fuzz.{arguments.name}").feed(path.read_bytes())
        return

    import atheris

    folder = arguments.folder.resolve() / arguments.name
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    with atheris.instrument_imports(include=["model_analyzer"]):
        harness = import_module(f"scripts.fuzz.{arguments.name}")
        seeds = harness.seeds()
        for seed in seeds[:8]:  # The product imports much on first use, which is slow here and no fault.
            harness.feed(seed)
        for seed in (*seeds, *(path.read_bytes() for path in arguments.seed)):
            (folder / "corpus" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

        def mutate(data: bytes, longest: int, seed: int) -> bytes:
            rng = random.Random(seed)
            is_ours = hasattr(harness, "mutate") and rng.random() < 0.8
            mutant: bytes = harness.mutate(data, rng) if is_ours else atheris.Mutate(data, longest)
            return mutant[:longest]

        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
        signal.signal(signal.SIGPROF, _too_slow)
        flags = [f"-max_len={_LONGEST_INPUT}", f"-artifact_prefix={folder}{os.sep}", "-rss_limit_mb=0"]
        session = Session(harness, folder, arguments.minutes)
        atheris.Setup([sys.argv[0], str(folder / "corpus"), *flags], session.feed, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
