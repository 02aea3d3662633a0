"""What DiskSpd's text and XML reports have in common."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from results.parsers.metrics import measurements
from results.parsers.model import Measurement, Run, Series, Workload
from results.parsers.notices import Notices
from results.parsers.parameters import Value, together
from results.parsers.printed import Printed
from results.parsers.repetitions import distinct
from results.parsers.storage_metrics import LATENCIES, RATES, cpu_utilization, storage_metrics
from results.parsers.texts import listed, stated, time_in

DIRECTIONS = ("total", "read", "write")
CATALOGUE = {
    **storage_metrics("diskspd", DIRECTIONS, (*RATES, *LATENCIES, "iops_stddev")),
    "cpu_utilization": cpu_utilization("diskspd", "CPU use of the machine"),
}
OLD_LOOP, NEW_LOOP = "before 2.2", "2.2+"


@dataclass
class Target:
    path: str
    settings: Workload = field(default_factory=Workload)
    own_threads: bool = False  # Otherwise every thread drives every target.


@dataclass
class Timespan:
    targets: list[Target] = field(default_factory=list)
    threads: int | None = None
    requests: int = 0  # -O: per thread, over all its targets.
    values: dict[str, Printed] = field(default_factory=dict)
    series: list[Series] = field(default_factory=list)
    measured: Workload = field(default_factory=Workload)  # What the totals alone prove.
    longest: float = math.inf  # The latency beyond which the figures are unsound.

    @property
    def path(self) -> str:
        return ", ".join(target.path for target in self.targets)

    @property
    def workload(self) -> Workload:
        agreed: dict[str, Any] = {}
        parameters: dict[str, Value] = {"targets": len(self.targets)} if self.targets[1:] else {}
        for name in ("block_size", "pattern", "write_pct", "queue_depth", "cached"):
            values = [getattr(target.settings, name) for target in self.targets] or [None]
            if len(set(values)) > 1:
                parameters[f"{name}_by_target"] = "/".join(map(str, values))
            else:
                agreed[name] = getattr(self.measured, name) if values[0] is None else values[0]
        if agreed.get("queue_depth") and not any(target.own_threads for target in self.targets):
            agreed["queue_depth"] *= len(self.targets)
        if self.requests:
            agreed["queue_depth"] = self.requests
        parameters |= together([target.settings.parameters for target in self.targets])
        complete = self.targets and all(target.settings.options_of for target in self.targets)
        options_of = "diskspd" if complete else ""
        return Workload(
            **agreed, threads=self.threads, parameters=parameters, options_of=options_of
        )


@dataclass
class Report:
    """One invocation."""

    timespans: list[Timespan] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    time: datetime | None = None
    generation: str = ""


def utc_time(text: str) -> datetime | None:
    time = time_in(text.strip()[:-4], "%Y/%m/%d %H:%M:%S")
    return time.replace(tzinfo=UTC) if time else None


def to_runs(reports: list[Report], notices: Notices) -> tuple[Run, ...]:
    """A report is a run, but a timespan that repeats an earlier one is a further run."""
    runs = []
    for number, report in enumerate(reports, 1):
        seen: Counter[tuple[Workload, str]] = Counter()
        rounds = defaultdict(list)
        for timespan in report.timespans:
            _drop_impossible(timespan, notices)
            if any(key.endswith("_iops") for key in timespan.values):
                seen[timespan.workload, timespan.path] += 1
                rounds[seen[timespan.workload, timespan.path]].append(timespan)
        for place, timespans in rounds.items():
            runs.append(_run(report, timespans, f"{number}.{place}".removesuffix(".1")))
    return tuple(runs)


def _drop_impossible(timespan: Timespan, notices: Notices) -> None:
    latencies = [key for key in timespan.values if "latency" in key]
    if any(timespan.values[key].value > timespan.longest for key in latencies):
        timespan.values = {key: one for key, one in timespan.values.items() if key not in latencies}
        notices.add(
            "left_out",
            "The report states an impossible latency, so its latencies are left out. Without a "
            "warm-up, DiskSpd for Linux times its first I/Os from boot: use -W1 or more.",
        )


def _run(report: Report, timespans: list[Timespan], key: str) -> Run:
    workloads = distinct([timespan.workload for timespan in timespans], [""] * len(timespans))
    found: list[Measurement] = []
    series: list[Series] = []
    for timespan, workload in zip(timespans, workloads, strict=True):
        found += measurements(CATALOGUE, _measured(timespan.values), workload)
        series += [replace(one, workload=workload) for one in timespan.series]
    facts = stated(report.facts | {"path": listed(timespan.path for timespan in timespans)})
    # The I/O loop of 2.2 changed results only above queue depth 1.
    generation = "" if all(one.queue_depth == 1 for one in workloads) else report.generation
    return Run(key, tuple(found), tuple(series), facts, report.time, generation)


def _measured(values: dict[str, Printed]) -> dict[str, Printed]:
    """An unused direction, and a latency too small to print, are shown as zeros."""
    return {
        key: number
        for key, number in values.items()
        if key == "cpu_utilization"
        or (f"{key.partition('_')[0]}_iops" in values and (number.value or "latency" not in key))
    }
