"""The little about a model that the logs do not say, read with LiteRT's own bindings."""

from typing import NamedTuple

from ai_edge_litert import schema_py_generated as schema


class Outline(NamedTuple):
    ops: int
    bodies: dict[int, int]  # from a composite's op index to the subgraph that spells it out


def read_outlines(model: bytes) -> list[Outline]:
    root = schema.Model.GetRootAs(model)
    outlines = []
    for graph in map(root.Subgraphs, range(root.SubgraphsLength())):
        outline = Outline(graph.OperatorsLength(), {})
        for index, op in enumerate(map(graph.Operators, range(outline.ops))):
            if op.BuiltinOptions2Type() == schema.BuiltinOptions2.StableHLOCompositeOptions:
                options = schema.StableHLOCompositeOptions()
                options.Init(op.BuiltinOptions2().Bytes, op.BuiltinOptions2().Pos)
                outline.bodies[index] = options.DecompositionSubgraphIndex()
        outlines.append(outline)
    return outlines
