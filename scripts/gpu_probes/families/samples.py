"""Shapes and kinds that the families sweep. Sizes differ between axes, so that a mix-up shows in the numbers."""

from scripts.gpu_probes.expression import Shape

IMAGE: Shape = (1, 4, 5, 6)
RANKS_1_TO_4: tuple[Shape, ...] = ((6,), (1, 6), (3, 6), (1, 5, 6), (3, 5, 6), IMAGE, (3, 4, 5, 6))
RANKS_1_TO_5 = (*RANKS_1_TO_4, (1, 3, 4, 5, 6))
RANKS_0_TO_5 = ((), *RANKS_1_TO_5)

QUANTIZED = ("q8", "qu8", "q16")
KINDS = ("f16", *QUANTIZED, "i8", "u8", "i16", "i32", "i64", "bool")
ACTIVATIONS = ("RELU", "RELU6", "RELU_N1_TO_1", "TANH", "SIGN_BIT")


def with_size(shape: Shape, axis: int, size: int) -> Shape:
    return tuple(size if at == axis % len(shape) else old for at, old in enumerate(shape))


def without(shape: Shape, *axes: int) -> Shape:
    dropped = {axis % len(shape) for axis in axes}
    return tuple(size for at, size in enumerate(shape) if at not in dropped)
