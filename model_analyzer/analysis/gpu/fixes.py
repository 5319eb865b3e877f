"""Advice for one rule on particular ops. It replaces the catalog's general advice."""

_OUTSIDE = "Do this step in the app, or keep it at the very end of the model, where it splits nothing."
_UNROLL = "Build the RNN with unroll=True, or export one step that takes and returns its state."
_FIXED_BATCH = "Export with a fixed batch size (keras.Input(batch_size=1); no dynamic_shapes in PyTorch)"
_FLAT_INDICES = "Flatten the indices to one dimension before the lookup, and reshape the result."
_INT32 = "Use int32: output_type=tf.int32 or dtype='int32' in Keras, .to(torch.int32) in PyTorch."
_OLDER_DENSE = (
    "Per-channel or int4 weights raise this op's version. Set converter._experimental_disable_per_channel_"
    "quantization_for_dense_layers = True, or quantize to fp16."
)

_ADVICE = {
    "unsupported-op": {
        "WHILE IF UNIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_LSTM UNIDIRECTIONAL_SEQUENCE_RNN RNN": (
            f"{_UNROLL} Replace a branch with tf.where or torch.where, or take it in the app."
        ),
        "SHAPE RANK FILL RANGE BROADCAST_ARGS ZEROS_LIKE": f"{_FIXED_BATCH}, so that the converter folds this op.",
        "SQUEEZE EXPAND_DIMS": f"Use tf.reshape with a constant shape. {_FIXED_BATCH}, and the converter does so.",
        "BROADCAST_TO": "Let the next op broadcast, or use tf.tile or Tensor.repeat instead of expand.",
        "SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND": (
            f"These wrap a dilated convolution. {_FIXED_BATCH}, and pad explicitly before a VALID convolution, so that"
            " the converter folds them into it."
        ),
        "GATHER_ND": (
            "Index one axis at a time with tf.gather or torch.index_select, or use slices. From PyTorch, this op also"
            " comes from reflection padding and from indexing with tensors."
        ),
        "SCATTER_ND DYNAMIC_UPDATE_SLICE": "Blend with a mask, old * (1 - mask) + new * mask, or concatenate slices.",
        "L2_NORMALIZATION": (
            "Write x / sqrt(sum(x * x, keepdims=True) + epsilon) with epsilon inside the root, or normalize in the app."
        ),
        "LOG_SOFTMAX": "Return logits or a softmax, and take the logarithm in the app.",
        "CONV_3D CONV_3D_TRANSPOSE": "Fold depth into the batch or the channels, and use 2-D convolutions.",
        "ARG_MAX ARG_MIN TOPK_V2 NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 WHERE UNIQUE": _OUTSIDE,
        "RFFT2D REAL IMAG COMPLEX_ABS": "Compute the spectrogram in the app, or multiply by a constant DFT matrix.",
        "EMBEDDING_LOOKUP": "Look embeddings up in the app, or keep the lookup first, where it splits nothing.",
        "RELU_0_TO_1": "Write relu6(6 * x) / 6.",
        "CEIL": "Write -floor(-x).",
        "ROUND": "Write floor(x + 0.5), which differs only at halves.",
        "LOGICAL_OR LOGICAL_NOT REDUCE_ANY REDUCE_ALL": "Keep masks as float32, and use maximum, 1 - x and products.",
        "DENSIFY": "Convert without Optimize.EXPERIMENTAL_SPARSITY.",
        "VAR_HANDLE READ_VARIABLE ASSIGN_VARIABLE CALL_ONCE": "Pass the state as an input, and return it as an output.",
        "STABLEHLO_COMPOSITE": (
            "Export the plain ops instead of the composite. Its body may run on the GPU, but as a graph of its own."
        ),
    },
    "dynamic-tensor": {
        "WHILE": f"{_UNROLL} {_FIXED_BATCH}, and keep every loop variable at one shape.",
        "RESHAPE TRANSPOSE_CONV": f"{_FIXED_BATCH}. With a free one, the output's shape is computed while running.",
        "TOPK_V2": "Pass k as a Python number.",
    },
    "op-version": {
        "FULLY_CONNECTED": _OLDER_DENSE,
        "GATHER": "Keep the table float32 and the indices int32, without batch_dims; or look up in the app.",
    },
    "op-option": {
        "STRIDED_SLICE": "Keep the axis, as in x[:, i:i + 1], and reshape afterwards. Avoid None and ... in the index.",
        "MIRROR_PAD": "Pad with mode='REFLECT' or with zeros, or concatenate slices of the edges.",
        "SOFTMAX": "Multiply the logits by beta first.",
        "DEPTHWISE_CONV_2D": "Use depth_multiplier=1 after tiling the channels, or an ordinary convolution.",
    },
    "operand-rank": {"GATHER": _FLAT_INDICES},
    "operand-type": {"GATHER DYNAMIC_UPDATE_SLICE": _INT32, "DEQUANTIZE": "Quantize to int8 or fp16 rather than 16x8."},
    "tensor-type": {"ARG_MAX CAST": _INT32},
    "broadcast": {
        "BATCH_MATMUL": "Tile the operand with fewer batches (Tensor.repeat, tf.tile), or fold them into the rows.",
        "MUL": "Tile one operand to the result's shape first.",
    },
    "startup-constant-shape": {
        "DEQUANTIZE DENSIFY": "Use dynamic-range or fp16 quantization instead of weight-only or sparse weights.",
        "BATCH_MATMUL": "Multiply by a constant of 2 dimensions, as a Dense or Linear layer does.",
        "CONCATENATION PACK": "Concatenate in 4 dimensions; or pad with zeros and add the constant.",
        "PRELU": "Share alpha over height and width: PReLU(shared_axes=[1, 2]).",
    },
    "startup-operand": {
        "GATHER": "Look constant tables up in the app, or use a one-hot input and a Dense or Linear layer.",
        "CUMSUM": "Count the axis from the front, in a tensor of 4 dimensions.",
    },
    "wrong-weights": {
        "CONV_2D": (
            "Subsample before a quantized 1x1 convolution rather than by its stride, and split groups into separate"
            " convolutions; or quantize to fp16."
        ),
        "DEPTHWISE_CONV_2D": "Use an ordinary 1x1 convolution.",
        "FULLY_CONNECTED": "Store the weights as a constant, or use a matrix product and keep the bias out of it.",
        "EMBEDDING_LOOKUP": "Quantize the table per channel, or keep it in float.",
    },
}

FIXES_BY_OP = {(rule, op): fix for rule, fixes in _ADVICE.items() for ops, fix in fixes.items() for op in ops.split()}
