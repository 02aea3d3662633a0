"""Values typed into a grid, as the results table that stores them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from results.parsers.catalogue import LOOKED_UP, snake_case
from results.parsers.document import Document
from results.parsers.errors import BadRow, NeedsInput, ParseError
from results.parsers.model import MetricSpec
from results.parsers.parser import Tool
from results.parsers.reading import read
from results.parsers.tables import is_number, missing_status

STATE_COLUMNS = 4
_HEADER = ["state", "tool", "workload", "metric", "unit", "better", "value"]
_MOST_OFFERED = 40
_ANVIL_TESTS = ("4M sequential {}", *(f"4k random {{}}, queue depth {n}" for n in (1, 4, 16)))
_WORKLOADS = {
    "anvil": {
        "read": [*_ANVIL_TESTS, "32k random {}", "128k random {}"],
        "write": list(_ANVIL_TESTS),
    }
}


class GridRow(NamedTuple):
    metric: str = ""
    workload: str = ""
    unit: str = ""
    better: str = ""
    values: Sequence[str] = ()  # One for each state column.


class Grid(NamedTuple):
    tool: str
    states: list[str]  # One over each column. A state that has repetitions has several.
    rows: list[GridRow]

    def cells(self) -> list[tuple[str, GridRow]]:
        """Each filled cell's state, and its row with that value alone."""
        return [
            (state, row._replace(values=[value]))
            for row in self.rows
            for state, value in zip(self.states, row.values, strict=False)
            if value
        ]


def grid_in(document: Document) -> Grid | None:
    """The grid that a table was stored from, or could have been."""
    if not document.head.startswith(",".join(_HEADER) + "\n"):
        return None
    try:
        lines = [list(map(str.strip, cells)) for cells in csv.reader(document.lines()) if cells][1:]
    except csv.Error:
        return None
    if any(len(cells) != len(_HEADER) or not cells[0] or not cells[-1] for cells in lines):
        return None
    tools = {cells[1] for cells in lines}
    cells = [(s, GridRow(m, load, unit, b, [v])) for s, _, load, m, unit, b, v in lines]
    return laid_out(tools.pop(), cells) if len(tools) == 1 else None


def laid_out(tool: str, cells: list[tuple[str, GridRow]]) -> Grid | None:
    """Repetitions go side by side if they fit, and else in further rows. None if nothing fits."""
    groups = [list(own) for _, own in groupby(cells, lambda cell: cell[1][:4])]
    widths: Counter[str] = Counter()
    for own in groups:
        widths |= Counter(state for state, _ in own)
    states = list(widths.elements() if widths.total() <= STATE_COLUMNS else widths)
    rows = []
    for own in groups:
        left = {state: [row.values[0] for s, row in own if s == state] for state in states}
        while any(left.values()):
            rows.append(
                own[0][1]._replace(values=[left[s].pop(0) if left[s] else "" for s in states])
            )
    return Grid(tool, states, rows) if len(states) <= STATE_COLUMNS else None


def rows_for(tool: Tool) -> list[GridRow]:
    """A tool's figures in the units that it shows them in."""
    if tool.id not in LOOKED_UP:  # Only its own key and unit make a row the tool's metric.
        return [
            _row(m, "")._replace(
                metric=m.label if snake_case(m.label) == m.key else m.key, better=m.better
            )
            for m in tool.catalogue
            if m.role != "detail"
        ]
    printed = [metric for metric in tool.catalogue if not metric.estimate]
    tests = _WORKLOADS.get(tool.id, {})
    per_test = {
        side: [m for m in printed if m.key.startswith(side) and m.unit != "score"] for side in tests
    }
    overall = [m for m in printed if not any(m in metrics for metrics in per_test.values())]
    if len(overall) > _MOST_OFFERED:
        overall = [metric for metric in overall if metric.role != "detail"][:_MOST_OFFERED]
    return [_row(metric, "") for metric in overall] + [
        _row(metric, workload.format(side))
        for side, workloads in tests.items()
        for workload in workloads
        for metric in per_test[side]
    ]


def results_table(tool: str, states: Sequence[str], rows: Sequence[GridRow]) -> bytes:
    """Raises ParseError, naming the grid's row, unless the table can be read."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_HEADER)
    origins = []
    for number, row in enumerate(rows, 1):
        for state, value in zip(states, row.values, strict=False):
            if value:
                origins.append(f"Row {number} ({row.metric or 'no metric'})")
                _check(origins[-1], state, value)
                names = (state, tool, row.workload, row.metric, row.unit, row.better)
                writer.writerow([*map(_as_text, names), value])
    if not origins:
        raise ParseError("Type at least one value.")
    data = text.getvalue().encode("utf-8-sig")
    try:
        read(Document.from_bytes(data))
    except NeedsInput:
        pass  # Asked once it is stored.
    except BadRow as error:
        raise ParseError(f"{origins[error.line - 2]}: {error.cause}") from None
    return data


def _row(metric: MetricSpec, workload: str) -> GridRow:
    shown = {"B/s": "MB/s", "s": "ms" if re.search("latency|access", metric.key) else "s"}
    return GridRow(metric.label, workload, shown.get(metric.unit, metric.unit))


def _check(origin: str, state: str, value: str) -> None:
    if not state:
        raise ParseError(f"{origin}: name the state above the column that holds {value[:40]}.")
    if not is_number(value) and not missing_status(value):
        raise ParseError(f"{origin}: '{value[:40]}' is not a number. Correct or clear it.")


def _as_text(name: str) -> str:
    """A spreadsheet takes no cell with a leading blank for a formula, and the reader drops it."""
    return f" {name}" if name.startswith(("=", "+", "-", "@")) else name
