"""Stream a PDH log's rows, keeping only the counters that are read."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone

import numpy as np

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.model import ParsedFile, Run, Series
from results.parsers.tables import Numbers, Row, Table, find_table, tools_table
from results.parsers.tables.logged import Unlogged
from results.parsers.tables.timeline import Stamps, Timeline, sample
from results.parsers.terminal import unlogged
from results.parsers.texts import stated
from results.parsers.tools.perfmon.counters import Counter, paths, select, tool_of
from results.parsers.tools.perfmon.resaved import ResavedNumbers

_MARKS = ("(pdh-csv 4.0)", "(pdh-tsv 4.0)")
_HEADER = re.compile(r'^"\(PDH-[CT]SV 4\.0\).*\\', re.MULTILINE)
_QUOTED_TSV = re.compile(r'\d"\t"[ \d]')
_BIAS = re.compile(r"\((-?\d{1,3})\)$")


class _SavedAgain(Exception):
    """The numbers are no longer as the tool wrote them, so 2.048 may not be a fraction."""


def _is_header(names: list[str]) -> bool:
    return any(name.startswith(_MARKS) for name in names) and any("\\" in name for name in names)


def detect(document: Document) -> bool:
    return find_table(document, _is_header) is not None or _is_in_a_ci_log(document)


def _is_in_a_ci_log(document: Document) -> bool:
    """typeperf also prints to the console, where a logger may put a prefix on each line."""
    head = document.head
    return "(PDH-" in head and bool(_HEADER.search(unlogged(head))) and not _HEADER.search(head)


def parse(document: Document) -> ParsedFile:
    table = tools_table(Unlogged(document) if _is_in_a_ci_log(document) else document, _is_header)
    table.is_aside = _holds_no_sample
    found = list(paths(table.header))
    tool = tool_of(found)
    counters = select(tool, found)
    if not counters:
        raise ParseError(
            "The log has none of the counters that are read. Record "
            "'\\Processor(_Total)\\% Processor Time' or the PhysicalDisk counters. "
            "Counter names are known in English, and in part in French, German, Russian "
            "and Spanish."
        )
    try:
        timeline, columns = _read(table, counters, as_written=_looks_as_written(table))
    except _SavedAgain:
        timeline, columns = _read(table, counters, as_written=False)
    machines: dict[str, list[Series]] = defaultdict(list)
    for counter in counters:
        # Each column is let go once it is packed, so that no log is held twice.
        values = columns.pop(counter.column)
        _blank_what_is_no_sample(values, counter)
        if series := timeline.series(counter.metric, values, counter.scale, counter.target):
            machines[counter.machine].append(series)
    runs = tuple(
        Run(
            str(number),
            series=tuple(series),
            facts=stated({"machine": machine}),
            time=_started(timeline),
            source=machine if len(machines) > 1 else "",
        )
        for number, (machine, series) in enumerate(machines.items(), 1)
    )
    return ParsedFile(tool, runs, tuple(table.notices))


def _holds_no_sample(row: Row) -> bool:
    """Such as typeperf's closing lines, in any language, or its first row of blanks."""
    return not any(cell[:1].isdigit() for cell in row.cells[1:])


def _blank_what_is_no_sample(values: "array[float]", counter: Counter) -> None:
    """A counter that could not be read shows -1, and an interval without I/O a latency of 0."""
    points = np.frombuffer(values, dtype=np.float64)
    points[points <= 0 if counter.metric.unit == "s" else points < 0] = np.nan


def _looks_as_written(table: Table) -> bool:
    """Between commas a point is the decimal mark. Between tabs the tools quote every number."""
    return table.delimiter == "," or bool(_QUOTED_TSV.search(table.document.head))


def _read(
    table: Table, counters: list[Counter], *, as_written: bool
) -> tuple[Timeline, dict[int, "array[float]"]]:
    time = next(index for index, name in enumerate(table.names) if name.startswith(_MARKS))
    columns = {counter.column: array("d") for counter in counters}
    numbers, resaved = Numbers(table, columns), ResavedNumbers(table, counters)
    stamps = Stamps(table, time, default="mdy")
    appends = [(column, values.append) for column, values in columns.items()]
    for row in _samples(table, time):
        stamps.add(row)
        table.document.limits.check_points(len(stamps) * len(counters))
        cells = row.cells
        for column, append in appends:
            text = cells[column]
            try:
                append(float(text) if as_written else resaved.read(row, column))
            except ValueError:
                if "," in text or text.count(".") > 1:
                    raise _SavedAgain from None
                append(sample(numbers, row, column) if text else math.nan)
    resaved.ask_about_doubts()
    timeline = stamps.timeline()
    if (bias := _BIAS.search(table.names[time])) and timeline.utc_offset_minutes is None:
        timeline = timeline._replace(utc_offset_minutes=-int(bias[1]))
    return timeline, columns


def _samples(table: Table, time: int) -> Iterator[Row]:
    for row in table.rows():
        stamp = row.cells[time]
        if stamp.casefold().startswith(_MARKS):
            raise table.error(row, None, "a log of other counters starts here. Split the file.")
        if any(map(str.isdigit, stamp)):
            yield row
        else:
            table.leave_out(row)  # Such as a row of formulas under the samples.


def _started(timeline: Timeline) -> datetime | None:
    start, offset = timeline.start, timeline.utc_offset_minutes
    if start is None or offset is None:
        return start
    return start.replace(tzinfo=timezone(timedelta(minutes=offset)))
