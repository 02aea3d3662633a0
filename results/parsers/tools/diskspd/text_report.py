"""DiskSpd's default report, from Windows and from the Linux port."""

import math
import re
from dataclasses import dataclass, field

from results.parsers.model import Workload
from results.parsers.notices import Notice, Notices
from results.parsers.printed import Printed, printed
from results.parsers.terminal import short_lines
from results.parsers.texts import mentions, whole_number
from results.parsers.tools.diskspd import parameters
from results.parsers.tools.diskspd.options import size_in
from results.parsers.tools.diskspd.timespans import (
    DIRECTIONS,
    NEW_LOOP,
    OLD_LOOP,
    Report,
    Target,
    Timespan,
    utc_time,
)

_RESULTS = re.compile(r"Results for (timespan|job) (\d{1,6}):")
_PARAMETERS = re.compile(r"(?:timespan|job): +(\d{1,6})")
_TABLE_HEAD = re.compile(r"thread *\| *bytes *\| *I/Os *\| *Mi?B/s *\| *I/O per s")
_TABLE_TITLE = re.compile(r"(Total|Read|Write) IO")
_ROW_START = re.compile(r"\s*+(?:-{5}|total:|(?:Total|Read|Write) IO|\d+ \| +\d+ \||thread)")
_COMMAND = re.compile(r"Command Line: .*diskspd", re.I)
_AVERAGE = re.compile(r"^avg[.:][ \t|]*(\d{1,3}\.\d\d)%", re.M)
_SETTING = re.compile(r"^([a-z ]+):[ \t]*(.*)\n", re.M)
_RANKS = {
    "50th": "p50",
    "90th": "p90",
    "95th": "p95",
    "99th": "p99",
    "3-nines": "p99_9",
    "4-nines": "p99_99",
    "max": "max",
}
# Each column has a fixed number of decimals, which tells a whole number from one that was cut.
_RATE, _MILLISECONDS = re.compile(r"\d{1,15}\.\d\d"), re.compile(r"\d{1,15}\.\d{3}")
_CUT_SHORT = Notice(
    "cut_short", "The report is cut short, so some results are missing. Save the whole output."
)


@dataclass
class _Output:
    """The lines of one invocation, by timespan number."""

    head: list[str] = field(default_factory=list)
    parameters: dict[int, list[str]] = field(default_factory=dict)
    results: dict[int, list[str]] = field(default_factory=dict)


def detect(text: str) -> bool:
    if not mentions(text, "Results for ", "I/O per s", "Command Line: "):
        return False
    marks = (_RESULTS.fullmatch, _TABLE_HEAD.match, _COMMAND.match)
    return any(mark(line) for line in short_lines(text) for mark in marks)


def read(text: str, notices: Notices) -> list[Report]:
    reports = []
    for output in _outputs(short_lines(_unwrapped(text))):
        report = _report(output)
        if not output.results or output.parameters.keys() - output.results.keys():
            notices.append(_CUT_SHORT)
        command = next((line for line in output.head if line.startswith("Command Line:")), "")
        for number, lines in output.results.items():
            block = "\n".join([*output.parameters.get(number, []), ""])
            report.timespans.append(_timespan(block, command, lines, notices))
        reports.append(report)
    return reports


def _unwrapped(text: str) -> str:
    """A narrow console breaks the tables' rows, and perhaps the command line."""
    lines = text.split("\n")
    heads = [line for line in lines if re.match(r"\s*+thread *\| *bytes", line)]
    width = next((len(head) for head in heads if not head.rstrip().endswith("file")), 0)
    if not width:
        return text
    joined, is_full = [""], False
    for line in lines:
        in_table = joined[-1].count("|") >= 3 and _ROW_START.match(joined[-1])
        if in_table and not joined[-1].rstrip().endswith(("file", "B)")):
            continues = not _ROW_START.match(line)
        else:
            continues = is_full and joined[-1].lstrip().startswith(("Command Line:", "path:"))
        if continues and line.strip():
            joined[-1] += line
        else:
            joined.append(line)
        is_full = len(line) == width
    return "\n".join(joined)


def _outputs(lines: list[str]) -> list[_Output]:
    outputs = [_Output()]
    current = outputs[0].head
    for line in lines:
        output = outputs[-1]
        results, settings = _RESULTS.fullmatch(line), _PARAMETERS.fullmatch(line)
        in_results = any(current is one for one in output.results.values())
        bare_table = line == "Total IO" and (not in_results or line in current)
        opens = line.startswith(("Command Line:", "Input parameters:", "System information:"))
        repeats = bare_table or (results and int(results[2]) in output.results)
        restarts = opens and line.startswith("Command") and output.parameters
        if restarts or (output.results and (opens or settings or repeats)):
            output = _Output()
            outputs.append(output)
        if results or bare_table:
            current = output.results[int(results[2]) if results else 1] = []
        elif settings:
            current = output.parameters[int(settings[1])] = []
        elif opens:
            current = output.head
        current.append(line)
    return [o for o in outputs if o.results or o.parameters or any(map(_COMMAND.match, o.head))]


def _report(output: _Output) -> Report:
    head = dict(_SETTING.findall("\n".join([*output.head, ""])))
    results = "\n".join(line for lines in output.results.values() for line in lines)
    facts = {"machine": head.get("computer name", ""), "cores": head.get("core count", "")}
    report = Report(facts=facts, time=utc_time(head.get("start time", "")))
    if "Results for job" in results:
        facts["os"] = "Linux"
    elif "proc count:" in results or re.search(r"\| *MB/s", results):
        report.generation = OLD_LOOP
    elif "cpu count" in head or re.search(r"Core *\| |Total latency distribution", results):
        report.generation = NEW_LOOP
    return report


def _timespan(block: str, command: str, lines: list[str], notices: Notices) -> Timespan:
    results = "\n".join(lines)
    stated = dict(_SETTING.findall(block)) | dict(_SETTING.findall(results))
    sizes = _sizes(lines)
    timespan = Timespan(
        targets=parameters.targets(block, command, sizes) or [Target(path) for path in sizes],
        threads=whole_number(stated.get("thread count") or stated.get("total threads")) or None,
        requests=whole_number(stated.get("request count")) or 0,
    )
    on_linux = lines[0].startswith("Results for job")
    timespan.longest = _longest_latency(stated, on_linux)
    if average := _AVERAGE.search(results):
        timespan.values["cpu_utilization"] = printed(average[1])
    totals = _totals(lines)
    for direction, row in totals.items():
        timespan.values |= {f"{direction}_{key}": value for key, value in _figures(row).items()}
    timespan.measured = _measured(totals)
    percentiles = _percentiles(lines, {target.path for target in timespan.targets})
    if on_linux and timespan.threads != 1:
        # The Linux port gives its first threads too much weight in the Total column.
        percentiles = {k: v for k, v in percentiles.items() if not k.startswith("total_latency_p")}
    timespan.values |= percentiles
    timed = "total_latency_mean" in timespan.values
    if len(totals) < len(DIRECTIONS) or (timed and "total_latency_max" not in percentiles):
        notices.append(_CUT_SHORT)
    return timespan


def _longest_latency(stated: dict[str, str], on_linux: bool) -> float:
    duration, warm_up = (
        whole_number(stated.get(name, "").strip().removesuffix("s"))
        for name in ("duration" if "duration" in stated else "test time", "warm up time")
    )
    longest = (duration or math.inf) + (warm_up or 0) + 1
    # There the time since boot may be shorter than the run, but it is never as short as this.
    return min(longest, 5) if on_linux and warm_up == 0 else longest


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")]


def _sizes(lines: list[str]) -> dict[str, int]:
    """By path."""
    files = (_cells(line)[-1] for line in lines if line.count("|") > 4 and line.endswith("B)"))
    return {path: size_in(size) for path, _, size in (f[:-1].rpartition(" (") for f in files)}


def _totals(lines: list[str]) -> dict[str, dict[str, str]]:
    """Each table's `total:` row, by column heading. The rows above it may have been cut."""
    totals = {}
    direction = ""
    columns: list[str] = []
    for line in lines:
        if title := _TABLE_TITLE.fullmatch(line):
            direction, columns = title[1].lower(), []
        elif _TABLE_HEAD.match(line):
            columns = [name.removesuffix("(ms)") for name in _cells(line)[1:] if name != "file"]
        elif line.startswith("total:") and direction and columns:
            cells = _cells(line.removeprefix("total:"))
            if len(cells) == len(columns) and re.fullmatch(r"\d+\.\d\d+|N/A", cells[-1]):
                totals[direction] = dict(zip(columns, cells, strict=True))
            direction = ""
    return totals


def _whole(row: dict[str, str], column: str) -> int:
    return whole_number(row.get(column)) or 0


def _figures(row: dict[str, str]) -> dict[str, Printed]:
    if not _whole(row, "I/Os") or not _RATE.fullmatch(row.get("I/O per s", "")):
        return {}
    figures = {"iops": printed(row["I/O per s"])}
    if size := _whole(row, "bytes") / _whole(row, "I/Os"):
        figures["bandwidth"] = printed(row["I/O per s"], size)  # Finer than the MiB/s column.
    if _MILLISECONDS.fullmatch(row.get("AvgLat", "")):
        figures["latency_mean"] = printed(row["AvgLat"], 1e-3)
    if _RATE.fullmatch(row.get("IopsStdDev", "")):
        figures["iops_stddev"] = printed(row["IopsStdDev"])
    return figures


def _measured(totals: dict[str, dict[str, str]]) -> Workload:
    counts = {direction: _whole(row, "I/Os") for direction, row in totals.items()}
    if not counts.get("total"):
        return Workload()
    size, rest = divmod(_whole(totals["total"], "bytes"), counts["total"])
    share = {counts["total"]: 0, 0: 100}.get(counts.get("read", -1))
    return Workload(block_size=None if rest else size or None, write_pct=share)


def _percentiles(lines: list[str], paths: set[str]) -> dict[str, Printed]:
    """The overall table. With several targets, one headed by each path comes before it."""
    values: dict[str, Printed] = {}
    heading, overall = "", False
    for line in filter(None, lines):
        label, *cells = _cells(line)
        if label == "%-ile":
            own = heading in paths or heading.startswith("Latency distribution:")
            values, overall = {}, not own
        elif overall and label in _RANKS and len(cells) == 3:
            for direction, cell in zip(("read", "write", "total"), cells, strict=True):
                if _MILLISECONDS.fullmatch(cell):
                    values[f"{direction}_latency_{_RANKS[label]}"] = printed(cell, 1e-3)
        heading = line
    return values
