"""A section for each system: its chart and its consolidated table."""

from collections.abc import Iterator, Sequence

from results.analysis.dataset import System
from results.analysis.formatting import DIRECTION_WORDS, counted
from results.analysis.model import Condition, Filter, Row, SystemTable, TableRow
from results.reports.building.evidence import (
    MOST_PANELS,
    Evidence,
    bar_chart,
    distinct,
    left_off,
    severity,
    value_of,
    worst_few,
)
from results.reports.model import Block, Chart, ChartRow, Column, Entry, Line, Section, Table
from results.reports.text import joined, short_name

MOST_SYSTEMS = 8  # A larger study shows only its worst few.
WORST_SYSTEMS = 5
_LINES_IN_ALL, _LEAST_LINES = 120, 24
_MOST_BARS = 14
_MOST_DELTAS = 12
_MOST_COLUMNS = 9
_STATES_PER_TABLE = 4
_ARROWS = {"higher": "↑", "lower": "↓", "neutral": ""}
TABLE_NOTE = f"↑ {DIRECTION_WORDS['higher']}, ↓ {DIRECTION_WORDS['lower']}, ? inconclusive."


def system_sections(evidence: Evidence) -> Iterator[Section]:
    members = {each for total in evidence.data.totals.values() for each in total.members}
    members -= {each.system for each in evidence.cells}
    systems = shown = tuple(each for each in evidence.data.systems if each not in members)
    if len(systems) > MOST_SYSTEMS:
        worst: dict[System | None, tuple[int, float]] = {}
        for each in sorted(evidence.cells, key=severity):
            worst.setdefault(each.system, severity(each))
        ranked = sorted(systems, key=lambda each: worst.get(each, severity(None)))
        shown = tuple(ranked[:WORST_SYSTEMS])
    for system in shown:
        table = evidence.analysis.system_table(system.key)
        rows = list(table.rows)
        lines = worst_few(rows, max(_LINES_IN_ALL // len(shown), _LEAST_LINES), _row_severity)
        deltas = _worst_deltas(_reported(evidence, table), rows, _MOST_DELTAS)
        note = joined(
            TABLE_NOTE,
            left_off(len(lines), len(rows), "result"),
            left_off(len(deltas), len(_reported(evidence, table)), "comparison"),
            by=" ",
        )
        blocks: list[Block | None] = [system_chart(evidence, table, rows)]
        blocks += [_table(evidence, table, lines, *part, note) for part in _parts(table, deltas)]
        lead = joined(
            left_off(len(shown), len(systems), "system") * (system == shown[0]),
            tally(evidence, system),
            by=" ",
        )
        yield Section("systems", system.name, lead, tuple(filter(None, blocks)))


def tally(evidence: Evidence, system: System) -> str:
    where = Filter(system=system.key)
    found = [evidence.analysis.comparison(None, state, where) for state in evidence.states]
    pairs, single = sum(each.pairs for each in found), sum(each.single_run_pairs for each in found)
    if not pairs:
        return "Nothing on this system has a result on both sides yet."
    counts = {
        verdict: sum(each.counts[verdict] for each in found)
        for verdict in ("worse", "changed", "inconclusive", "unchanged", "better")
    }
    verdicts = joined(*(f"{count:,} {verdict}" for verdict, count in counts.items() if count))
    runs = "single runs" if single == pairs else "partly single runs" if single else "repeated runs"
    return f"{counted(pairs, 'result')} compared, on {runs}: {verdicts}."


def _reported(evidence: Evidence, table: SystemTable) -> list[int]:
    """The places of its comparisons. A history's earlier states are left to the workbook."""
    return [at for at, each in enumerate(table.deltas) if each.state in evidence.states]


def _row_severity(row: TableRow) -> tuple[int, float]:
    return min(map(severity, row.deltas), default=severity(None))


def _has_bar(row: Row | None) -> bool:
    return row is not None and row.change_pct is not None


def _worst_deltas(places: Sequence[int], rows: Sequence[TableRow], most: int) -> list[int]:
    def worst(place: int) -> tuple[int, float]:
        return min(severity(row.deltas[place]) for row in rows)

    return worst_few(places, most, worst)


def row_label(row: TableRow) -> str:
    return joined(row.metric.label, row.workload.label if row.workload else "", row.generation)


def row_group(row: TableRow) -> str:
    return joined(row.metric.tool_name, row.target)


def system_chart(evidence: Evidence, table: SystemTable, rows: Sequence[TableRow]) -> Chart | None:
    compared = [row for row in rows if any(map(_has_bar, row.deltas))]
    compared = [row for row in compared if row.metric.role != "detail"] or compared
    if not compared:
        return None
    filled = [
        at for at in _reported(evidence, table) if any(_has_bar(r.deltas[at]) for r in compared)
    ]
    places = _worst_deltas(filled, compared, MOST_PANELS)
    shown = worst_few(compared, _MOST_BARS, _row_severity)
    tools, targets = (
        len(set(each)) > 1 for each in zip(*((r.metric.tool, r.target) for r in shown), strict=True)
    )
    bars = [
        ChartRow(
            short_name(joined(row.metric.tool_name * tools, row.target if targets else ""), 44),
            short_name(row_label(row), 64),
            tuple(evidence.change(row.deltas[place]) for place in places),
        )
        for row in shown
    ]
    note = joined(
        "The true sign is kept, so a longer time is above zero; the colour gives the verdict.",
        left_off(len(shown), len(compared), "main result"),
        left_off(len(places), len(filled), "comparison"),
        by=" ",
    )
    panels = [evidence.place(table.deltas[at].state, table.deltas[at].load) for at in places]
    return bar_chart("Change in each result", note, panels, bars)


def _parts(table: SystemTable, deltas: list[int]) -> Iterator[tuple[list[Condition], list[int]]]:
    """The conditions and deltas of each table. A wide one is split by load, then by state."""
    conditions = list(table.conditions)
    if len(conditions) + len(table.deltas) <= _MOST_COLUMNS:
        yield conditions, deltas
        return
    for load in distinct(table.deltas[place].load for place in deltas):
        places = [place for place in deltas if table.deltas[place].load == load]
        for start in range(0, len(places), _STATES_PER_TABLE):
            part = places[start : start + _STATES_PER_TABLE]
            yield [Condition(table.baseline or "", load), *(table.deltas[at] for at in part)], part
    paired = {each.load for each in table.deltas}
    alone = [each for each in conditions if each.load not in paired]
    for start in range(0, len(alone), _MOST_COLUMNS):
        yield alone[start : start + _MOST_COLUMNS], []


def _table(
    evidence: Evidence,
    table: SystemTable,
    rows: Sequence[TableRow],
    conditions: list[Condition],
    deltas: list[int],
    note: str,
) -> Table:
    loads = distinct(each.load for each in conditions)
    columns = [Column("Metric"), Column("Unit", "short")]
    for each in conditions:
        label, group = (each.load, each.state) if len(loads) > 1 else (each.state, "Measured")
        columns.append(Column(short_name(label, 36), "number", short_name(group, 36)))
    for each in (table.deltas[place] for place in deltas):
        label, group = (each.load, f"Change, {each.state}")
        if len(loads) == 1:
            label, group = each.state, "Change"
        columns.append(Column(short_name(label, 36), "percent", short_name(group, 44)))
    places = [table.conditions.index(each) for each in conditions]
    lines = tuple(
        Line.of(
            Entry(joined(short_name(row_label(row), 90), _ARROWS[row.metric.better], by="\xa0")),
            Entry(short_name(row.display_unit, 16)),
            *(value_of(row.cells[place]) for place in places),
            *(evidence.change(row.deltas[place]) for place in deltas),
            group=row_group(row),
            strong=row.metric.role == "headline",
        )
        for row in rows
    )
    title = joined("Consolidated results", short_name(loads[0]) * (len(loads) == 1))
    return Table(title, tuple(columns), lines, note)
