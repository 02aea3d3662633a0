"""sysbench 0.4 and 1.x: the cpu, memory, fileio and other tests."""

import re
from collections import defaultdict
from collections.abc import Iterator

from results.parsers.document import Document
from results.parsers.metrics import Family, measurements
from results.parsers.model import (
    Better,
    Category,
    MetricSpec,
    ParsedFile,
    Role,
    Run,
    Series,
    Workload,
)
from results.parsers.notices import Doubt, Notice, Notices
from results.parsers.parser import Parser, Tool
from results.parsers.printed import NUMBER, Printed, added, number_in, per_second, printed
from results.parsers.repetitions import perhaps_other_tests
from results.parsers.samples import timeline
from results.parsers.storage_metrics import RATES, storage_metrics
from results.parsers.terminal import short_lines, unquoted
from results.parsers.texts import listed, mentions
from results.parsers.tools.sysbench.outputs import BANNER, CHECKPOINT, OPTIONS, STARTED, outputs
from results.parsers.tools.sysbench.workloads import SIZE, identify, size_in

_TIME = rf"(?:total time|time elapsed): +{NUMBER}s$"
_LAST_LINE = re.compile(r"^execution time \(avg/stddev\).*\n", re.M)
_EVENTS = "total number of events:"
_MEBIBYTE = 2**20
_UNPRINTED = (
    "sysbench prints neither the memory test's access mode nor the name of some tests. "
    "Keep each command line above its output."
)


def _metric(key: str, unit: str, label: str, category: Category, role: Role) -> MetricSpec:
    better: Better = "lower" if unit == "s" else "higher"
    return MetricSpec("sysbench", key, unit, label, better, category, "synthetic", role)


def _percentile(rank: str) -> MetricSpec:
    return _metric(f"latency_p{rank}", "s", f"Latency, percentile {rank}", "other", "detail")


# Every test counts events, but an event means something else in each. So the plain rate is
# detail, and each test has a primary metric in its own category.
_METRICS = (
    _metric("cpu_events_per_second", "ops/s", "CPU speed", "cpu", "primary"),
    _metric("memory_bandwidth", "B/s", "Memory bandwidth", "memory", "primary"),
    _metric("other_events_per_second", "ops/s", "Event rate of other tests", "other", "primary"),
    *storage_metrics("sysbench", ("total", "read", "write"), RATES).values(),
    _metric("events_per_second", "ops/s", "Events per second", "other", "detail"),
    _metric("total_time", "s", "Total time", "other", "detail"),
    _metric("latency_mean", "s", "Latency, mean", "other", "detail"),
    _percentile("95"),
    _percentile("99"),
    _metric("latency_max", "s", "Latency, maximum", "other", "detail"),
)
CATALOGUE = {metric.key: metric for metric in _METRICS}
# Not in the tool's catalogue, or they would change what a table that names them already means.
_DATABASE = Family("sysbench", "database", "application").metrics(
    ("transactions_per_second", "ops/s", "Transactions per second", "higher", "primary"),
    ("queries_per_second", "ops/s", "Queries per second", "higher", "detail"),
)


def detect(document: Document) -> bool:
    head = document.head
    if not mentions(head, "sysbench ", OPTIONS, _EVENTS):
        return False
    lines = short_lines(unquoted(head))
    return any(BANNER.match(line) or line.startswith((OPTIONS, _EVENTS)) for line in lines)


def parse(document: Document) -> ParsedFile:
    runs, headless = [], []
    notices = Notices()
    for number, output in enumerate(outputs(short_lines(unquoted(document.text))), 1):
        fatal = re.search(r"^FATAL: .*", output, re.M)
        output, seconds = _one_report(output, number, notices)
        # From 1.1 the file test states no time, and ends with its latencies.
        untimed = bool(re.search(r"^write: +IOPS=.*\)$", output, re.M))
        if fatal:
            notices.add("failed", f"Run {number} failed ('{fatal[0][:200]}') and is left out.")
        elif seconds or untimed:
            runs.append(_run(output, seconds, str(number), document.name))
            if "Number of threads:" not in output:
                headless.append(runs[-1])
            if ("\nsum: " if untimed else "Threads fairness") not in output:
                notices.add(
                    "cut_short", f"Run {number} is cut short, so some figures may be missing."
                )
        elif not re.search(r"^(?:Creating|Removing|Dropping|Reusing) ", output, re.M):
            notices.add(
                "cut_short", f"Run {number} is cut short before its results and is left out."
            )
    if not runs:
        cause = "It shows only 'prepare' or 'cleanup'."
        advice = "Upload the output of a finished 'run'."
        raise notices.refusal("This sysbench output holds no result.", advice, cause)
    notices += _unknown_settings(headless)
    notices += perhaps_other_tests(list(filter(_lacks_a_setting, runs)), 1.5, _UNPRINTED)
    return ParsedFile("sysbench", tuple(runs), tuple(notices))


def _lacks_a_setting(run: Run) -> bool:
    workloads = filter(None, (one.workload for one in run.measurements))
    return run.facts["test"] in ("memory", "unknown") and not any(one.pattern for one in workloads)


def _unknown_settings(runs: list[Run]) -> Iterator[Notice]:
    """Of runs that were pasted without their options, only some tests show what they were."""
    alike = defaultdict(list)
    for run in runs:
        if run.measurements and run.facts["test"] not in ("cpu", "database"):
            alike[run.measurements[0].workload].append(run.key)
    for keys in (keys for keys in alike.values() if len(keys) > 1):
        text = (
            f"Runs {listed(keys)} lack their options, so they may be different tests and not "
            "repetitions. Save each run's whole output."
        )
        yield Notice("pooled", text, doubt=Doubt(runs=tuple(keys)))


def _one_report(output: str, number: int, notices: Notices) -> tuple[str, Printed | None]:
    """The options with one set of statistics, and the time that those cover."""
    times = [printed(text) for text in re.findall(f"^{_TIME}", output, re.M)]
    if CHECKPOINT in output:
        notices.add("left_out", f"Run {number} has checkpoints, so only its last stretch is read.")
        reports = _LAST_LINE.split(output)
        if len(times) > 1 and len(reports) >= len(times):
            output = f"{output.partition(STARTED)[0]}{reports[len(times) - 1]}"
            times = [Printed(round(times[-1].value - times[-2].value, 6), times[-1].resolution)]
    return output, times[0] if times and times[0].value > 0 else None


def _run(output: str, seconds: Printed | None, key: str, file_name: str) -> Run:
    test, workload = identify(output, file_name)
    if limit := re.search(r"^Target transaction rate: (\d+)/sec", output, re.M):
        workload = workload.having(event_limit=int(limit[1]))
    rate = _event_rate(output, seconds)
    values = {
        "total_time": seconds,
        "events_per_second": rate,
        "latency_mean": number_in(output, rf"avg: +{NUMBER}(?:ms|\n)", 1e-3),
        "latency_max": number_in(output, rf"max: +{NUMBER}(?:ms|\n)", 1e-3),
    }
    if test == "fileio":
        values |= _file_rates(output, seconds)
    elif test == "memory":
        values["memory_bandwidth"] = size_in(output, rf" transferred \({SIZE}/sec")
    elif test == "database":
        for counted in ("transactions", "queries"):
            values[f"{counted}_per_second"] = number_in(output, rf"{counted}: +\d+ +\({NUMBER} per")
        values["transactions_per_second"] = values["transactions_per_second"] or rate
    else:
        values["cpu_events_per_second" if test == "cpu" else "other_events_per_second"] = rate
    catalogue = CATALOGUE
    if tail := re.search(rf"\b(\d{{1,3}})(?:th)? percentile: +{NUMBER}(?:ms|\n)", output):
        metric = _percentile(tail[1])
        catalogue = CATALOGUE | {metric.key: metric}
        values[metric.key] = printed(tail[2], 1e-3)
    if test == "database":
        catalogue = _DATABASE | catalogue
    # 0.00 is an unused direction, or a latency too small to print.
    found = {key: value for key, value in values.items() if value and value.value}
    banner = BANNER.search(output)
    facts = {"test": test} | ({"tool_version": banner[1]} if banner else {})
    series = tuple(_timelines(output, workload)) if test == "database" else ()
    return Run(key, tuple(measurements(catalogue, found, workload)), series, facts)


def _timelines(output: str, workload: Workload) -> Iterator[Series]:
    """The rows of --report-interval."""
    for metric, word in zip(_DATABASE.values(), ("tps", "qps"), strict=True):
        rows = re.findall(rf"^\[ *(\d{{1,9}})s ?\] th.*? {word}: {NUMBER}[, ]", output, re.M)
        yield from timeline(metric, [(float(at), float(rate)) for at, rate in rows], workload)


def _event_rate(output: str, seconds: Printed | None) -> Printed | None:
    events = number_in(output, rf"total number of events: +{NUMBER}\n")
    return (
        number_in(output, rf"(?:events per second|events/s \(eps\)): +{NUMBER}\n")
        or number_in(output, rf"(?:Total operations|Operations performed): \d+ \( *{NUMBER} [po]")
        or (per_second(events, seconds) if events and seconds else None)
    )


def _file_rates(output: str, seconds: Printed | None) -> dict[str, Printed | None]:
    rates: dict[str, Printed | None] = {}
    for direction, done in (("read", "read"), ("write", "written")):
        count = number_in(output, rf"Operations performed:.*? {NUMBER} (?i:{direction})")
        moved = size_in(output, rf"\b{done.capitalize()} {SIZE} ")
        rates[f"{direction}_iops"] = (
            number_in(output, rf"{direction}s/s: +{NUMBER}\n")
            or number_in(output, rf"{direction}: +IOPS={NUMBER} ")
            or (per_second(count, seconds) if count and seconds else None)
        )
        rates[f"{direction}_bandwidth"] = (
            number_in(output, rf"{done}, MiB/s: +{NUMBER}\n", _MEBIBYTE)
            or number_in(output, rf"{direction}: +IOPS=\S+ +{NUMBER} MiB/s", _MEBIBYTE)
            or (per_second(moved, seconds) if moved and seconds else None)
        )
    stated = {
        "iops": number_in(output, rf"{NUMBER} Requests/sec executed"),
        "bandwidth": size_in(output, rf"Total transferred \S+ +\({SIZE}/sec\)"),
    }
    for measure in RATES:
        read, write = rates[f"read_{measure}"], rates[f"write_{measure}"]
        both = added([read, write]) if read and write else None
        rates[f"total_{measure}"] = stated[measure] or both
    return rates


TOOLS = (Tool("sysbench", "sysbench", _METRICS),)
PARSERS = (Parser("sysbench", "sysbench", 3, detect, parse),)
