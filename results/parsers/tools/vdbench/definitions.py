"""One run of a run definition, whichever report it is from."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from results.parsers.metrics import measurements
from results.parsers.model import Pattern, Run, Workload
from results.parsers.parameters import Value
from results.parsers.printed import Printed, number_or_none
from results.parsers.samples import timeline
from results.parsers.storage_metrics import cpu_utilization, storage_metrics
from results.parsers.units import multiple

CATALOGUE = (
    storage_metrics("vdbench", ["total"], ("iops", "bandwidth", "latency_mean", "latency_max"))
    | storage_metrics("vdbench", ["read", "write"], ("iops", "latency_mean"))
    | {"cpu_utilization": cpu_utilization("vdbench", "CPU utilization")}
)
_UNLIMITED = 9_999_000  # A flatfile gives "max" as a number above this.
_PATTERNS: dict[object, Pattern] = {100: "random", 0: "sequential", -1: "sequential"}
_PATTERNS |= {"random": "random", "sequential": "sequential", "eof": "sequential"}
_SCALES = {"mb/sec": 2**20, "resp": 1e-3, "resp_max": 1e-3, "read_resp": 1e-3, "write_resp": 1e-3}
_SCALES |= {"read_max": 1e-3, "write_max": 1e-3}

Figures = dict[str, Printed]  # By the flatfile's name of the column, in base units.


def figures_of(cells: Mapping[str, str]) -> Figures:
    found = {n: number_or_none(c.replace(",", "."), _SCALES.get(n, 1)) for n, c in cells.items()}
    return {name: number for name, number in found.items() if number}


@dataclass
class Definition:
    name: str
    asked: dict[str, str] = field(default_factory=dict)  # By Vdbench's name of the parameter.
    figures: Figures = field(default_factory=dict)
    intervals: list[tuple[int, float, Figures]] = field(default_factory=list)  # Number, clock.
    first_counted: int = 1  # The intervals before it are warm-up.
    time: datetime | None = None
    target: str = ""
    lacks_machines: bool = False  # Some of HCIBench's VMs gave no result.


def workload_of(run: Definition) -> Workload:
    asked = {name: _value(text) for name, text in run.asked.items() if text != "n/a"}
    size, reads, threads, seek, rate = (
        asked.pop(name, None) for name in ("xfersize", "rdpct", "threads", "seekpct", "iorate")
    )
    pattern = None if seek is None else _PATTERNS.get(seek, "mixed")
    # A point of a curve runs at a share of the rate that its own side reached.
    is_limited = isinstance(rate, int) and 0 < rate < _UNLIMITED and "%)" not in run.name
    observed = run.figures.get("bytes/io")
    return Workload(
        block_size=_block_size(size if isinstance(size, int) else observed and observed.value),
        pattern=pattern,
        write_pct=100 - round(reads) if isinstance(reads, int | float) else _write_share(run),
        queue_depth=1 if threads else None,  # Each thread waits for its I/O.
        threads=threads if isinstance(threads, int) and threads else None,
    ).having(
        iops_limit=rate if is_limited else None,
        seekpct=seek if pattern == "mixed" else None,
        duration=asked.pop("elapsed", None),
        warm_up=asked.pop("warmup", None),
        **asked,
    )


def _value(text: str) -> Value:
    if not (match := re.fullmatch(r"(-?\d{1,12}(?:\.\d{1,9})?)([kmg]?)", text.replace(",", "."))):
        return text
    number = float(match[1]) * multiple(match[2], 1024)
    return int(number) if number.is_integer() else number


def _block_size(mean: float | None) -> int | None:
    """A file's last block is short. Any other odd mean is of mixed sizes, and varies by chance."""
    if not mean or not 1 <= mean < 2**40:
        return None
    power = int(2 ** round(math.log2(mean)))
    return power if 0.99 * power <= mean <= power else int(mean) if mean % 512 == 0 else None


def _write_share(run: Definition) -> int | None:
    """Counted, so the nearest 5 % unless chance cannot explain the difference."""
    reads, writes = (_rate(run.figures, direction) for direction in ("read", "write"))
    if not (reads and writes and (rate := reads.value + writes.value)):
        return None
    share, seconds = 100 * writes.value / rate, _value(run.asked.get("elapsed", ""))
    operations = rate * (seconds if isinstance(seconds, int) and seconds > 0 else 10)
    chance = 4 * math.sqrt(max(share * (100 - share), 0) / operations)
    if abs(share - 5 * round(share / 5)) <= max(chance, 0.4):
        return 5 * round(share / 5)
    # On a file system, readers and writers may each have run as fast as they could.
    return None if "read_rate" in run.figures else round(share)


def _rate(figures: Figures, direction: str) -> Printed | None:
    if f"{direction}_rate" in figures or not figures.keys() >= {"rate", "read%"}:
        return figures.get(f"{direction}_rate")
    rate, reads = figures["rate"], figures["read%"]
    share = (reads.value if direction == "read" else 100 - reads.value) / 100
    return Printed(rate.value * share, rate.resolution + rate.value * reads.resolution / 100)


def _values(figures: Figures) -> dict[str, Printed | None]:
    maxima = (figures.get(name) for name in ("resp_max", "read_max", "write_max"))
    values = {
        "total_iops": figures.get("rate"),
        "total_bandwidth": figures.get("mb/sec"),
        "total_latency_mean": figures.get("resp"),
        "total_latency_max": max(filter(None, maxima), default=None),
        "cpu_utilization": figures.get("cpu_used"),
    }
    for direction in ("read", "write"):
        values[f"{direction}_iops"] = _rate(figures, direction)
        values[f"{direction}_latency_mean"] = figures.get(f"{direction}_resp")
    # An idle direction prints zeros.
    return {key: value for key, value in values.items() if value and value.value}


def run_of(key: str, run: Definition, workload: Workload, facts: Mapping[str, str]) -> Run:
    found = measurements(CATALOGUE, _values(run.figures), workload)
    for one in found:
        one.target = run.target
    start = run.intervals[0][1] if run.intervals else 0
    rows = [
        (round((at - start) % 86_400), r) for n, at, r in run.intervals if n >= run.first_counted
    ]
    rates = [(at, row["rate"].value) for at, row in rows if "rate" in row]
    latencies = [(at, row["resp"].value) for at, row in rows if "resp" in row and row["resp"].value]
    series = (
        *timeline(CATALOGUE["total_iops"], rates, workload),
        *timeline(CATALOGUE["total_latency_mean"], latencies, workload),
    )
    return Run(key, tuple(found), series, facts, run.time)
