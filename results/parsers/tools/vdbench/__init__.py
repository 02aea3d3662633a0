"""Vdbench's reports, and the summary that HCIBench makes of them."""

import re
from collections import defaultdict

from results.parsers.document import Document
from results.parsers.errors import ParseError, SideFile
from results.parsers.model import ParsedFile, Workload
from results.parsers.notices import Doubt, Notices
from results.parsers.parser import Parser, Tool
from results.parsers.terminal import plain
from results.parsers.texts import mentions
from results.parsers.tools.vdbench import layouts
from results.parsers.tools.vdbench.definitions import CATALOGUE, run_of, workload_of

_MARK = re.compile(
    rf"Starting RD=|Run Def:\s+RD=|{layouts.FLAT_HEADING.pattern}|{layouts.RAW_HEADING.pattern}"
)
# An output folder also has a report of each disk, workload and host, with a part of the totals.
_OF_THE_WHOLE = re.compile(r"Vdbench summary report|Run totals|input argument|\btod .* Interval ")
_TITLE = re.compile(r"<title>Vdbench [^<]{0,300}?([^/\\<\s]+)\.html")
_SIDE_NAME = re.compile(  # Older versions write no title.
    r"(?:parmfile|parmscan|errorlog|skew|status|anchors|config|(?:.*\.)?(?:histogram|stdout))\.html"
)
_PREPARING = re.compile(r"SD_format|format_for_|File_format_or_append")


def detect(document: Document) -> bool:
    head = document.head
    is_named = head.startswith("<pre>") and _SIDE_NAME.fullmatch(document.name)
    may_be = mentions(head, "RD=", " Interval ", " interval ", "1024**2")
    return bool((may_be and _MARK.search(head)) or _TITLE.search(head) or is_named)


def _is_of_the_whole(head: str) -> bool:
    if title := _TITLE.search(head):
        return title[1] in ("summary", "totals", "logfile", "flatfile")
    return "<pre>" not in head or bool(_OF_THE_WHOLE.search(head))


def parse(document: Document) -> ParsedFile:
    if not _is_of_the_whole(document.head):
        raise SideFile(
            "This file of Vdbench's is not about the whole run. Upload flatfile.html or "
            "summary.html from the same folder."
        )
    text, notices = plain(document.text), Notices()
    finished = []
    for each in (one for one in layouts.definitions(text) if not _PREPARING.match(one.name)):
        if (rate := each.figures.get("rate")) and rate.value:
            finished.append(each)
        else:
            notices.add(
                "cut_short", f"Run '{each.name}' has no average and is left out.", each.name
            )
    if not finished:
        raise ParseError(
            "This Vdbench report has no finished run (no 'avg_' row). Let the run end, and upload "
            "its summary.html or flatfile.html."
        )
    names: dict[Workload, set[str]] = defaultdict(set)
    workloads = list(map(workload_of, finished))
    for workload, each in zip(workloads, finished, strict=True):
        names[workload].add(each.name)
    version = re.search(r"vdbench(\d)(\d\d)(\d\d)\b", text)
    facts = {"tool_version": ".".join(version.groups())} if version else {}
    runs = []
    for number, (workload, each) in enumerate(zip(workloads, finished, strict=True), 1):
        # The name stands in for what the report does not state, or tells like runs apart.
        if len(names[workload]) > 1 or not (workload.pattern and workload.threads):
            workload = workload.having(job=each.name or None)
        if each.lacks_machines:
            why = f"Some VMs did not finish run '{each.name}', so its totals are too low."
            notices.add("failed", why, each.name, Doubt(runs=(str(number),)))
        runs.append(run_of(str(number), each, workload, facts))
    return ParsedFile("vdbench", tuple(runs), tuple(notices))


TOOLS = (Tool("vdbench", "Vdbench", tuple(CATALOGUE.values()), restamps=True, rounds=True),)
PARSERS = (Parser("vdbench", "Vdbench", 1, detect, parse),)
