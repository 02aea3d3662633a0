"""Read a table by its mapping."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from results.parsers import units
from results.parsers.document import Document
from results.parsers.errors import NeedsInput, ParseError, Question
from results.parsers.model import Labels, ParsedFile, Run, Series
from results.parsers.printed import printed
from results.parsers.tables import Numbers, Row, Table, fold, is_number
from results.parsers.tables.dates import is_moment
from results.parsers.tables.evident_tools import typed_file
from results.parsers.tables.fields import FIELDS, PLACE, Texts
from results.parsers.tables.headings import SETTING, role_named
from results.parsers.tables.parts import check_repeated, in_part
from results.parsers.tables.timeline import Stamps, Timeline, sample
from results.parsers.tables.typed import Subject, TypedValues, run_key
from results.parsers.tables.workloads import workload_text
from results.parsers.tools.mapped_table.mapping import TableMapping
from results.parsers.tools.mapped_table.shape import tables_of

ID = "mapped_table"
_UNIX_TIMES = 1e8
_WORKLOAD = FIELDS.index("workload")


def parse(document: Document) -> ParsedFile:
    if not document.answers.get("mapping"):
        text = "This table is not a known tool's. Say what its columns mean."
        raise NeedsInput(Question("mapping", text))
    mapping = TableMapping.from_json(document.answers["mapping"])
    tables = tables_of(document, mapping.header_row)
    if not tables:
        text = f"Row {mapping.header_row} cannot be the table's header. Choose another."
        raise NeedsInput(Question("mapping", text))
    if len(mapping.columns) != len(tables[0].header):
        text = (
            f"The mapping has {len(mapping.columns)} columns but the table has "
            f"{len(tables[0].header)}. Say again what its columns mean."
        )
        raise NeedsInput(Question("mapping", text))
    series: list[Run] = []

    def fill(values: TypedValues) -> None:
        series.clear()
        for number, table in enumerate(tables, 1):
            if mapping.layout == "series":
                if number > 1:
                    check_repeated(table, tables[0].sheet, ())
                series.extend(_series_runs(table, mapping, values, number))
            else:
                _add_values(table, mapping, values)

    parsed = typed_file(ID, tables, fill)
    return replace(parsed, runs=(*series, *parsed.runs))


def metric_names(document: Document, mapping: TableMapping) -> set[str]:
    """What the table's column of metrics names, folded. Nothing if the headings name them."""
    return {
        fold(row.cells[column])
        for column in mapping.positions("metric")
        for table in tables_of(document, mapping.header_row)
        for row in table.measured_rows(asking=False)
    }


class _Labeller:
    """The labels of one value column's cells."""

    def __init__(self, table: Table, mapping: TableMapping, column: int) -> None:
        self.column = column
        own = mapping.columns[column].labels
        heading = {} if mapping.positions("metric") else {"metric": table.header[column]}
        fixed = {**heading, **mapping.constants, **own}
        self._fixed = [fixed.get(name) for name in FIELDS]
        self._from_row = [
            (index, position)
            for index, name in enumerate(FIELDS)
            for position in mapping.positions(name)
            if name not in own
        ]
        self._table = table
        # A lone column of workloads is taken as typed, unless its heading names a setting.
        tests = [] if "workload" in own else mapping.positions("workload")
        is_plain = len(tests) == 1 and role_named(table.names[tests[0]]) != SETTING
        self._settings = [] if is_plain else tests
        # Beside columns that name guests, one that names none is the host itself.
        if any("guest" in one.labels for one in mapping.columns):
            self._fixed[1] = self._fixed[1] or ""

    def texts(self, row: Row) -> tuple[Texts, Texts]:
        texts = self._fixed.copy()
        for index, position in self._from_row:
            texts[index] = row.cells[position] or texts[index] or ""
        if self._settings:
            texts[_WORKLOAD] = workload_text(self._table, row, self._settings)
        return tuple(texts[: len(PLACE)]), tuple(texts[len(PLACE) :])


def _add_values(table: Table, mapping: TableMapping, values: TypedValues) -> None:
    columns = mapping.positions("value")
    numbers = Numbers(table, columns)
    labellers = [_Labeller(table, mapping, column) for column in columns]
    for row in table.measured_rows():
        for labeller in labellers:
            values.add(table, numbers, row, labeller.column, *labeller.texts(row))


def _series_runs(table: Table, mapping: TableMapping, values: TypedValues, sheet: int) -> list[Run]:
    columns, (time,) = mapping.positions("value"), mapping.positions("time")
    numbers, stamps = Numbers(table, columns), Stamps(table, time)
    labellers = [_Labeller(table, mapping, column) for column in columns]
    subjects: dict[str, Subject] = {}
    points: dict[tuple[Labels, str, int], tuple[array[int], array[float]]] = {}
    for index, row in enumerate(table.measured_rows()):
        table.document.limits.check_points((index + 1) * len(columns))
        stamps.add(row)
        for labeller in labellers:
            value = numbers.value(row, labeller.column)
            if value.lower_bound:
                raise table.error(row, labeller.column, "a series takes exact values, not bounds.")
            if not value.plain:
                continue
            place, about = labeller.texts(row)
            if table.has_siblings:
                place, about = in_part(table, place, about)
            try:
                labels, subject = values.labels(place), values.subject(about, value.suffix)
            except ValueError as error:
                raise table.error(row, labeller.column, str(error)) from None
            subjects[subject.cell] = subject
            key = (labels, subject.cell, labeller.column)
            rows, figures = points.setdefault(key, (array("q"), array("d")))
            rows.append(index)
            figures.append(printed(value.plain, subject.scale).value)
    line = _elapsed(table, time) or stamps.timeline()
    runs: dict[tuple[Labels, str, int], list[Series]] = defaultdict(list)
    repeats: dict[tuple[Labels, str], Iterator[int]] = defaultdict(lambda: count(1))
    for (labels, cell, _), (rows, figures) in points.items():
        metric, _, target, workload, _ = subjects[cell]
        part = line._replace(seconds=line.seconds[np.array(rows)])
        if series := part.series(metric, figures, 1, target, workload):
            runs[labels, metric.tool, next(repeats[labels, cell])].append(series)
    return [
        Run(f"{run_key(labels, tool, k)}-{sheet}", (), tuple(found), labels=labels, tool=tool)
        for (labels, tool, k), found in runs.items()
    ]


def _elapsed(table: Table, column: int) -> Timeline | None:
    """A time column of bare numbers counts seconds, or the unit in its heading."""
    first = next((row.cells[column] for row in table.measured_rows()), "")
    if is_moment(first) or not is_number(first):
        return None
    heading = fold(table.header[column])
    unit = units.known_unit(units.split_unit(heading)[1] or heading)
    if unit and unit.name != "s":
        raise ParseError(f"The time column is in {unit.name}, which is no unit of time.")
    numbers, seconds = Numbers(table), array("d")
    for row in table.measured_rows():
        seconds.append(sample(numbers, row, column) * (unit.scale if unit else 1))
        if math.isnan(seconds[-1]):
            raise table.error(row, column, "the time is missing. Fill it in or remove the row.")
    elapsed = np.array(seconds)
    start = elapsed.min()
    if start <= _UNIX_TIMES:
        return Timeline(elapsed)
    # Only its size says whether a Unix time counts seconds, milliseconds or something finer.
    per_second = 1000 ** int(math.log(start / _UNIX_TIMES, 1000))
    return Timeline((elapsed - start) / per_second)
