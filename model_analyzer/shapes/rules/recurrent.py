"""Recurrent layers. Their state tensors are sized in the file, which fixes the batch size."""

from model_analyzer.graph import Operator, Shape
from model_analyzer.shapes.rule import MANY, Values, ranked, require, rule, same


def _batch(op: Operator, sequence: Shape) -> int:
    return sequence[1 if op.options.time_major else 0]


def _rnn_units(op: Operator, weights: int, batch: int, features: int) -> int:
    """Checks one direction: the weights at that position, then recurrent weights, bias and state."""
    units, width = ranked(op, weights, 2)
    same("the number of input features", features, width)
    same("the shape of the recurrent weights", op.input(weights + 1).shape[:2], (units, units))
    same("the length of the bias", op.input(weights + 2).shape[:1], (units,))
    same("the shape of the state", op.input(weights + 3).shape, (batch, units))
    return units


@rule("RNN", inputs=5)
def rnn(op: Operator, values: Values) -> Shape:
    batch, features = ranked(op, 0, 2, MANY)[:2]
    return (batch, _rnn_units(op, 1, batch, features))


@rule("UNIDIRECTIONAL_SEQUENCE_RNN", inputs=5)
def sequence_rnn(op: Operator, values: Values) -> Shape:
    shape = ranked(op, 0, 3, MANY)
    return (*shape[:2], _rnn_units(op, 1, _batch(op, shape), shape[2]))


def _both_directions(op: Operator, shape: Shape, forward: int, backward: int) -> list[Shape]:
    widths = [forward + backward] if op.options.merge_outputs else [forward, backward]
    return [(*shape[:2], width) for width in widths]


@rule("BIDIRECTIONAL_SEQUENCE_RNN", inputs=12, outputs=(1, 2))
def bidirectional_rnn(op: Operator, values: Values) -> list[Shape]:
    shape = ranked(op, 0, 3)
    return _both_directions(op, shape, *(_rnn_units(op, weights, _batch(op, shape), shape[2]) for weights in (1, 5)))


@rule("SVDF", inputs=5)
def svdf(op: Operator, values: Values) -> Shape:
    (batch, features), (filters, width), rank = ranked(op, 0, 2, MANY)[:2], ranked(op, 1, 2), op.options.rank
    require(rank and not filters % rank, f"rank {rank} does not divide {filters} filters")
    same("the number of input features", features, width)
    same("the shape of the state", op.input(4).shape, (batch, filters * ranked(op, 2, 2, MANY)[1]))
    return (batch, filters // rank)


def _lstm_outputs(op: Operator, weights: int, state: int, batch: int, features: int) -> int:
    """Checks one direction, given the positions of its first weights and of its first state."""
    cells, width = ranked(op, weights + 3, 2)
    outputs = ranked(op, weights + 7, 1, 2)[-1]  # rank 1 is a diagonal
    same("the number of input features", features, width)
    same("the size of the output state", op.input(state).elements, batch * outputs)
    same("the size of the cell state", op.input(state + 1).elements, batch * cells)
    return outputs


@rule("LSTM", inputs=(5, 24), outputs=(1, 4))
def lstm(op: Operator, values: Values) -> list[Shape]:
    batch, features = ranked(op, 0, 2, MANY)[:2]
    if op.options.kernel_type != "BASIC":
        require(len(op.inputs) in (20, 24), "it must have 20 or 24 inputs")
        return [(batch, _lstm_outputs(op, 1, 18, batch, features))]
    units = ranked(op, 1, 2)[1]
    same("the shape of the weights", op.input(2).shape, (4 * units, features + units))
    for position in (1, 4):
        same("the shape of the state", op.input(position).shape, (batch, units))
    return [(batch, units), (batch, units), (batch, features + units), (batch, 4 * units)]


@rule("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs=(20, 24))
def sequence_lstm(op: Operator, values: Values) -> Shape:
    require(len(op.inputs) in (20, 24), "it must have 20 or 24 inputs")
    shape = ranked(op, 0, 3, MANY)
    return (*shape[:-1], _lstm_outputs(op, 1, 18, _batch(op, shape), shape[2]))


@rule("BIDIRECTIONAL_SEQUENCE_LSTM", inputs=48, outputs=(1, 2))
def bidirectional_lstm(op: Operator, values: Values) -> list[Shape]:
    shape = ranked(op, 0, 3)
    widths = (_lstm_outputs(op, weights, state, _batch(op, shape), shape[2]) for weights, state in ((1, 35), (18, 37)))
    return _both_directions(op, shape, *widths)
