"""Where recurrent ops keep their operands. Every number is a position among the op's inputs."""

from typing import NamedTuple

INPUT_GATE, FORGET_GATE, OUTPUT_GATE = 0, 1, 3  # The cell's candidate is 2.


class LstmInputs(NamedTuple):
    """One direction. The ranges are by gate."""

    weights: range
    recurrent: range
    peepholes: dict[int, int]  # by gate; the candidate has none
    biases: range
    projection: int
    projection_bias: int
    output_state: int
    cell_state: int
    norms: range = range(0)
    aux_weights: range = range(0)

    @property
    def matrices(self) -> tuple[int, ...]:
        return (*self.weights, *self.recurrent, self.projection, *self.aux_weights)


def _lstm(first: int, state: int) -> LstmInputs:
    return LstmInputs(
        weights=range(first, first + 4),
        recurrent=range(first + 4, first + 8),
        peepholes={INPUT_GATE: first + 8, FORGET_GATE: first + 9, OUTPUT_GATE: first + 10},
        biases=range(first + 11, first + 15),
        projection=first + 15,
        projection_bias=first + 16,
        output_state=state,
        cell_state=state + 1,
    )


LSTM = _lstm(1, 18)._replace(norms=range(20, 24))
FORWARD_LSTM = _lstm(1, 35)._replace(aux_weights=range(40, 44))
BACKWARD_LSTM = _lstm(18, 37)._replace(aux_weights=range(44, 48))
LSTM_AUX_INPUT = 39

BASIC_LSTM_WEIGHTS, BASIC_LSTM_BIAS = 2, 3
BASIC_LSTM_STATES = (1, 4)  # of the output and of the cell


class RnnInputs(NamedTuple):
    """One direction."""

    weights: int
    recurrent: int
    bias: int
    state: int
    aux_weights: int  # A one-way RNN ends before this.

    @property
    def matrices(self) -> tuple[int, ...]:
        return self.weights, self.recurrent


RNN = FORWARD_RNN = RnnInputs(1, 2, 3, 4, aux_weights=10)
BACKWARD_RNN = RnnInputs(5, 6, 7, 8, aux_weights=11)
RNN_AUX_INPUT = 9
