"""Users per host, hosts and cost in each state."""

import math
from collections.abc import Callable

from results.analysis.capacity import CapacityRow
from results.analysis.formatting import amount_text, range_text
from results.reports.brief import SECTIONS
from results.reports.building.evidence import (
    Evidence,
    bar_chart,
    hedged,
    left_off,
    value_of,
    worst_few,
)
from results.reports.model import (
    BLANK,
    Block,
    ChartRow,
    Column,
    Entry,
    Interval,
    Item,
    Line,
    Listing,
    Section,
    Table,
)
from results.reports.text import joined, short_name

_MOST_BARS = 12


def extra_hosts(row: CapacityRow) -> Entry:
    """In whole hosts where the users are known. A percentage beside them would not match."""
    if row.extra_hosts is None:
        return _more_hosts_pct(row)
    sign = {"at_least": "≥ ", "at_most": "≤ ", None: ""}[row.bound] + "+" * (row.extra_hosts > 0)
    text = f"{sign}{amount_text(row.extra_hosts)} host{'s' * (abs(row.extra_hosts) != 1)}"
    return hedged(Entry(text, row.extra_hosts, row.verdict or "", bound=row.bound))


def _more_hosts_pct(row: CapacityRow) -> Entry:
    text, interval = row.extra_hosts_pct_text, row.extra_hosts_interval_pct
    figure = (text, row.extra_hosts_pct, row.verdict or "", row.interval_text)
    return hedged(Entry(*figure, interval=interval, bound=row.bound))


def price(row: CapacityRow) -> str:
    if row.hosts is None or row.extra_hosts is None:
        return ""
    return joined(
        f"{row.hosts_text} instead of {row.hosts - row.extra_hosts:,}" * (not row.bound),
        f"extra cost: {row.extra_cost_text}" * (row.extra_cost is not None),
        by="; ",
    )


def place_of(evidence: Evidence, row: CapacityRow) -> str:
    return evidence.place(row.state, row.load, row.system) or short_name(row.state)


def costly_first(evidence: Evidence) -> list[CapacityRow]:
    return sorted((row for row in evidence.capacity.rows if not row.is_baseline), key=_severity)


def _severity(row: CapacityRow) -> tuple[int, float]:
    # A capacity that fell to nothing has no percentage, and is the worst of all.
    is_gone = row.extra_hosts_pct is None and not row.is_baseline
    return row.verdict != "worse", -math.inf if is_gone else -(row.extra_hosts_pct or 0)


def _amount(number: float | None, bound: str | None, between: Interval | None = None) -> Entry:
    return Entry(amount_text(number, bound), number, note=range_text(between), bound=bound)


_COLUMNS: dict[Column, Callable[[CapacityRow], Entry]] = {
    Column("Users per host", "percent"): lambda row: Entry(
        row.capacity_text, row.capacity_pct, row.verdict or "", bound=row.capacity_bound
    ),
    Column("Hosts needed", "percent"): lambda row: (
        _more_hosts_pct(row) if row.hosts is None else BLANK
    ),
    Column("Hosts", "number"): lambda row: _amount(row.hosts, row.hosts_bound, row.hosts_range),
    Column("Extra hosts", "number"): lambda row: _amount(row.extra_hosts, row.bound),
    Column("Extra cost", "number"): lambda row: _amount(
        row.extra_cost, row.bound, row.extra_cost_range
    ),
}


def capacity_section(evidence: Evidence, most: int | None) -> Section | None:
    rows = evidence.capacity.rows
    if not rows:
        return None
    changed = [row for row in rows if not row.is_baseline]
    figure = extra_hosts if all(row.extra_hosts is not None for row in changed) else _more_hosts_pct
    worst = worst_few(changed, _MOST_BARS, _severity)
    bars = [ChartRow("", place_of(evidence, row), (figure(row),)) for row in worst]
    note = joined("Above zero is worse.", left_off(len(bars), len(changed), "row"), by=" ")
    blocks: tuple[Block, ...] = (
        *([bar_chart("Hosts needed for the same users", note, [""], bars)] if bars else ()),
        _table(evidence, worst_few(rows, most or len(rows), _severity), scaled=bool(most)),
        Listing("Assumptions", tuple(Item("", text) for text in evidence.capacity.assumptions)),
    )
    return Section("capacity", SECTIONS["capacity"], "", blocks)


def _table(evidence: Evidence, rows: list[CapacityRow], *, scaled: bool) -> Table:
    """The workbook shows the numbers and not their texts, so it needs the stored unit."""
    known = {
        column: entry
        for column, entry in _COLUMNS.items()
        if any(entry(row).number is not None for row in rows)
    }
    columns = (
        Column("State"),
        Column("Basis"),
        Column("Measured", "number"),
        Column("Unit", "short"),
        *known,
    )

    def heading(row: CapacityRow) -> str:
        workload = row.workload.label if row.workload else ""
        return evidence.shortened(joined(row.system.name, row.load, workload))

    lines = tuple(
        Line.of(
            Entry(short_name(row.state) + " (baseline)" * row.is_baseline),
            Entry(row.basis_text),
            value_of(row.measured),
            Entry(row.display_unit if scaled else row.metric.unit),
            *(entry(row) for entry in known.values()),
            group=heading(row),
        )
        for row in rows
    )
    return Table("", columns, lines, left_off(len(rows), len(evidence.capacity.rows), "row"))
