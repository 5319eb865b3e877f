"""Pairs the items of two lists by keys."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator

Keyed = Iterable[tuple[Hashable, int]]


def unique_pairs(old: Keyed, new: Keyed) -> list[tuple[int, int]]:
    """Items whose key no other item on either side has."""

    def sole_owners(items: Keyed) -> dict[Hashable, int | None]:
        owners: dict[Hashable, int | None] = {}
        for key, item in items:
            owners[key] = item if owners.get(key, item) == item else None
        return owners

    theirs = sole_owners(new)
    return [(a, b) for key, a in sole_owners(old).items() if a is not None and (b := theirs.get(key)) is not None]


def ordered_pairs(old: Keyed, new: Keyed) -> Iterator[tuple[int, int]]:
    """Items with equal keys, the first with the first."""
    waiting: dict[Hashable, deque[int]] = {}
    for key, item in new:
        waiting.setdefault(key, deque()).append(item)
    for key, item in old:
        if waiting.get(key):
            yield item, waiting[key].popleft()


def pair_by_keys(old: list[tuple[Hashable, ...]], new: list[tuple[Hashable, ...]]) -> dict[int, int]:
    """Positions in the two lists, paired by their first keys, then by their second. None matches nothing."""
    pairs: dict[int, int] = {}
    for level in range(len(old[0]) if old else 0):
        taken = set(pairs.values())
        ours = [(keys[level], i) for i, keys in enumerate(old) if i not in pairs and keys[level] is not None]
        pairs.update(ordered_pairs(ours, [(keys[level], i) for i, keys in enumerate(new) if i not in taken]))
    return pairs
