"""Tell a table of figures from prose, without knowing its columns."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count, islice, pairwise

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.tables import Row, Table, is_number, missing_status
from results.parsers.tables.durations import is_duration
from results.parsers.tables.finding import as_siblings, candidate_tables
from results.parsers.tables.headings import is_state, role_named
from results.parsers.tables.text import ALIGNED
from results.parsers.tools import results_table

_CANDIDATES = 12
_SAMPLE = 30
_LONGEST_NAME = 120
_CORNERS = re.compile("tests|benchmarks|metrics|results|item|step|job|application|app")


def detect(document: Document) -> bool:
    return not results_table.detect(document) and bool(tables_of(document))


def tables_of(document: Document, header_row: int | None = None) -> list[Table]:
    """The first table of figures, and those on other sheets that have the same header.

    `header_row` is a person's choice of its line, or 0 for none.
    """
    if header_row:
        found = [
            table
            for candidates in candidate_tables(document, _has_columns)
            for table in islice((one for one in candidates if one.line == header_row), 1)
        ]
    else:
        found = [
            Headless(table) if header_row == 0 or _starts_with_data(table) else table
            for candidates in candidate_tables(document, _could_be_header)
            for table in islice(filter(_holds_figures, islice(candidates, _CANDIDATES)), 1)
        ]
    return as_siblings([table for table in found if table.names == found[0].names])


def possible_headers(document: Document, table: Table) -> dict[int, str]:
    """The lines around this table's start, by their numbers."""
    lines: dict[int, str] = {}
    with suppress(ParseError):
        for candidates in candidate_tables(document, _has_columns):
            for one in islice(candidates, 300):
                if one.sheet == table.sheet and one.line <= table.line + _CANDIDATES // 2:
                    lines.setdefault(one.line, " | ".join(filter(None, one.header))[:80])
    return dict(list(lines.items())[-_CANDIDATES:])


class Headless(Table):
    """A table whose first row is data already."""

    def __init__(self, table: Table) -> None:
        super().__init__(table.document, table.line, [])
        self._table, self.notices = table, table.notices
        self.delimiter, self.sheet = table.delimiter, table.sheet

    @property
    def header(self) -> list[str]:
        return [f"Column {number}" for number, _ in enumerate(self._table.header, 1)]

    def records(self) -> Iterator[Row]:
        return chain([Row(self.line, self._table.header)], self._table.records())

    def check_ending(self, table: Table) -> None:
        self._table.check_ending(table)


def _has_columns(names: list[str]) -> bool:
    return len(names) > 1


def _could_be_header(names: list[str]) -> bool:
    named = [name for name in names if name]
    if len(named) < 2 or not all(len(n) <= _LONGEST_NAME and n.isprintable() for n in named):
        return False
    if all(_is_figure(name) or name[:1].isdigit() for name in named):
        return all(map(is_state, named))  # Versions.
    figures = [name for name in named if _is_figure(name) and not name.isdigit()]
    return not figures or (not _is_figure(named[0]) and sum(map(_is_figure, named)) > 1)


def _is_figure(text: str) -> bool:
    return (is_number(text) and not text[-1].isalpha()) or is_duration(text)


def _is_value(text: str, column: int) -> bool:
    """A clock in the first column is when a line of a log was written."""
    return is_number(text) or (column > 0 and is_duration(text))


def _sample(table: Table) -> list[list[str]]:
    try:
        records = islice(table.records(), 10 * _SAMPLE)
        return list(islice((row.cells for row in records if any(row.cells)), _SAMPLE))
    except ParseError:
        return []
    finally:
        table.notices.clear()


def _starts_with_data(table: Table) -> bool:
    """Figures stand over figures. They are headings only where something shows it."""
    rows = [cells for cells in _sample(table) if len(cells) == len(table.names)]
    columns = {n: [cells[n] for cells in rows] for n, _ in enumerate(table.names)}
    figures = [n for n, cells in columns.items() if n and any(map(_is_figure, cells))]
    tops = [table.names[n] for n in figures]
    if not tops or not all(_is_figure(top) or missing_status(top) for top in tops):
        return False
    labels = [table.names[n] for n in columns if n not in figures and any(columns[n])]
    if any(not name or role_named(name) or _CORNERS.fullmatch(name) for name in labels):
        return False
    if all(top.isdecimal() and len(top) < 10 for top in tops):
        return not _is_scale(list(map(int, tops)))
    # 5.15 and 6.1, over values that all have the same number of decimals.
    below = {_decimals(cell) for n in figures for cell in columns[n] if _is_figure(cell)}
    is_unlike = len(rows) > 1 and len(below) == 1 and set(map(_decimals, tops)) != below
    return not (is_unlike and all(map(is_state, tops)))


def _are_headings(table: Table) -> bool:
    """Whether a first row that has nothing but numbers is unlike the rows under it."""
    below = {_decimals(cell) for cells in _sample(table) for cell in cells}
    return len(below) == 1 and set(map(_decimals, table.names)) != below


def _is_scale(numbers: list[int]) -> bool:
    """Years, or a run of numbers such as 1, 2, 4, 8."""
    steps = list(pairwise(numbers))
    if all(1990 <= a < b <= 2100 and b - a <= 6 for a, b in steps):
        return bool(steps)
    return len(steps) > 1 and all(b in (a + 1, 2 * a, 4 * a) for a, b in steps)


def _decimals(text: str) -> int:
    return len(match[0]) - 1 if (match := re.search(r"[.,]\d+$", text)) else 0


def _holds_figures(table: Table) -> bool:
    if not (rows := _sample(table)):
        return False
    rows = [cells for cells in rows if len(cells) - cells.count("") > 1 or len(rows) > 9]
    names = table.names
    whole = [cells for cells in rows if len(cells) == len(names)]
    if len(whole) < max(0.7 * len(rows), 3 if table.delimiter == ALIGNED else 1):
        return False
    if all(name[:1].isdigit() for name in names) and not _are_headings(table):
        return False
    if table.delimiter == ALIGNED and any(_decimals(name) for name in names if _is_figure(name)):
        return role_named(names[0]) == "metric"  # Many a report has lines of such figures.
    figures = [
        index
        for index in range(len(names))
        if 2 * sum(_is_value(cells[index], index) for cells in whole) >= len(whole)
    ]
    # A title or a row of group names leaves columns unnamed, or has the real header under it.
    unnamed = [index for index in figures if index and not names[index]]
    first = whole[0]
    starts_with_figures = any(
        missing_status(first[i]) or role_named(names[i]) == "value" for i in figures
    ) or any(map(_is_value, first, count()))
    return bool(figures) and not unnamed and starts_with_figures
