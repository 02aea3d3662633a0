"""The screen of PerformanceTest for Linux, pasted or redirected."""

import re
from dataclasses import dataclass, field

from results.parsers.document import Document
from results.parsers.model import Measurement, MetricSpec, ParsedFile, Run
from results.parsers.notices import Notices
from results.parsers.pasted import Line, cut_line, report_lines, short_decimal
from results.parsers.terminal import unlogged
from results.parsers.texts import mentions, stated
from results.parsers.tools.passmark.catalogue import metric_labelled
from results.parsers.tools.passmark.scores import NEW_TESTS, parsed_file, score
from results.parsers.tools.passmark.terminal import final_screens

_SUITE = re.compile(
    r"CPU Mark:[ \t]*+\S*+\s*+Integer Math\s|Memory Mark:[ \t]*+\S*+\s*+Database Operations\s"
    r"|Tests +Status +Result\s++(?:Integer Math|Database Operations)\s"
)
_REDIRECTED = re.compile(r"\x1b\[\d{1,3};3HInteger Math")
_TITLE = re.compile(r"PassMark PerformanceTest (?:Linux|Mac\w*)(?: \(([\d.]+)\))?")
_PROCESSOR = re.compile(r"(.*)\((?:x86|i\d86|aarch|arm)\w*\)")
_HARDWARE = re.compile(r"(\d+) cores @ [^|]*\| *([\d.]+ \w+) RAM")
_ROW = re.compile(
    r"([A-Z][A-Za-z ()]{1,60}?):?\s++(?:Complete\s++)?"
    r"(?:(\d[\d.,]*+)(\s+\S.*)?|Incomplete|Queued|Running.*|N/A)"
)
_ROWS_ON_A_WHOLE_SCREEN = 18
_ROWS_OF_A_STATUS_TABLE = 10  # Older versions have only the CPU tests.


@dataclass
class _Screen:
    scores: dict[MetricSpec, Measurement] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)


def detect(document: Document) -> bool:
    head = document.head
    return mentions(head, " Mark:", " Status ") and bool(
        _REDIRECTED.search(head) or _SUITE.search(unlogged(head))
    )


def parse(document: Document) -> ParsedFile:
    text = document.text
    if _REDIRECTED.search(text):
        # A capture that stops while writing a cell may stop inside its number.
        text = final_screens(text[: text.rfind("\x1b")])
    notices = Notices()
    screens = [_Screen()]
    for line in report_lines(text):
        _read(line, screens, notices)
    screens = [screen for screen in screens if screen.scores]
    whole = _ROWS_OF_A_STATUS_TABLE if " Status " in text else _ROWS_ON_A_WHOLE_SCREEN
    if any(len(screen.scores) < whole for screen in screens):
        notices.add(
            "cut_short",
            "Some tests are missing from the screen, which is cut short or was too "
            "small for them. Upload the results_*.yml file for the full results.",
        )
    runs = [
        Run(str(n), tuple(screen.scores.values()), facts=screen.facts, generation=NEW_TESTS)
        for n, screen in enumerate(screens, 1)
    ]
    return parsed_file(runs, notices)


def _read(line: Line, screens: list[_Screen], notices: Notices) -> None:
    text = line.text.strip()
    row = _ROW.fullmatch(text)
    metric = metric_labelled(row[1]) if row else None
    if row and metric:
        if line.unended and row[2] and not _is_whole_unit(row[3] or ""):
            notices.append(cut_line(line.number))
            return
        if metric in screens[-1].scores:
            screens.append(_Screen())
        if text.endswith(("Queued", ")")):
            notices.add("cut_short", "The screen was captured while tests were still running.")
        number = short_decimal(row[2], line.number) if row[2] else None
        screens[-1].scores[metric] = score(metric, number, row[3] or "")
    elif facts := _facts(text):
        if screens[-1].scores:
            screens.append(_Screen())
        screens[-1].facts.update(stated(facts))


def _is_whole_unit(text: str) -> bool:
    """Without all of it, neither the number nor its scale is sure."""
    return text.endswith(("/s", "Megabytes", "Nanoseconds"))


def _facts(text: str) -> dict[str, str]:
    if match := _TITLE.search(text):
        return {"tool_version": match[1]}
    if match := _PROCESSOR.fullmatch(text):
        return {"cpu_model": match[1].strip()}
    if match := _HARDWARE.match(text):
        return {"cores": match[1], "memory": match[2]}
    return {}
