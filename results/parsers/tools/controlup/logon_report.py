"""The text that the Analyze Logon Duration script prints, one report a logon."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile, zip_longest
from typing import NamedTuple

from results.parsers.document import Document
from results.parsers.model import Measurement, ParsedFile, Run, Workload
from results.parsers.notices import Notices
from results.parsers.pasted import Line, cut_line, report_lines, short_decimal
from results.parsers.terminal import unlogged
from results.parsers.texts import mentions
from results.parsers.tools.controlup import catalogue

_FAILURE = "Could not find more than a single phase"
_TABLE_HEADER = r"(?:Source +Phase|Logon Phase) +Duration \(s\)"
_MARK = re.compile(
    rf"{_TABLE_HEADER}|{_FAILURE}"
    r"|Logon (?:end|Time)[ \t]*+:[^\n]{0,40}\s++(?:Logon )?Duration[ \t]*+:"
)
_TOTAL = re.compile(r"\s*+(?:Logon )?Duration\s*+:\s*+(?:(\S.*?) seconds\b.*|(.*))", re.IGNORECASE)
_USER = re.compile(r"\s*+User name\s*+:", re.IGNORECASE)
_END_OF_PHASES = re.compile(r"\s*+(?:Non blocking logon tasks|AppX packages|WMI filters)", re.I)
_CLOCK = re.compile(r"\d[:.]\d\d[:.]\d\d")
_NOT_PHASES = ("Windows Logon Time", "Windows Duration", "Pre-Windows Duration")
_NAMED_PHASES = {
    "User Profile": catalogue.PROFILE,
    "Group Policy": catalogue.GROUP_POLICY,
    "Shell": catalogue.DESKTOP,
}


class _Phase(NamedTuple):
    line: int
    source: str
    name: str
    duration: str


def detect(document: Document) -> bool:
    head = document.head
    return mentions(head, "Duration", _FAILURE) and bool(_MARK.search(unlogged(head)))


def parse(document: Document) -> ParsedFile:
    notices = Notices()
    runs = []
    for number, lines in enumerate(_reports(report_lines(document.text)), 1):
        if any(_FAILURE in line.text for line in lines):
            notices.add("failed", f'The script failed for one logon: "{_FAILURE}".')
        elif values := (*_total(lines, notices), *_phase_times(lines, notices)):
            runs.append(Run(str(number), values))
    if not any(one.status == "ok" for run in runs for one in run.measurements):
        raise notices.refusal(
            "This ControlUp report holds no logon time.",
            "Run Analyze Logon Duration again as administrator, and save all of its output.",
        )
    return ParsedFile("controlup", tuple(runs), tuple(notices))


def _reports(lines: list[Line]) -> list[list[Line]]:
    reports: list[list[Line]] = [[]]
    has_total = False
    for line in lines:
        is_total = bool(_TOTAL.fullmatch(line.text))
        if has_total and (is_total or _USER.match(line.text) or _FAILURE in line.text):
            reports.append([])
            has_total = False
        elif _USER.match(line.text) and any(_FAILURE in one.text for one in reports[-1][-50:]):
            reports.append([])
        has_total |= is_total
        reports[-1].append(line)
    return reports


def _total(lines: list[Line], notices: Notices) -> Iterator[Measurement]:
    for line in lines:
        if total := _TOTAL.fullmatch(line.text):
            if "N/A" in line.text:
                yield Measurement(catalogue.LOGON, None, status="not_tested")
            elif total[1] or not line.unended:
                yield Measurement(
                    catalogue.LOGON, *short_decimal(total[1] or total[2], line.number)
                )
            else:
                notices.append(cut_line(line.number))


def _phase_times(lines: list[Line], notices: Notices) -> Iterator[Measurement]:
    seen: Counter[str] = Counter()
    for phase in _phases(lines, notices):
        if phase.name in _NOT_PHASES or not phase.duration:
            continue
        number = short_decimal(phase.duration, phase.line)
        is_windows = phase.source in ("", "Windows")
        name = phase.name if is_windows else f"{phase.source}: {phase.name}"
        seen[name] += 1
        if name in _NAMED_PHASES and seen[name] == 1:
            yield Measurement(_NAMED_PHASES[name], *number)
        else:
            name += f" ({seen[name]})" if seen[name] > 1 else ""
            yield Measurement(catalogue.PHASE, *number, workload=Workload(name=name))


def _phases(lines: list[Line], notices: Notices) -> Iterator[_Phase]:
    """The tables up to the one with the gaps between phases. Later ones describe other things."""
    for index, line in enumerate(lines[:-1]):
        if _END_OF_PHASES.match(line.text):
            return
        if re.search(_TABLE_HEADER, line.text):
            rows = list(_table(line, lines[index + 1], lines[index + 2 :], notices))
            yield from rows
            if "Gap (s)" in line.text and all(row.name != "Windows Duration" for row in rows):
                break
            if "Logon Phase" in line.text and (not rows or rows[-1].line >= lines[-1].number - 1):
                break  # This table has no closing row, but a blank line follows it.
            if "Gap (s)" in line.text or "Logon Phase" in line.text:
                return
    notices.add(
        "cut_short", "The table of logon phases is missing or has no end, so it may be cut short."
    )


def _table(header: Line, rule: Line, rest: list[Line], notices: Notices) -> Iterator[_Phase]:
    """Names hold blanks and cells can be empty, so the dashed rule says where columns start."""
    starts = [dashes.start() for dashes in re.finditer(r"-+", rule.text)]
    spans = [slice(start, end) for start, end in zip_longest(starts, starts[1:])]
    names = [header.text[span].strip() for span in spans]
    if "Duration (s)" not in names[:-1]:
        return
    for line in takewhile(lambda one: not _ends_table(one), rest):
        cells = {name: line.text[span].strip() for name, span in zip(names, spans, strict=True)}
        name = cells.get("Phase") or cells.get("Logon Phase", "")
        if name in _NOT_PHASES or _CLOCK.search(line.text):  # A start time follows the duration.
            yield _Phase(line.number, cells.get("Source", ""), name, cells["Duration (s)"])
        elif line.unended:
            notices.append(cut_line(line.number))


def _ends_table(line: Line) -> bool:
    text = line.text.strip()
    return not text or text.startswith(("WARNING:", "PS ", "```")) or "Duration (s)" in text
