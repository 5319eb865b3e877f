"""Set up .venv with everything that the tests need, then run them. Further arguments go to pytest.

This is the one script that runs on a bare Python: `python3 scripts/run_tests.py`.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main() -> int:
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    for command in (
        ["pip", "install", "--quiet", "--editable", ".[dev]"],
        ["pytest", "-q", "-n", "auto", *sys.argv[1:]],
    ):
        if status := subprocess.call([str(PYTHON), "-m", *command], cwd=ROOT):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
