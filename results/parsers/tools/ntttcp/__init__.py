"""NTttcp for Windows and for Linux. Each end of a test writes its own report."""

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.metrics import Family, measurements
from results.parsers.model import ParsedFile, Run
from results.parsers.notices import Notices
from results.parsers.parser import Parser, Tool
from results.parsers.terminal import unquoted
from results.parsers.texts import stated
from results.parsers.tools.ntttcp import console, files

CATALOGUE = Family("ntttcp", "network", "synthetic").metrics(
    ("throughput", "B/s", "Throughput", "higher", "primary"),
    ("cycles_per_byte", "cycles/B", "Cycles per byte", "lower", "detail"),
    ("retransmits", "count", "Retransmits", "lower", "detail"),
) | Family("ntttcp", "utilization", "synthetic").metrics(
    ("cpu_utilization", "%", "CPU utilization", "neutral", "detail"),
)


def detect(document: Document) -> bool:
    return files.detect(document.head) or console.detect(document.head)


def parse(document: Document) -> ParsedFile:
    text, notices = unquoted(document.text), Notices()
    reports = list(files.reports(text, document.limits, notices)) or console.reports(text)
    runs = []
    for number, (values, workload, facts) in enumerate(reports, 1):
        found = {key: value for key, value in values.items() if value}
        if "throughput" not in found or not found["throughput"].value:
            notices.add("failed", f"Run {number} has no totals and is left out.")
            continue
        if "errors" in found and found["errors"].value:
            notices.add("failed", f"Run {number} counted {found['errors'].value:g} network errors.")
        if "cycles_per_byte" not in found:
            notices.add("cut_short", f"Run {number} is cut short, so some figures are missing.")
        if workload.parameters.get("protocol") == "UDP":
            found.pop("retransmits", None)
        own = measurements(CATALOGUE, found, workload)
        runs.append(Run(str(number), tuple(own), facts=stated(facts)))
    if not runs:
        raise ParseError(
            "This NTttcp output has no totals: the test did not finish, or the output is cut "
            "short. Check that both ends were started with the same options."
        )
    return ParsedFile("ntttcp", tuple(runs), tuple(notices))


TOOLS = (Tool("ntttcp", "NTttcp", tuple(CATALOGUE.values())),)
PARSERS = (Parser("ntttcp", "NTttcp", 1, detect, parse),)
