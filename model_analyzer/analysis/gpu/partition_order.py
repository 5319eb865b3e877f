"""Which of several equally large partitions a delegate keeps.

The delegates rank partitions with an unstable sort. Up to 16 partitions, the first of equals wins.
Beyond that, as in a model of many like blocks, the winner follows from the swaps of the quicksort
in the C++ library of the measured builds.
"""

_SORTED_BY_INSERTION = 16


def largest(partitions: list[list[int]], count: int) -> list[list[int]]:
    order = list(partitions)
    pending = [(0, len(order), 2 * len(order).bit_length())]
    while pending:
        low, high, depth = pending.pop()
        if high - low > _SORTED_BY_INSERTION and low < count and depth:
            cut = _split_around_median(order, low, high)
            pending += (low, cut, depth - 1), (cut, high, depth - 1)
    return sorted(order, key=len, reverse=True)[:count]


def _split_around_median(order: list[list[int]], low: int, high: int) -> int:
    """A Hoare partition, largest first, around the median of the second, middle and last entries."""
    second, middle, last = low + 1, (low + high) // 2, high - 1
    a, b, c = len(order[second]), len(order[middle]), len(order[last])
    if a > b:
        median = middle if b > c else last if a > c else second
    else:
        median = second if a > c else last if b > c else middle
    order[low], order[median] = order[median], order[low]
    pivot, left, right = len(order[low]), low + 1, high - 1
    while True:
        while len(order[left]) > pivot:
            left += 1
        while len(order[right]) < pivot:
            right -= 1
        if left >= right:
            return left
        order[left], order[right] = order[right], order[left]
        left, right = left + 1, right - 1
