"""Everything, for the workbook: numbers in their stored units and at full precision."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from results.analysis.formatting import DIRECTION_WORDS
from results.analysis.model import Cell, Row, Summary, SystemTable, TableRow
from results.reports.building.evidence import Evidence, value_of
from results.reports.building.systems import row_group, row_label, system_chart, tally
from results.reports.model import BLANK, VERDICT, Column, Entry, Line, Section, Table
from results.reports.text import joined

_RUNS_PER_LINE = 100
_PIECE = 1000
_PLACE = ("Host", "Guest", "State", "Load", "Tool", "Target")
_METRIC = ("Workload", "Metric", "Unit")
_JUDGED = (
    Column("Interval from", "percent"),
    Column("Interval to", "percent"),
    VERDICT,
    Column("Evidence", "short"),
)


class Sheets:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.text = cache(lambda text: Entry(text or ""))  # Labels repeat on every line.
        runs = Counter((r.system, r.state, r.load, r.tool) for r in evidence.data.runs.values())
        self.most_runs = min(max(runs.values(), default=1), _RUNS_PER_LINE)

    def build(self, progress: Callable[[float], None]) -> Iterator[Section]:
        """The plain tables come first, and in pieces, so that they are never all in memory."""
        evidence, systems = self.evidence, self.evidence.data.systems
        yield _piece("Averages", self.averages())
        compared = [evidence.analysis.comparison(None, state).rows for state in evidence.states]
        pieces = [(rows, at) for rows in compared for at in range(0, len(rows), _PIECE)]
        for done, (rows, at) in enumerate(pieces):
            progress(0.4 * done / len(pieces))
            yield _piece("Comparison", self.pairs(rows[at : at + _PIECE]))
        for done, system in enumerate(systems):
            progress(0.4 + 0.6 * done / len(systems))
            table = evidence.analysis.system_table(system.key)
            lines = list(table.rows)
            yield _piece("Values", self.value_table(table, lines))
            if "systems" in evidence.brief.sections:
                blocks = (system_chart(evidence, table, lines), self.consolidated(table, lines))
                lead = tally(evidence, system)
                yield Section("systems", system.name, lead, tuple(filter(None, blocks)))

    def value_table(self, table: SystemTable, rows: Sequence[TableRow]) -> Table:
        runs = (Column(f"Run {number}", "number") for number in range(1, self.most_runs + 1))
        columns = (*map(Column, (*_PLACE, *_METRIC)), Column("Value", "number"), *runs)
        return Table("", columns, tuple(self.values(table, rows)))

    def place(self, judged: Summary | Row, tool: str | None) -> Iterator[Entry]:
        assert judged.system
        system = judged.system
        labels = (system.host, system.guest, judged.state, judged.load, tool, judged.target)
        return map(self.text, labels)

    def judged(self, judged: Summary | Row) -> Iterator[Entry]:
        for end in judged.interval_pct or (None, None):
            yield Entry("", end)
        yield Entry(judged.verdict_text, verdict=judged.verdict)
        yield self.text(judged.evidence_text)

    def averages(self) -> Table:
        columns = (
            *map(Column, (*_PLACE, "Category", "Kind")),
            Column("Pairs", "number"),
            Column("Performance", "percent"),
            *_JUDGED,
        )
        lines = tuple(
            Line.of(
                *self.place(each, each.tool_name),
                self.text(each.category_text),
                self.text(each.kind),
                Entry("", each.pairs),
                Entry(each.performance_text, each.performance_pct, each.verdict),
                *self.judged(each),
            )
            for state in self.evidence.states
            for each in self.evidence.analysis.summaries(None, state)
        )
        return Table("", columns, lines)

    def pairs(self, rows: Sequence[Row]) -> Table:
        numbers = ("Before", "Runs before", "After", "Runs after")
        columns = (
            *map(Column, (*_PLACE, *_METRIC, "Direction")),
            *(Column(label, "number") for label in numbers),
            Column("Change", "percent"),
            *_JUDGED,
            Column("Notes"),
        )
        lines = tuple(
            Line.of(
                *self.place(row, row.metric.tool_name),
                *self.metric(row),
                self.text(row.direction_text),
                *_value_and_runs(row.baseline),
                *_value_and_runs(row.candidate),
                self.evidence.change(row),
                *self.judged(row),
                self.text(" ".join(row.notes)),
            )
            for row in rows
        )
        return Table("", columns, lines)

    def metric(self, row: Row | TableRow, generation: str = "") -> Iterator[Entry]:
        workload = row.workload.label if row.workload else ""
        return map(self.text, (workload, joined(row.metric.label, generation), row.metric.unit))

    def values(self, table: SystemTable, rows: Sequence[TableRow]) -> Iterator[Line]:
        system = table.system
        for row in rows:
            for condition, cell in zip(table.conditions, row.cells, strict=True):
                if cell.status == "missing":
                    continue
                where = (system.host, system.guest, condition.state, condition.load)
                labels = (
                    *map(self.text, (*where, row.metric.tool_name, row.target)),
                    *self.metric(row, row.generation),
                )
                each = zip(cell.value_texts, cell.values, cell.value_bounds, strict=True)
                runs = [Entry(text, value, bound="above" * low) for text, value, low in each]
                for start in range(0, len(runs) or 1, self.most_runs):
                    value = BLANK if start else value_of(cell)
                    yield Line.of(*labels, value, *runs[start : start + self.most_runs])

    def consolidated(self, table: SystemTable, rows: Sequence[TableRow]) -> Table:
        columns = [Column("Metric"), Column("Unit", "short"), Column("Direction", "short")]
        columns += [Column(each.label, "number") for each in table.conditions]
        for each in table.deltas:
            columns += [Column(each.label, "percent", "Change"), VERDICT]
        lines = tuple(
            Line.of(
                *map(self.text, (row_label(row), row.metric.unit)),
                self.text(DIRECTION_WORDS[row.metric.better]),
                *map(value_of, row.cells),
                *(entry for delta in row.deltas for entry in self.delta(delta)),
                group=row_group(row),
                strong=row.metric.role == "headline",
            )
            for row in rows
        )
        return Table("Consolidated results", tuple(columns), lines)

    def delta(self, row: Row | None) -> tuple[Entry, Entry]:
        verdict = Entry(row.verdict_text, verdict=row.verdict) if row else BLANK
        return self.evidence.change(row), verdict


def _piece(title: str, table: Table) -> Section:
    return Section("data", title, "", (table,))


def _value_and_runs(cell: Cell | None) -> tuple[Entry, Entry]:
    return (value_of(cell), Entry("", cell.n)) if cell else (BLANK, BLANK)
