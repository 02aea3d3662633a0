"""Grouping over parallel NumPy columns."""

import math
from collections.abc import Hashable, Iterable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
ABSENT = -1
AT_ONCE = 50_000  # Entries, where whole columns in between would decide the peak of memory.


def ints(items: Iterable[int]) -> Ints:
    return np.fromiter(items, dtype=np.int64)


def narrow(labels: Ints) -> Ints:
    """In half the memory. Not for the numbers of cells or values, whose products could overflow."""
    return cast(Ints, labels.astype(np.int32))


def numbered(names: Iterable[Hashable], order: Iterable[Hashable] = ()) -> Ints:
    """Equal names get equal numbers: first those in `order`, then by first appearance."""
    listed = list(names)
    numbers = {name: number for number, name in enumerate(dict.fromkeys([*order, *listed]))}
    return ints(map(numbers.__getitem__, listed))


def group(*columns: NDArray[Any]) -> tuple[Ints, Ints]:
    """Number the distinct rows of non-negative columns in sorted order.

    Returns each row's group, and one row of each group.
    """
    key = np.zeros(len(columns[0]), dtype=np.int64)
    span = 1
    for column in columns:
        size = int(column.max(initial=0)) + 1
        if span * size >= 2**62:
            key, span = np.unique(key, return_inverse=True)[1], len(key)
        key *= size
        key += column
        span *= size
    if span <= 4 * len(key):
        # Counting beats sorting while the possible keys are few.
        seen = np.zeros(span, dtype=bool)
        seen[key] = True
        groups = np.cumsum(seen)[key] - 1
    else:
        groups = np.unique(key, return_inverse=True)[1]
    sample = np.empty(groups.max(initial=ABSENT) + 1, dtype=np.int64)
    sample[groups] = np.arange(len(key))
    return groups, sample


def split(items: Ints, *columns: NDArray[Any]) -> list[Ints]:
    """The items of each group, where the columns are indexed by item."""
    if not len(items):
        return []
    groups, _ = group(*(column[items] for column in columns))
    ordered = items[np.argsort(groups, kind="stable")]
    return np.split(ordered, np.cumsum(np.bincount(groups))[:-1])


def stretches(length: int) -> list[slice]:
    return [slice(start, start + AT_ONCE) for start in range(0, length, AT_ONCE)]


def spans(starts: Ints, sizes: Ints) -> Ints:
    """The positions in several ranges, one range after another."""
    return np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())


def sums(groups: Ints, weights: NDArray[Any], count: int) -> Floats:
    return np.bincount(groups, weights=weights, minlength=count).astype(np.float64, copy=False)


def tally(groups: Ints, count: int) -> Ints:
    return np.bincount(groups, minlength=count)


def least(groups: Ints, values: NDArray[Any], count: int) -> Floats:
    result = np.full(count, np.inf)
    np.minimum.at(result, groups, values.astype(np.float64, copy=False))
    return result


def greatest(groups: Ints, values: NDArray[Any], count: int) -> Floats:
    return -least(groups, -values, count)


def medians(groups: Ints, values: Floats, *, lower: bool = False) -> Floats:
    """For each row, the upper median of its group, or else the lower."""
    sizes = np.bincount(groups)
    middles = np.cumsum(sizes) - sizes + (sizes - lower) // 2
    return values[np.lexsort((values, groups))][middles[groups]]


def finite(number: float | np.floating[Any]) -> float | None:
    return float(number) if math.isfinite(number) else None


def finite_range(low: float, high: float) -> tuple[float, float] | None:
    return (float(low), float(high)) if math.isfinite(low) and math.isfinite(high) else None
