"""Record the graph and node ids that Model Explorer's TFLite adapter gives our test models.

Needs `pip install --no-deps ai-edge-model-explorer-adapter`.
"""

import json
import sys
import tempfile
from importlib import import_module, metadata
from pathlib import Path

from scripts.support.builder import ModelBuilder
from scripts.support.generated import ROOT, Files, run_generator

RECORD = "testdata/model_explorer_ids.json"
_NOT_OPS = ("GraphInputs", "GraphOutputs", "pseudo_const")


def _named(names: list[str | None], signatures: dict[str, int]) -> bytes:
    model = ModelBuilder()
    graphs = [model.subgraph(name) for name in names]
    for graph in graphs:
        x, y, z = graph.input((1, 4)), graph.tensor((1, 4)), graph.tensor((1, 4))
        graph.op("ADD", [x, graph.constant([1.0])], [y])
        graph.op(("TANH", "RELU", "ABS", "NEG")[graph.index], [y], [z])
        graph.output(z)
    for key, index in signatures.items():
        model.signature(key, graphs[index], {"x": 0}, {"z": 2})
    return model.build()


def models() -> dict[str, bytes]:
    return {
        "segmenter": (ROOT / "testdata/segmenter_fp16.tflite").read_bytes(),
        "named": _named(["first", "results"], {"encode": 0, "decode": 1}),
        "nameless": _named([None, None, ""], {}),
        "signatures": _named([None, None, "", None], {"decode": 2, "encode": 0, "b": 3, "a": 3}),
        "repeated": _named(["same", "other", "same"], {}),
    }


def adapter_ids(path: Path) -> list[tuple[str, dict[str, str]]]:
    """Each graph's id, and the label of each op by node id."""
    adapter = import_module("ai_edge_model_explorer_adapter")
    (collection,) = json.loads(adapter.ConvertFlatbufferDirectlyToJson(adapter.VisualizeConfig(), str(path)))
    return [
        (graph["id"], {node["id"]: node["label"] for node in graph["nodes"] if node["label"] not in _NOT_OPS})
        for graph in collection["subgraphs"]
    ]


def generate() -> Files:
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in models().items():
            path = Path(folder, f"{name}.tflite")
            path.write_bytes(content)
            found[name] = adapter_ids(path)
    record = {"adapter": metadata.version("ai-edge-model-explorer-adapter"), "models": found}
    return {RECORD: json.dumps(record, indent=1) + "\n"}


if __name__ == "__main__":
    sys.exit(run_generator(generate, __doc__))
