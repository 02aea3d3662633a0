"""--output-format=terse, versions 3 to 5."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from results.parsers.errors import Question
from results.parsers.notices import Doubt, Notices
from results.parsers.printed import added, printed
from results.parsers.storage_metrics import PERCENTILES
from results.parsers.tools.fio.jobs import Job, Report, Section
from results.parsers.tools.fio.settings import DIRECTIONS

_LINE = re.compile(r"^[ \t]*+([345];fio-\d.*)", re.M)
_FIRST_BLOCK = 5
_FIELDS_AFTER_BLOCKS = 34  # CPU, queue depths and the latency histogram; disks may follow.
_SAME_NAME = Question(
    "fio_terse_lines",
    "Several terse lines have the same job name, and nothing in them says how they relate. "
    "What are they?",
    (("clones", "Workers of one run (numjobs), to be added up"), ("runs", "Separate runs")),
)
_GROWING = Question(
    "fio_terse_reports",
    "Each report in this terse file covers a longer time than the one before. What are they?",
    (("interim", "Interim reports of one run (--status-interval)"), ("runs", "Separate runs")),
)


@dataclass(frozen=True, slots=True)
class _Line:
    job: Job
    version: str
    group_bandwidth: dict[str, float]  # Per direction, worked out from the job's share of it.
    disks: tuple[str, ...]  # The same on every line of a run.


def detect(text: str) -> bool:
    return ";fio-" in text and bool(_LINE.search(text))


def names(text: str) -> set[str]:
    lines = (line.split(";", 3) for line in _LINE.findall(text))
    return {fields[2] for fields in lines if len(fields) > 3}


def read(text: str, answers: Mapping[str, Any], notices: Notices) -> list[Report]:
    runs: list[list[_Line]] = []
    for match in _LINE.finditer(text):
        try:
            line = _line(match[1].strip().split(";"))
        except (IndexError, ValueError):
            notices.add(
                "cut_short",
                "A terse line is cut short or damaged and is left out, so results may be missing "
                "or too low. Save the whole output again.",
                doubt=Doubt(),
            )
            continue
        if not runs or _starts_run(runs[-1], line, answers):
            runs.append([])
        runs[-1].append(line)
    if _grow(runs) and _GROWING.answer_in(answers) == "interim":
        runs = runs[-1:]
    return [_report(lines) for lines in runs]


def _line(fields: list[str]) -> _Line:
    width = 47 if fields[0] == "5" else 41
    blocks = []
    at = _FIRST_BLOCK
    while not fields[at].endswith("%"):
        blocks.append(fields[at : at + width])
        at += width
    if not blocks or not fields[at + _FIELDS_AFTER_BLOCKS - 1].endswith("%"):
        raise ValueError("the line is incomplete")
    directions = DIRECTIONS[:2] if fields[0] == "3" else DIRECTIONS
    kinds = ("mixed",) if len(blocks) == 1 else (*directions, "mixed")
    job = Job(fields[2], int(fields[3]), int(fields[4]))
    job.cpu = added(printed(load.removesuffix("%")) for load in fields[at : at + 2])
    group_bandwidth = {}
    for name, block in zip(kinds, blocks, strict=False):
        job.sections[name] = _section(block)
        if share := float(block[38].removesuffix("%")):
            own = job.sections[name].values["bandwidth"].value
            # fio caps the share at 100 %, which then says only that the job was alone.
            group_bandwidth[name] = float(block[39]) * 1024 * 100 / share if share < 100 else own
    disks = tuple(fields[at + _FIELDS_AFTER_BLOCKS :])
    return _Line(job, fields[1].removeprefix("fio-"), group_bandwidth, disks)


def _section(block: list[str]) -> Section:
    values = {
        "bandwidth": printed(block[1], 1024),
        "iops": printed(block[2]),
        "latency_max": printed(block[33], 1e-6),
        "latency_mean": printed(block[34], 1e-6),
    }
    for cell in block[12:32]:
        rank, value = cell.split("%=")
        if float(rank) in PERCENTILES:
            values[PERCENTILES[float(rank)]] = printed(value, 1e-6)
    seconds = int(block[3]) / 1000
    return Section(values, seconds, values["iops"].value * seconds)


def _starts_run(run: list[_Line], line: _Line, answers: Mapping[str, Any]) -> bool:
    """Terse lines have no time or process id, so a repeat looks much like a clone."""
    last = run[-1]
    if line.version != last.version or line.job.group < last.job.group:
        return True
    if len(line.disks) == len(last.disks) > 1 and line.disks != last.disks:
        return True
    twin = next((one for one in reversed(run) if _identity(one) == _identity(line)), None)
    if twin is None:
        return False
    if both := line.group_bandwidth.keys() & twin.group_bandwidth.keys():
        return _is_alone(line) or not all(
            math.isclose(line.group_bandwidth[name], twin.group_bandwidth[name], rel_tol=1e-4)
            for name in both
        )
    if line.disks == twin.disks and any(count.strip("0") for count in line.disks[1:3]):
        return False
    return _SAME_NAME.answer_in(answers) == "runs"


def _identity(line: _Line) -> tuple[str, int]:
    return line.job.name, line.job.group


def _is_alone(line: _Line) -> bool:
    return bool(line.group_bandwidth) and not _lacks_workers([line])


def _lacks_workers(group: list[_Line]) -> bool:
    for name, whole in group[0].group_bandwidth.items():
        sections = [line.job.sections[name] for line in group if name in line.job.sections]
        if sum(section.values["bandwidth"].value + 1024 for section in sections) < whole * 0.97:
            return True
    return False


def _grow(runs: list[list[_Line]]) -> bool:
    """Whether the reports could be cumulative: neither time nor the slowest I/O ever shrinks."""
    if len({tuple(map(_identity, run)) for run in runs}) != 1:
        return False
    sections = [[one for line in run for one in line.job.sections.values()] for run in runs]
    spans = [sum(one.seconds for one in run) for run in sections]
    slowest = [max(one.values["latency_max"].value for one in run) for run in sections]
    return spans[-1] > spans[0] * 1.05 and spans == sorted(spans) and slowest == sorted(slowest)


def _report(lines: list[_Line]) -> Report:
    report = Report([line.job for line in lines], lines[0].version)
    for _, same_name in groupby(lines, _identity):
        clones = list(same_name)
        for clone in clones:  # A lone line may be one worker or a summed group.
            clone.job.threads = 1 if len(clones) > 1 else None
    if any(_lacks_workers(list(group)) for _, group in groupby(lines, lambda one: one.job.group)):
        report.doubts.add(
            "cut_short",
            "The terse lines add up to less than their group's bandwidth, so some workers are "
            "missing and the figures are too low. Save the whole output again.",
        )
    return report
