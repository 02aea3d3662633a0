"""Cells as system x state arrays of logarithms, turned so that higher is better."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from results.analysis.cells import Cells
from results.analysis.columns import (
    ABSENT,
    Flags,
    Floats,
    Ints,
    greatest,
    group,
    least,
    split,
    sums,
    tally,
)
from results.analysis.labels import HEADLINE, PRIMARY
from results.analysis.matching import by_settings
from results.analysis.tails import rank_of, tail_name, tail_threshold

Key = tuple[int, ...]  # The places of a load, a target, a workload and a metric.
Identity = tuple[int, int, int]  # A lane, and the workload and metric that a result began with.
_SIDES = {"read": "reads", "write": "writes"}
KEY = ("load", "target", "workload", "metric")
_TEST = ("system", "load", "tool", "target")
_SLOT = (*_TEST, "category", "kind", "workload")


@dataclass(frozen=True, slots=True, eq=False)
class Levels:
    """One thing that is measured. Only changes along a row mean anything."""

    logs: Floats  # NaN where there is no result.
    seams: Flags  # Where nothing connects a row with its past, as after a change of test.
    rounding: float  # The usual step between printed values, as a share of them.


@dataclass(frozen=True, slots=True, eq=False)
class Result:
    name: str  # Two tools may use the same.
    metric: str  # Its key.
    identity: Identity
    levels: Levels
    threshold_pct: float
    averaged: bool  # A tail or a headline is judged beside the average.
    less_is_better: bool
    side: str  # "reads", "writes" or blank.
    keys: frozenset[Key]
    test: tuple[int, ...] | None  # Shared by a headline and its primary results. A p99 has none.


@dataclass(frozen=True, slots=True, eq=False)
class Category:
    name: str
    load: str
    average: Levels
    results: tuple[Result, ...]
    headlines: tuple[Result, ...]  # Those that part from the results that stand in for them.


def categories(cells: Cells, states: Ints) -> list[Category]:
    """Over these states, which are the arrays' columns."""
    lines = _Lines(cells, states)
    followed = np.flatnonzero(~lines.served | lines.parting())
    return [
        lines.category(own)
        for own in split(followed, cells["load"][lines.first], cells["category"][lines.first])
        if not lines.served[own].all()
    ]


def chained(logs: Floats, parents: Ints, count: int) -> tuple[Floats, Floats, Flags]:
    """The mean of each parent's rows, such that rows that join or leave do not move it.

    Also returns the rows as they were aligned, and where none connects with the past.
    """
    means = np.full((count, logs.shape[1]), np.nan)
    seams = np.zeros(means.shape, dtype=bool)
    offsets, level = np.full(len(logs), np.nan), np.zeros(count)
    for state, column in enumerate(logs.T):
        aligned = column - offsets
        known, present = ~np.isnan(aligned), ~np.isnan(column)
        sizes = tally(parents[known], count)
        mean = sums(parents[known], aligned[known], count) / sizes.clip(min=1)
        level = np.where(sizes > 0, mean, level)
        new = present & ~known
        offsets[new] = column[new] - level[parents[new]]
        seen = parents[present]
        means[seen, state], seams[seen, state] = level[seen], sizes[seen] == 0
    return means, logs - offsets[:, None], seams


class _Lines:
    """A line is one result of one system, followed through the states."""

    def __init__(self, cells: Cells, states: Ints) -> None:
        self.cells = cells
        chosen, served = _eligible(cells, np.isin(cells["state"], states))
        line, self.first = _followed(cells, chosen)
        self.served = served[self.first]
        value, _, _ = cells.averaged(chosen, cells.modes(chosen, chosen))
        self.logs = np.full((len(self.first), len(states)), np.nan)
        column = states.searchsorted(cells["state"][chosen])
        self.logs[line, column] = np.log(value) * cells["direction"][chosen]
        _, sample = group(line, cells["workload"][chosen])
        self._key_lines = line[sample]
        self._keys = np.array([cells[name][chosen[sample]] for name in KEY]).T
        self.rounding = sums(line, cells.resolution[chosen] / value, len(self.first))
        self.rounding /= tally(line, len(self.first))
        tails = np.array([bool(rank_of(metric)) for metric in cells.labels.metrics], dtype=bool)
        self.tail = tails[cells["metric"][self.first]]
        self.lane = _lanes(cells)[cells["target"][self.first]]

    def parting(self) -> Flags:
        """Headlines that do not keep to the mean of their primary results on every system.

        The others, such as most totals of reads and writes, need no search of their own.
        """
        if not self.served.any():
            return self.served
        cells, first, headlines = self.cells, self.first, np.flatnonzero(self.served)
        slots, sample = group(*(cells[name][first] for name in _SLOT))
        primary = cells["role"][first] == PRIMARY
        means, _, _ = chained(self.logs[primary], slots[primary], len(sample))
        own = self.logs[headlines]
        gap = own - means[slots[headlines]]
        apart = 100 * (np.fmax.reduce(gap, axis=1) - np.fmin.reduce(gap, axis=1)) > cells.threshold
        apart |= (np.isnan(gap) & ~np.isnan(own)).any(axis=1)
        result, _ = group(*(cells[name][first] for name in ("load", "workload", "metric")))
        return self.served & np.isin(result, result[headlines[apart]])

    def category(self, lines: Ints) -> Category:
        cells, labels, first = self.cells, self.cells.labels, self.first
        headlines, lines = lines[self.served[lines]], lines[~self.served[lines]]
        averaged = lines if self.tail[lines].all() else lines[~self.tail[lines]]
        return Category(
            name=labels.metrics[cells["metric"][first[lines[0]]]].category,
            load=labels.loads[cells["load"][first[lines[0]]]],
            average=self._levels(averaged),
            results=self._results(lines, averaged),
            headlines=self._results(headlines, averaged),
        )

    def _results(self, lines: Ints, averaged: Ints) -> tuple[Result, ...]:
        cells, first = self.cells, self.first
        return tuple(
            self._result(own, own[0] in averaged, name_target=len(own) < len(alike))
            for alike in split(lines, cells["workload"][first], cells["metric"][first])
            for own in split(alike, self.lane)
        )

    def _result(self, lines: Ints, averaged: bool, *, name_target: bool) -> Result:
        cells, cell = self.cells, self.first[lines[0]]
        metric = cells.labels.metrics[cells["metric"][cell]]
        name = tail_name(metric) if rank_of(metric) else metric.label
        workload, targets = cells.labels.workloads[cells["workload"][cell]], cells["target"]
        target = cells.labels.targets[targets[cell]]
        target = "one target" if np.ptp(targets[self.first[lines]]) else target
        labels = [target if name_target else None, workload.label if workload else None]
        if any(labels):
            name += f" ({', '.join(filter(None, labels))})"
        # A time that rises by the tails' threshold has lost less than that in speed.
        wide = 100 - 1e4 / (100 + tail_threshold(cells.threshold))
        keys = frozenset(map(tuple, self._keys[np.isin(self._key_lines, lines)].tolist()))
        threshold = wide if self.tail[lines[0]] and not averaged else cells.threshold
        less_is_better = bool(cells["direction"][cell] < 0)
        side = _SIDES.get(metric.key.partition("_")[0], "") if workload else ""
        identity = (
            int(self.lane[lines[0]]),
            int(cells["workload"][cell]),
            int(cells["metric"][cell]),
        )
        levels, is_main = self._levels(lines), metric.role != "detail"
        test = (*identity[:2], int(cells["tool"][cell])) if is_main else None
        return Result(
            name,
            metric.key,
            identity,
            levels,
            threshold,
            averaged,
            less_is_better,
            side,
            keys,
            test,
        )

    def _levels(self, lines: Ints) -> Levels:
        systems, count = self.cells["system"][self.first[lines]], len(self.cells.labels.systems)
        rounding = float(np.median(self.rounding[lines]))
        if tally(systems, count).max() > 1:
            logs, _, seams = chained(self.logs[lines], systems, count)
            return Levels(logs, seams, rounding)
        logs = np.full((count, self.logs.shape[1]), np.nan)
        logs[systems] = self.logs[lines]
        return Levels(logs, np.zeros(logs.shape, dtype=bool), rounding)


def _lanes(cells: Cells) -> Ints:
    """A number for each target, shared only by those that no system has side by side.

    One disk's loss is then not averaged away, and hosts still pool whatever they call theirs.
    """
    lanes = np.zeros(len(cells.labels.targets), dtype=np.int64)
    if np.ptp(cells["target"]):
        _, sample = group(cells["system"], cells["metric"], cells["target"])
        slots, _ = group(cells["system"][sample], cells["metric"][sample])
        targets, beside = cells["target"][sample], defaultdict[int, set[int]](set)
        crowded = np.flatnonzero(tally(slots, 0)[slots] > 1)
        for together in {tuple(targets[own].tolist()) for own in split(crowded, slots)}:
            for target in together:
                beside[target].update(together)
        for target in sorted(beside):
            taken = {lanes[other] for other in beside[target] if other < target}
            lanes[target] = min(set(range(len(taken) + 1)) - taken)
    return lanes


def is_p99(cells: Cells) -> Flags:
    p99 = [rank_of(each) == 99 and each.key[:6] != "total_" for each in cells.labels.metrics]
    return np.array(p99, dtype=bool)[cells["metric"]]


def _eligible(cells: Cells, among: Flags) -> tuple[Ints, Flags]:
    """Primary results, headlines and p99, and the headlines for which primary ones stand in."""
    usable = among & (cells.n > 0) & cells.plain & ~cells.superseded
    usable &= cells["direction"] != 0
    slots, sample = group(*(cells[name] for name in _SLOT))
    primary = usable & (cells["role"] == PRIMARY)
    served = (tally(slots[primary], len(sample)) > 0)[slots]
    beside = is_p99(cells)
    headline = usable & (cells["role"] == HEADLINE)
    return np.flatnonzero(primary | headline | (usable & beside)), headline & served & ~beside


def _followed(cells: Cells, chosen: Ints) -> tuple[Ints, Ints]:
    """Each cell's line, and each line's first cell.

    A line goes on under another workload or generation where a comparison would pair the two.
    """
    shared = [*_TEST, "metric"]
    line, sample = group(*(cells[name][chosen] for name in (*shared, "workload", "generation")))
    # Within a system, cells are in the order of their states.
    first = least(line, chosen, len(sample)).astype(np.int64)
    last = greatest(line, chosen, len(sample)).astype(np.int64)
    begins, ends, generation = cells["state"][first], cells["state"][last], cells["generation"]
    line_of = np.full(cells.count, ABSENT)
    line_of[chosen] = line
    origin, continued = np.arange(len(sample)), np.zeros(len(sample), dtype=bool)
    several = len(cells.labels.workloads) > 2
    for state in np.unique(begins)[1:] if several else ():
        old, new = by_settings(
            cells, last[(ends < state) & ~continued], first[begins == state], shared
        )
        alike = (generation[old] == generation[new]) | (generation[old] * generation[new] == 0)
        old, new = line_of[old[alike]], line_of[new[alike]]
        origin[new], continued[old] = origin[old], True
    origins, line = np.unique(origin[line], return_inverse=True)
    return line, first[origins]
