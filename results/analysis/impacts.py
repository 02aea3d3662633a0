"""What is shown for each average: the average itself, or what it would hide."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import cast

import numpy as np

from results.analysis import claims
from results.analysis.claims import SPEED, THE_REST, Claim, joined
from results.analysis.columns import ABSENT, Flags, Floats, Ints, split
from results.analysis.counting import distinct
from results.analysis.formatting import counted
from results.analysis.losses import FAR, Found, Losses
from results.analysis.model import LazyRows, Summary, turned
from results.analysis.rows import build_row
from results.analysis.splits import Splits, whereabouts
from results.analysis.summaries import Rollups
from results.analysis.tails import rank_of, tail_name

_SUMMARY_FIELDS = [each.name for each in fields(Summary)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Impact(Summary):
    """A summary whose verdict is that of its worst claim. With no pairs, it has no average."""

    claims: tuple[Claim, ...]  # The worst first; never empty.

    @property
    def lead(self) -> Claim:
        return self.claims[0]

    @property
    def is_average(self) -> bool:
        """Whether the average is all there is to say."""
        return len(self.claims) == 1 and self.lead.source == "average"

    @property
    def parts(self) -> tuple[Claim, ...]:
        return () if self.is_average else self.claims


def impacts(losses: Losses, rollups: Rollups) -> tuple[Impact, ...]:
    reader = _Reader(losses, rollups)
    return tuple(filter(None, map(reader.impact, range(rollups.count))))


def with_pairs(losses: Losses, rollups: Rollups) -> Sequence[Impact]:
    reader = _Reader(losses, rollups)
    shown = [index for index in reader.judged if rollups.pairs[index]]
    return LazyRows(len(shown), cache(lambda place: cast(Impact, reader.impact(shown[place]))))


class _Reader:
    def __init__(self, losses: Losses, rollups: Rollups) -> None:
        self.losses, self.pairs, self.rollups = losses, losses.pairs, rollups
        pairs, clear, faults = self.pairs, losses.clear, losses.faults
        self.of_row = rollups.of_group[losses.groups.of_pair]
        self.splits = Splits(losses, rollups)
        self.judged = self._by_rollup(losses.watched | (losses.left_out & pairs.compared))
        self.members = self._by_rollup(losses.groups.member & clear.any)
        self.left_out = self._by_rollup(losses.left_out & pairs.compared)
        self.tails = self._by_rollup(losses.telling_tails)
        self.faults = self._by_rollup(losses.comes_and_goes.any)
        self.failing = self._by_rollup(losses.failing)
        self.fault_loss = np.zeros(pairs.count)
        self.fault_loss[faults.rows] = faults.loss

    def _by_rollup(self, chosen: Flags) -> dict[int, Ints]:
        rows = np.flatnonzero(chosen & (self.of_row != ABSENT))
        return {int(self.of_row[own[0]]): own for own in split(rows, self.of_row)}

    def impact(self, index: int) -> Impact | None:
        if index not in self.judged:
            return None
        summary = self.rollups.summary(index)
        averages = self._averages(index, summary)
        faults = self._fault(index)
        left_out = self._left_out(index, averages)
        if faults:  # A mean of good and bad runs describes neither.
            averages = averages if any(it.is_loss for it in averages) and summary.pairs > 1 else []
            left_out = [each for each in left_out if each.is_loss]
        if left_out and len(averages) == 1 and averages[0].subject == summary.aspect:
            averages = [replace(averages[0], subject=THE_REST, source="side")]
        found = [*averages, *left_out, *self._tail(index), *faults]
        found += self._failures(index)
        if not found:
            return None
        found.sort(key=lambda claim: claim.badness)
        known = {name: getattr(summary, name) for name in _SUMMARY_FIELDS}
        known["verdict"] = found[0].verdict
        return Impact(**known, claims=tuple(found))

    def _averages(self, index: int, summary: Summary) -> list[Claim]:
        if not summary.pairs:
            return []
        if sides := self.splits.sides(index):
            return sides
        claim = claims.of_summary(summary)
        if index in self.members and claim.verdict != "worse":
            # All of its results are losses, although its own interval is too wide to say so.
            return [_judged(claim, self.losses.clear, self.members[index])]
        return [claim]

    def _left_out(self, index: int, averages: Sequence[Claim]) -> list[Claim]:
        if index not in self.left_out:
            return []
        row = int(self.pairs.worst_first(self.left_out[index])[0])
        claim = claims.of_row(build_row(self.pairs, row))
        # A large loss that is unsettled is no news beside a settled one, but is beside good news.
        far = self.losses.loss[row] >= FAR * self.pairs.cells.threshold
        unsettled = far and not (self.pairs.touching[row] or any(it.is_loss for it in averages))
        if averages and not (claim.is_loss or unsettled):
            return []
        return [replace(claim, where=whereabouts(self.losses, row, self.judged[index]))]

    def _tail(self, index: int) -> list[Claim]:
        if index not in self.tails:
            return []
        rows, clear = self.tails[index], self.losses.clear
        row = _worst(rows, clear, self.losses.loss)
        built, among = build_row(self.pairs, row), self.judged[index]
        metrics = self.pairs.cells.labels.metrics
        name = tail_name(*(metrics[each] for each in set(self.pairs["metric"][rows].tolist())))
        tests = distinct(self.losses.tests[rows])
        total = distinct(self.losses.tests[among])
        share = f"in {tests:,} of {counted(total, 'test')}" if tests < total else "in every test"
        claim = replace(
            claims.of_row(built, with_values=tests == 1),
            source="tail",
            subject=tail_name(built.metric) if tests == 1 else name,
            hedge="up to" * (tests > 1),
            where=joined(
                share * (tests > 1),
                whereabouts(self.losses, rows if tests > 1 else row, among),
            ),
        )
        return [_judged(claim, clear, rows)]

    def _fault(self, index: int) -> list[Claim]:
        if index not in self.faults:
            return []
        rows, found = self.faults[index], self.losses.comes_and_goes
        primary = rows[~self.losses.tail[rows]]
        row = _worst(primary if len(primary) else rows, found, self.fault_loss)
        claim = fault_claim(self.losses, row, self.judged[index])
        if others := distinct(self.losses.tests[rows]) - 1:
            claim = replace(claim, aside=f"{claim.aside}; also in {counted(others, 'other test')}")
        return [claim]

    def _failures(self, index: int) -> list[Claim]:
        if index not in self.failing:
            return []
        return [failure_claim(self.losses, int(self.failing[index][0]), self.judged[index])]


def _worst(rows: Ints, found: Found, loss: Floats) -> int:
    return int(rows[np.lexsort((-loss[rows], ~found.sure[rows]))[0]])


def _judged(claim: Claim, found: Found, rows: Ints) -> Claim:
    sure = bool(found.sure[rows].any())
    return replace(claim, verdict="worse" if sure else "inconclusive", suspected=not sure)


def fault_claim(losses: Losses, row: int, among: Ints) -> Claim:
    pairs, fault = losses.pairs, losses.faults.of_row(row)
    metric = pairs.cells.labels.metrics[pairs["metric"][row]]
    up, sure = metric.better == "higher", bool(losses.comes_and_goes.sure[row])
    name = tail_name(metric) if rank_of(metric) else metric.label
    alone = (pairs["metric"][among[~losses.tail[among]]] == pairs["metric"][row]).all()
    return Claim(
        verdict="worse" if sure else "inconclusive",
        suspected=not sure,
        pct=-fault.loss if up else fault.loss,
        performance_pct=-fault.loss if up else turned(fault.loss),
        state=pairs.cells.labels.states[pairs["state"][row]],
        source="runs",
        subject=SPEED if up and alone and metric.category != "capacity" else name,
        where=joined(f"in {fault.share_text}", whereabouts(losses, row, among)),
        aside=fault.before_text,
    )


def failure_claim(losses: Losses, row: int, among: Ints) -> Claim:
    pairs, cell = losses.pairs, losses.pairs.candidate[row]
    failed, labels = int(pairs.cells.failures[cell]), pairs.cells.labels
    runs = f"in {failed} of {failed + pairs.cells.n[cell]} runs"
    return Claim(
        verdict="inconclusive",
        suspected=True,
        pct=None,
        performance_pct=None,
        state=labels.states[pairs["state"][row]],
        source="failures",
        subject=labels.metrics[pairs["metric"][row]].label,
        where=joined(runs, whereabouts(losses, row, among)),
    )
