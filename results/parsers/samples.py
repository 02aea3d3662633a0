"""Rows of one session or event each, gathered into series."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from results.parsers.model import MetricSpec, Series, Workload

Cell = tuple[MetricSpec, str, Workload | None]


class Samples:
    """The series of one run, all counted from its earliest row.

    A row without a time is placed with the row before it, or else at the start.
    """

    def __init__(self) -> None:
        self._points: dict[Cell, list[tuple[datetime | None, float, str]]] = defaultdict(list)
        self._latest: datetime | None = None
        self._in_utc = False
        self._start: datetime | None = None

    def add(
        self,
        metric: MetricSpec,
        moment: datetime | None,
        value: float,
        target: str = "",
        workload: Workload | None = None,
        event: str = "",
    ) -> None:
        if moment and moment.tzinfo:
            self._in_utc = True
            moment = moment.astimezone(UTC).replace(tzinfo=None)
        if moment:
            self._latest = moment
            self._start = min(moment, self._start or moment)
        self._points[metric, target, workload].append((self._latest, value, event))

    @property
    def time(self) -> datetime | None:
        return self._start.replace(tzinfo=UTC) if self._start and self._in_utc else self._start

    def series(self) -> tuple[Series, ...]:
        return tuple(self._series())

    def _series(self) -> Iterator[Series]:
        start, offset = self._start, 0 if self._in_utc else None
        for (metric, target, workload), points in self._points.items():
            seconds = [(at - start).total_seconds() if at and start else 0.0 for at, *_ in points]
            order = np.argsort(seconds, kind="stable")
            values = np.array([value for _, value, _ in points], dtype=np.float64)
            events = tuple(points[n][2] for n in order) if points[0][2] else ()
            place = start, offset, target, workload
            yield Series(metric, np.array(seconds)[order], values[order], *place, events=events)


def statistics(values: NDArray[np.float64]) -> dict[str, float]:
    """What a run gets from a series, by the ending that each adds to the metric's key."""
    figures = {"": values.mean(), "_p95": np.percentile(values, 95), "_max": values.max()}
    return {suffix: float(value) for suffix, value in figures.items()}


def timeline(
    metric: MetricSpec, points: Sequence[tuple[float, float]], workload: Workload | None
) -> tuple[Series, ...]:
    """A benchmark's interim rows, each its seconds and value. One row alone is no timeline."""
    if len(points) < 2:
        return ()
    seconds, values = np.array(points, dtype=np.float64).T.copy()
    return (Series(metric, seconds, values, workload=workload),)
