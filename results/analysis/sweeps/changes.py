"""What a change did to a sweep: at its peak, at its lightest load, and where the curves cross."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from results.analysis import claims, statistics
from results.analysis.claims import Claim, joined
from results.analysis.columns import ABSENT, Flags, Floats, Ints, finite_range, least, tally
from results.analysis.dataset import Metric
from results.analysis.formatting import listed, scale_for
from results.analysis.model import Filter, LazyRows, Row, turned
from results.analysis.pairs import EXACT, Pairs
from results.analysis.rows import build_row
from results.analysis.statistics import BETTER, VERDICTS, WORSE
from results.analysis.sweeps.axes import SweepAxis
from results.analysis.sweeps.curves import LEAST_POINTS, Curve, Sweep, Sweeps

MOST_CURVES = 6


class SweepChanges:
    """Of all sweeps, between two states."""

    def __init__(self, sweeps: Sweeps, pairs: Pairs) -> None:
        self.sweeps, self.pairs = sweeps, pairs
        row_of = np.full(sweeps.cells.count, ABSENT)
        rows = np.flatnonzero(pairs.compared)
        row_of[pairs.candidate[rows]] = rows
        self.row = row_of[sweeps.cell]  # Of each entry on the candidate's side.
        own = np.flatnonzero(self.row != ABSENT)
        before = sweeps.cells["workload"][pairs.baseline[self.row[own]]]
        self.row[own[sweeps.numbers[sweeps.axis[own], before] != sweeps.x[own]]] = ABSENT
        self.loss = self._losses()

    def __getitem__(self, index: int) -> "SweepChange":
        return self.of(self.sweeps[index])

    def of(self, sweep: Sweep, metric: Metric | None = None) -> "SweepChange":
        return SweepChange(self, sweep, metric or sweep.lead)

    def ranked(self, where: Filter, axis: str | None = None) -> Ints:
        """The worst first, and last those that were not compared. Loads come before block sizes."""
        sweeps = self.sweeps
        passed = sweeps.matching(replace(where, state=None, metric=None, role=None), axis)
        found = np.unique(sweeps.sweep[passed])
        loss = self.loss[found]
        return found[np.lexsort((loss, ~sweeps.is_load[found], np.isnan(loss)))]

    def listed(self, indexes: Ints) -> Sequence["SweepChange"]:
        return LazyRows(len(indexes), lambda place: self[int(indexes[place])])

    def _losses(self) -> Floats:
        """The lesser gain of the two ends, in logarithms. NaN where too few points compare."""
        sweeps, pairs = self.sweeps, self.pairs
        is_lead = sweeps.cells["metric"][sweeps.cell] == sweeps.leads[sweeps.sweep]
        entries = np.flatnonzero(is_lead & (self.row != ABSENT))
        entries = entries[pairs.logarithmic[self.row[entries]]]
        rows, sweep = self.row[entries], sweeps.sweep[entries]
        way = np.where(pairs["direction"][rows] < 0, -1, 1)
        found, firsts = np.unique(sweep, return_index=True)
        before, after = (
            least(sweep, -way * np.log(values[rows]), sweeps.count)[found]
            for values in (pairs.value_before, pairs.value_after)
        )
        loss = np.full(sweeps.count, np.nan)
        loss[found] = np.fmin(before - after, pairs.gain(rows[firsts]))
        loss[tally(sweep, sweeps.count) < LEAST_POINTS] = np.nan
        return loss


def worst_first(sides: Sequence[SweepChanges], where: Filter) -> list[tuple[int, int]]:
    """Over several states, each compared sweep as its side's place and its own."""
    found = [
        (not side.sweeps.is_load[index], float(side.loss[index]), place, int(index))
        for place, side in enumerate(sides)
        for index in side.ranked(where)
        if not np.isnan(side.loss[index])
    ]
    return [each[2:] for each in sorted(found)]


@dataclass(frozen=True, slots=True)
class Grid:
    """The change at each value of two swept numbers."""

    down: SweepAxis
    across: tuple[str, ...]
    rows: tuple[tuple[str, tuple[Row | None, ...]], ...]


class SweepChange:
    """Of one metric of one sweep, at the points that both states have."""

    def __init__(self, changes: SweepChanges, sweep: Sweep, metric: Metric) -> None:
        self.changes, self.pairs, self.sweep, self.metric = changes, changes.pairs, sweep, metric
        entries = sweep.entries_of(metric)
        entries = entries[changes.row[entries] != ABSENT]
        self._rows, self.xs = changes.row[entries], changes.sweeps.x[entries].tolist()
        self.state = self.pairs.side_names[1] or ""

    @property
    def title(self) -> str:
        return f"{self.metric.label} by {self.sweep.axis.label}: {self.sweep.title}"

    def curves(self, metric: Metric | None = None) -> list[Curve]:
        """The two sides' first, and then those of the latest other states."""
        found, sides = self.sweep.curves(metric or self.metric), self.pairs.side_names
        ours = [each for side in sides for each in found if each.state == side]
        others = [each for each in found if each.state not in sides]
        return [*ours, *others[min(len(ours) - MOST_CURVES, -1) :]][:MOST_CURVES]

    @cached_property
    def ends(self) -> list[Claim]:
        """The peak and the lightest load, unless too few points compare."""
        if len(self.xs) < LEAST_POINTS:
            return []
        return [self._peak(), self._at(0, "the lightest load")]

    @cached_property
    def rows(self) -> dict[int, Row]:
        return {x: self._row(place) for place, x in enumerate(self.xs)}

    def _peak(self) -> Claim:
        """Each side's best point. Where that says nothing, the heaviest load that both have."""
        pairs, rows, way = self.pairs, self._rows, -1 if self.metric.better == "lower" else 1
        before, after = (way * side[rows] for side in (pairs.value_before, pairs.value_after))
        first, second = int(before.argmax()), int(after.argmax())
        is_exact = (pairs.logarithmic[rows] & (pairs.bound[rows] == EXACT)).all()
        has_peak = self.metric.better != "neutral" and (
            first or (way > 0 and self.sweep.axis.is_load)
        )
        if not is_exact or not has_peak or self._peaks_elsewhere(way):
            return self._at(len(rows) - 1, "the heaviest load" * self._is_whole)
        return self._between(int(rows[first]), int(rows[second]), "the peak" if way > 0 else "best")

    @cached_property
    def crossings(self) -> list[tuple[int, int]]:
        """Between a gain and a loss that are both settled, so that noise crosses nothing."""
        verdict, shift = self.pairs.verdict[self._rows], self.pairs.shift[self._rows]
        settled = np.flatnonzero((verdict == WORSE) | (verdict == BETTER)).tolist()
        found = []
        for first, last in pairwise(settled):
            if verdict[first] != verdict[last]:
                turns = first + np.flatnonzero(np.diff(np.sign(shift[first : last + 1])))
                found.append((self.xs[turns[0]], self.xs[turns[-1] + 1]))
        return found

    @property
    def crossing_text(self) -> str:
        return listed(
            [f"between {self.sweep.axis.words(*each)}" for each in self.crossings], most=3
        )

    def clause(self, *, doubting: bool = False) -> str:
        """With `doubting`, a loss is one that might be chance. Blank if too little compares."""
        if not self.ends:
            return ""
        said = [
            replace(it, verdict="inconclusive", suspected=True) if doubting and it.is_loss else it
            for it in self.ends
        ]
        crossing = self.crossing_text and f"; the curves cross {self.crossing_text}"
        return claims.clause(said) + crossing

    @property
    def text(self) -> str:
        return f"{claims.opening(text)}." if (text := self.clause()) else ""

    def grids(self) -> Iterator[Grid]:
        """With the sweeps beside it that differ in just one other number."""
        sweeps, sweep = self.changes.sweeps, self.sweep
        firsts = sweeps.starts[:-1]
        near: Flags = sweeps.axis[firsts] == sweeps.axis[sweep.entries[0]]
        near &= sweeps.cells["system"][sweeps.cell[firsts]] == sweep.place[0]
        beside = [it for n in np.flatnonzero(near) if (it := sweeps[int(n)]).place == sweep.place]
        for down in sweeps.axes:
            own = _fixed_at(sweep, down)
            found = {
                other[0]: self.changes.of(each, self.metric).rows
                for each in (*beside, sweep)
                if own and (other := _fixed_at(each, down)) and other[1] == own[1]
            }
            xs = sorted({x for rows in found.values() for x in rows})
            if len(found) > 1 and xs:
                rows = ((down.tick(y), tuple(map(found[y].get, xs))) for y in sorted(found))
                yield Grid(down, tuple(map(sweep.axis.tick, xs)), tuple(rows))

    def _row(self, place: int) -> Row:
        return build_row(self.pairs, int(self._rows[place]))

    def _at(self, place: int, name: str) -> Claim:
        claim, point = claims.of_row(self._row(place)), self.sweep.axis.words(self.xs[place])
        if name and self.sweep.axis.is_load:
            return replace(claim, where=f"at {name}", aside=point)
        return replace(claim, where=joined("at" if self.sweep.axis.is_load else "with", point))

    def _between(self, first: int, second: int, name: str) -> Claim:
        """From one row's baseline to another's candidate, as the peak may move."""
        pairs = self.pairs
        before, after = float(pairs.value_before[first]), float(pairs.value_after[second])
        half = statistics.half_width(
            *(each[[first]] for each in (pairs.variance_before, pairs.freedom_before)),
            *(each[[second]] for each in (pairs.variance_after, pairs.freedom_after)),
        )
        change, low, high = (100 * np.expm1(np.log(after / before) + half * n) for n in (0, -1, 1))
        change[0] = pct = 100 * (after / before - 1)
        direction = pairs["direction"][[first]]
        verdict = statistics.judge(change, low, high, direction, pairs.cells.threshold)[0]
        scale = scale_for((before, after), self.metric.unit)
        return Claim(
            verdict=VERDICTS[pairs.verdict[first] if first == second else verdict],
            pct=pct,
            performance_pct=pct if direction[0] > 0 else turned(pct),
            interval_pct=finite_range(low[0], high[0]),
            state=self.state,
            source="result",
            subject=self.metric.label,
            where=f"at {name}",
            aside=joined(f"{scale.text(before)} to {scale.text(after)}", scale.unit),
        )

    @cached_property
    def _sides(self) -> list[dict[int, float]]:
        curves = [it for it in self.sweep.curves(self.metric) if it.state in self.pairs.side_names]
        return [{point.x: point.value for point in each.points} for each in curves]

    @property
    def _is_whole(self) -> bool:
        return all(max(side) == self.xs[-1] for side in self._sides)

    def _peaks_elsewhere(self, way: int) -> bool:
        """Whether a side is clearly better at a point that the other lacks."""
        slack = 1 + self.pairs.cells.threshold / 100
        for side in self._sides:
            best = max((way * side[x] for x in self.xs if x in side), default=np.inf)
            if max(way * value for value in side.values()) > best * slack**way:
                return True
        return False


def _fixed_at(sweep: Sweep, other: SweepAxis) -> tuple[int, object] | None:
    """The sweep's one value of another number, and what it is made of besides those two."""
    first = sweep.workloads[0]
    number, *more = {other.number_in(each) for each in sweep.workloads}
    if not number or more or other is sweep.axis:
        return None
    return number, other.family(sweep.axis.without(first), loosely=True)
