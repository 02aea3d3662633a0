"""What counts as one test. One run of a disk benchmark prints some fifteen figures about it."""

from typing import NamedTuple

import numpy as np

from results.analysis.columns import Ints, group
from results.analysis.dataset import Workload
from results.analysis.labels import DETAIL
from results.analysis.pairs import Pairs
from results.analysis.total_members import owners


class TestCounts(NamedTuple):
    compared: int
    single: int  # Of those, with a single run on a side.
    worse: int  # By the verdict of a primary or headline result, or by a tail.
    clearly_worse: int  # Even when their number is allowed for.
    by_chance: float  # Verdicts of change, either way, that noise alone would give.
    not_compared: int


def number_tests(pairs: Pairs) -> Ints:
    """Equal for all figures of one I/O workload. Elsewhere each metric is a test of its own."""
    is_io = np.array([_is_io(each) for each in pairs.cells.labels.workloads])
    metric = np.where(is_io[pairs["workload"]], 0, pairs["metric"] + 1)
    place = (pairs[name] for name in ("state", "load", "tool", "target", "workload"))
    return group(owners(pairs), *place, metric)[0]


def _is_io(workload: Workload | None) -> bool:
    return workload is not None and bool(workload.block_size or workload.pattern)


def major(pairs: Pairs, rows: Ints) -> Ints:
    """The rows without their details, unless details are all there is."""
    found: Ints = rows[pairs["role"][rows] != DETAIL]
    return found if len(found) else rows


def distinct(numbers: Ints) -> int:
    """Sorting is many times faster than `np.unique`, which hashes."""
    return int(np.count_nonzero(np.diff(np.sort(numbers)))) + bool(len(numbers))
