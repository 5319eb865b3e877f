"""Convolutions, pooling and matrix products."""

from model_analyzer.graph import Operator, Shape
from model_analyzer.shapes.rule import Values, ranked, rule
from model_analyzer.shapes.windows import output_size


@rule("CONV_2D DEPTHWISE_CONV_2D", inputs=(2, 3))
def conv_2d(op: Operator, values: Values) -> Shape:
    (batch, height, width, _), kernel, options = ranked(op, 0, 4), ranked(op, 1, 4), op.options
    return (
        batch,
        output_size(options.padding, height, kernel[1], options.stride_h, options.dilation_h_factor),
        output_size(options.padding, width, kernel[2], options.stride_w, options.dilation_w_factor),
        kernel[0 if op.type == "CONV_2D" else 3],
    )
