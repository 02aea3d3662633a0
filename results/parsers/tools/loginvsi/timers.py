"""Raw timers, with a column for each or as Label and Value rows."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np

from results.parsers.errors import ParseError
from results.parsers.model import Measurement, MetricSpec, ParsedFile, Run, Series
from results.parsers.notices import Doubt, Notice
from results.parsers.tables import Numbers, Row, Table
from results.parsers.tools.loginvsi import catalogue, columns
from results.parsers.tools.loginvsi.catalogue import MILLISECOND
from results.parsers.tools.loginvsi.vsimax import BASELINE_SAMPLES, Estimate, Sample, estimate
from results.parsers.tools.loginvsi.weights import TIMERS, TIMERS_OF_4_0, weights_from

_SESSION = ("user", "username", "session", "sessionid", "sessionname", "account")
_MOST_SESSIONS = 100_000
_IS_AN_ESTIMATE = Notice(
    "unverified",
    "VSImax was estimated from raw timers, by a method that has not been checked against the "
    "Analyzer. Upload the Analyzer's summary for the vendor's own figure.",
)


class _Reading(NamedTuple):
    time: datetime
    sessions: int
    session: str
    timers: dict[str, float]


def is_wide(names: set[str]) -> bool:
    """CPU and IO head the columns of many other tables."""
    return len(names & ({timer.lower() for timer in TIMERS} - {"cpu", "io"})) >= 2


def is_labelled(names: set[str]) -> bool:
    return {"label", "value"} <= names and bool(names & set(columns.SESSIONS))


def has_timer_labels(table: Table) -> bool:
    label = columns.require(table, "label")
    return any(row.cells[label].upper() in TIMERS for row in table.measured_rows())


def read(table: Table) -> ParsedFile:
    weights = weights_from(table.document.answers.get("vsi_weights"))
    readings = sorted(_readings(table), key=lambda reading: reading.time)
    timers = {timer for reading in readings for timer in reading.timers}
    method = "4.0" if timers & set(TIMERS_OF_4_0) else "4.1"
    if missing := [timer for timer in weights if timer not in timers]:
        hint = "set weights for version 4.0's timers" if method == "4.0" else "or weigh it 0"
        raise columns.unknown_layout(table, f"it has no value of {', '.join(missing)} ({hint})")
    start = readings[0].time
    samples = _samples(readings, weights, table)
    first_seen = {r.session: (r.time - start).total_seconds() for r in readings[::-1] if r.session}
    _check_coverage(samples, len(first_seen))
    result = estimate(samples, catalogue.MARGINS_MS[method], first_seen)
    if result.stuck is None:
        table.warn(
            "assumed",
            "No column names the sessions, so stuck ones were not taken off VSImax and it may be "
            "too high. Export the timers with a User column.",
            doubt=Doubt(metrics=(catalogue.ESTIMATES[catalogue.VSIMAX].key,)),
        )
    run = Run(
        "1",
        tuple(_measurements(result, samples)),
        tuple(_series(result, samples, start)),
        facts={"vsi_weights": ", ".join(f"{timer}={w:g}" for timer, w in weights.items())},
        time=start,
        generation=method,
    )
    return ParsedFile("loginvsi", (run,), (_IS_AN_ESTIMATE, *table.notices))


def _readings(table: Table) -> Iterator[_Reading]:
    dates, active = columns.dates(table), columns.require(table, *columns.SESSIONS)
    session, label = columns.find(table, *_SESSION), columns.find(table, "label")
    wide = {t: n for t in TIMERS if (n := columns.find(table, t.lower())) is not None}
    value = None if is_wide(columns.squeezed(table.names)) else columns.require(table, "value")
    numbers = Numbers(table, wide.values() if value is None else [value])
    for row in table.measured_rows():
        time, count = dates.read(row), numbers.read(row, active)
        if time is None or count is None:
            table.leave_out(row)
            continue
        if not 0 <= count.value <= _MOST_SESSIONS:
            raise table.error(row, active, "this is not a number of sessions. Correct it.")
        cells = wide if value is None or label is None else {row.cells[label].upper(): value}
        name = "" if session is None else row.cells[session].lower()
        timers = _timers(row, cells, numbers)
        yield _Reading(time.replace(tzinfo=None), int(count.value), name, timers)


def _timers(row: Row, cells: dict[str, int], numbers: Numbers) -> dict[str, float]:
    read = {timer: numbers.read(row, column) for timer, column in cells.items() if timer in TIMERS}
    return {timer: number.value for timer, number in read.items() if number and number.value >= 0}


def _samples(readings: list[_Reading], weights: dict[str, float], table: Table) -> list[Sample]:
    """A session gives a sample once it has given every weighted timer."""
    samples: list[Sample] = []
    pending: dict[str, dict[str, float]] = defaultdict(dict)
    incomplete = 0
    for reading in readings:
        timers = pending[reading.session]
        weighted = {timer: ms for timer, ms in reading.timers.items() if timer in weights}
        if len(weighted) > 1 or weighted.keys() & timers.keys():
            incomplete += bool(timers)
            timers.clear()
        timers.update(weighted)
        if len(timers) == len(weights):
            response = sum(weights[timer] * timers[timer] for timer in weights)
            second = (reading.time - readings[0].time).total_seconds()
            samples.append(Sample(second, reading.sessions, response, reading.session))
            timers.clear()
    if incomplete := incomplete + sum(map(bool, pending.values())):
        table.warn("cut_short", f"{incomplete} set(s) of timers were incomplete and were left out.")
    return samples


def _check_coverage(samples: list[Sample], named_sessions: int) -> None:
    if len(samples) < BASELINE_SAMPLES:
        raise ParseError(
            f"A Login VSI baseline needs {BASELINE_SAMPLES} complete sets of timers, and this file "
            f"has {len(samples)}. Join the CSV files of all the test's sessions into one."
        )
    peak = max(sample.sessions for sample in samples)
    if 0 < named_sessions < peak / 2:
        raise ParseError(
            f"The timers come from only {named_sessions} of {peak} active sessions, too few for "
            "VSImax. Join the CSV files of all the test's sessions into one."
        )


def _measurements(result: Estimate, samples: list[Sample]) -> Iterator[Measurement]:
    counts = {
        catalogue.VSIMAX: max(0, result.uncorrected - (result.stuck or 0)),
        catalogue.UNCORRECTED: result.uncorrected,
    }
    for metric, count in counts.items():
        yield Measurement(catalogue.ESTIMATES[metric], count, 1, lower_bound=not result.reached)
    if result.stuck is not None:
        yield Measurement(catalogue.ESTIMATES[catalogue.STUCK], result.stuck, 1)
    times = {
        catalogue.BASELINE: result.baseline_ms,
        catalogue.AVERAGE: result.average_ms,
        catalogue.THRESHOLD: result.threshold_ms,
    }
    for metric, ms in times.items():
        yield Measurement(catalogue.ESTIMATES[metric], ms / 1000, MILLISECOND)
    yield Measurement(catalogue.ACTIVE, max(sample.sessions for sample in samples), 1)


def _series(result: Estimate, samples: list[Sample], start: datetime) -> Iterator[Series]:
    seconds = np.array([sample.second for sample in samples])
    values: dict[MetricSpec, list[float]] = {
        catalogue.RESPONSE: [sample.response_ms / 1000 for sample in samples],
        catalogue.INDEX_AVERAGE: [ms / 1000 for ms in result.index_averages_ms],
        catalogue.ACTIVE: [sample.sessions for sample in samples],
    }
    for metric, points in values.items():
        yield Series(metric, seconds, np.array(points, dtype=np.float64), start)
