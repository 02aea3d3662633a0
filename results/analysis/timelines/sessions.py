"""Login VSI's response time against the number of active sessions."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from results.analysis.columns import Floats
from results.analysis.formatting import NOTHING, value_text
from results.analysis.timelines.logs import Named
from results.analysis.timelines.samples import Line, Samples, line_of


class Mark(NamedTuple):
    value: float
    lower_bound: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Ramp(Named):
    """One test. Times are in seconds, and all but `reported` are Benchsite's estimates."""

    response: Line  # The mean at each number of sessions.
    index_average: Line  # The highest at each, which is what crosses the threshold.
    baseline: Mark | None
    threshold: Mark | None
    vsimax: Mark | None
    stuck: Mark | None
    reported: Mark | None  # The Analyzer's VSImax for the same system and condition.


def ramp(
    named: Named, series: Mapping[str, Floats], marks: Mapping[str, Mark], reported: Mark | None
) -> Ramp:
    """Series and marks are by metric key. The logoffs after the peak are left out."""
    sessions = series["active_sessions"]
    rising = slice(np.flatnonzero(sessions == sessions.max())[-1] + 1)
    counts, place = np.unique(sessions[rising], return_inverse=True)
    means = np.bincount(place, series["vsi_response"][rising]) / np.bincount(place)
    highest = np.full(len(counts), -math.inf)
    np.maximum.at(highest, place, series["vsi_index_average"][rising])
    response, index_average = (
        line_of(Samples(counts, values.astype(np.float64), 1, math.inf), -math.inf, math.inf)
        for values in (means, highest)
    )
    return Ramp(
        log=named.log,
        name=named.name,
        group=named.group,
        response=response,
        index_average=index_average,
        baseline=marks.get("vsi_baseline_estimate"),
        threshold=marks.get("vsi_threshold_estimate"),
        vsimax=marks.get("vsimax_estimate"),
        stuck=marks.get("stuck_sessions_estimate"),
        reported=reported,
    )


def mark_text(mark: Mark | None, unit: str = "") -> str:
    if mark is None:
        return NOTHING
    text = value_text(mark.value, unit, lower_bound=mark.lower_bound)
    return f"{text}, not reached" if mark.lower_bound else text
