"""The TimeSpan that PowerShell's Measure-Command prints."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.metrics import Family
from results.parsers.model import Measurement, ParsedFile, Run, Workload
from results.parsers.notices import Notice, Notices
from results.parsers.parser import Parser, Tool
from results.parsers.pasted import Line, cut_line, report_lines
from results.parsers.printed import Printed, printed
from results.parsers.repetitions import deal_into_runs, without_run_number
from results.parsers.terminal import unlogged
from results.parsers.texts import mentions

ELAPSED_TIME = Family("powershell", "experience", "application").metric(
    "elapsed_time", "s", "Elapsed time", "lower", "primary", "Measure-Command", "TotalSeconds"
)

_TOTALS = {"Ticks": 1e-7, "TotalSeconds": 1, "TotalMilliseconds": 1e-3}  # Best first.
_PARTS = ("Days", "Hours", "Minutes", "Seconds", "Milliseconds", "Microseconds", "Nanoseconds")
_FIELDS = {"Ticks", *_PARTS, *(f"Total{part}" for part in _PARTS)}
_MARK = re.compile(
    r"^[ \t]*+(?:Total(?:Seconds|Milliseconds)[ \t]*+: ?[ \t]*+\d"
    r"|Milliseconds[ \t]*+:[ \t]*+\d++\s++Ticks[ \t]*+:"
    r"|(?:\w++ ++){0,10}Total(?:Seconds|Milliseconds)[\w ]{0,200}\n *+-{4})",
    re.MULTILINE,
)
_COMMAND = re.compile(r"measure-command +(?:-e\w* +)?\{(.*)", re.IGNORECASE)
_HEADING = re.compile(r"#+ +(.+)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:E[-+]\d{1,2})?", re.ASCII)
_TICKS_OF_A_DATE = 17  # Digits. A DateTime has a Ticks field too.


@dataclass
class _Block:
    line: int
    heading: str
    command: str
    fields: dict[str, str] = field(default_factory=dict)


def detect(document: Document) -> bool:
    head = document.head
    return mentions(head, "Total", "Ticks") and bool(_MARK.search(unlogged(head)))


def parse(document: Document) -> ParsedFile:
    notices = Notices()
    lines = report_lines(document.text)
    blocks = _blocks(lines, notices)
    timed = [(block, time) for block in blocks if (time := _elapsed(block))]
    if not timed:
        raise ParseError(
            "No Measure-Command result in this file has a whole Ticks or TotalSeconds line. "
            "Save all of its output: Measure-Command { ... } | Out-File run.txt"
        )
    notices += [
        Notice("cut_short", f"The result that starts on line {block.line} is incomplete.")
        for block in blocks
        if {"Days", "Hours"} & block.fields.keys() and "TotalMilliseconds" not in block.fields
    ][:5]
    if _ends_early(lines, blocks[-1]):
        notices.add(
            "cut_short", "The file ends inside a result or before one, so it may be cut short."
        )
    # A lone heading is a title, such as "Before the patch", and must not keep two files apart.
    by_heading = len({block.heading for block, _ in timed}) > 1
    values = (
        Measurement(ELAPSED_TIME, *time, workload=_workload(block, by_heading))
        for block, time in timed
    )
    runs = tuple(Run(str(n), found) for n, found in enumerate(deal_into_runs(values), 1))
    return ParsedFile("powershell", runs, tuple(notices))


def _ends_early(lines: list[Line], block: _Block) -> bool:
    if any("measure-command" in line.text.lower() for line in lines[block.line :]):
        return True
    name, _, value = (part.strip() for part in lines[-1].text.partition(":"))
    if name in _TOTALS and (elapsed := _elapsed(block)):
        stated = float(value.replace(",", ".")) if _NUMBER.fullmatch(value) else 0
        return abs(stated * _TOTALS[name] - elapsed.value) > 5e-8
    typed = lines[-1].text.rpartition(">")[2].strip().lower()
    return bool(name and "Days".startswith(name)) or bool(
        typed and "measure-command".startswith(typed)
    )


def _blocks(lines: list[Line], notices: Notices) -> list[_Block]:
    blocks: list[_Block] = []
    current: _Block | None = None
    heading = command = ""
    for line, fields in _fields_by_line(lines):
        if "measure-command" in line.text.lower() and (match := _COMMAND.search(line.text)):
            command, current = _script(match[1], lines[line.number : line.number + 30]), None
        elif match := _HEADING.fullmatch(line.text.strip()):
            title = without_run_number(match[1])
            heading, command, current = title or heading, "" if title else command, None
        if fields and (current is None or fields.keys() & current.fields.keys()):
            current = _Block(line.number, heading, command)
            blocks.append(current)
        if current and fields:
            if line.unended and not current.fields.keys() & _TOTALS.keys():
                notices.append(cut_line(line.number))
            current.fields.update(dict.fromkeys(fields, "") if line.unended else fields)
    return blocks


def _fields_by_line(lines: list[Line]) -> Iterator[tuple[Line, dict[str, str]]]:
    """Fields come as `Name : value` lines, or as a table when only a few were selected."""
    header: list[str] = []
    for line in lines:
        name, colon, value = (part.strip() for part in line.text.partition(":"))
        words = line.text.split()
        if colon and name in _FIELDS:
            yield line, {name: value}
        elif header and len(words) == len(header) and all(map(_NUMBER.fullmatch, words)):
            yield line, dict(zip(header, words, strict=True))
        else:
            if line.text.strip(" -"):
                header = words if _FIELDS.issuperset(words) else []
            yield line, {}


def _script(opening: str, following: list[Line]) -> str:
    """What stands between the braces, which may close on a later line."""
    text = " ".join([opening, *(line.text.strip().removeprefix(">>") for line in following)])
    depth = 1
    for brace in re.finditer(r"[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return " ".join(text[: brace.start()].split())
    return opening.strip()


def _elapsed(block: _Block) -> Printed | None:
    if len(block.fields.get("Ticks", "")) > _TICKS_OF_A_DATE:
        return None
    totals = [_total(block, name) for name in _TOTALS if block.fields.get(name)]
    if any(abs(one.value - totals[0].value) > max(one.resolution, 1e-6) for one in totals):
        raise ParseError(
            f"The totals of the result that starts on line {block.line} disagree with each other. "
            "Save the output of Measure-Command unchanged."
        )
    return totals[0] if totals else None


def _total(block: _Block, name: str) -> Printed:
    text = block.fields[name]
    if not _NUMBER.fullmatch(text):
        raise ParseError(
            f"{name} is '{text[:40]}' in the result that starts on line {block.line}, which is "
            "not a duration. Save the output of Measure-Command unchanged."
        )
    return printed(text.replace(",", "."), _TOTALS[name])


def _workload(block: _Block, by_heading: bool) -> Workload | None:
    name = ": ".join(filter(None, [block.heading if by_heading else "", block.command]))
    return Workload(name=name) if name else None


TOOLS = (
    Tool("powershell", "PowerShell Measure-Command", (ELAPSED_TIME,), coinage="measure-command"),
)
PARSERS = (Parser("powershell", "PowerShell Measure-Command", 2, detect, parse),)
