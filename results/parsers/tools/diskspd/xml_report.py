"""DiskSpd's -Rxml report."""

import re
from xml.etree.ElementTree import Element

import numpy as np

from results.parsers.document import Limits
from results.parsers.errors import ParseError
from results.parsers.model import Series
from results.parsers.notices import Notice, Notices
from results.parsers.printed import Printed, per_second, printed
from results.parsers.storage_metrics import PERCENTILES
from results.parsers.structured import xml_pieces, xml_root
from results.parsers.tools.diskspd.timespans import (
    CATALOGUE,
    DIRECTIONS,
    NEW_LOOP,
    OLD_LOOP,
    Report,
    Timespan,
    utc_time,
)
from results.parsers.tools.diskspd.xml_profile import count, targets

_START = re.compile(r"<Results>\s*+<(?:System>\s*+<ComputerName>|Profile>\s*+<Progress>)")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)")
_RANKS = PERCENTILES | {100.0: "latency_max"}
# The elements that hold each direction's count, bytes and spread.
_ELEMENTS = {
    "total": ("IOCount", "BytesCount", "IopsStdDev"),
    "read": ("ReadCount", "ReadBytes", "ReadIopsStdDev"),
    "write": ("WriteCount", "WriteBytes", "WriteIopsStdDev"),
}


def detect(text: str) -> bool:
    return bool(_START.search(text))


def read(text: str, limits: Limits, notices: Notices) -> list[Report]:
    reports, errors = [], []
    for piece in xml_pieces(text, "Results") if detect(text) else ():
        try:
            # Paths are written unescaped.
            root = xml_root(_BARE_AMPERSAND.sub("&amp;", piece), limits)
            reports.append(_report(root))
        except ParseError as error:
            errors.append(error)
        except ValueError as error:
            errors.append(ParseError(f"DiskSpd's XML is damaged: {error}. Save it again."))
    if errors and not reports:
        raise errors[0]
    notices += [Notice("left_out", f"One report is left out. {error}") for error in errors]
    return reports


def _report(root: Element) -> Report:
    version = root.findtext("System/Tool/Version", "").strip()
    facts = {
        "tool_version": version,
        "machine": root.findtext("System/ComputerName", "").strip(),
        "cpu_model": root.findtext("System/ProcessorName", "").strip(),
    }
    report = Report(facts=facts, time=utc_time(root.findtext("System/RunTime", "")))
    if number := re.match(r"(\d{1,4})\.(\d{1,4})", version):
        report.generation = NEW_LOOP if (int(number[1]), int(number[2])) >= (2, 2) else OLD_LOOP
    profiles = root.findall("Profile/TimeSpans/TimeSpan")
    for place, results in enumerate(root.findall("TimeSpan")):
        timespan = _timespan(results)
        if place < len(profiles):
            timespan.targets = targets(profiles[place], results)
            duration, warm_up = (count(profiles[place], name) for name in ("Duration", "Warmup"))
            timespan.longest = duration + (warm_up or 0) + 1 if duration else timespan.longest
        report.timespans.append(timespan)
    return report


def _timespan(results: Element) -> Timespan:
    timespan = Timespan(
        threads=count(results, "ThreadCount") or None,
        requests=count(results, "RequestCount") or 0,
    )
    seconds = printed(results.findtext("TestTimeSeconds", "0"))
    if seconds.value <= 0:
        return timespan
    if usage := results.findtext("CpuUtilization/Average/UsagePercent"):
        timespan.values["cpu_utilization"] = printed(usage)
    for direction in DIRECTIONS:
        figures = _figures(results, direction, seconds)
        timespan.values |= {f"{direction}_{key}": value for key, value in figures.items()}
        if figures and (buckets := results.findall("Iops/Bucket")):
            times = np.array([int(one.get("SampleMillisecond", "")) / 1000 for one in buckets])
            rates = np.array([printed(one.get(direction.title(), "")).value for one in buckets])
            timespan.series.append(Series(CATALOGUE[f"{direction}_iops"], times, rates))
    return timespan


def _figures(results: Element, direction: str, seconds: Printed) -> dict[str, Printed]:
    number, size, spread = _ELEMENTS[direction]
    operations, moved = (
        sum(int(one.text or "") for one in results.iterfind(f"Thread/Target/{name}"))
        for name in (number, size)
    )
    if not operations:
        return {}
    figures = {
        "iops": per_second(Printed(operations, 1), seconds),
        "bandwidth": per_second(Printed(moved, moved / operations), seconds),
    }
    if deviation := results.findtext(f"Iops/{spread}"):
        figures["iops_stddev"] = printed(deviation)
    if mean := results.findtext(f"Latency/Average{direction.title()}Milliseconds"):
        figures["latency_mean"] = printed(mean, 1e-3)
    for bucket in results.iterfind("Latency/Bucket"):
        measure = _RANKS.get(printed(bucket.findtext("Percentile", "0")).value)
        if measure and (latency := bucket.findtext(f"{direction.title()}Milliseconds")):
            figures[measure] = printed(latency, 1e-3)
    return figures
