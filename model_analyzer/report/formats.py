"""Picks the renderer for a format. Each is imported only when it is asked for."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from model_analyzer.analysis.analysis import Analysis
from model_analyzer.errors import UsageError
from model_analyzer.report.document import Block
from model_analyzer.report.summary import Detail, memory_document, model_document
from model_analyzer.report.terminal import Screen, render_terminal

MODEL_FORMATS = ("rich", "tf", "json", "markdown", "html", "model-explorer")
NODE_DATA = ("gpu-litert", "gpu-classic", "macs", "memory")
MEMORY_FORMATS = ("rich", "json", "markdown")

Unreadable = Sequence[tuple[str, str]]  # source and message


class Request(NamedTuple):
    format: str
    detail: Detail
    screen: Screen = Screen()
    gpu_target: str = "classic"  # for the tf format, which has room for one
    node_data: str = NODE_DATA[0]  # likewise for model-explorer


def draw(blocks: Iterable[Block], format: str, screen: Screen) -> str:
    if format == "markdown":
        from model_analyzer.report.markdown import render_markdown

        return render_markdown(blocks)
    return render_terminal(blocks, screen)


def render_models(analyses: Sequence[Analysis], request: Request, unreadable: Unreadable = ()) -> str:
    if request.format not in MODEL_FORMATS:
        raise UsageError(f"unknown format {request.format!r}; use one of {', '.join(MODEL_FORMATS)}")
    if request.format == "tf":
        from model_analyzer.report.tf import render_tf

        target = request.gpu_target if request.detail.gpu_compatibility else None
        return "".join(render_tf(analysis, analysis.model.source, target) for analysis in analyses)
    if request.format == "json":
        from model_analyzer.report.json.model import model_json
        from model_analyzer.report.json.plain import dump_json, report_json

        return dump_json(report_json(list(map(model_json, analyses)), unreadable))
    if request.format == "model-explorer":
        from model_analyzer.report.model_explorer import render_node_data

        if request.node_data not in NODE_DATA:
            raise UsageError(f"unknown node data {request.node_data!r}; use one of {', '.join(NODE_DATA)}")
        return render_node_data(analyses, request.node_data)
    if request.format == "html":
        from model_analyzer.report.html.page import render_page

        return render_page(analyses, request.detail, unreadable)
    blocks = (block for analysis in analyses for block in model_document(analysis, request.detail))
    return draw(blocks, request.format, request.screen)


def render_memory(analyses: Sequence[Analysis], runtime: str, request: Request, unreadable: Unreadable = ()) -> str:
    if request.format == "json":
        from model_analyzer.report.json.memory import memory_report_json
        from model_analyzer.report.json.plain import dump_json, report_json

        return dump_json(report_json(list(map(memory_report_json, analyses)), unreadable))
    offsets = request.detail.tensors
    blocks = (block for analysis in analyses for block in memory_document(analysis, runtime, offsets=offsets))
    return draw(blocks, request.format, request.screen)
