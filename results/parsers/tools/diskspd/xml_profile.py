"""The settings in an XML report's profile."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from results.parsers.model import Pattern, Workload
from results.parsers.tools.diskspd.options import (
    Options,
    described,
    distribution,
    rounded,
    tested_size,
    throttle,
)
from results.parsers.tools.diskspd.timespans import Target

# Elements that cannot affect a result, or that are read by name below.
_SILENT = {
    "MeasureLatency", "CalculateIopsStdDev", "IoBucketDuration", "RandSeed", "Cooldown", "Path",
    "Targets", "ThreadCount", "ThreadsPerFile", "RequestCount", "BlockSize", "WriteRatio",
    "DisableOSCache", "DisableAllCache", "FileSize", "MaxFileSize", "Throughput", "ThinkTime",
    "IOPriority", "WriteBufferContent", "Distribution", "Affinity", "RandomRatio", "ThreadTargets",
}  # fmt: skip
_DEFAULTS = {
    "AffinityTraversal": "Cpu Fill PFirst",
    "BufferSeparation": "PDECacheLine",
}
# The others are named as their element is.
_NAMES = {
    "Warmup": "warm_up",
    "BurstSize": "think_every",
    "DisableLocalCache": "remote_cache",
    "MemoryMappedIo": "memory_mapped",
    "FlushType": "flush",
    "Random": "alignment",
    "StrideSize": "alignment",
    "InterlockedSequential": "interlocked",
    "ParallelAsyncIO": "parallel_async",
    "BaseFileOffset": "base_offset",
}
_PRIORITIES = {1: "very low", 2: "low"}


def count(element: Element, path: str) -> int | None:
    text = element.findtext(path)
    return None if text is None else int(text)


def targets(timespan: Element, results: Element) -> list[Target]:
    sizes = {
        each.findtext("Path", "").strip(): count(each, "FileSize") or 0
        for each in results.iterfind("Thread/Target")
    }
    cpus = timespan.iterfind("Affinity/*")
    shared = dict(_plain(timespan))
    shared["affinity"] = ", ".join("/".join([*cpu.attrib.values()]) or "?" for cpu in cpus)
    found = []
    for target in timespan.iterfind("Targets/Target"):
        path = target.findtext("Path", "").strip()
        size = sizes.get(path) or count(target, "FileSize") or 0
        options = shared | dict(_plain(target)) | _options(target)
        options["file_size"] = tested_size(path, size, count(target, "MaxFileSize") or 0)
        if _any_on(timespan, "RandomWriteData"):
            options |= {"random_write_data": None, "write_source": "random"}
        settings = described(_settings(target), options)
        found.append(Target(path, settings, own_threads=not count(timespan, "ThreadCount")))
    return found


def _settings(target: Element) -> Workload:
    return Workload(
        block_size=count(target, "BlockSize"),
        pattern=_pattern(target),
        write_pct=count(target, "WriteRatio"),
        queue_depth=count(target, "RequestCount") or None,
        cached=not _any_on(target, "DisableOSCache", "DisableAllCache", "DisableLocalCache"),
        options_of="diskspd",
    )


def _plain(parent: Element) -> Iterator[tuple[str, bool | int | str]]:
    for element in parent:
        text = " ".join([(element.text or "").strip(), *element.attrib.values()]).strip()
        if element.tag in _SILENT or text in ("false", _DEFAULTS.get(element.tag)):
            continue
        yield from _plain(element)
        name = _NAMES.get(element.tag) or re.sub(r"(?<=[a-z])(?=[A-Z])", "_", element.tag).lower()
        if name == "bypass_io":
            text = text.lower()
        yield name, int(text) if text.isdecimal() else text == "true" or text


def _options(target: Element) -> Options:
    data = target.findtext("WriteBufferContent/Pattern", "").strip()
    buffer = count(target, "WriteBufferContent/RandomDataSource/SizeInBytes")
    source = target.findtext("WriteBufferContent/RandomDataSource/FilePath", "").strip()
    in_iops = target.find("Throughput[@unit='IOPS']") is not None
    return throttle(count(target, "Throughput") or 0, in_iops=in_iops) | {
        "write_through": _any_on(target, "WriteThrough", "DisableAllCache"),
        "think_time": (count(target, "ThinkTime") or 0) / 1000,
        "io_priority": _PRIORITIES.get(count(target, "IOPriority") or 0),
        "random_pct": (count(target, "RandomRatio") or 0) % 100,
        "zero_fill": data == "zero",
        "write_buffer": buffer,
        "write_source": source or "random" * (data == "random" and not buffer),
        "random_distribution": _distribution(target),
    }


def _distribution(target: Element) -> str:
    absolute = target.find("Distribution/Absolute") is not None
    ranges = [
        (int(each.get("IO", "")), int(each.text or ""))
        for each in target.iterfind("Distribution/*/Range")
    ]
    return distribution(
        [(share, str(rounded(span)) if absolute else f"{span}%") for share, span in ranges]
    )


def _any_on(element: Element, *switches: str) -> bool:
    return any(element.findtext(switch, "").strip() == "true" for switch in switches)


def _pattern(target: Element) -> Pattern | None:
    if target.find("Random") is not None:
        return "random" if count(target, "RandomRatio") in (None, 0, 100) else "mixed"
    return None if target.find("StrideSize") is None else "sequential"
