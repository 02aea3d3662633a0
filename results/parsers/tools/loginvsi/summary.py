"""What the Analyzer's console prints: nine fields a run, with or without a header."""

import re
from datetime import datetime

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.model import Measurement, ParsedFile, Run
from results.parsers.notices import Doubt
from results.parsers.printed import Printed
from results.parsers.repetitions import named_tests
from results.parsers.tables import Dates, Numbers, Row, Table, find_table, fold, tools_table
from results.parsers.terminal import unlogged
from results.parsers.texts import stated
from results.parsers.tools.loginvsi import catalogue

_HEADER = (
    "TestName,DataTime,BaseLine,VSIMax,Uncorrected,VSIMaxDynamic,LaunchedSessions,"
    "ActiveSessions,VSIMaxReached"
)
_COLUMNS = {
    "vsimax": catalogue.VSIMAX,
    "uncorrected": catalogue.UNCORRECTED,
    "launchedsessions": catalogue.LAUNCHED,
    "activesessions": catalogue.ACTIVE,
    "baseline": catalogue.BASELINE,
    "vsimaxdynamic": catalogue.THRESHOLD,
}
_BARE_LINE = re.compile(
    r"[^,]{1,200},[^,]{0,40},(\d{0,6}),\d{1,6},\d{1,6},(\d{0,6}),\d{1,6},\d{1,6},[^,]{0,40}"
)
_WHOLE_ENDING = re.compile(r".*(?:,(?:true|false|no|yes|not reached|n/a)|:\d\d(?: [ap]m)?)", re.I)
_NEVER = re.compile(r"false|no|0|not reached|n/a|.*\b0001\b.*|0?1[-/.]0?1[-/.]0?1\b.*|")


def _is_header(names: list[str]) -> bool:
    return {"vsimax", "baseline"} <= set(names) and bool(
        {"uncorrected", "vsimaxdynamic"} & {*names}
    )


def _bare_lines(text: str) -> list[str]:
    """Without a header, only the threshold's distance from the baseline gives a line away."""
    nine_fields = [line for line in unlogged(text).split("\n") if line.count(",") == 8]
    lines = list(filter(None, map(_BARE_LINE.fullmatch, nine_fields)))
    times = ([int(ms) / 1000 for ms in line.groups()] for line in lines if all(line.groups()))
    known = any(catalogue.method_of(*both) for both in times)
    return [line[0] for line in lines] if known else []


def detect(document: Document) -> bool:
    return bool(find_table(document, _is_header) or _bare_lines(document.head[:20_000]))


def _headed(document: Document) -> Table:
    """The bare lines, under the header that they lack."""
    lines = _bare_lines(document.text)
    text = "\n".join([_HEADER, *lines, ""])
    table = tools_table(Document.from_bytes(text.encode(), "", document.answers), _is_header)
    last = unlogged(document.text).rpartition("\n")[2]
    if "," in last and last != lines[-1]:
        table.warn("cut_short", "The last line is cut short and was left out.")
    elif "," in last and not _WHOLE_ENDING.fullmatch(last):
        table.warn(
            "cut_short",
            "The last line may be cut short where it says whether its run reached VSImax.",
            doubt=Doubt((str(len(lines)),), (catalogue.VSIMAX.key, catalogue.UNCORRECTED.key)),
        )
    return table


def parse(document: Document) -> ParsedFile:
    has_header = find_table(document, _is_header) is not None
    table = tools_table(document, _is_header) if has_header else _headed(document)
    reader = _Reader(table)
    runs = [
        run for n, row in enumerate(table.measured_rows(), 1) if (run := reader.run(str(n), row))
    ]
    if not runs:
        raise ParseError(
            "This Login VSI summary has no row with a result. Run the Analyzer on the test again."
        )
    return ParsedFile("loginvsi", named_tests(runs, "test_name"), tuple(table.notices))


class _Reader:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._columns = {
            n: _COLUMNS[name] for n, name in enumerate(table.names) if name in _COLUMNS
        }
        self._numbers = Numbers(table, self._columns)
        time = table.column("DataTime", "DateTime")
        self._dates = None if time is None else Dates(table, time)

    def run(self, key: str, row: Row) -> Run | None:
        found = {
            metric: number
            for column, metric in self._columns.items()
            if (number := self._numbers.read(row, column, 0.001 if metric.unit == "s" else 1))
        }
        found = {m: number for m, number in found.items() if number.value or m.unit != "s"}
        values = {metric: number.value for metric, number in found.items()}
        if not (values.get(catalogue.BASELINE) or values.get(catalogue.VSIMAX)):
            self._table.leave_out(row)
            return None
        active, uncorrected = values.get(catalogue.ACTIVE), values.get(catalogue.UNCORRECTED)
        reached_at = self._table.column("VSIMaxReached")
        bound = reached_at is not None and bool(_NEVER.fullmatch(fold(row.cells[reached_at])))
        bound |= bool(active and uncorrected and uncorrected >= active)
        vsimax = values.get(catalogue.VSIMAX)
        if vsimax and uncorrected and uncorrected >= vsimax:
            found[catalogue.STUCK] = Printed(uncorrected - vsimax, 1)
        if bound and not uncorrected:
            found.pop(catalogue.UNCORRECTED, None)
        if bound and not vsimax and active:
            found[catalogue.VSIMAX] = found[catalogue.ACTIVE]
        capacities = (catalogue.VSIMAX, catalogue.UNCORRECTED)
        return Run(
            key,
            tuple(
                Measurement(m, *n, lower_bound=bound and m in capacities) for m, n in found.items()
            ),
            facts=stated({"test_name": self._table.cell(row, "TestName")}),
            time=self._time(row),
            generation=catalogue.method_of(
                values.get(catalogue.BASELINE), values.get(catalogue.THRESHOLD)
            ),
        )

    def _time(self, row: Row) -> datetime | None:
        """The Analyzer's date format is unknown, and no result depends on the date."""
        try:
            return self._dates.read(row) if self._dates else None
        except ParseError:
            self._table.warn(
                "assumed", "A date is unreadable or ambiguous, so its run has no time."
            )
            return None
