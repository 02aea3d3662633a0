"""Figures that belong side by side: a workload's latency percentiles, and a logon's phases."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from results.analysis.dataset import Dataset, Metric, System
from results.analysis.model import Cell, Row, SystemTable, TableRow
from results.analysis.study import Analysis

LOGON = "logon_time"
# In the order in which they happen. Other phases overlap these, so they cannot be stacked.
PHASES = {
    "connection_time": "Connection",
    "profile_load_time": "Profile",
    "group_policy_time": "Group Policy",
    "desktop_load_time": "Desktop",
    "logon_other_time": "Other",
}
_PERCENTILE = re.compile(r"(?:(.+)_)?latency_p(\d\d?)(?:_(\d{1,4}))?")


@dataclass(frozen=True, slots=True)
class Part:
    """One metric in each of a profile's states."""

    metric: Metric
    display_unit: str
    cells: tuple[Cell, ...]
    deltas: tuple[Row | None, ...]  # Against the baseline.

    @property
    def columns(self) -> list[tuple[Cell, Row | None]]:
        return list(zip(self.cells, self.deltas, strict=True))

    @property
    def percentile(self) -> float | None:
        match = _PERCENTILE.fullmatch(self.metric.key)
        return float(f"{match[2]}.{match[3] or 0}") if match else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """The values are those of the system's table."""

    system: System
    load: str
    target: str | None
    workload: str | None
    direction: str | None
    states: tuple[str, ...]
    parts: tuple[Part, ...]

    @property
    def metric(self) -> Metric:
        return self.parts[0].metric

    @property
    def place(self) -> list[str]:
        return list(filter(None, [self.system.name, self.load, self.metric.tool_name, self.target]))

    @property
    def place_text(self) -> str:
        return " · ".join(self.place)


def latency_profiles(dataset: Dataset) -> list[Profile]:
    """One for each workload and direction that has two percentiles or more."""
    found = _profiles(dataset, lambda metric: bool(_PERCENTILE.fullmatch(metric.key)))
    return [
        replace(each, parts=tuple(sorted(each.parts, key=lambda part: part.percentile or 0)))
        for each in found
        if len(each.parts) > 1
    ]


def logon_profiles(dataset: Dataset) -> list[Profile]:
    """The phases in order, then the total, which is measured and need not be their sum."""
    order = [*PHASES, LOGON]
    found = _profiles(dataset, lambda metric: metric.key in order and metric.unit == "s")
    return [
        replace(each, parts=tuple(sorted(each.parts, key=lambda p: order.index(p.metric.key))))
        for each in found
        if any(part.metric.key in PHASES for part in each.parts)
    ]


def tables_of(dataset: Dataset, wanted: Callable[[Metric], bool]) -> Iterator[SystemTable]:
    """Each system's table, narrowed to the wanted metrics."""
    ids = [metric.id for metric in dataset.metrics.values() if wanted(metric)]
    kept = np.isin(dataset.values.metric, ids)
    values = dataset.values.take(kept)
    analysis = Analysis(replace(dataset, values=values))
    measured = {dataset.runs[run].system for run in dataset.runs.keys() & values.run.tolist()}
    for system in dataset.systems:
        if system in measured:
            yield analysis.system_table(system.key)


def _profiles(dataset: Dataset, wanted: Callable[[Metric], bool]) -> Iterator[Profile]:
    for table in tables_of(dataset, wanted):
        families: dict[Hashable, list[TableRow]] = defaultdict(list)
        for row in table.rows:
            metric = row.metric
            settings = (row.target, row.workload, row.generation, _direction(metric))
            families[metric.tool, metric.unit, *settings].append(row)
        for load in dict.fromkeys(condition.load for condition in table.conditions):
            yield from filter(None, (_profile(table, rows, load) for rows in families.values()))


def _profile(table: SystemTable, rows: list[TableRow], load: str) -> Profile | None:
    columns = {
        place: condition
        for place, condition in enumerate(table.conditions)
        if condition.load == load and any(row.cells[place].n for row in rows)
    }
    parts = tuple(
        Part(
            row.metric,
            row.display_unit,
            tuple(row.cells[place] for place in columns),
            tuple(map(dict(zip(table.deltas, row.deltas, strict=True)).get, columns.values())),
        )
        for row in rows
        if any(row.cells[place].n for place in columns)
    )
    if not parts:
        return None
    return Profile(
        system=table.system,
        load=load,
        target=rows[0].target,
        workload=rows[0].workload.label if rows[0].workload else None,
        direction=_direction(rows[0].metric),
        states=tuple(condition.state for condition in columns.values()),
        parts=parts,
    )


def _direction(metric: Metric) -> str | None:
    match = _PERCENTILE.fullmatch(metric.key)
    return match[1] if match else None
