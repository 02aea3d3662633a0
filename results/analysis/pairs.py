"""Every pair between two sides, measured and judged as columns."""

from dataclasses import replace

import numpy as np

from results.analysis import statistics
from results.analysis.cells import DIMENSIONS, LINEAR, TRIMMED, Cells
from results.analysis.columns import ABSENT, Flags, Floats, Ints, group
from results.analysis.labels import among
from results.analysis.luck import Witnesses, no_luck
from results.analysis.matching import Sides, match
from results.analysis.model import Filter
from results.analysis.statistics import (
    CHANGED,
    INCONCLUSIVE,
    NOT_COMPARABLE,
    SLACK,
    UNCHANGED,
    UNPAIRED,
    VERDICTS,
    Spread,
)

EXACT, AT_LEAST, AT_MOST, UNBOUNDED = range(4)
# Stands in for a baseline of zero, so that any change from it is large. It is never shown.
_ALMOST_ZERO = 1e-100


class Pairs:
    """Rows in display order. Numbers that do not exist are NaN.

    `shift` and the variances are in logarithms, or in shares of the baseline for linear rows.
    """

    def __init__(self, cells: Cells, sides: Sides, witnesses: Witnesses | None) -> None:
        self.cells, self.sides = cells, sides
        self.baseline, self.candidate = _rows(cells, sides)
        self.anchor = np.where(self.candidate == ABSENT, self.baseline, self.candidate)
        self.count = len(self.anchor)
        self.of_history = cells.of_history or bool(witnesses and witnesses.pasts)
        self.columns = {name: column[self.anchor] for name, column in cells.columns.items()}
        if sides.candidate != ABSENT:
            self.columns[sides.axis] = np.full(self.count, sides.candidate)

        first = np.where(self.baseline == ABSENT, self.anchor, self.baseline)
        second = self.anchor
        self.complete = (first != second) & (cells.n[first] > 0) & (cells.n[second] > 0)
        before, after = cells["generation"][first], cells["generation"][second]
        self.compared = self.complete & ((before == after) | (before == 0) | (after == 0))
        self.other_base = self._other_base(first, second)
        self.compared &= ~self.other_base
        self.repeated = self.compared & (cells.n[first] > 1) & (cells.n[second] > 1)
        self.mode = cells.modes(first, second)
        self.logarithmic = (self.mode & LINEAR) == 0
        self.bound = self.compared * (cells.bounded[second] + 2 * cells.bounded[first])
        with np.errstate(all="ignore"):
            self._measure(first, second)
            self._find_interval(witnesses)
            self._judge()
            self._count_trimmed_runs(first, second)

    def __getitem__(self, column: str) -> Ints:
        return self.columns[column]

    @property
    def side_names(self) -> tuple[str | None, str | None]:
        sides, name = self.sides, self.cells.labels.name
        return (
            None if sides.baseline == ABSENT else name(sides.axis, sides.baseline),
            None if sides.candidate == ABSENT else name(sides.axis, sides.candidate),
        )

    def matching(self, where: Filter) -> Flags:
        return self.cells.labels.matching(where, self.columns, ignore=[self.sides.axis])

    def selected(self, where: Filter) -> Ints:
        """The matching rows. One system's lie together, so the rest of a fleet is not searched."""
        if not isinstance(where.system, str) or self.sides.axis == "system":
            return np.flatnonzero(self.matching(where))
        labels = self.cells.labels
        system = labels.system_places.get(where.system, ABSENT)
        first, last = self["system"].searchsorted((system, system + 1))
        own = {name: column[first:last] for name, column in self.columns.items()}
        passed = labels.matching(replace(where, system=None), own, ignore=[self.sides.axis])
        return np.flatnonzero(passed) + int(first)

    def with_verdict(self, rows: Ints, wanted: str | tuple[str, ...] | None) -> Ints:
        return rows if wanted is None else rows[among(VERDICTS, wanted)[self.verdict[rows]]]

    def gain(self, rows: Ints) -> Floats:
        """The shift, turned so that below zero is worse."""
        return np.where(self["direction"][rows] < 0, -self.shift[rows], self.shift[rows])

    def worst_first(self, rows: Ints) -> Ints:
        return rows[np.lexsort((self.rank[rows], self.verdict[rows]))]

    def _other_base(self, first: Ints, second: Ints) -> Flags:
        """Two indexes that are both 100 in some state each have a base of their own."""
        cells, axis = self.cells, self.sides.axis
        indexes = np.array([each.unit == "index" for each in cells.labels.metrics], dtype=bool)
        found: Flags = self.compared & indexes[self["metric"]] & (axis != "state")
        if found.any():
            rows, value = np.flatnonzero(found), cells.means(LINEAR).value
            at_base = np.isclose(value[first[rows]], 100) & np.isclose(value[second[rows]], 100)
            series, _ = group(*(self[name][rows] for name in DIMENSIONS if name != "state"))
            found[rows] = np.isin(series, series[at_base])
        return found

    def _measure(self, first: Ints, second: Ints) -> None:
        cells = self.cells
        before, variance_before, self.freedom_before = cells.averaged(first, self.mode)
        after, variance_after, self.freedom_after = cells.averaged(second, self.mode)
        self.value_before, self.value_after = before, after
        self.from_zero = before == 0
        size = np.where(self.from_zero, _ALMOST_ZERO, np.abs(before))
        known = self.compared & (self.bound != UNBOUNDED)
        relative = np.where(known, (after - before) / size, np.nan)
        self.change = 100 * relative
        self.ratio = np.where(known & (before > 0) & (after >= 0), after / before, np.nan)
        self.shift = np.where(self.logarithmic, np.log(self.ratio), relative)
        rescale = np.where(self.logarithmic, 1.0, size**-2)
        self.variance_before = variance_before * rescale
        self.variance_after = variance_after * rescale

        play_before, play_after = cells.resolution[first] / 2, cells.resolution[second] / 2
        self.touching = np.abs(after - before) <= (play_before + play_after) * (1 + SLACK)
        self.rounded_low = np.log((after - play_after).clip(min=0) / (before + play_before))
        self.rounded_high = np.log((after + play_after) / (before - play_before).clip(min=0))

    def _find_interval(self, witnesses: Witnesses | None) -> None:
        """From here on, the sides' variances hold their luck as well as their runs' scatter."""
        of_runs = self.variance_before + self.variance_after
        self.luck = luck = no_luck(self.count)
        if witnesses:
            exact = np.where(self.logarithmic & (self.bound == EXACT), self.shift, np.nan)
            self.luck = luck = witnesses.luck(self.columns, exact, of_runs, self.repeated)
        self.lucky = luck.variance > 0
        self.mostly_luck = luck.variance > of_runs
        self.among_peers = self.lucky & (luck.bound > 0)
        self.has_interval = self.repeated | self.lucky
        if self.lucky.any():
            (_, self.variance_before, self.freedom_before) = Spread(
                of_runs, self.variance_before, self.freedom_before
            ).with_luck(luck.variance, luck.freedom)
            (_, self.variance_after, self.freedom_after) = Spread(
                of_runs, self.variance_after, self.freedom_after
            ).with_luck(luck.variance, luck.freedom)
        self.half = statistics.half_width(
            self.variance_before, self.freedom_before, self.variance_after, self.freedom_after
        )
        self.low = self.percent(self.shift - self.half)
        self.high = self.percent(self.shift + self.half)

    def percent(self, shift: Floats, rows: Ints | slice = slice(None)) -> Floats:
        return 100 * np.where(self.logarithmic[rows], np.expm1(shift), shift)

    def _judge(self) -> None:
        direction = self["direction"]
        verdict = statistics.judge(
            self.change, self.low, self.high, direction, self.cells.threshold
        )
        moved = statistics.has_moved(verdict)
        # A bound settles a change only if the truth can lie further the same way.
        settled = moved & np.where(self.bound == AT_LEAST, self.change > 0, self.change < 0)
        unsettled = (self.bound != EXACT) & ~settled
        self.coarse = moved & self.touching & ~unsettled
        verdict[self.coarse | unsettled] = INCONCLUSIVE
        verdict[~self.compared] = NOT_COMPARABLE
        verdict[~self.complete] = UNPAIRED
        self.verdict = verdict

        # A time that doubles has lost as much as a rate that halves.
        turned = np.where(self.ratio > 0, 100 / self.ratio - 100, -self.change)
        self.performance = np.select([direction > 0, direction < 0], [self.change, turned], np.nan)
        self.size = np.abs(np.where(self.ratio >= 0, np.log(self.ratio), self.shift))
        gain = np.where(verdict == CHANGED, -1, np.sign(self.change) * direction)
        self.rank = np.nan_to_num(gain * self.size)

    def _count_trimmed_runs(self, first: Ints, second: Ints) -> None:
        """Trimming must not hide a fault that comes and goes, so look again without it."""
        self.trimmed = self.compared & (self.mode & TRIMMED > 0)
        self.only_trimmed = np.zeros(self.count, dtype=bool)  # Unchanged only while trimmed.
        self.wary_change = self.change  # The worst that a pass has to allow for.
        rows = np.flatnonzero(self.trimmed)
        if not len(rows):
            return
        shift, direction, still = self.shift[rows], self["direction"][rows], np.zeros(len(rows))
        trimmed = (
            Spread(still, self.variance_before[rows], self.freedom_before[rows]),
            Spread(still, self.variance_after[rows], self.freedom_after[rows]),
        )
        whole = (
            self._whole(rows, first, self.value_before),
            self._whole(rows, second, self.value_after),
        )
        change, low, high = (self.percent(end, rows) for end in statistics.shifted(shift, *whole))
        verdict = statistics.judge(change, low, high, direction, self.cells.threshold)
        self.only_trimmed[rows] = (self.verdict[rows] == UNCHANGED) & (verdict != UNCHANGED)
        self.verdict[self.only_trimmed] = INCONCLUSIVE
        self.wary_change = self.change.copy()
        wary = statistics.wary_end(shift, direction, trimmed, whole)
        self.wary_change[rows] = self.percent(wary, rows)

    def _whole(self, rows: Ints, side: Ints, trimmed: Floats) -> Spread:
        value, variance, freedom = self.cells.averaged(side[rows], self.mode[rows] & LINEAR)
        size = np.abs(self.value_before[rows]).clip(min=_ALMOST_ZERO)
        in_logs = Spread(np.log(value / trimmed[rows]), variance, freedom)
        linear = Spread((value - trimmed[rows]) / size, variance / size**2, freedom)
        spread = in_logs.where(self.logarithmic[rows], linear)
        return spread.with_luck(self.luck.variance[rows], self.luck.freedom[rows])


def _rows(cells: Cells, sides: Sides) -> tuple[Ints, Ints]:
    """The matches that are worth a row, in display order."""
    baseline, candidate = match(cells, sides)
    # The appended False is what ABSENT looks up.
    worthy = np.append((cells.n + cells.failures + cells.doubted > 0) & ~cells.superseded, False)
    shown = worthy[baseline] | worthy[candidate]
    baseline, candidate = baseline[shown], candidate[shown]
    anchor = np.where(candidate == ABSENT, baseline, candidate)
    place, _ = group(*(cells[name][anchor] for name in DIMENSIONS if name != sides.axis))
    order = np.argsort(place, kind="stable")
    return baseline[order], candidate[order]
