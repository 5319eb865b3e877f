"""The command line that every generator shares: write the files, or with --check find the stale ones."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

Files = Mapping[str, str | bytes]  # by path from the repository root


def _encoded(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def stale_files(files: Files) -> list[str]:
    return [
        name
        for name, content in files.items()
        if not (ROOT / name).is_file() or (ROOT / name).read_bytes() != _encoded(content)
    ]


def run_generator(generate: Callable[[], Files], description: str | None) -> int:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if a file is out of date")
    check = parser.parse_args().check
    files = generate()
    stale = stale_files(files)
    for name in stale:
        print(f"{'out of date' if check else 'wrote'}: {name}")
        if not check:
            (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
            (ROOT / name).write_bytes(_encoded(files[name]))
    return int(check and bool(stale))
