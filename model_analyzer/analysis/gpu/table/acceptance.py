"""Which ops each delegate implements, and on what conditions it accepts them."""

from model_analyzer.analysis.gpu.constraint import row
from model_analyzer.analysis.gpu.constraints.operands import at_most_4d, types, unmeasured, version
from model_analyzer.analysis.gpu.targets import BOTH

_PLAIN = ("FLOAT32", "FLOAT16", "INT8", "UINT8")

ROWS = (
    row("CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED", BOTH, version(most=6)),
    row("ADD MUL RELU RELU6 TANH LOGISTIC SOFTMAX AVERAGE_POOL_2D MAX_POOL_2D RESHAPE QUANTIZE", BOTH, version(most=2)),
    row("PAD MEAN TRANSPOSE CONCATENATION SUB DIV SLICE STRIDED_SLICE DEQUANTIZE", BOTH, unmeasured()),
    row("*", BOTH, at_most_4d(), types(inputs=_PLAIN, outputs=_PLAIN)),
)
