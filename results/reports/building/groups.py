"""A fleet by its groups, where a row for each system would not fit."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from results.analysis.formatting import counted, size_text
from results.analysis.group_map import GroupRow
from results.analysis.model import Filter, Summary
from results.reports.building import headlines
from results.reports.building.evidence import (
    MOST_PANELS,
    Evidence,
    bar_chart,
    distinct,
    hedged,
    left_off,
    severity,
    worst_few,
)
from results.reports.building.impact import MOST_ROWS
from results.reports.model import (
    BLANK,
    VERDICT,
    Chart,
    ChartRow,
    Column,
    Entry,
    Item,
    Line,
    Report,
    Section,
    Table,
)
from results.reports.text import joined, short_name

_MOST_PARTS = 3
_Key = tuple[str, str, str]  # The state, the group, and the part of it.


def group_rows(evidence: Evidence) -> Iterator[tuple[str, GroupRow]]:
    """For each state, all systems together and then each group."""
    for state in evidence.states:
        found = evidence.analysis.group_map(evidence.group_by, evidence.data.baseline or "", state)
        yield from ((state, row) for row in found.rows)


def averages_of(evidence: Evidence, state: str, attribute: str | None) -> list[Summary]:
    """Of each category, with the average's own verdict."""
    found = evidence.analysis.rollups(None, state, Filter(attribute=attribute), by=("category",))
    return [each for each in found if each.performance_pct is not None]


def average_entry(each: Summary) -> Entry:
    figures = each.performance_text, each.performance_pct, each.verdict, each.interval_text
    return hedged(Entry(*figures, interval=each.interval_pct))


def area(evidence: Evidence, summary: Summary) -> str:
    load = short_name(summary.load, 30) * (len(evidence.loads) > 1)
    return joined(evidence.subject(summary), load)


def losing_groups(evidence: Evidence) -> list[tuple[GroupRow, Summary]]:
    """The averages that are clearly worse, the worst first. Without groups, those of all."""
    rows = list(group_rows(evidence))
    losses = [
        (row, each)
        for state, row in [it for it in rows if it[1].attribute] or rows
        for each in averages_of(evidence, state, row.attribute)
        if each.verdict == "worse"
    ]
    return sorted(losses, key=lambda loss: loss[1].performance_pct or 0)


def group_item(evidence: Evidence, row: GroupRow, average: Summary) -> Item:
    state = short_name(average.state) * (len(evidence.states) > 1)
    return Item(
        joined(area(evidence, average), short_name(row.label, 36) * bool(row.attribute), state),
        f"Average of {len(row.systems):,} systems" * (len(row.systems) > 1),
        average_entry(average),
    )


def led_by_groups(evidence: Evidence, report: Report) -> Report:
    """Where some systems lose and the rest do not, their group is a better name than a count."""
    worst = min(evidence.impacts("category"), key=severity, default=None)
    if not (report.verdict == "worse" and worst and (losses := losing_groups(evidence))):
        return report
    row, average = losses[0]
    # A large group drags the whole fleet's average down, and is still the cause.
    further = (worst.performance_pct or 0) - (average.performance_pct or 0)
    if not (worst.lead.by_system or (worst.is_average and further > evidence.data.threshold_pct)):
        return report
    if any(claim.by_system for cell in filter(None, row.cells) for claim in cell.claims):
        return report  # It is some of the group's hosts, and not the group.
    size = size_text(average.performance_pct or 0)
    who = f"{short_name(row.label, 30)} ({counted(len(row.systems), 'system')})"
    hosts = headlines.hosts_figures(evidence, 1)
    items = [*hosts, *(group_item(evidence, *loss) for loss in losses[: headlines.MOST_FIGURES])]
    items += headlines.count_figure(evidence)
    return replace(
        report,
        headline=report.headline
        if hosts
        else f"{area(evidence, average)} is {size} worse on {who}",
        figures=tuple(items[: headlines.MOST_FIGURES]),
    )


def group_chart(evidence: Evidence) -> Chart | None:
    """Each group's averages and, under them, the worst losses that those would hide."""
    lines: dict[_Key, dict[str, Entry]] = {}
    for state, row in group_rows(evidence):
        name = f"{short_name(row.label, 36)} ({len(row.systems):,})"
        place = short_name(state) * (len(evidence.states) > 1), name
        own = averages_of(evidence, state, row.attribute)
        lines[*place, ""] = {area(evidence, each): average_entry(each) for each in own}
        for each in filter(None, row.cells if row.attribute else ()):
            if loss := next((it for it in each.parts if it.is_loss and it.label), None):
                part = lines.setdefault((*place, short_name(loss.label, 40)), {})
                part[area(evidence, each)] = evidence.bar(each, loss)
    areas = distinct(name for entries in lines.values() for name in entries)
    if not areas:
        return None
    panels = worst_few(areas, MOST_PANELS, lambda a: _worst(it.get(a) for it in lines.values()))

    def worst(key: _Key) -> tuple[int, float]:
        return _worst(map(lines[key].get, panels))

    groups = worst_few([key for key in lines if not key[2]], MOST_ROWS, worst)
    parts = [key for key in lines if key[2] and (*key[:2], "") in groups and worst(key)[0] < 2]
    shown = {*groups, *worst_few(parts, min(MOST_ROWS - len(groups), _MOST_PARTS), worst)}
    rows = [
        ChartRow(
            state, part or name, tuple(entries.get(p, BLANK) for p in panels), name * bool(part)
        )
        for (state, name, part), entries in lines.items()
        if (state, name, part) in shown
    ]
    note = joined(
        "Change in performance against the baseline; bars to the left are worse. In brackets: "
        "how many systems.",
        left_off(len(groups), sum(not key[2] for key in lines), "group"),
        left_off(len(panels), len(areas), "area"),
        by=" ",
    )
    return bar_chart(f"Impact by {short_name(evidence.group_by or 'area')}", note, panels, rows)


def _worst(entries: Iterable[Entry | None]) -> tuple[int, float]:
    ranks = ((int(each.verdict != "worse"), each.number or 0) for each in entries if each)
    return min(ranks, default=(2, 0.0))


def groups_sheet(evidence: Evidence) -> Section:
    columns = (
        *map(Column, ("Group", "State", "Load", "Category", "Kind")),
        Column("Systems", "number"),
        *(Column(label, "percent") for label in ("Performance", "Interval from", "Interval to")),
        VERDICT,
    )
    lines = tuple(
        Line.of(
            *map(Entry, (row.label, each.state, each.load, each.category_text, each.kind)),
            Entry(counted(len(row.systems), "system"), len(row.systems)),
            Entry(each.performance_text, each.performance_pct, each.verdict),
            *(Entry("", end) for end in each.interval_pct or (None, None)),
            Entry(each.verdict_text, verdict=each.verdict),
        )
        for state, row in group_rows(evidence)
        for each in averages_of(evidence, state, row.attribute)
    )
    return Section("data", "Groups", "", (Table("", columns, lines),))
