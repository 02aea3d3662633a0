"""Geometric means of many pairs, with an interval from the runs behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from results.analysis import statistics
from results.analysis.cells import TRIMMED
from results.analysis.columns import (
    ABSENT,
    Flags,
    Floats,
    Ints,
    finite,
    finite_range,
    group,
    least,
    sums,
    tally,
)
from results.analysis.formatting import counted
from results.analysis.labels import HEADLINE, PRIMARY, aspect_of
from results.analysis.model import Filter, LeftOut, Summary
from results.analysis.pairs import EXACT, Pairs
from results.analysis.rows import ROUNDING_NOTE, runs_note
from results.analysis.statistics import INCONCLUSIVE, SLACK, VERDICTS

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

    def pooled(self, parent: Ints, weight: Floats, count: int) -> tuple[Floats, Floats, Floats]:
        """The variance, degrees of freedom and fewest runs of each roll-up."""
        used = parent[self.groups] != ABSENT
        groups = self.groups[used]
        # A run that feeds several groups moves them together, so add before squaring.
        shares, sample = group(parent[groups], self.runs[used])
        influence = sums(shares, self.influence[used] * weight[groups], len(sample))
        variance = sums(parent[groups[sample]], influence**2, count)
        chosen = parent != ABSENT
        freedom = least(parent[chosen], self.freedom[chosen], count)
        return variance, freedom, least(parent[chosen], self.n[chosen], count)


class Groups:
    """The finest summaries as columns. Summaries and every wider roll-up are made from them."""

    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs
        self.of_pair, sample = group(*(pairs[name] for name in FINEST))
        self.count = count = len(sample)
        self.columns = {name: column[sample] for name, column in pairs.columns.items()}
        self.eligible = _eligible(pairs, self.of_pair)
        reason = _reasons_left_out(pairs)
        self.member = self.eligible & (reason == ABSENT)
        self.left_out = [
            tally(self.of_pair[self.eligible & (reason == code)], count)
            for code in range(len(_REASONS))
        ]
        members = np.flatnonzero(self.member)
        groups, up = self.of_pair[members], pairs["direction"][members] > 0
        self.size = tally(groups, count)
        self.headlines = tally(groups[pairs["role"][members] == HEADLINE], count)
        low, high = pairs.rounded_low[members], pairs.rounded_high[members]
        self.shift, self.rounded_low, self.rounded_high = (
            sums(groups, logs, count) / self.size.clip(min=1)
            for logs in (
                pairs.shift[members] * pairs["direction"][members],
                np.where(up, low, -high),
                np.where(up, high, -low),
            )
        )
        self.before = self._side(members, pairs.baseline, pairs.freedom_before)
        self.after = self._side(members, pairs.candidate, pairs.freedom_after)

    def _side(self, members: Ints, side: Ints, freedom: Floats) -> _Side:
        pairs, cells = self.pairs, self.pairs.cells
        pair_of_cell = np.full(cells.count, ABSENT)
        pair_of_cell[side[members]] = members
        values = np.flatnonzero(pair_of_cell[cells.value_cell] != ABSENT)
        pair = pair_of_cell[cells.value_cell[values]]
        influence = cells.means(0).influence[values]
        if (trimmed := pairs.mode[pair] == TRIMMED).any():
            influence[trimmed] = cells.means(TRIMMED).influence[values[trimmed]]
        influence *= (pairs["direction"] / self.size[self.of_pair].clip(min=1))[pair]
        groups, runs = self.of_pair[pair], cells.value_run[values]
        del values, pair  # Each is as long as the study has values.
        shares, sample = group(groups, runs)
        return _Side(
            groups[sample],
            runs[sample],
            sums(shares, influence, len(sample)),
            least(self.of_pair[members], freedom[members], self.count),
            least(self.of_pair[members], cells.n[side[members]], self.count),
        )

    def matching(self, where: Filter) -> Flags:
        """Filters that would split a group, such as a metric's name, do not apply."""
        whole = replace(where, role=None, metric=None, search=None)
        return self.pairs.cells.labels.matching(whole, self.columns, [self.pairs.sides.axis])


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
    """Groups weighed equally, within each combination of the labels in `by`."""

    def __init__(self, groups: Groups, chosen: Flags, by: Sequence[str]) -> None:
        self.groups, self.by = groups, by
        kept = np.flatnonzero(chosen)
        apart = [name for name in _ORDER if name in by or name in ALWAYS_APART]
        parents, sample = group(*(groups.columns[name][kept] for name in apart))
        self.count = count = len(sample)
        self.columns = {name: column[kept[sample]] for name, column in groups.columns.items()}
        self.left_out = [sums(parents, column[kept], count) for column in groups.left_out]
        self.pairs = sums(parents, groups.size[kept], count)
        self.headlines = sums(parents, groups.headlines[kept], count)

        self.parent = np.full(groups.count, ABSENT)
        self.parent[kept] = parents
        self.parent[groups.size == 0] = ABSENT
        self._filled = np.flatnonzero(self.parent != ABSENT)
        self.size = tally(self.parent[self._filled], count)
        with np.errstate(all="ignore"):
            self._judge()

    def _mean(self, logs: Floats) -> Floats:
        return sums(self.parent[self._filled], logs[self._filled], self.count) / self.size

    def _judge(self) -> None:
        groups, count = self.groups, self.count
        weight = np.zeros(groups.count)
        weight[self._filled] = 1 / self.size[self.parent[self._filled]]
        variance_before, freedom_before, n_before = groups.before.pooled(self.parent, weight, count)
        variance_after, freedom_after, n_after = groups.after.pooled(self.parent, weight, count)
        self.fewest_runs = np.minimum(n_before, n_after)
        self.scatter_before, self.scatter_after = (
            variance_before * n_before,
            variance_after * n_after,
        )
        half = statistics.half_width(variance_before, freedom_before, variance_after, freedom_after)
        self.shift = self._mean(groups.shift)
        self.performance, self.low, self.high = (
            100 * np.expm1(self.shift + offset) for offset in (0, -half, half)
        )
        self.verdict = statistics.judge(
            self.performance,
            self.low,
            self.high,
            np.ones(count, dtype=np.int64),
            groups.pairs.cells.threshold,
        )
        # Groups are rounded independently of each other, so their play adds in quadrature.
        down, up = (
            np.sqrt(self._mean((end - groups.shift) ** 2) / self.size)
            for end in (groups.rounded_low, groups.rounded_high)
        )
        self.touching = (self.shift - down <= SLACK) & (self.shift + up >= -SLACK)
        self.coarse = statistics.has_moved(self.verdict) & self.touching
        self.verdict[self.coarse] = INCONCLUSIVE

    def summaries(self) -> tuple[Summary, ...]:
        """Those that rest on at least one pair."""
        return tuple(map(self.summary, np.flatnonzero(self.size).tolist()))

    def summary(self, index: int) -> Summary:
        labels, by = self.groups.pairs.cells.labels, self.by
        at = {name: column[index] for name, column in self.columns.items()}
        metric = labels.metrics[at["metric"]]
        left_out = [int(column[index]) for column in self.left_out]
        needed = self._runs_needed(index)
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
            groups=int(self.size[index]),
            pairs=int(self.pairs[index]),
            performance_pct=finite(self.performance[index]),
            interval_pct=finite_range(self.low[index], self.high[index]),
            verdict=VERDICTS[self.verdict[index]],
            evidence="repeated" if self.fewest_runs[index] > 1 else "single_run",
            runs_needed=needed,
            left_out=LeftOut(*left_out),
            from_headline=bool(self.headlines[index]),
            notes=tuple(self._notes(index, needed, left_out)),
        )

    def _too_wide(self, index: int) -> bool:
        return bool(self.verdict[index] == INCONCLUSIVE and not self.coarse[index])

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
        if self._too_wide(index):
            yield runs_note(needed)
        if self.headlines[index]:
            yield "Headline metrics stand in where there is no primary one."
        if any(left_out):
            reasons = zip(left_out, _REASONS, strict=True)
            detail = ", ".join(f"{count:,} {reason}" for count, reason in reasons if count)
            yield f"Leaves out {counted(sum(left_out), 'result')}: {detail}."
