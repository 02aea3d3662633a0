"""The section on totals: each member's share."""

from itertools import islice

from results.analysis.combining.shares import ShareRow, ShareTable, share_tables
from results.reports.building.evidence import Evidence
from results.reports.model import BLANK, Column, Entry, Line, Section, Table
from results.reports.text import joined, short_name, short_text

_MOST_TABLES, _MOST_STATES = 6, 2
_LEAD = (
    "These systems ran at the same time, so their rates are added up. "
    "Only rounds in which every member ran are counted."
)


def totals_section(evidence: Evidence, most: int | None) -> Section | None:
    data = evidence.data
    states = [*filter(None, [data.baseline]), *evidence.states[-_MOST_STATES if most else 0 :]]
    found = list(islice(share_tables(data, states), _MOST_TABLES + 1 if most else None))
    shown = found[:_MOST_TABLES] if most else found
    lead = _LEAD + " The workbook has every test." * (len(shown) < len(found))
    tables = tuple(_table(evidence, each, most) for each in shown)
    return Section("totals", "Totals", lead, tables) if tables else None


def _table(evidence: Evidence, table: ShareTable, most: int | None) -> Table:
    compares = len(table.states) > 1
    columns = [Column("Member")]
    evenness = [Entry("Slowest against fastest")]
    for state, text, pct in zip(
        table.states, table.evenness_texts, table.evenness_pct, strict=True
    ):
        name = short_name(state)
        columns += [Column(f"{name}, {table.unit}", "number"), Column("Share, %", "number")]
        evenness += [BLANK, Entry(text, pct)]

    def line(name: str, row: ShareRow) -> Line:
        entries = [Entry(short_name(name))]
        for (text, share), value, pct in zip(row.cells, row.values, row.shares_pct, strict=True):
            entries += [Entry(text, value and value / table.factor), Entry(share, pct)]
        return Line.of(*entries, *[Entry(row.change_text, row.change_pct)] * compares)

    lines = (
        line(f"Total of {table.system.members}", table.total),
        *(line(row.name, row) for row in table.rows[:most]),
        Line.of(*evenness, *[BLANK] * compares),
    )
    hidden = table.system.members - len(table.rows[:most])
    notes = [*table.gaps, *[f"Members in the total but not listed: {hidden:,}."] * bool(hidden)]
    title = joined(table.system.host, table.title, table.load * (len(evidence.loads) > 1))
    columns += [Column("Change", "percent")] * compares
    return Table(short_text(title, 160), tuple(columns), lines, " ".join(notes))
