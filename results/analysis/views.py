"""Several states at once, and devices by workloads with the tools side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from results.analysis.columns import ABSENT, Flags, Ints, finite, group, least, numbered, split
from results.analysis.dataset import Metric, System, Workload
from results.analysis.labels import DETAIL, PRIMARY
from results.analysis.model import Cell, Filter, Interval, LazyRows, Row, Summary
from results.analysis.pairs import Pairs
from results.analysis.rows import build_row
from results.analysis.tables import Deltas, Grid, lay_out


@dataclass(frozen=True, slots=True)
class Share:
    """A state's result as a percentage of the baseline's."""

    cell: Cell
    pct: float | None
    interval_pct: Interval | None
    delta: Row | None  # None for the baseline, and where there is no pair.

    @property
    def text(self) -> str:
        """The change, as on every other page: beside "worse", "91 %" reads as a loss of 91 %."""
        return self.delta.percent_text if self.delta else ""


@dataclass(frozen=True, slots=True)
class StateRow:
    system: System
    load: str
    target: str | None
    workload: Workload | None
    metric: Metric
    display_unit: str
    shares: tuple[Share, ...]  # One for each of the table's states.


@dataclass(frozen=True, slots=True)
class StateTable:
    baseline: str | None
    states: tuple[str, ...]  # In their order, with the baseline.
    rows: Sequence[StateRow]


@dataclass(frozen=True, slots=True)
class TrendPoint:
    state: str
    performance_pct: float | None  # Against the baseline, whose own is 0.
    summary: Summary | None  # Against the baseline.
    step: Summary | None  # Against the state before.


@dataclass(frozen=True, slots=True)
class Trend:
    system: System | None
    load: str
    category: str | None
    kind: str
    label: str
    points: tuple[TrendPoint, ...]
    steepest_state: str | None  # The state whose own step lost the most, if any step is worse.


@dataclass(frozen=True, slots=True)
class DeviceColumn:
    workload: str
    quantity: str  # The label of the first tool's metric.
    tools: tuple[str, ...]  # Names.


@dataclass(frozen=True, slots=True)
class DeviceRow:
    system: System
    load: str
    target: str | None
    cells: tuple[tuple[Row | None, ...], ...]  # By column, then by its tools.


@dataclass(frozen=True, slots=True)
class DeviceTable:
    columns: tuple[DeviceColumn, ...]
    rows: Sequence[DeviceRow]


def state_table(deltas: Deltas, baseline: str | None, where: Filter) -> StateTable:
    cells, labels = deltas.cells, deltas.cells.labels
    wanted = labels.matching(where, cells.columns, ignore=["state"])
    chosen = np.flatnonzero(wanted & ((cells.n > 0) | (cells.failures > 0)))
    column, sample = group(cells["state"][chosen])
    states = tuple(labels.states[state] for state in cells["state"][chosen[sample]])
    laid_out = lay_out(deltas, chosen, column, cells["system"], cells["load"])
    grid = Grid(deltas, *laid_out, range(len(states)))

    def build(line: int) -> StateRow:
        row, first = grid.row(line), grid.cells[line].max()
        return StateRow(
            system=labels.systems[cells["system"][first]],
            load=labels.loads[cells["load"][first]],
            target=row.target,
            workload=row.workload,
            metric=row.metric,
            display_unit=row.display_unit,
            shares=tuple(
                _share(cell, delta, is_baseline=state == baseline)
                for state, cell, delta in zip(states, row.cells, row.deltas, strict=True)
            ),
        )

    return StateTable(baseline, states, LazyRows(len(grid.cells), build))


def _share(cell: Cell, delta: Row | None, *, is_baseline: bool) -> Share:
    if is_baseline:
        return Share(cell, 100.0 if cell.value else None, None, None)
    if delta is None or delta.ratio is None:
        return Share(cell, None, None, delta)
    interval = delta.interval_pct and (100 + delta.interval_pct[0], 100 + delta.interval_pct[1])
    return Share(cell, finite(100 * delta.ratio), interval, delta)


def trends(
    states: Sequence[str], baseline: str | None, totals: Sequence[Summary], steps: Sequence[Summary]
) -> tuple[Trend, ...]:
    """Line up roll-ups against the baseline and against each state's predecessor."""

    def line(summary: Summary) -> tuple[object, ...]:
        return summary.system, summary.load, summary.category, summary.aspect, summary.kind

    total_of = {(line(each), each.state): each for each in totals}
    step_of = {(line(each), each.state): each for each in steps}
    found = []
    for key, first in {line(each): each for each in totals}.items():
        points = []
        for state in states:
            total = total_of.get((key, state))
            pct = 0.0 if state == baseline else total.performance_pct if total else None
            points.append(TrendPoint(state, pct, total, step_of.get((key, state))))
        losses = [point.step for point in points if point.step and point.step.verdict == "worse"]
        steepest = min(losses, key=lambda step: step.performance_pct or 0, default=None)
        what = first.category_text if first.category else first.aspect.capitalize()
        names = [first.system.name if first.system else "", what, first.kind, first.load]
        found.append(
            Trend(
                system=first.system,
                load=first.load,
                category=first.category,
                kind=first.kind,
                label=", ".join(filter(None, names)),
                points=tuple(points),
                steepest_state=steepest.state if steepest else None,
            )
        )
    return tuple(found)


def device_table(pairs: Pairs, where: Filter) -> DeviceTable:
    """Storage results that have a workload: one figure per workload and direction by default."""
    labels = pairs.cells.labels
    chosen = pairs.matching(where) & (pairs["workload"] > 0)
    if where.category is None:
        chosen &= pairs.matching(Filter(category="storage"))
    workload = numbered(each and each.label for each in labels.workloads)[pairs["workload"]]
    if where.role is None and where.metric is None and not where.search:
        chosen &= _leading(pairs, workload)
    rows = np.flatnonzero(chosen)
    slot, slots = group(workload[rows], pairs["quantity"][rows], pairs["tool"][rows])
    columns = split(np.arange(len(slots)), workload[rows[slots]], pairs["quantity"][rows[slots]])
    grid, leads = _device_grid(pairs, rows, slot, len(slots))

    def heading(column: Ints) -> DeviceColumn:
        samples = rows[slots[column]]
        metrics = [labels.metrics[metric] for metric in pairs["metric"][samples]]
        named = labels.workloads[pairs["workload"][samples[0]]]
        tools = tuple(metric.tool_name for metric in metrics)
        return DeviceColumn(named.label if named else "", metrics[0].label, tools)

    def build(line: int) -> DeviceRow:
        lead = leads[line]
        return DeviceRow(
            system=labels.systems[pairs["system"][lead]],
            load=labels.loads[pairs["load"][lead]],
            target=labels.targets[pairs["target"][lead]],
            cells=tuple(
                tuple(
                    None if row == ABSENT else build_row(pairs, row) for row in grid[line, column]
                )
                for column in columns
            ),
        )

    return DeviceTable(tuple(map(heading, columns)), LazyRows(len(grid), build))


def _leading(pairs: Pairs, workload: Ints) -> Flags:
    """Each tool's primary metrics of a workload; failing those its headline ones, then details."""
    preference = (pairs["role"] != PRIMARY) + (pairs["role"] == DETAIL) * 1
    place, places = group(workload, *(pairs[name] for name in ("system", "load", "target", "tool")))
    leading: Flags = preference == least(place, preference, len(places))[place]
    return leading


def _device_grid(pairs: Pairs, rows: Ints, slot: Ints, width: int) -> tuple[Ints, Ints]:
    """Rows that would share a place, such as two generations, get a line each."""
    device = [pairs[name][rows] for name in ("system", "state", "load", "target")]
    place, _ = group(*device, slot)
    order = np.argsort(place, kind="stable")
    turn = np.empty(len(rows), dtype=np.int64)
    turn[order] = np.arange(len(rows)) - place[order].searchsorted(place[order])
    line, lines = group(*device, turn)
    grid = np.full((len(lines), width), ABSENT)
    grid[line, slot] = rows
    return grid, rows[lines]
