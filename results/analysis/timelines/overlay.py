"""Several runs' series of one metric on one time axis."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from results.analysis.formatting import counted, listed
from results.analysis.model import AnalysisError
from results.analysis.timelines.logs import Log, Named
from results.analysis.timelines.samples import (
    DAY,
    HOUR,
    MINUTE,
    MOST_POINTS,
    Line,
    Samples,
    hourly,
    line_of,
    moving_average,
)

AXES = {"elapsed": "Time since the start", "day": "Time of day", "date": "Date and time"}
SHOWS = {
    "raw": "Raw samples",
    "average": "Moving average",
    "hourly_mean": "Hourly mean",
    "hourly_max": "Hourly maximum",
}
WIDTHS = (1, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY)
EPOCH = datetime(1970, 1, 1)
_FARTHEST = 1e11  # Seconds; dates still have four-digit years.


@dataclass(frozen=True, slots=True, kw_only=True)
class View:
    """The range is in seconds: since the start, since midnight, or on the clock since 1970."""

    axis: str = "elapsed"
    show: str = "raw"
    width: float | None = None  # Of the moving average; by default it suits the longest log.
    start: float | None = None
    end: float | None = None

    def __post_init__(self) -> None:
        for name, given, known in (("axis", self.axis, AXES), ("show", self.show, SHOWS)):
            if given not in known:
                raise AnalysisError(f"Set '{name}' to one of: {', '.join(known)}.")
        if self.width is not None and not 0.001 <= self.width <= _FARTHEST:
            raise AnalysisError("Give the moving average a width of 0.001 seconds or more.")
        if not all(abs(end or 0) <= _FARTHEST for end in (self.start, self.end)):
            raise AnalysisError("The range lies too far out. Give its start and end in seconds.")
        if self.range[0] >= self.range[1]:
            raise AnalysisError("The range must end after it starts.")

    @property
    def range(self) -> tuple[float, float]:
        start = -math.inf if self.start is None else self.start
        return start, math.inf if self.end is None else self.end


@dataclass(frozen=True, slots=True, kw_only=True)
class Trace(Named):
    """Its figures are of the raw samples in the range, whatever is drawn."""

    line: Line
    span: tuple[float, float]  # Its first and last sample, on the view's axis.
    is_snapshot: bool
    samples: int
    mean: float | None
    p95: float | None
    maximum: float | None


@dataclass(frozen=True, slots=True)
class Overlay:
    view: View  # With its width settled.
    traces: tuple[Trace, ...]
    extent: tuple[float, float]  # Of all the samples, on the view's axis.
    notes: tuple[str, ...]


def overlay(logs: Sequence[tuple[Named, Samples]], view: View, most: int = MOST_POINTS) -> Overlay:
    timed = [each for each in logs if view.axis == "elapsed" or each[0].log.start]
    offsets = [o for named, _ in timed if (o := named.log.utc_offset_minutes) is not None]
    zone = offsets[0] if offsets else None
    placed = [(named, _placed(samples, named.log, view.axis, zone)) for named, samples in timed]
    spans = [(float(samples.x[0]), float(samples.x[-1])) for _, samples in placed] or [(0.0, 0.0)]
    if view.width is None:
        longest = max(end - start for start, end in spans)
        step = max((samples.step for _, samples in placed), default=0)
        wide_enough = (width for width in WIDTHS if width >= max(longest / 400, 4 * step))
        view = replace(view, width=next(wide_enough, DAY))
    return Overlay(
        view,
        tuple(_trace(named, samples, view, most) for named, samples in placed),
        (min(start for start, _ in spans), max(end for _, end in spans)),
        tuple(_notes(logs, view.axis, offsets)),
    )


def _placed(samples: Samples, log: Log, axis: str, zone: int | None) -> Samples:
    if axis == "elapsed" or log.start is None:
        return samples
    start = (log.start - EPOCH) / timedelta(seconds=1) - samples.lead
    if axis == "date":
        if zone is not None and log.utc_offset_minutes is not None:
            start += (zone - log.utc_offset_minutes) * MINUTE
        return replace(samples, x=samples.x + start)
    x = (samples.x + start % DAY) % DAY
    order = np.argsort(x, kind="stable")
    return replace(samples, x=x[order], values=samples.values[order])


def _trace(named: Named, samples: Samples, view: View, most: int) -> Trace:
    drawn, within = samples, samples.between(*view.range)
    if view.show == "average":
        drawn = moving_average(samples, view.width or 1, *view.range)
    elif view.show != "raw":
        drawn = hourly(samples, "max" if view.show == "hourly_max" else "mean")
    return Trace(
        log=named.log,
        name=named.name,
        group=named.group,
        line=line_of(drawn, *view.range, most),
        span=(float(samples.x[0]), float(samples.x[-1])),
        is_snapshot=samples.is_snapshot,
        samples=len(within.values),
        mean=within.statistic("mean"),
        p95=within.statistic("p95"),
        maximum=within.statistic("max"),
    )


def _notes(logs: Sequence[tuple[Named, Samples]], axis: str, offsets: list[int]) -> Iterator[str]:
    if axis != "elapsed" and (names := [named.name for named, _ in logs if not named.log.start]):
        yield (
            f"{listed(names)}: the file has no clock time, so it is not drawn. "
            "Choose the time since the start."
        )
    if names := [named.name for named, samples in logs if samples.is_snapshot]:
        yield f"{listed(names)}: all samples have the same time, so there is no course to draw."
    if names := [named.name for named, samples in logs if samples.reordered]:
        yield (
            f"{listed(names)}: the time stamps run backwards in places, as when a clock is set "
            "back. Each sample is drawn at its own stamp."
        )
    if axis != "elapsed" and len(set(offsets)) > 1:
        zones = f"The logs were kept in {counted(len(set(offsets)), 'time zone')}."
        if axis == "day":
            yield f"{zones} Each is shown by its own clock."
        else:
            yield f"{zones} All are shown in the first one's, UTC{offsets[0] / 60:+g}."
