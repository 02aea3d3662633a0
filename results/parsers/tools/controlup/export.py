"""The scheduled CSV export of the Sessions view."""

import re
from collections import Counter
from datetime import datetime
from hashlib import sha256

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.model import ParsedFile, Run
from results.parsers.samples import Samples
from results.parsers.tables import Numbers, Table, find_table, fold, tools_table
from results.parsers.texts import time_in
from results.parsers.tools.controlup import catalogue

_COLUMNS = {
    "logon duration": catalogue.LOGON,
    "profile load time": catalogue.PROFILE,
    "group policy load time": catalogue.GROUP_POLICY,
    "desktop load time": catalogue.DESKTOP,
    "logon duration other": catalogue.OTHER,
}
_USER = ("user", "user name")
_STAMP = re.compile(r"\d\d_\d\d_\d{4}_\d\d_\d\d_\d\d")


def _is_header(names: list[str]) -> bool:
    """Other views have no logon times, and are left to be mapped like any table."""
    of_sessions = {"logon duration", "active application title"}
    return bool(of_sessions & set(names) and set(_USER) & set(names))


def detect(document: Document) -> bool:
    return find_table(document, _is_header) is not None


def parse(document: Document) -> ParsedFile:
    table = tools_table(document, _is_header)
    user, total = table.column(*_USER), table.column("logon duration")
    if user is None or total is None:
        raise ParseError(
            "This ControlUp export has no Logon Duration column. Add the logon columns to the "
            "Sessions view and export it again."
        )
    samples = _logons(table, user, total)
    if not (series := samples.series()):
        raise ParseError(
            "No session in this ControlUp export has a measured Logon Duration. Export the "
            "Sessions view while users are logged on."
        )
    run = Run("1", series=series, time=samples.time)
    return ParsedFile("controlup", (run,), tuple(table.notices))


def _logons(table: Table, user: int, total: int) -> Samples:
    names = [" ".join(re.findall(r"[a-z]+", name)) for name in table.names]
    metrics = {n: _COLUMNS[name] for n, name in enumerate(names) if name in _COLUMNS}
    numbers, samples = Numbers(table, metrics), Samples()
    machine, session = table.column("machine", "computer"), table.column("id", "session id")
    extracted, exported = table.column("ExtractTime"), _stamp(table.document.name)
    seen: Counter[object] = Counter()
    for row in table.measured_rows():
        duration = numbers.read(row, total) if row.cells[user] else None
        if duration is None or duration.value <= 0:
            continue
        moment = exported if extracted is None else _stamp(row.cells[extracted])
        # A machine gives out the same session id again, but a logon's duration never changes.
        whose = [fold(row.cells[n]) for n in (user, machine, session) if n is not None]
        logon = *whose, duration.value
        # Without a session id, two like rows of one snapshot are two logons.
        seen[logon, moment] += session is None
        event = sha256(repr((logon, seen[logon, moment])).encode()).hexdigest()[:16]
        seen[event] += 1
        for column, metric in metrics.items() if seen[event] == 1 else ():
            if (number := numbers.read(row, column)) and number.value >= 0:
                samples.add(metric, moment, number.value, event=event)
    return samples


def _stamp(text: str) -> datetime | None:
    match = _STAMP.search(text)
    return time_in(match[0], "%m_%d_%Y_%H_%M_%S") if match else None
