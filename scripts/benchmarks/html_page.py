"""Measures the HTML report of a 50,000-op model in Chromium. Exits 1 if the page is too slow to use.

python -m scripts.benchmarks.html_page [PAGE_TO_KEEP]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from model_analyzer import analyze
from scripts.support.browser import chromium
from scripts.support.builder import ModelBuilder

OPS = 50_000
MAX_LOAD_MS, MAX_ACTION_MS = 3000, 500
_ROUNDS = 3

# Each runs in the page, and is timed until the next frame is drawn.
_ACTIONS = {
    "first search": "search.value = 'tanh'; search.dispatchEvent(new Event('input'))",
    "next search": "search.value = 'block_4'; search.dispatchEvent(new Event('input'))",
    "sort by op": "search.value = ''; headers[1].click()",
    "sort by findings": "headers[7].click()",
    "last row": "grid.dispatchEvent(new KeyboardEvent('keydown', {key: 'End'}))",
}
_FRAME = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
_PARTS = """const [search, grid] = ['input', '.grid'].map((selector) => document.querySelector(selector));
const headers = document.querySelectorAll('.head button');"""


def large_model() -> bytes:
    """A chain with an op that the GPU refuses in every hundred, so that nearly every op has findings."""
    model = ModelBuilder()
    graph = model.subgraph()
    shape = (1, 8, 8, 16)
    x = graph.input(shape, name="image")
    for position in range(OPS):
        y = graph.tensor(shape, name=f"model/block_{position // 100}/layer_{position % 100}")
        graph.op("ZEROS_LIKE" if position % 100 == 99 else ("RELU", "TANH", "ABS")[position % 3], [x], [y])
        x = y
    graph.output(x)
    return model.build()


def time_page(path: Path) -> dict[str, float]:
    samples: dict[str, list[float]] = {name: [] for name in ("load", *_ACTIONS)}
    with chromium() as browser:
        for _ in range(_ROUNDS):
            page = browser.new_page()
            page.goto(path.resolve().as_uri())
            samples["load"].append(page.evaluate(f"async () => {{ {_FRAME} return performance.now(); }}"))
            for name, action in _ACTIONS.items():
                timed = f"const start = performance.now(); {action}; {_FRAME} return performance.now() - start;"
                samples[name].append(page.evaluate(f"async () => {{ {_PARTS} {timed} }}"))
            page.close()
    return {name: statistics.median(times) for name, times in samples.items()}


def main() -> int:
    report = analyze(large_model())
    start = time.process_time()
    text = report.render("html")
    print(f"{len(text) / 2**20:.1f} MiB, written in {time.process_time() - start:.2f} s of CPU after the passes")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(folder, "report.html")
        path.write_text(text, "ascii")
        times = time_page(path)
    for name, milliseconds in times.items():
        print(f"{name}: {milliseconds:.0f} ms")
    return int(times.pop("load") > MAX_LOAD_MS or max(times.values()) > MAX_ACTION_MS)


if __name__ == "__main__":
    sys.exit(main())
