"""DiskSpd: its text and XML reports, and the text of its Linux port."""

import re

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.model import ParsedFile
from results.parsers.notices import Doubt, Notices
from results.parsers.parser import Parser, Tool
from results.parsers.repetitions import by_disk
from results.parsers.terminal import unquoted
from results.parsers.texts import mentions
from results.parsers.tools.diskspd import text_report, xml_report
from results.parsers.tools.diskspd.timespans import CATALOGUE, to_runs

_FAILURE = re.compile(
    r"(?:^[ \t]*+|<Error>)(Error generating I/O requests|The test was interrupted before[^<\n]*)",
    re.M,
)
_CAUSE = re.compile(r"^[ \t]*+((?:Error opening|error during|Could not create) .{0,200})", re.M)


def detect(document: Document) -> bool:
    head = unquoted(document.head)
    has_failed = mentions(head, "I/O requests", "The test was") and bool(_FAILURE.search(head))
    return has_failed or xml_report.detect(head) or text_report.detect(head)


def parse(document: Document) -> ParsedFile:
    text = unquoted(document.text)
    notices = Notices()
    reports = xml_report.read(text, document.limits, notices) + text_report.read(text, notices)
    runs = by_disk(to_runs(reports, notices), notices)
    failure = _CAUSE.search(text) or _FAILURE.search(text)
    if not runs and failure:
        raise ParseError(f"DiskSpd failed: '{failure[1].strip()}'. Fix the cause and run it again.")
    if not runs:
        raise ParseError(
            "This DiskSpd report is cut short before its totals, or shows no I/O. "
            "Check that the run finished and that the whole output was saved."
        )
    if failure:
        notices.add(
            "failed",
            f"DiskSpd reported an error ('{failure[1].strip()}'). Check that the figures are from "
            "a sound run.",
            doubt=Doubt(),
        )
    return ParsedFile("diskspd", runs, tuple(notices))


TOOLS = (Tool("diskspd", "DiskSpd", tuple(CATALOGUE.values())),)
PARSERS = (Parser("diskspd", "DiskSpd", 3, detect, parse),)
