"""CrystalDiskMark's text report, and that of its Linux look-alike KDiskMark."""

import math
import re
from dataclasses import dataclass, field, replace
from datetime import datetime

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.metrics import measurements
from results.parsers.model import Measurement, MetricSpec, ParsedFile, Run, Workload
from results.parsers.notices import Notices
from results.parsers.parser import Parser, Tool
from results.parsers.printed import printed
from results.parsers.repetitions import by_disk, distinct
from results.parsers.storage_metrics import storage_metrics
from results.parsers.terminal import short_lines, unquoted
from results.parsers.texts import mentions, time_in
from results.parsers.units import multiple

_N = r"(\d{1,12}\.\d{1,6})"
_BANNER = re.compile(
    r"(CrystalDiskMark) (\d[\w.]*) .*\(C\).* hiyohiyo|(KDiskMark) \((\d[\w.-]*)\):"
)
_ROW_START = r"(Sequential|Random|SEQ|RND) +"
_ROW = re.compile(
    rf"{_ROW_START}(?:(Read|Write) *+)?(?:(\d{{1,6}}) ?([KM])i?B *+)?"
    r"(?:\((?:QD?= *+(\d{1,4}),? *+)?(?:T= *+(\d{1,4}))?\) *+)?"
    rf": *+{_N} MB/s(?: *+\[ *+{_N} IOPS\])?(?: *+< *+{_N} us>)?"
)
_SECTION = re.compile(r"\[(Read|Write|Mix)\](?: Read \d+%/Write (\d{1,3})%)?")
_FACT = re.compile(r"(Test|Date|OS|Profile|Mode|Time|Comment)(?: Size)? ?: *(.+)")
_FACT_NAMES = {"time": "timing"}
_DRIVE = re.compile(r"\[([A-Z]:)")
_DATE = re.compile(r"(\d{4})[/-](\d\d?)[/-](\d\d?) +(\d\d?):(\d\d):(\d\d)")
_SIZE = re.compile(r"^(\d{1,9}) ?([KMG])i?B")
_COUNT = re.compile(r"\(x(\d{1,4})\)")
_MEASURE = re.compile(r"Measure:? (\d{1,6}) sec")
_MOST_ROWS = 12
# KDiskMark divides fio's KiB/s by 1000, whatever its header says.
_MEGABYTE = {"CrystalDiskMark": 1_000_000, "KDiskMark": 1_024_000}


def _catalogue() -> dict[str, MetricSpec]:
    """Bandwidth counts in summaries here, because older rows print nothing else."""
    directions, measures = ("read", "write", "total"), ("bandwidth", "iops", "latency_mean")
    return {
        key: replace(spec, role="primary" if key.endswith("bandwidth") else "detail")
        for key, spec in storage_metrics("crystaldiskmark", directions, measures).items()
    }


CATALOGUE = _catalogue()


@dataclass
class _Report:
    program: str = ""
    facts: dict[str, str] = field(default_factory=dict)
    rows: list[tuple[str, Workload, re.Match[str]]] = field(default_factory=list)


def detect(document: Document) -> bool:
    head = document.head
    if not mentions(head, "hiyohiyo", "KDiskMark (", " MB/s"):
        return False
    return any(_BANNER.match(line) or _is_sure_row(line) for line in short_lines(unquoted(head)))


def _is_sure_row(line: str) -> bool:
    row = _ROW.match(line)
    return bool(row and (row[5] or row[6]))


def parse(document: Document) -> ParsedFile:
    notices = Notices()
    reports = _reports(document.text, notices)
    runs = [_run(report, str(number)) for number, report in enumerate(reports, 1)]
    tested = [run for run in runs if any(m.status == "ok" for m in run.measurements)]
    usable = by_disk(tested, notices)
    if not usable:
        raise ParseError(
            "This CrystalDiskMark report holds no test that was run. Run the tests, then save "
            "the whole report as text."
        )
    if any("test" not in report.facts for report in reports):
        notices.add(
            "cut_short",
            "The report is cut short before its 'Test' line, so results may be missing. "
            "Save the whole report.",
        )
    return ParsedFile("crystaldiskmark", usable, tuple(notices))


def _reports(text: str, notices: Notices) -> list[_Report]:
    reports = [_Report()]
    section = None
    for number, line in enumerate(short_lines(unquoted(text)), 1):
        if banner := _BANNER.match(line):
            program, version = filter(None, banner.groups())
            reports.append(_Report(program, {"tool_version": version, "program": program}))
            section = None
        elif heading := _SECTION.match(line):
            section = heading
        elif (row := _ROW.match(line)) and (row[2] or section):
            direction, workload = _workload(row, section)
            if _starts_bannerless_report(reports[-1], direction, workload):
                reports.append(_Report())
            reports[-1].rows.append((direction, workload, row))
        elif "MB/s" in line and re.search(rf"{_ROW_START}(?:Read|Write|\d)", line):
            notices.add(
                "left_out", f"Line {number} is damaged or lacks its heading, and is left out."
            )
        elif (fact := _FACT.match(line)) and reports[-1].rows:
            name = fact[1].lower()
            reports[-1].facts.setdefault(_FACT_NAMES.get(name, name), " ".join(fact[2].split()))
    return [report for report in reports if report.program or report.rows]


def _starts_bannerless_report(last: _Report, direction: str, workload: Workload) -> bool:
    """Under a banner, a repeated row is a custom setting."""
    repeats = any((direction, workload) == row[:2] for row in last.rows[:_MOST_ROWS])
    return "test" in last.facts or (repeats and not last.program)


def _workload(row: re.Match[str], section: re.Match[str] | None) -> tuple[str, Workload]:
    direction = (row[2] or (section[1] if section else "")).lower()
    mix = int(section[2]) if section and section[2] else None
    workload = Workload(
        block_size=int(row[3]) * multiple(row[4], 1024) if row[3] else None,
        pattern="random" if row[1] in ("Random", "RND") else "sequential",
        write_pct={"read": 0, "write": 100}.get(direction, mix),
        queue_depth=int(row[5]) if row[5] else None,
        threads=int(row[6]) if row[6] else None,
    )
    return "total" if direction == "mix" else direction, workload


def _run(report: _Report, key: str) -> Run:
    megabyte = _MEGABYTE.get(report.program) or _infer_megabyte(report)
    workloads = [_with_options(workload, report.facts) for _, workload, _ in report.rows]
    workloads = distinct(workloads, [""] * len(workloads))
    found = []
    for (direction, _, row), workload in zip(report.rows, workloads, strict=True):
        cells = {
            "bandwidth": (row[7], megabyte),
            "iops": (row[8], 1),
            "latency_mean": (row[9], 1e-6),
        }
        values = {
            f"{direction}_{measure}": printed(text, scale)
            for measure, (text, scale) in cells.items()
            if text and float(text)
        }
        metric = CATALOGUE[f"{direction}_bandwidth"]
        skipped = Measurement(metric, None, workload=workload, status="not_tested")
        found += measurements(CATALOGUE, values, workload) or [skipped]
    facts = dict(report.facts)
    if drive := _DRIVE.search(facts.get("test", "")):
        facts["path"] = drive[1]
    time = _time(facts.pop("date", ""))
    return Run(key, tuple(found), facts=facts, time=time)


def _with_options(workload: Workload, facts: dict[str, str]) -> Workload:
    """The lines under the rows. Versions have moved these between them."""
    text = " ".join(facts.get(name, "") for name in ("test", "mode", "timing"))
    size, count, seconds = (pattern.search(text) for pattern in (_SIZE, _COUNT, _MEASURE))
    return replace(workload, options_of="crystaldiskmark" if size else "").having(
        test_size=int(size[1]) * multiple(size[2], 1024) if size else None,
        test_count=int(count[1]) if count else None,
        measure_time=int(seconds[1]) if seconds and seconds[1] != "5" else None,
        zero_fill="0Fill" in text or None,
        one_fill="1Fill" in text or None,
    )


def _infer_megabyte(report: _Report) -> int:
    """Without a banner, IOPS times block size shows which program wrote the rows."""
    ratios = [
        (float(row[8]), float(row[8]) * workload.block_size / float(row[7]))
        for _, workload, row in report.rows
        if row[8] and workload.block_size and float(row[7])
    ]
    if ratios and math.isclose(max(ratios)[1], _MEGABYTE["KDiskMark"], rel_tol=0.01):
        return _MEGABYTE["KDiskMark"]
    return _MEGABYTE["CrystalDiskMark"]


def _time(text: str) -> datetime | None:
    match = _DATE.match(text)
    return time_in(" ".join(match.groups()), "%Y %m %d %H %M %S") if match else None


TOOLS = (Tool("crystaldiskmark", "CrystalDiskMark", tuple(CATALOGUE.values())),)
PARSERS = (Parser("crystaldiskmark", "CrystalDiskMark", 2, detect, parse),)
