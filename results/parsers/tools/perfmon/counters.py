"""Which counters are read, and as which metrics."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from results.parsers.metrics import Family
from results.parsers.model import Better, MetricSpec, Role
from results.parsers.tools.perfmon.translations import english

PERFMON, ESXTOP = "perfmon", "esxtop"

_METRICS: dict[str, tuple[str, str, Better, Role]] = {
    "cpu_utilization": ("%", "CPU utilization", "lower", "primary"),
    "hypervisor_cpu_utilization": ("%", "Hypervisor CPU utilization", "lower", "primary"),
    "cpu_used": ("%", "CPU used", "lower", "detail"),
    "cpu_privileged": ("%", "CPU in privileged mode", "lower", "detail"),
    "cpu_user": ("%", "CPU in user mode", "lower", "detail"),
    "cpu_utility": ("%", "CPU utility", "lower", "detail"),
    "cpu_ready": ("%", "CPU ready", "lower", "detail"),
    "context_switches": ("1/s", "Context switches", "neutral", "detail"),
    "system_calls": ("1/s", "System calls", "neutral", "detail"),
    "page_faults": ("1/s", "Page faults", "neutral", "detail"),
    "memory_available": ("B", "Available memory", "higher", "detail"),
    "read_iops": ("IOPS", "Disk reads", "neutral", "detail"),
    "write_iops": ("IOPS", "Disk writes", "neutral", "detail"),
    "total_iops": ("IOPS", "Disk transfers", "neutral", "detail"),
    "read_bandwidth": ("B/s", "Disk read bandwidth", "neutral", "detail"),
    "write_bandwidth": ("B/s", "Disk write bandwidth", "neutral", "detail"),
    "total_bandwidth": ("B/s", "Disk bandwidth", "neutral", "detail"),
    "read_latency_mean": ("s", "Disk read latency", "lower", "detail"),
    "write_latency_mean": ("s", "Disk write latency", "lower", "detail"),
    "total_latency_mean": ("s", "Disk latency", "lower", "detail"),
    "process_cpu": ("%", "Process CPU", "lower", "detail"),
    "process_working_set": ("B", "Process working set", "lower", "detail"),
}
_PROCESSOR = {
    "% processor time": "cpu_utilization",
    "% privileged time": "cpu_privileged",
    "% user time": "cpu_user",
    "% processor utility": "cpu_utility",
}
_DISK = {
    "disk reads/sec": "read_iops",
    "disk writes/sec": "write_iops",
    "disk transfers/sec": "total_iops",
    "disk read bytes/sec": "read_bandwidth",
    "disk write bytes/sec": "write_bandwidth",
    "disk bytes/sec": "total_bandwidth",
    "avg. disk sec/read": "read_latency_mean",
    "avg. disk sec/write": "write_latency_mean",
    "avg. disk sec/transfer": "total_latency_mean",
}
_ESX_DISK = {"reads/sec": "read_iops", "writes/sec": "write_iops", "commands/sec": "total_iops"}
# By object, then counter. Where two give the same series, the earlier one is read.
_COUNTERS = {
    PERFMON: {
        "processor": _PROCESSOR,
        "processor information": _PROCESSOR,
        "hyper-v hypervisor logical processor": {"% total run time": "hypervisor_cpu_utilization"},
        "system": {"context switches/sec": "context_switches", "system calls/sec": "system_calls"},
        "memory": {
            "page faults/sec": "page_faults",
            "available bytes": "memory_available",
            "available kbytes": "memory_available",
            "available mbytes": "memory_available",
        },
        "physicaldisk": _DISK,
        "logicaldisk": _DISK,
        "process": {"% processor time": "process_cpu", "working set": "process_working_set"},
    },
    ESXTOP: {
        "physical cpu": {"% util time": "cpu_utilization", "% processor time": "cpu_used"},
        "group cpu": {"% ready": "cpu_ready"},
        "physical disk adapter": _ESX_DISK
        | {"average guest millisec/command": "total_latency_mean"},
        "virtual disk": _ESX_DISK
        | {
            "average millisec/read": "read_latency_mean",
            "average millisec/write": "write_latency_mean",
        },
    },
}
_SCALES = {"millisec": 1e-3, "kbytes": 2**10, "mbytes": 2**20}
_ESX_OBJECTS = {"physical cpu", "group cpu", "vcpu", "physical disk adapter", "virtual disk"}
_WITH_PARTS = {"physicaldisk", "logicaldisk", "physical disk adapter", "virtual disk"}
_PATH = re.compile(r"(?:\\\\([^\\]*+))?\\([^\\(]++)(?:\((.*)\))?\\([^\\]++)")
_LONGEST_PATH = 2000


class Path(NamedTuple):
    column: int
    machine: str
    object: str
    instance: str
    counter: str


class Counter(NamedTuple):
    column: int
    machine: str
    metric: MetricSpec
    target: str
    scale: float


@cache
def catalogue(tool: str) -> tuple[MetricSpec, ...]:
    keys = {key for counters in _COUNTERS[tool].values() for key in counters.values()}
    family = Family(tool, "utilization", "application")
    return tuple(family.metric(key, *row) for key, row in _METRICS.items() if key in keys)


def paths(header: list[str]) -> Iterator[Path]:
    for column, cell in enumerate(header):
        if match := _PATH.fullmatch(unicodedata.normalize("NFKC", cell[:_LONGEST_PATH])):
            machine, name, instance, counter = match.groups("")
            yield Path(column, machine, english(name), instance.strip(), english(counter))


def tool_of(found: list[Path]) -> str:
    return ESXTOP if any(path.object in _ESX_OBJECTS for path in found) else PERFMON


def select(tool: str, found: list[Path]) -> list[Counter]:
    known = _COUNTERS[tool]
    rank = {(name, counter): n for name in known for n, counter in enumerate(known[name])}
    objects, metrics = list(known), {metric.key: metric for metric in catalogue(tool)}
    wanted = [path for path in found if (path.object, path.counter) in rank]
    if any(path.object == "physicaldisk" for path in wanted):  # Volumes repeat the disks' I/O.
        wanted = [path for path in wanted if path.object != "logicaldisk"]
    wanted.sort(key=lambda path: (objects.index(path.object), rank[path.object, path.counter]))
    machines: dict[str, str] = {}
    chosen: dict[tuple[str, str, str], Counter] = {}
    for path in wanted:
        target = _target(path)
        if target is not None:
            key = known[path.object][path.counter]
            machine = machines.setdefault(path.machine.casefold(), path.machine)
            scale = next((n for word, n in _SCALES.items() if word in path.counter), 1)
            counter = Counter(path.column, machine, metrics[key], target, scale)
            chosen.setdefault((machine, key, target.casefold()), counter)
    return list(chosen.values())


def _target(path: Path) -> str | None:
    """Blank for the whole machine. None for what is not read, such as a single core."""
    if path.object == "process":
        return path.instance  # Its _Total includes Idle, so it is not the machine's load.
    if path.instance.casefold() in ("", "_total"):
        return ""
    if path.object == "group cpu":
        # The number before the name changes whenever the VM starts.
        return path.instance.partition(":")[2] or path.instance
    return path.instance if path.object in _WITH_PARTS else None
