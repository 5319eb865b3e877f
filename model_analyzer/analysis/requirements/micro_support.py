"""Whether TFLite Micro can run a model."""

from model_analyzer.analysis.requirements.micro_ops import micro_op
from model_analyzer.analysis.requirements.result import MicroProblem, MicroSupport, ResolverEntry
from model_analyzer.graph import Model


def find_micro_support(model: Model) -> MicroSupport:
    ops = {op.name: (graph.index, op) for graph in model.subgraphs for op in graph.operators}
    resolver = [
        ResolverEntry(n, k.method if (k := micro_op(op)) else None, op.type == "CUSTOM") for n, (_, op) in ops.items()
    ]
    problems = tuple(
        MicroProblem("missing-op", name, 1, (graph, op.index), f"Micro has no kernel for {name}.")
        for name, (graph, op) in ops.items()
        if micro_op(op) is None
    )
    return MicroSupport(False if problems else None, problems, (), tuple(sorted(resolver, key=lambda entry: entry.op)))
