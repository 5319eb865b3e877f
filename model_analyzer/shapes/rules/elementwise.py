"""Ops whose output has the shape of their input, or of their inputs broadcast together."""

from model_analyzer.graph import Operator, Shape
from model_analyzer.shapes.rule import Values, broadcast, rule


@rule("ABS RELU RELU6 LOGISTIC TANH HARD_SWISH QUANTIZE DEQUANTIZE CAST SOFTMAX", inputs=1)
def unary(op: Operator, values: Values) -> Shape:
    return op.input().shape


@rule("ADD SUB MUL DIV MAXIMUM MINIMUM PRELU", inputs=2)
def binary(op: Operator, values: Values) -> Shape:
    return broadcast(op.input(0).shape, op.input(1).shape)
