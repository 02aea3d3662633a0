"""Geometric means of many pairs, with an interval from the runs behind them."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from results.analysis import statistics, tails
from results.analysis.cells import TRIMMED, Cells
from results.analysis.columns import (
    ABSENT,
    AT_ONCE,
    Flags,
    Floats,
    Ints,
    finite,
    finite_range,
    greatest,
    group,
    least,
    spans,
    split,
    sums,
    tally,
)
from results.analysis.formatting import counted
from results.analysis.labels import HEADLINE, PRIMARY, aspect_of
from results.analysis.model import Filter, LeftOut, Summary
from results.analysis.pairs import EXACT, Pairs
from results.analysis.rows import CHANCE_NOTE, LUCK_NOTE, ROUNDING_NOTE, TRIMMED_NOTE, runs_note
from results.analysis.statistics import (
    BETTER,
    INCONCLUSIVE,
    PEERS,
    SLACK,
    UNCHANGED,
    VERDICTS,
    Spread,
)

# What a summary never spans, and what a roll-up may, in display order.
FINEST = ("system", "state", "load", "tool", "category", "kind", "target")
ALWAYS_APART = ("state", "load", "aspect", "kind")
_ORDER = ("system", "state", "load", "tool", "category", "aspect", "kind", "target")
_REASONS = ("neutral", "bounded", "not positive", "not comparable", "unpaired")


@dataclass(frozen=True, slots=True, eq=False)
class _Side:
    """What each run adds to each group's error, and each group's degrees of freedom and runs."""

    groups: Ints
    runs: Ints
    influence: Floats
    freedom: Floats
    n: Floats
    moved: Floats  # How far each group's mean lies from the one that its shift rests on.

    def pooled(self, parent: Ints, weight: Floats, count: int) -> tuple[Spread, Floats]:
        """The spread and the fewest runs of each roll-up."""
        used = parent[self.groups] != ABSENT
        groups = self.groups[used]
        # A run that feeds several groups moves them together, so add before squaring.
        shares, sample = group(parent[groups], self.runs[used])
        influence = sums(shares, self.influence[used] * weight[groups], len(sample))
        variance = sums(parent[groups[sample]], influence**2, count)
        chosen = parent != ABSENT
        freedom = least(parent[chosen], self.freedom[chosen], count)
        moved = sums(parent[chosen], (self.moved * weight)[chosen], count)
        return Spread(moved, variance, freedom), least(parent[chosen], self.n[chosen], count)


class Groups:
    """The finest summaries as columns. Summaries and every wider roll-up are made from them."""

    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs
        self.of_pair, sample = group(*(pairs[name] for name in FINEST))
        self.count = len(sample)
        self.columns = {name: column[sample] for name, column in pairs.columns.items()}
        eligible = _eligible(pairs, self.of_pair)
        # A percentile is judged beside the average, unless it is all that there is to average.
        percentile = eligible & ~np.isnan(tails.ranks(pairs))
        plain = eligible & ~percentile & pairs.compared & (pairs["direction"] != 0)
        beside = percentile & pairs.compared
        beside &= (tally(self.of_pair[plain], self.count) > 0)[self.of_pair]
        self._reason = _reasons_left_out(pairs)
        self._average(eligible & ~beside)

    def only(self, rows: Flags) -> "Groups":
        """The same groups, by the same numbers, of these rows alone."""
        return self.of_rows(self.eligible & rows)

    def of_rows(self, rows: Flags) -> "Groups":
        """As `only`, but whatever their role."""
        part = copy(self)
        part._average(rows)
        return part

    def _average(self, eligible: Flags) -> None:
        pairs, count = self.pairs, self.count
        self.eligible = eligible
        self.member = eligible & (self._reason == ABSENT)
        self.left_out = [
            tally(self.of_pair[eligible & (self._reason == code)], count)
            for code in range(len(_REASONS))
        ]
        members = np.flatnonzero(self.member)
        groups, up = self.of_pair[members], pairs["direction"][members] > 0
        self.size = tally(groups, count)
        self.headlines = tally(groups[pairs["role"][members] == HEADLINE], count)
        self.higher = tally(groups[up], count)
        self.first_metric = least(groups, pairs["metric"][members], count)
        self.last_metric = greatest(groups, pairs["metric"][members], count)
        low, high = pairs.rounded_low[members], pairs.rounded_high[members]
        self.shift, self.rounded_low, self.rounded_high = (
            sums(groups, logs, count) / self.size.clip(min=1)
            for logs in (
                pairs.shift[members] * pairs["direction"][members],
                np.where(up, low, -high),
                np.where(up, high, -low),
            )
        )
        # A day's luck is taken to move all of a system's results together.
        luck, share = pairs.luck, 1 / self.size.clip(min=1)
        self.luck = sums(groups, np.sqrt(luck.variance[members]), count) * share
        self.luck_freedom = sums(groups, luck.freedom[members], count) * share
        self.bound = sums(groups, luck.bound[members], count) * share
        self.common = sums(groups, (luck.common * pairs["direction"])[members], count) * share
        sides, trimmed = (pairs.baseline, pairs.candidate), pairs.trimmed[members]
        self.sides = [self._side(members, side[members], trimmed) for side in sides]
        self.whole_sides = []  # With the trimmed runs counted, if there are any.
        if trimmed.any():
            none = np.zeros_like(trimmed)
            self.whole_sides = [self._side(members, side[members], none) for side in sides]

    def _side(self, members: Ints, own: Ints, trimmed: Flags) -> _Side:
        """`own` has each member's cell on this side."""
        pairs, cells, of_member = self.pairs, self.pairs.cells, self.of_pair[members]
        mean, _, freedom = cells.averaged(own, trimmed * TRIMMED)
        usual, _, _ = cells.averaged(own, pairs.mode[members])
        weight, n = pairs["direction"][members] / self.size[of_member], cells.n[own]
        # A few whole groups at a time, since several columns have an entry for each value.
        batch = np.cumsum(sums(of_member, n, self.count)).astype(np.int64) // AT_ONCE
        batches = split(np.arange(len(members)), batch[of_member]) or [members]
        parts = [_shares(cells, own[it], of_member[it], weight[it], trimmed[it]) for it in batches]
        groups, runs, influence = map(np.concatenate, zip(*parts, strict=True))
        return _Side(
            groups,
            runs,
            influence,
            least(of_member, freedom, self.count),
            least(of_member, n, self.count),
            sums(of_member, np.log(mean / usual) * weight, self.count),
        )

    def matching(self, where: Filter) -> Flags:
        """Filters that would split a group, such as a metric's name, do not apply."""
        whole = replace(where, role=None, metric=None, search=None)
        return self.pairs.cells.labels.matching(whole, self.columns, [self.pairs.sides.axis])


def _shares(
    cells: Cells, own: Ints, of_cell: Ints, weight: Floats, trimmed: Flags
) -> tuple[Ints, Ints, Floats]:
    """Each group and run behind these cells, and what that run adds to that group's error."""
    n = cells.n[own]
    values = spans(cells.start[own], n)
    influence = cells.means(0).influence[values]
    if trimmed.any():
        cut = np.repeat(trimmed, n)
        influence[cut] = cells.means(TRIMMED).influence[values[cut]]
    influence *= np.repeat(weight, n)
    groups, runs = np.repeat(of_cell, n), cells.value_run[values]
    shares, sample = group(groups, runs)
    return groups[sample], runs[sample], sums(shares, influence, len(sample))


def _eligible(pairs: Pairs, of_pair: Ints) -> Flags:
    """Primary metrics, and headline ones where a workload has no primary pair with a direction."""
    slots, sample = group(of_pair, pairs["workload"])
    primary = pairs["role"] == PRIMARY
    served = tally(slots[primary & pairs.complete & (pairs["direction"] != 0)], len(sample)) > 0
    eligible: Flags = primary | ((pairs["role"] == HEADLINE) & ~served[slots])
    return eligible


def _reasons_left_out(pairs: Pairs) -> Ints:
    reasons = {
        "unpaired": ~pairs.complete,
        "not comparable": ~pairs.compared,
        "neutral": pairs["direction"] == 0,
        "bounded": pairs.bound != EXACT,
        "not positive": ~pairs.logarithmic | ~np.isfinite(pairs.shift),
    }
    return np.select(list(reasons.values()), [_REASONS.index(name) for name in reasons], ABSENT)


class Rollups:
    """Groups weighed equally, within each combination of the labels in `by`.

    No roll-up is unchanged or better over one of the rows in `losses`. From `fewest_hosts` on,
    hosts are its repetitions, and each counts once with its guests.
    """

    def __init__(
        self,
        groups: Groups,
        chosen: Flags,
        by: Sequence[str],
        losses: Flags | None = None,
        fewest_hosts: int = PEERS,
    ) -> None:
        self.groups, self.by = groups, by
        kept = np.flatnonzero(chosen)
        apart = [name for name in _ORDER if name in by or name in ALWAYS_APART]
        parents, sample = group(*(groups.columns[name][kept] for name in apart))
        self.count = count = len(sample)
        self.columns = {name: column[kept[sample]] for name, column in groups.columns.items()}
        self.left_out = [sums(parents, column[kept], count) for column in groups.left_out]
        self.pairs = sums(parents, groups.size[kept], count)
        self.headlines = sums(parents, groups.headlines[kept], count)

        self.of_group = np.full(groups.count, ABSENT)
        self.of_group[kept] = parents
        self.parent = np.where(groups.size > 0, self.of_group, ABSENT)
        self._filled = np.flatnonzero(self.parent != ABSENT)
        self.size = tally(self.parent[self._filled], count)
        with np.errstate(all="ignore"):
            self._weigh(fewest_hosts)
            self._judge()
        self.divided = np.zeros(count, dtype=bool)
        if losses is not None:
            over = self.of_group[groups.of_pair[losses]]
            self.divided[over[over != ABSENT]] = True
            self.divided &= np.isin(self.verdict, (UNCHANGED, BETTER))
            self.verdict[self.divided] = INCONCLUSIVE
        self._higher = sums(parents, groups.higher[kept], count)
        self._first_metric = least(parents, groups.first_metric[kept], count)
        self._last_metric = greatest(parents, groups.last_metric[kept], count)

    def _mean(self, logs: Floats) -> Floats:
        filled = self._filled
        total = sums(self.parent[filled], logs[filled] * self._weight[filled], self.count)
        return np.where(self.size > 0, total, np.nan)

    def _weigh(self, fewest_hosts: int) -> None:
        groups, filled, count = self.groups, self._filled, self.count
        parent, pairs, system = self.parent[filled], groups.pairs, groups.columns["system"][filled]
        self.systems = tally(parent[group(parent, system)[1]], count)
        slots, sample = group(parent, pairs.cells.labels.host_of[system])
        of_slot, sizes = parent[sample], tally(slots, len(sample))
        self.hosts = hosts = tally(of_slot, count)
        self.by_hosts = (hosts >= fewest_hosts) & (pairs.sides.axis == "state")
        self._weight = np.zeros(groups.count)
        self._weight[filled] = weight = 1 / np.where(
            self.by_hosts[parent], hosts[parent] * sizes[slots], self.size[parent]
        )
        self.shift = self._mean(groups.shift)
        self._luck = sums(of_slot, sums(slots, weight * groups.luck[filled], 0) ** 2, count)
        self.lucky = self._luck > 0
        offsets = sums(slots, groups.shift[filled], 0) / sizes - self.shift[of_slot]
        self._between_hosts = sums(of_slot, offsets**2, count) / (hosts * (hosts - 1))

    def _widened(self, sides: Sequence[Spread]) -> list[Spread]:
        """By the day's luck, and to what the hosts show between them."""
        freedom = self._mean(self.groups.luck_freedom)
        before, after = (side.with_luck(self._luck, freedom) for side in sides)
        own = (before.variance + after.variance) * (np.minimum(before.freedom, after.freedom) > 0)
        wider = self.by_hosts & (self._between_hosts >= own)
        return [
            Spread(side.moved, self._between_hosts / 2, (self.hosts - 1) / 2).where(wider, side)
            for side in (before, after)
        ]

    def _judge(self) -> None:
        groups, count, weight = self.groups, self.count, self._weight
        (before, n_before), (after, n_after) = (
            side.pooled(self.parent, weight, count) for side in groups.sides
        )
        self.fewest_runs = np.minimum(n_before, n_after)
        self.scatter_before = before.variance * n_before
        self.scatter_after = after.variance * n_after
        of_runs = before.variance + after.variance
        before, after = self._widened((before, after))
        self.variance = before.variance + after.variance
        self.freedom = statistics.welch_freedom(*before[1:], *after[1:])
        self.mostly_luck = self.variance > 2 * of_runs
        (self.performance, self.low, self.high), self.verdict = self._between(before, after)
        self.only_trimmed = np.zeros(count, dtype=bool)  # Unchanged only while trimmed.
        self.wary_performance = self.performance  # The worst that a pass has to allow for.
        if groups.whole_sides:
            whole = [side.pooled(self.parent, weight, count)[0] for side in groups.whole_sides]
            whole = self._widened(whole)
            _, verdict = self._between(*whole)
            self.only_trimmed = (self.verdict == UNCHANGED) & (verdict != UNCHANGED)
            self.verdict[self.only_trimmed] = INCONCLUSIVE
            up = np.ones(count, dtype=np.int64)
            wary = statistics.wary_end(self.shift, up, (before, after), whole)
            self.wary_performance = 100 * np.expm1(wary)
        # Groups are rounded independently of each other, so their play adds in quadrature.
        down, up = (
            np.sqrt(self._mean((end - groups.shift) ** 2) / self.size)
            for end in (groups.rounded_low, groups.rounded_high)
        )
        self.touching = (self.shift - down <= SLACK) & (self.shift + up >= -SLACK)
        self.coarse = statistics.has_moved(self.verdict) & self.touching
        self.verdict[self.coarse] = INCONCLUSIVE
        # Of a fleet's many systems, some always move. One counts if it goes far, or in company.
        self.bound = self._mean(groups.bound) * ("system" in self.by)
        self.stands_apart = np.abs(self.shift) >= self.bound * np.sqrt(self.variance)
        company = 100 * self._mean(groups.common) * np.sign(self.shift)
        alone = self.lucky & ~self.stands_apart & (company < groups.pairs.cells.threshold)
        self.by_chance = statistics.has_moved(self.verdict) & alone
        self.verdict[self.by_chance] = INCONCLUSIVE

    def _between(self, before: Spread, after: Spread) -> tuple[list[Floats], Ints]:
        """The performance with the ends of its interval, and the verdict."""
        ends = statistics.shifted(self.shift, before, after)
        change, low, high = (100 * np.expm1(end) for end in ends)
        up, threshold = np.ones(self.count, dtype=np.int64), self.groups.pairs.cells.threshold
        return [change, low, high], statistics.judge(change, low, high, up, threshold)

    def measure(self, index: int) -> str:
        """What a roll-up measures, if that is one thing of which less is better. Else blank."""
        if self._higher[index] or not self.size[index]:
            return ""
        metric = self.groups.pairs.cells.labels.metrics[int(self._first_metric[index])]
        if self._first_metric[index] == self._last_metric[index]:
            return metric.label
        return "utilization" if metric.category == "utilization" else ""

    def summaries(self) -> tuple[Summary, ...]:
        """Those that rest on at least one pair."""
        return tuple(map(self.summary, np.flatnonzero(self.size).tolist()))

    def summary(self, index: int) -> Summary:
        labels, by = self.groups.pairs.cells.labels, self.by
        at = {name: column[index] for name, column in self.columns.items()}
        metric = labels.metrics[at["metric"]]
        left_out = [int(column[index]) for column in self.left_out]
        needed = self._runs_needed(index)
        repeated = self.fewest_runs[index] > 1 or self.by_hosts[index]
        return Summary(
            system=labels.systems[at["system"]] if "system" in by else None,
            state=labels.states[at["state"]],
            load=labels.loads[at["load"]],
            tool=metric.tool if "tool" in by else None,
            tool_name=metric.tool_name if "tool" in by else None,
            category=metric.category if "category" in by else None,
            kind=metric.kind,
            aspect=aspect_of(metric.category),
            target=labels.targets[at["target"]] if "target" in by else None,
            pairs=int(self.pairs[index]),
            performance_pct=finite(self.performance[index]),
            interval_pct=finite_range(self.low[index], self.high[index]),
            verdict=VERDICTS[self.verdict[index]],
            evidence="repeated" if repeated else "single_run",
            systems=int(self.systems[index]),
            runs_needed=needed,
            left_out=LeftOut(*left_out),
            measure=self.measure(index),
            from_headline=bool(self.headlines[index]),
            notes=tuple(self._notes(index, needed, left_out)),
        )

    def _too_wide(self, index: int) -> bool:
        explained = self.coarse[index] or self.only_trimmed[index] or self.divided[index]
        explained = explained or self.mostly_luck[index] or self.by_chance[index]
        return bool(self.size[index] and self.verdict[index] == INCONCLUSIVE and not explained)

    def _runs_needed(self, index: int) -> int | None:
        if not self._too_wide(index):
            return None
        return statistics.runs_needed(
            statistics.margin(self.shift[index], self.groups.pairs.cells.threshold),
            float(self.scatter_before[index]),
            float(self.scatter_after[index]),
            have=int(self.fewest_runs[index]),
        )

    def _notes(self, index: int, needed: int | None, left_out: Sequence[int]) -> Iterator[str]:
        if self.coarse[index]:
            yield ROUNDING_NOTE
        if self.divided[index]:
            yield "Its results disagree: some are clearly worse."
        if self.only_trimmed[index]:
            yield TRIMMED_NOTE
        if self._too_wide(index):
            yield runs_note(needed)
        if self.by_chance[index]:
            yield CHANCE_NOTE
        elif self.by_hosts[index]:
            yield f"The interval takes the {self.hosts[index]:,} hosts as repetitions."
        elif self.mostly_luck[index]:
            yield LUCK_NOTE
        if self.headlines[index]:
            yield "Headline metrics stand in where there is no primary one."
        if any(left_out):
            reasons = zip(left_out, _REASONS, strict=True)
            detail = ", ".join(f"{count:,} {reason}" for count, reason in reasons if count)
            yield f"Leaves out {counted(sum(left_out), 'result')}: {detail}."
