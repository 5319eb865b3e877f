"""Words a finding."""

from model_analyzer.analysis.gpu.catalog import CATALOG
from model_analyzer.analysis.gpu.constraint import Found
from model_analyzer.analysis.gpu.fixes import FIXES_BY_OP
from model_analyzer.analysis.gpu.result import Finding
from model_analyzer.analysis.gpu.targets import Target
from model_analyzer.analysis.gpu.view import GraphView
from model_analyzer.graph import Operator


def finding(
    rule: str, view: GraphView, op: Operator | None, found: Found, requirement: str, target: Target | None = None
) -> Finding:
    effect, _, fix = CATALOG[rule]
    return Finding(
        rule,
        effect.severity,
        view.graph.index,
        op.index if op else None,
        op.name if op else None,
        found.tensor.index if found.tensor else None,
        f"{requirement[0].upper()}{requirement[1:]}; found {found.what}.",
        found.what,
        requirement,
        FIXES_BY_OP.get((rule, op.type), fix) if op else fix,
        target.backend if target and effect.depends_on_backend else None,
    )
