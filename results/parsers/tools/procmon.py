"""Process Monitor exports. Only totals are kept: paths and command lines are personal data."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from results.parsers.catalogue import snake_case
from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.model import Measurement, MetricSpec, ParsedFile, Role, Run
from results.parsers.notices import Doubt
from results.parsers.parser import Parser, Tool
from results.parsers.printed import Printed
from results.parsers.tables import Numbers, Table, find_table, fold, is_total, tidy, tools_table

ID = "procmon"
_CLASSES = {
    "registry": "registry",
    "file system": "file",
    "network": "network",
    "process": "process",
}
_PREFIXES = {
    "registry": ("reg",),
    "network": ("tcp ", "udp "),
    "process": ("process ", "thread ", "load image"),
}
_WAITS = ("notify_change_directory", "file_system_control")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_TICK = 1e-7


def _metrics(key: str, label: str, role: Role) -> tuple[MetricSpec, MetricSpec]:
    time = MetricSpec(
        ID, f"{key}_time", "s", f"{label} time", "lower", "experience", "application", role
    )
    events = replace(time, key=f"{key}_events", unit="count", label=f"{label} events")
    return time, replace(events, better="neutral", role="detail")


_BY_CLASS = {
    name: _metrics(name, name.capitalize(), "primary" if name in ("registry", "file") else "detail")
    for name in _CLASSES.values()
}


@dataclass(slots=True)
class _Total:
    events: int = 0
    seconds: float = 0.0

    def add(self, duration: Printed | None, events: int = 1) -> None:
        self.events += events
        if duration and duration.value > 0:
            self.seconds += duration.value

    def measurements(
        self, metrics: tuple[MetricSpec, MetricSpec], target: str = ""
    ) -> Iterator[Measurement]:
        yield Measurement(metrics[0], round(self.seconds, 9), _TICK, target)
        yield Measurement(metrics[1], self.events, 0, target)


def _is_header(names: list[str]) -> bool:
    if "total events" in names and "path" in names:
        return "file time" in names or "registry time" in names
    # A table of results may well have a column "Operation", but none of these beside it.
    own = {"time of day", "pid", "path", "detail", "event class", "duration"}.intersection(names)
    return "operation" in names and len(own) >= (1 if "process name" in names else 3)


def detect(document: Document) -> bool:
    return find_table(document, _is_header) is not None


def parse(document: Document) -> ParsedFile:
    table = tools_table(document, _is_header)
    reader = _events if "operation" in table.names else _summary
    measurements = tuple(reader(table))
    return ParsedFile(ID, (Run("1", measurements),), tuple(table.notices))


def _events(table: Table) -> Iterator[Measurement]:
    classes: dict[str, _Total] = defaultdict(_Total)
    operations: dict[str, _Total] = defaultdict(_Total)
    processes: dict[tuple[str, str], _Total] = defaultdict(_Total)
    spellings: dict[str, str] = {}
    for (process, operation, stated), total in _totals(table).items():
        name = _class(fold(operation), fold(stated))
        if name == "profiling":
            continue
        process, operation = (spellings.setdefault(fold(t), tidy(t)) for t in (process, operation))
        for group in (classes[name], operations[operation], processes[process, name]):
            group.add(Printed(total.seconds, _TICK), total.events)
    for name in filter(classes.__contains__, _BY_CLASS):
        yield from classes[name].measurements(_BY_CLASS[name])
    waits: dict[str, str] = {}
    for operation, total in sorted(operations.items()):
        key = snake_case(_WORD_START.sub(" ", operation.strip("<>")))
        yield from total.measurements(_metrics(key, operation, "detail"))
        if key in _WAITS:
            waits[operation] = f"{key}_time"
    if waits and sum(operations[name].seconds for name in waits) > classes["file"].seconds / 2:
        table.warn(
            "remark",
            f"Most of the file time is spent waiting in {' and '.join(waits)}, so it says little "
            "of the speed of files. The times of the other operations make a fair comparison.",
            doubt=Doubt(metrics=("file_time", *waits.values())),
        )
    for (process, name), total in sorted(processes.items()):
        if process and name in _BY_CLASS:
            yield from total.measurements(_BY_CLASS[name], process)


def _totals(table: Table) -> dict[tuple[str, ...], _Total]:
    """By process, operation and stated class."""
    duration = table.column("duration")
    if duration is None:
        raise ParseError(
            "This Process Monitor export has no Duration column. Add it under Options, "
            "Select Columns, and save the capture as CSV again."
        )
    columns = [table.column(name) for name in ("process name", "operation", "event class")]
    numbers = Numbers(table, [duration], default=".")
    totals: dict[tuple[str, ...], _Total] = defaultdict(_Total)
    for row in table.rows():
        key = tuple("" if column is None else row.cells[column] for column in columns)
        if key[1]:
            totals[key].add(numbers.read(row, duration))
        elif is_total(row) or not key[0]:
            table.leave_out(row)
        else:
            raise table.error(row, columns[1], "it is blank. Export the capture again.")
    return totals


def _class(operation: str, stated: str) -> str:
    if stated == "profiling" or operation.endswith(" profiling"):
        return "profiling"
    if stated:
        return _CLASSES.get(stated, "other")
    return next((name for name, s in _PREFIXES.items() if operation.startswith(s)), "file")


def _summary(table: Table) -> Iterator[Measurement]:
    """The file or registry summary of the Tools menu."""
    name = "file" if "file time" in table.names else "registry"
    time, events, path = map(table.names.index, (f"{name} time", "total events", "path"))
    times = Numbers(table, [time], default=".")
    paths, stated = _Total(), _Total()
    for row in table.rows():
        # A count has no decimals, so any mark in it groups thousands.
        count = re.sub(r"[.,' ](?=\d{3})", "", row.cells[events])
        if not count.isdecimal():
            raise table.error(row, events, "this is not a count. Save the summary again.")
        total = stated if fold(row.cells[path]) == "<total>" else paths
        total.add(times.read(row, time), int(count))
    if stated.events or paths.events:
        yield from (stated if stated.events else paths).measurements(_BY_CLASS[name])


TOOLS = (Tool(ID, "Process Monitor", tuple(m for pair in _BY_CLASS.values() for m in pair)),)
PARSERS = (Parser(ID, "Process Monitor", 2, detect, parse),)
