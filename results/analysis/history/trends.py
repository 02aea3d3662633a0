"""A line and a band for each group and category."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.special import stdtrit

from results.analysis.columns import Floats, Ints, finite, finite_range
from results.analysis.dataset import System
from results.analysis.history.levels import chained
from results.analysis.history.model import Event, TrendLine
from results.analysis.history.moves import CategoryCourse
from results.analysis.statistics import ALPHA

Group = tuple[str, Mapping[str, str], Ints]  # Its label, attributes and systems.


def lines(
    course: CategoryCourse,
    groups: Sequence[Group],
    systems: Sequence[System],
    baseline: int,
    events: Sequence[Event],
) -> Iterator[TrendLine]:
    category, noise = course.category, course.average.noise
    touching = [
        event
        for event in events
        if any((part.category, part.load) == (category.name, category.load) for part in event.parts)
        or (event.lapse and category.name in event.categories)
    ]
    for label, attributes, everyone in groups:
        rows = everyone[~np.isnan(category.average.logs[everyone]).all(axis=1)]
        if not len(rows):
            continue
        _, host = np.unique(course.average.scopes.host[rows], return_inverse=True)
        by_host, _, _ = chained(category.average.logs[rows], host, int(host.max()) + 1)
        (level,), aligned, _ = chained(by_host, np.zeros(len(by_host), dtype=np.int64), 1)
        count = np.count_nonzero(~np.isnan(by_host), axis=0)
        variance = np.maximum(_scatter(aligned - level, count), noise.variance[rows].mean())
        half = stdtrit(noise.freedom, 1 - ALPHA / 2) * np.sqrt(variance / count.clip(min=1))
        level = level - level[baseline if count[baseline] else np.flatnonzero(count)[0]]
        low, middle, high = 100 * np.expm1([level - half, level, level + half])
        own = tuple(systems[row] for row in rows)
        yield TrendLine(
            category=category.name,
            load=category.load,
            attributes=attributes,
            label=label,
            systems=own,
            performance_pct=tuple(map(finite, middle)),
            band_pct=tuple(map(finite_range, low, high)),
            hosts=tuple(count.tolist()),
            events=tuple(event for event in touching if not set(own).isdisjoint(event.systems)),
        )


def _scatter(offsets: Floats, count: Ints) -> Floats:
    """The variance between hosts in each state, each taken from its own usual place."""
    centred = offsets - np.nanmean(offsets, axis=1, keepdims=True)
    variance: Floats = np.nansum(centred**2, axis=0) / (count - 1).clip(min=1)
    return variance
