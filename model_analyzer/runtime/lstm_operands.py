"""Where an LSTM keeps its operands."""

from typing import NamedTuple

from model_analyzer.graph import Operator
from model_analyzer.runtime.kernel import Context

INPUT, FORGET, CELL, OUTPUT = range(4)  # the gates, in their stored order


class Gate(NamedTuple):
    """Positions among the op's inputs, or None for what the gate lacks."""

    kind: int
    weights: int
    recurrent: int
    bias: int
    peephole: int | None
    norm: int | None
    aux: int | None


class Layout(NamedTuple):
    gates: list[Gate]  # three, where the input gate is coupled to the forget gate
    projection: int | None
    projection_bias: int | None
    states: tuple[int, int]  # of the output and of the cell
    features: int
    cells: int
    outputs: int


def layout_of(op: Operator, first: int = 1, state: int = 18, norms: int | None = 20, aux: int | None = None) -> Layout:
    """The arguments say where each group of operands starts. The defaults are those of a one-way LSTM."""

    def present(start: int | None, offset: int) -> int | None:
        return start + offset if start is not None and op.optional_input(start + offset) else None

    peepholes = {INPUT: 8, FORGET: 9, OUTPUT: 10}
    gates = [
        Gate(
            kind,
            weights=first + kind,
            recurrent=first + 4 + kind,
            bias=first + 11 + kind,
            peephole=present(first, peepholes[kind]) if kind in peepholes else None,
            norm=present(norms, kind),
            aux=present(aux, kind),
        )
        for kind in range(INPUT if op.optional_input(first) else FORGET, OUTPUT + 1)
    ]
    cells, features = op.input(first + OUTPUT).shape
    outputs = op.input(first + 4 + OUTPUT).shape[-1]
    return Layout(gates, present(first, 15), present(first, 16), (state, state + 1), features, cells, outputs)


def basic_variables(op: Operator, ctx: Context) -> list[int]:
    """A basic LSTM may get its state as plain inputs. Declares those that are variables, and gives their outputs."""
    kept = {position: output for output, position in enumerate((1, 4)) if op.input(position).is_variable}
    ctx.updates(*kept)
    return list(kept.values())
