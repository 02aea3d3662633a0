"""fio: its normal, JSON and terse reports, and its bandwidth, IOPS and latency logs."""

import re
from datetime import timedelta

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.model import ParsedFile
from results.parsers.notices import Notices
from results.parsers.parser import Parser, Tool
from results.parsers.repetitions import by_disk
from results.parsers.terminal import unquoted
from results.parsers.tools.fio import json_report, logs, terse_report, text_report
from results.parsers.tools.fio.jobs import CATALOGUE, Report
from results.parsers.tools.fio.runs import to_runs

_ERROR_LINE = re.compile(r"^[ \t]*(fio: .{0,200}?(?:err|fail).{0,200})", re.M | re.I)
_SAME_MOMENT = timedelta(seconds=2)
_SIGNAL = re.compile(r"terminating on signal \d+")


def detect(document: Document) -> bool:
    head = unquoted(document.head)
    return any(form.detect(head) for form in (json_report, text_report, terse_report))


def parse(document: Document) -> ParsedFile:
    text = unquoted(document.text)
    notices = Notices()
    reports = _best_form(text, document, notices)
    runs = [run for number, one in enumerate(reports, 1) for run in to_runs(one, number, notices)]
    usable = by_disk([run for run in runs if run.measurements], notices)
    if not usable:
        raise ParseError(_refusal(text, reports))
    if signal := _SIGNAL.search(text):
        notices.add(
            "failed", f"fio was stopped early ('{signal[0]}'), so the run is shorter than planned."
        )
    return ParsedFile("fio", usable, tuple(notices))


def _best_form(text: str, document: Document, notices: Notices) -> list[Report]:
    """One run can be printed in several forms at once; only the most exact is read."""
    reports = text_report.read(text)
    names = {job.name for report in reports for job in report.jobs} | terse_report.names(text)
    if json_report.detect(text):
        in_json = json_report.read(text, document.limits, notices)
        reports = in_json + [report for report in reports if _is_another_run(report, in_json)]
    elif not reports and terse_report.detect(text):
        if text_report.detect(text):
            notices.add(
                "cut_short", "The file is cut short before fio's report; its terse lines were read."
            )
        return terse_report.read(text, document.answers, notices)
    if unread := names - {"All clients"} - {job.name for one in reports for job in one.jobs}:
        notices.add(
            "left_out",
            f"Job '{min(unread)}' is in another output format than the rest and was not read. "
            "Upload it in a file of its own.",
        )
    return reports


def _is_another_run(report: Report, known: list[Report]) -> bool:
    return all(
        report.time and other.time and abs(report.time - other.time) > _SAME_MOMENT
        for other in known
    )


def _refusal(text: str, reports: list[Report]) -> str:
    codes = [job.error for report in reports for job in report.jobs if job.error]
    if line := _ERROR_LINE.search(text):
        return f"fio failed: '{line[1].strip()}'. Fix the cause and run it again."
    if codes:
        return f"fio failed with error {codes[0]}. Fix the cause and run it again."
    return (
        "This fio output holds no finished job that read, wrote or trimmed anything. "
        "Check that the run finished and that the whole output was saved."
    )


TOOLS = (Tool("fio", "fio", tuple(CATALOGUE.values())),)
PARSERS = (
    Parser("fio", "fio", 3, detect, parse),
    Parser("fio_log", "fio log", 2, logs.detect, logs.parse),
)
