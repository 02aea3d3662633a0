"""sar, of Linux's sysstat: the load on a machine over time."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import numpy as np

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.metrics import Family
from results.parsers.model import ParsedFile, Run, Series
from results.parsers.notices import Notices
from results.parsers.parser import Parser, Tool
from results.parsers.pasted import cut_line
from results.parsers.terminal import margin_like, plain
from results.parsers.texts import mentions, stated, time_in
from results.parsers.units import multiple

CATALOGUE = Family("sar", "utilization", "application").metrics(
    ("cpu_utilization", "%", "CPU utilization", "lower", "headline"),
    ("cpu_user", "%", "CPU in user mode", "lower", "detail"),
    ("cpu_privileged", "%", "CPU in privileged mode", "lower", "detail"),
    ("cpu_iowait", "%", "CPU waiting for I/O", "lower", "detail"),
    ("cpu_steal", "%", "CPU stolen", "lower", "detail"),
    ("context_switches", "1/s", "Context switches", "neutral", "detail"),
    ("memory_free", "B", "Free memory", "higher", "detail"),
    ("memory_available", "B", "Available memory", "higher", "detail"),
    ("total_iops", "IOPS", "Disk transfers", "neutral", "detail"),
    ("read_bandwidth", "B/s", "Disk read bandwidth", "neutral", "detail"),
    ("write_bandwidth", "B/s", "Disk write bandwidth", "neutral", "detail"),
    ("total_latency_mean", "s", "Disk latency", "lower", "detail"),
)
# By column: the metric that it adds to, and what its numbers are multiples of.
_CPU = {
    **dict.fromkeys(("%user", "%usr", "%guest"), ("cpu_user", 1)),
    **dict.fromkeys(("%system", "%sys", "%irq", "%soft"), ("cpu_privileged", 1)),
    "%iowait": ("cpu_iowait", 1),
    "%steal": ("cpu_steal", 1),
    "%idle": ("idle", 1),
}
_DISK = {
    "tps": ("total_iops", 1),
    "rkB/s": ("read_bandwidth", 1024),
    "wkB/s": ("write_bandwidth", 1024),
    "rd_sec/s": ("read_bandwidth", 512),
    "wr_sec/s": ("write_bandwidth", 512),
    "await": ("total_latency_mean", 1e-3),
}
_OTHER = {
    "cswch/s": ("context_switches", 1),
    "kbmemfree": ("memory_free", 1024),
    "kbavail": ("memory_available", 1024),
}
_CLOCK = r"([012]?\d)[:時时]([0-5]\d)[:分]([0-5]\d)秒?(?: ([AP])M)?[ \t]"
_TIMED = re.compile(rf"[ \t]*+{_CLOCK}(.*)")
_BANNER = re.compile(r"Linux (\S+) \((\S+)\)[ \t]+(\d[^_\n]{4,30}?)(?:[ \t]+_|[ \t]*$)", re.M)
_HEADING = re.compile(
    rf"{_CLOCK}[ \t]*+(?:CPU +%us(?:e?r) +%nice|(?:proc/s +)?cswch/s *$|kbmemfree|LINUX RESTART"
    r"|(?:DEV +)?tps +(?:rkB/s|rd_sec/s))",
    re.M,
)
_WORDS = ("%nice", "cswch/s", "kbmemfree", "LINUX RESTART", "rkB/s", "rd_sec/s")
_NUMBER = re.compile(r"(\d{1,15}(?:[.,]\d{1,9})?)(?:%|([BkMGTP]))?")  # -h adds the endings.
_DAY = 86_400


@dataclass
class _Log:
    banner: re.Match[str] | None = None
    start: int | None = None  # Seconds into the day.
    # By metric and device: each sample's seconds and value, in turn.
    samples: dict[tuple[str, str], "array[float]"] = field(
        default_factory=lambda: defaultdict(lambda: array("d"))
    )

    def add(self, clock: int, key: str, device: str, value: float) -> None:
        """Rows have no date, and each table starts over, so each series passes midnight itself."""
        self.start = clock if self.start is None else self.start
        samples = self.samples[key, device]
        previous = samples[-2] if samples else 0
        step = (clock - self.start - previous + 3600) % _DAY - 3600  # Clocks go back an hour.
        samples.extend((previous + max(step, 0), value))


def detect(document: Document) -> bool:
    head = document.head
    return mentions(head, *_WORDS) and bool(_HEADING.search(plain(head)))


def parse(document: Document) -> ParsedFile:
    notices = Notices()
    logs = [log for log in _logs(document, notices) if log.samples]
    if not logs:
        raise ParseError(
            "This sar report has no samples of CPU, memory or disks. Record some, as with "
            "'sar -u -r -d 1 60'."
        )
    several = len({log.banner and log.banner[2] for log in logs}) > 1
    runs = (_run(str(number), log, several) for number, log in enumerate(logs, 1))
    return ParsedFile("sar", tuple(runs), tuple(notices))


def _logs(document: Document, notices: Notices) -> list[_Log]:
    head = plain(document.head)
    # Rows start with a time of their own, so only the banner shows what a logger has added.
    first = _BANNER.search(head) or _HEADING.search(head)
    margin = margin_like(head[: first.start() if first else 0].rpartition("\n")[2])
    logs, names, count = [_Log()], [""], 0
    for number, line in enumerate(document.lines(), 1):
        text = margin.sub("", plain(line[:5000]))
        if banner := _BANNER.match(text.strip()):
            logs.append(_Log(banner))
        elif (timed := _TIMED.match(text)) and (cells := timed[5].split()):
            if not any(map(_NUMBER.fullmatch, cells)):
                names = names if "RESTART" in cells else cells
            elif not line.endswith("\n") and not _is_whole(cells, names):
                notices.append(cut_line(number))
            elif len(cells) == len(names):
                for device, key, value in _samples(dict(zip(names, cells, strict=True))):
                    logs[-1].add(_seconds(timed), key, device, value)
                    document.limits.check_points(count := count + 1)
    return logs


def _is_whole(cells: list[str], names: list[str]) -> bool:
    return len(cells) == len(names) and bool(re.search(r"[.,]\d\d$", cells[-1]))


def _seconds(timed: re.Match[str]) -> int:
    hour, minute, second = map(int, timed.groups()[:3])
    if timed[4]:
        hour = hour % 12 + 12 * (timed[4] == "P")
    return 3600 * hour + 60 * minute + second


def _samples(row: dict[str, str]) -> Iterator[tuple[str, str, float]]:
    if row.get("CPU", "").isdecimal():
        return
    found: dict[str, float] = defaultdict(float)
    for name, (key, scale) in (_CPU if "CPU" in row else _DISK if "DEV" in row else _OTHER).items():
        if number := _NUMBER.fullmatch(row.get(name, "")):
            size = multiple(number[2], 1024) if number[2] else scale
            found[key] += float(number[1].replace(",", ".")) * size
    if "idle" in found:
        found["cpu_utilization"] = max(0, 100 - found.pop("idle") - found.get("cpu_iowait", 0))
    if not found.get("total_iops"):  # Without I/O there is no latency.
        found.pop("total_latency_mean", None)
    yield from ((row.get("DEV", ""), key, value) for key, value in found.items())


def _run(key: str, log: _Log, several_machines: bool) -> Run:
    kernel, machine, date = log.banner.groups() if log.banner else ("", "", "")
    day = _day(date)
    start = day and day + timedelta(seconds=log.start or 0)
    series = []
    for (metric, device), samples in log.samples.items():
        seconds, values = np.array(samples).reshape(-1, 2).T.copy()
        series.append(Series(CATALOGUE[metric], seconds, values, start, target=device))
    facts = stated({"machine": machine, "kernel": kernel})
    return Run(key, (), tuple(series), facts, start, source=machine * several_machines)


def _day(text: str) -> datetime | None:
    """In the locale's order. With slashes the month comes first, unless it cannot."""
    orders = ["%Y %m %d", *["%m %d %Y", "%m %d %y"] * ("/" in text), "%d %m %Y", "%d %m %y"]
    return time_in(" ".join(re.findall(r"\d+", text)), *orders)


TOOLS = (Tool("sar", "sar", tuple(CATALOGUE.values())),)
PARSERS = (Parser("sar", "sar", 1, detect, parse),)
