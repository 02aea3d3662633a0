"""The CSV files that Nutanix's automation writes from the API's answers."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial

from results.parsers.document import Document
from results.parsers.model import ParsedFile
from results.parsers.printed import Printed
from results.parsers.tables import Dates, Numbers, Row, Table, find_table, tools_table
from results.parsers.tools.loginenterprise.catalogue import BY_KEY
from results.parsers.tools.loginenterprise.results import Results, parsed_file


def _read_runs(table: Table) -> list[Results]:
    names = ("vsimax", "eux score", "activesessioncount", "login total")
    columns = {name: table.names.index(name) for name in names if name in table.names}
    numbers = Numbers(table, columns.values())
    started = table.column("started")
    dates = None if started is None else Dates(table, started)
    tests = []
    for row in table.measured_rows():
        found = {name: numbers.read(row, column) for name, column in columns.items()}
        cell = partial(table.cell, row)
        test = Results(
            {"tool_version": cell("productVersion"), "comment": cell("comment")},
            dates.read(row) if dates else None,
            generation=cell("vsiMax version") or cell("EUX version"),
            outcome=cell("state"),
        )
        test.vsimax(cell("vsiMax state"), found["vsimax"])
        test.eux(cell("EUX state"), {"eux_score": found.get("eux score")})
        test.score("active_sessions", found.get("activesessioncount"))
        test.score("launched_sessions", found.get("login total"))
        tests.append(test)
    return tests


def _points(
    table: Table, name: str, scale: float = 1
) -> Iterator[tuple[Row, datetime | None, Printed]]:
    column = table.names.index(name)
    numbers, dates = Numbers(table, [column]), Dates(table, table.names.index("timestamp"))
    for row in table.measured_rows():
        if number := numbers.read(row, column, scale):
            yield row, dates.read(row), number


def _read_logons(table: Table) -> list[Results]:
    test = Results()
    for row, at, ms in _points(table, "result", scale=1000):  # This file alone is in seconds.
        test.timer(table.cell(row, "id"), at, ms)
    return [test]


def _read_applications(table: Table) -> list[Results]:
    test = Results()
    for row, at, ms in _points(table, "result"):
        test.timer(table.cell(row, "measurementId"), at, ms, table.cell(row, "applicationName"))
    return [test]


def _series_of(
    key: str, value: str, name: str = "", scale: float = 1
) -> Callable[[Table], list[Results]]:
    def read(table: Table) -> list[Results]:
        test = Results()
        for row, at, number in _points(table, value, scale):
            test.point(BY_KEY[key], at, number, "", table.cell(row, name) if name else "")
        return [test]

    return read


_READERS = {
    ("vsimax", "vsimax state"): _read_runs,
    ("id", "timestamp", "offsetinseconds", "result", "sessionid"): _read_logons,
    ("measurementid", "timestamp", "usersessionid", "result"): _read_applications,
    ("timestamp", "euxscore"): _series_of("eux_interval_score", "euxscore"),
    ("timestamp", "euxtimer", "score"): _series_of("eux_timer_score", "score", "euxtimer"),
    ("usersessionid", "timestamp", "timer", "duration"): _series_of(
        "eux_timer_time", "duration", "timer", 0.001
    ),
}


def _is_header(names: list[str]) -> bool:
    return any(set(needed) <= set(names) for needed in _READERS)


def detect(document: Document) -> bool:
    return find_table(document, _is_header) is not None


def parse(document: Document) -> ParsedFile:
    table = tools_table(document, _is_header)
    read = next(read for needed, read in _READERS.items() if set(needed) <= set(table.names))
    return parsed_file(read(table), table.notices)
