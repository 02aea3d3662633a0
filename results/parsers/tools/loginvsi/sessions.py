"""Tables with a row for each logon or application start."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from results.parsers.errors import Question
from results.parsers.model import MetricSpec, ParsedFile, Run
from results.parsers.samples import Samples
from results.parsers.tables import Numbers, Table, tidy
from results.parsers.tools.loginvsi import columns
from results.parsers.tools.loginvsi.catalogue import APP_START, LOGON_TIME, MILLISECOND

_RUN_COLUMN = re.compile(r"run\d+")
_APPLICATION = re.compile(
    r"Outlook|Excel\d|WinWord\dOffice|PowerPoint\dOffice|Adobe\d|Freemind\d|PhotoViewer"
)
_UNIT = Question(
    "vsi_start_unit",
    "The file states no unit, and its start times are small for milliseconds. What are they in?",
    (("s", "Seconds"), ("ms", "Milliseconds")),
)
_TOO_SLOW_FOR_SECONDS = 100


def is_logon_times(names: set[str]) -> bool:
    return {"datetime", "user", "logontime"} <= names


def is_one_application(names: set[str]) -> bool:
    return {"datetime", "activesessions", "starttime"} <= names


def is_overview(names: set[str]) -> bool:
    return {"activesessions", "run1", "average"} <= names


def read_logon_times(table: Table) -> ParsedFile:
    samples = _gather(table, LOGON_TIME, columns.require(table, "logontime"), scale=1)
    return ParsedFile("loginvsi", (_run("1", samples),), tuple(table.notices))


def read_labelled_starts(table: Table) -> ParsedFile:
    label, value = columns.require(table, "label"), columns.require(table, "value")
    samples = _gather(table, APP_START, value, MILLISECOND, label=label)
    return _start_times(table, [_run("1", samples)])


def read_one_application(table: Table) -> ParsedFile:
    value = columns.require(table, "starttime")
    samples = _gather(table, APP_START, value, MILLISECOND, target=_application(table))
    return _start_times(table, [_run("1", samples)])


def read_overview(table: Table) -> ParsedFile:
    runs = [n for n, name in enumerate(table.names) if _RUN_COLUMN.fullmatch(columns.squeeze(name))]
    numbers, target = Numbers(table, runs), _application(table)
    samples: dict[int, Samples] = defaultdict(Samples)
    for row in table.measured_rows():
        for column in runs:
            if (number := numbers.read(row, column, MILLISECOND)) and number.value > 0:
                samples[column].add(APP_START, None, number.value, target)
    found = tuple(_run(str(n), samples[c]) for n, c in enumerate(runs, 1) if c in samples)
    return _start_times(table, found)


def _start_times(table: Table, runs: Sequence[Run]) -> ParsedFile:
    """They were read as milliseconds, which their size must bear out."""
    typical = max((np.median(one.values) for run in runs for one in run.series), default=np.inf)
    is_small = typical < _TOO_SLOW_FOR_SECONDS * MILLISECOND
    if is_small and _UNIT.answer_in(table.document.answers) == "s":
        runs = [
            replace(run, series=tuple(replace(s, values=s.values * 1000) for s in run.series))
            for run in runs
        ]
    return ParsedFile("loginvsi", tuple(runs), tuple(table.notices))


def _application(table: Table) -> str:
    """These tables name their application only in the file's name."""
    match = _APPLICATION.search(PurePath(table.document.name).stem)
    return match[0] if match else ""


def _gather(
    table: Table,
    metric: MetricSpec,
    value: int,
    scale: float,
    *,
    label: int | None = None,
    target: str = "",
) -> Samples:
    numbers, dates, samples = Numbers(table, [value]), columns.dates(table), Samples()
    targets: dict[str, str] = {}
    for row in table.measured_rows():
        number = numbers.read(row, value, scale)
        if number is None or number.value <= 0:
            table.leave_out(row)
            continue
        name = target if label is None else tidy(row.cells[label])
        samples.add(metric, dates.read(row), number.value, targets.setdefault(name.lower(), name))
    return samples


def _run(key: str, samples: Samples) -> Run:
    return Run(key, series=samples.series(), time=samples.time)
