"""iperf3, as text or JSON, from the client or the server."""

from results.parsers.document import Document
from results.parsers.model import ParsedFile, Run
from results.parsers.notices import Notices
from results.parsers.parser import Parser, Tool
from results.parsers.repetitions import perhaps_other_tests
from results.parsers.terminal import unquoted
from results.parsers.tools.iperf3 import json_report, text_report
from results.parsers.tools.iperf3.flows import CATALOGUE

_UNPRINTED = "Text does not state the rate that -b asked for. Run iperf3 with --json."


def detect(document: Document) -> bool:
    return json_report.detect(document.head) or text_report.detect(document.head)


def parse(document: Document) -> ParsedFile:
    text, notices = unquoted(document.text), Notices()
    runs = list(json_report.runs(text, document.limits, notices))
    if text_report.detect(text):
        runs += text_report.runs(text, notices)
    if not runs:
        cause = "No test in it has finished."
        raise notices.refusal("This iperf3 output holds no result.", "Run the test again.", cause)
    notices += perhaps_other_tests(list(filter(_lacks_its_rate, runs)), 1.5, _UNPRINTED)
    return ParsedFile("iperf3", tuple(runs), tuple(notices))


def _lacks_its_rate(run: Run) -> bool:
    stated = run.measurements[0].workload.parameters if run.measurements[0].workload else {}
    return stated["protocol"] == "UDP" and "target_bitrate" not in stated


TOOLS = (Tool("iperf3", "iperf3", tuple(CATALOGUE.values())),)
PARSERS = (Parser("iperf3", "iperf3", 1, detect, parse),)
