"""Lasting losses that have no logarithm: to or from a zero or a bound, and tests that fail."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from results.analysis.cells import Cells
from results.analysis.columns import ABSENT, Flags, Floats, Ints, greatest, group, sums
from results.analysis.history.levels import KEY, is_p99
from results.analysis.labels import DETAIL
from results.analysis.tails import tail_threshold

LapseKind = Literal["zero", "bound", "failure"]
_LASTING = 2  # States.
_SETTLED = 3  # States at a zero or a bound, after which to leave it is a loss in itself.
_SHARE_OF_RUNS = 0.25  # By which the failures of a test may vary.


@dataclass(frozen=True, slots=True, eq=False)
class Lapse:
    """The results that lapsed in one way in one state. Columns have an entry for each."""

    kind: LapseKind
    state: int
    cells: Ints  # Results by states, with ABSENT where there is none.
    before: Ints  # The cell before it. Of a failure there may be none.
    newest: Ints
    sure: Flags  # Neither chance nor rounding can explain it.
    shift: Floats  # Falls as the lapse gets worse.
    half: Floats  # How far it may fall and be the same lapse.


def lapses(cells: Cells, states: Ints, baseline: int) -> Iterator[Lapse]:
    """Those that hold in each result's newest state."""
    odd = ~cells.plain | (cells.failures > 0)
    if not odd.any() or len(states) < _LASTING:
        return
    judged = (cells["role"] != DETAIL) | is_p99(cells)
    judged &= (cells["direction"] != 0) & ~cells.superseded
    judged &= (cells.n + cells.failures > 0) & np.isin(cells["state"], states)
    if not (odd & judged).any():
        return
    chosen = np.flatnonzero(judged)
    line, _ = group(*(cells[name][chosen] for name in ("system", *KEY)))
    kept = np.isin(line, line[odd[chosen]])
    row, sample = group(line[kept])
    grid = np.full((len(sample), len(states)), ABSENT)
    grid[row, states.searchsorted(cells["state"][chosen[kept]])] = chosen[kept]
    yield from _of_values(cells, np.where(cells.n[grid] > 0, grid, ABSENT), baseline)
    yield from _of_failures(cells, grid, chosen)


def means(cells: Cells) -> Floats:
    found: Floats = sums(cells.value_cell, cells.values, cells.count) / cells.n.clip(min=1)
    return found


def _of_values(cells: Cells, grid: Ints, baseline: int) -> Iterator[Lapse]:
    """A result lapses where it leaves a zero or a bound for the worse, or comes to stay at one."""
    present, rows = grid != ABSENT, np.arange(len(grid))
    direction, mean = cells["direction"], means(cells)
    level, earlier = direction * mean, _earlier(grid)
    # A bound proves only the side that the truth lies on.
    at_most = np.where(cells.bounded & (direction > 0), np.inf, level)
    at_least = np.where(cells.bounded & (direction < 0), -np.inf, level)
    tail = cells["role"] == DETAIL
    threshold = np.where(tail, tail_threshold(cells.threshold), cells.threshold)
    limit = at_least - np.abs(level) * threshold / 100
    best = _onwards(np.maximum, np.where(present, at_most[grid], -np.inf))
    edge, is_plain = cells.bounded | ((mean == 0) & ~tail), cells.plain
    stays = _onwards(np.logical_and, edge[grid] | ~present)
    stalls = (~cells.positive & (direction > 0))[grid]  # If only in some of its runs.
    stays |= is_plain[earlier] & _onwards(np.logical_and, stalls | ~present)

    # One lucky state at zero does not make a loss of the usual level.
    columns = np.arange(grid.shape[1])
    first = grid[rows, (present * (1 + (columns >= baseline))).argmax(axis=1)]
    settled, back = present.copy(), grid
    for _ in range(_SETTLED):
        back = _earlier(np.where(present, back, ABSENT))
        settled &= (back != ABSENT) & edge[back]
    leaves = settled | (edge[earlier] & (best < limit[first][:, None]))

    newest, generation = _newest(grid), cells["generation"]
    old, new = generation[earlier], generation[newest][:, None]
    begins = present & (earlier != ABSENT) & (best < limit[earlier]) & (stays | leaves)
    begins &= (old == new) | (old * new == 0)
    start = _last(begins)
    before, since = earlier[rows, start], present & (columns >= start[:, None])
    gap = _run(cells, before, worst=True) - _run(cells, newest, worst=False)
    sure = gap > (cells.resolution[before] + cells.resolution[newest]) / 2
    found = begins.any(axis=1) & (sure | (since.sum(axis=1) >= _LASTING))

    # Plain values have steps of their own, so the first of them stands for the lapse.
    resumed = grid[rows, (since & is_plain[grid]).argmax(axis=1)]
    now = level[np.where(is_plain[newest], resumed, newest)]
    shift = np.where(now < 0, -1, 1) * np.log(np.abs(now).clip(min=1e-300))
    half = math.log(2) * ~cells.positive[newest]  # Counts that are often 0 vary widely.
    bound = cells.bounded[before] | cells.bounded[newest]
    figures = (grid, before, newest, sure, shift, half)
    yield from _by_state("zero", found & ~bound, start, *figures)
    yield from _by_state("bound", found & bound, start, *figures)


def _of_failures(cells: Cells, grid: Ints, judged: Ints) -> Iterator[Lapse]:
    tried, rows = grid != ABSENT, np.arange(len(grid))
    share = cells.failures / (cells.n + cells.failures).clip(min=1)
    since = tried & _onwards(np.logical_and, (share[grid] > 0) | ~tried)
    start, newest = since.argmax(axis=1), _newest(grid)
    before, always = _earlier(grid)[rows, start], share[newest] == 1
    found = (since.sum(axis=1) >= _LASTING) & (cells["role"][newest] != DETAIL)
    found &= (before != ABSENT) | always | (share[newest] > share[grid[rows, start]])
    # A test has been retired once its tool runs without it.
    tool, sample = group(cells["system"], cells["load"], cells["tool"])
    last = greatest(tool[judged], cells["state"][judged], len(sample))
    found &= cells["state"][newest] == last[tool[newest]]
    shift, half = -share[newest] - always, np.full(len(grid), _SHARE_OF_RUNS)
    sure = np.zeros(len(grid), dtype=bool)  # It may be the test that is broken.
    yield from _by_state("failure", found, start, grid, before, newest, sure, shift, half)


def _by_state(
    kind: LapseKind, found: Flags, start: Ints, *columns: NDArray[Any]
) -> Iterator[Lapse]:
    for state in np.unique(start[found]).tolist():
        yield Lapse(kind, state, *(column[found & (start == state)] for column in columns))


def _run(cells: Cells, chosen: Ints, *, worst: bool) -> Floats:
    """Each cell's worst or best run, turned so that higher is better."""
    direction = cells["direction"][chosen]
    place = cells.start[chosen] + (cells.n[chosen] - 1) * ((direction < 0) == worst)
    found: Floats = direction * cells.values.take(place, mode="clip")
    return found


def _onwards(combine: np.ufunc, table: NDArray[Any]) -> NDArray[Any]:
    """Each entry combined with all that follow it in its row."""
    return combine.accumulate(table[:, ::-1], axis=1)[:, ::-1]


def _earlier(grid: Ints) -> Ints:
    """The cell before each entry. Within a system, cells are in the order of their states."""
    so_far = np.maximum.accumulate(grid, axis=1)
    return np.pad(so_far[:, :-1], ((0, 0), (1, 0)), constant_values=ABSENT)


def _newest(grid: Ints) -> Ints:
    found: Ints = grid.max(axis=1)
    return found


def _last(table: Flags) -> Ints:
    found: Ints = table.shape[1] - 1 - table[:, ::-1].argmax(axis=1)
    return found
