"""Faults that come and go: some of a result's runs are far worse than its others."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from results.analysis.columns import Flags, Floats, Ints, greatest, ints, least, spans, sums, tally
from results.analysis.pairs import EXACT, Pairs

_FEWEST_RUNS = 3
_APART = 5  # Standard deviations between the bad runs and the good ones.


class Fault(NamedTuple):
    bad: int
    runs: int
    bad_before: int
    runs_before: int
    loss: float  # The bad runs' mean change in the bad direction, in percent.
    newest: bool

    @property
    def before_text(self) -> str:
        share = f"{self.bad_before} of {self.runs_before}" if self.bad_before else "none"
        return f"{share} before"

    @property
    def share_text(self) -> str:
        return f"{'the newest ' * (self.newest and self.bad > 1)}{self.bad} of {self.runs} runs"


class _Runs:
    """One side of some rows, each run as its loss against the baseline's middle run."""

    def __init__(self, pairs: Pairs, rows: Ints, side: Ints, usual: Floats, far: Floats) -> None:
        cells, count = pairs.cells, len(rows)
        self.n = cells.n[side[rows]]
        self.values = spans(cells.start[side[rows]], self.n)
        self.row = row = np.repeat(np.arange(count), self.n)
        loss = 100 * pairs["direction"][rows][row] * (1 - cells.values[self.values] / usual[row])
        self.is_bad = bad = loss > far[row]
        self.bad = tally(row[bad], count)
        self.bad_mean = sums(row[bad], loss[bad], count) / self.bad
        self.good_mean = sums(row[~bad], loss[~bad], count) / (self.n - self.bad)
        self.good_squares = sums(row[~bad], (loss - self.good_mean[row])[~bad] ** 2, count)


class Faults:
    """Columns for the rows in `rows`. A run is bad if its loss is over the row's `far`."""

    def __init__(self, pairs: Pairs, among: Flags, far: Floats) -> None:
        rows = np.flatnonzero(among & (pairs.bound == EXACT))
        rows = rows[pairs.cells.n[pairs.candidate[rows]] >= _FEWEST_RUNS]
        with np.errstate(all="ignore"):
            rows, usual = _with_a_bad_run(pairs, rows, far)
            before = _Runs(pairs, rows, pairs.baseline, usual, far[rows])
            after = _Runs(pairs, rows, pairs.candidate, usual, far[rows])
            good = before.n - before.bad + after.n - after.bad
            noise = np.sqrt((before.good_squares + after.good_squares) / (good - 2))
            step = 100 * pairs.cells.resolution[pairs.candidate[rows]] / usual
            # The runs of a steady loss near `far` fall on both sides of it.
            gap = np.maximum.reduce(
                [_APART * noise, far[rows] / 1.5, 2 * step, 2 * after.good_mean]
            )
            found = (after.bad_mean - after.good_mean > gap) & (after.n - after.bad > 1)
            found &= after.bad * before.n > 1.5 * before.bad * after.n
        newest = _newest(pairs, after) if found.any() else found
        self.rows, self.loss, self.newest = rows[found], after.bad_mean[found], newest[found]
        self.bad, self.runs = after.bad[found], after.n[found]
        self.bad_before, self.runs_before = before.bad[found], before.n[found]

    @property
    def chance(self) -> Floats:
        """That so many of the bad runs of both sides would come after the change, or last."""
        bad, runs = self.bad + self.bad_before, self.runs + self.runs_before
        places = np.where(self.newest, self.bad, self.runs)
        ways = _ways(bad, self.bad) + _ways(places, self.bad) - _ways(runs, self.bad)
        return np.exp(ways)

    def of_row(self, row: int) -> Fault:
        at = self.rows.searchsorted(row)
        counts = (self.bad, self.runs, self.bad_before, self.runs_before)
        bad, runs, bad_before, runs_before = (int(column[at]) for column in counts)
        loss, newest = float(self.loss[at]), bool(self.newest[at])
        return Fault(bad, runs, bad_before, runs_before, loss, newest)


def _with_a_bad_run(pairs: Pairs, rows: Ints, far: Floats) -> tuple[Ints, Floats]:
    """Those of the rows, and the middle run of their baselines."""
    cells, before, after = pairs.cells, pairs.baseline[rows], pairs.candidate[rows]
    direction = pairs["direction"][rows]
    usual = cells.values[cells.start[before] + (cells.n[before] - (direction < 0)) // 2]
    worst = cells.values[cells.start[after] + (cells.n[after] - 1) * (direction < 0)]
    found = (usual > 0) & (100 * direction * (1 - worst / usual) > far[rows])
    return rows[found], usual[found]


def _newest(pairs: Pairs, runs: _Runs) -> Flags:
    """Every bad run is later than every good one: by the files' clocks, or else by arrival."""
    known = pairs.cells.labels.runs
    times = np.array([run.time.timestamp() if run.time else 0.0 for run in known])
    age = np.argsort(np.lexsort((ints(abs(run.id) for run in known), times)))
    order, bad, count = age[pairs.cells.value_run[runs.values]], runs.is_bad, len(runs.n)
    first_bad = least(runs.row[bad], order[bad], count)
    return first_bad > greatest(runs.row[~bad], order[~bad], count)


def _ways(items: Ints, chosen: Ints) -> Floats:
    """The logarithm of the binomial coefficient."""
    ways: Floats = gammaln(items + 1) - gammaln(chosen + 1) - gammaln(items - chosen + 1)
    return ways
