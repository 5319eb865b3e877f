"""The geometry of a sliding window along one axis. `padding` is the schema's SAME or VALID."""

from model_analyzer.errors import MalformedOp


def window_extent(kernel: int, dilation: int = 1) -> int:
    return (kernel - 1) * dilation + 1


def output_size(padding: str, size: int, kernel: int, stride: int, dilation: int = 1) -> int:
    if stride <= 0 or dilation <= 0:
        raise MalformedOp(f"stride {stride} and dilation {dilation} must both be positive")
    if padding == "SAME":
        return (size + stride - 1) // stride
    if padding != "VALID":
        raise MalformedOp(f"padding {padding} is neither SAME nor VALID")
    room = size + stride - window_extent(kernel, dilation)
    if room <= -stride:
        raise MalformedOp(f"a window of {window_extent(kernel, dilation)} does not fit in a dimension of {size}")
    return max(room, 0) // stride


def padding_amounts(padding: str, size: int, kernel: int, stride: int, dilation: int = 1) -> tuple[int, int]:
    """Elements added before and after. An odd one goes after."""
    steps = output_size(padding, size, kernel, stride, dilation) - 1
    total = max(steps * stride + window_extent(kernel, dilation) - size, 0)
    return total // 2, total - total // 2
