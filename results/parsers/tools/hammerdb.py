"""HammerDB's TPROC-C: its log and console, a job's output, and the job report of version 6."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from results.parsers.document import Document, Limits
from results.parsers.metrics import Family, measurements
from results.parsers.model import ParsedFile, Run, Workload
from results.parsers.notices import Doubt, Notices
from results.parsers.parameters import Value
from results.parsers.parser import Parser, Tool
from results.parsers.printed import Printed, number_or_none
from results.parsers.structured import Members, whole_json_values
from results.parsers.terminal import unquoted
from results.parsers.texts import mentions, stated, time_in

CATALOGUE = Family("hammerdb", "database", "application").metrics(
    ("nopm", "NOPM", "New orders per minute", "higher", "primary"),
    ("tpm", "TPM", "Transactions per minute", "higher", "detail"),
    ("neword_latency_mean", "s", "New order latency, mean", "lower", "detail"),
    ("neword_latency_p95", "s", "New order latency, 95th percentile", "lower", "detail"),
    ("neword_latency_p99", "s", "New order latency, 99th percentile", "lower", "detail"),
)
_LATENCIES = {"avg_ms": "mean", "p95_ms": "p95", "p99_ms": "p99"}
_SCHEMA = "hammerdb-job-report-v1"
_REPORT = re.compile(r'\{\s*+"(?:schema|artifact|job|benchmark_config|system)"\s*+:')
_MARK = re.compile(
    rf"{_SCHEMA}|Hammerdb Log @|HammerDB CLI v\d|TEST RESULT : System achieved|Vuser \d+:\w"
)
_COUNT = r"(\d{1,12})"
_DATABASE = r"([A-Za-z][\w ]{0,30}?)"
_RESULT = "TEST RESULT : System achieved "
_NEW_WORDING = re.compile(rf"{_RESULT}{_COUNT} NOPM from {_COUNT} {_DATABASE} TPM")
_OLD_WORDING = re.compile(rf"{_RESULT}{_COUNT} {_DATABASE} TPM at {_COUNT} NOPM")
_OF_A_TEST = {
    "virtual_users": (rf"{_COUNT} (?:Active Virtual Users configured|VU x )", 1),
    "sessions": (rf"= {_COUNT} Active Sessions", 1),
    "warehouses": (rf"Warehouses = \d+ out of {_COUNT}", 1),
    "warm_up": (rf"Beginning rampup time of {_COUNT} minutes", 60),
    "duration": (rf"Timing test period of {_COUNT} in minutes", 60),
}
# Only these are kept, since the others include passwords.
_KEPT = (
    "count_ware|keyandthink|allwarehouse|use_all_warehouses|prepared|storedprocs|no_stored_procs"
    "|storage_engine|partition|imdb|durability|checkpoint|vacuum|async_scale|connect_pool"
)
_SETTING = re.compile(
    rf"^(?:Changed tpcc:)?(?:[a-z2]+_)?({_KEPT}) +(?:=|from \S+ to) (\w{{1,20}})\b"
)
_NEW_TEST = re.compile("Hammerdb Log @|created MONITOR|Beginning rampup")


@dataclass
class _Test:
    database: str = ""
    values: dict[str, Printed | None] = field(default_factory=dict)
    settings: dict[str, Value | None] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)
    time: datetime | None = None
    lost_users: bool = False


def detect(document: Document) -> bool:
    head = document.head
    may_be = mentions(head, _SCHEMA, "Hammer", "TEST RESULT", "Vuser ")
    return may_be and bool(_MARK.search(head))


def parse(document: Document) -> ParsedFile:
    text, notices, runs = unquoted(document.text), Notices(), []
    tests = _reported(text, document.limits, notices) if _SCHEMA in text else _logged(text)
    for number, test in enumerate(tests, 1):
        orders = test.values.get("nopm")
        if not (orders and orders.value):
            why = "achieved 0 NOPM" if orders else "has no TEST RESULT line"
            notices.add("failed", f"Test {number} {why} and is left out.")
            continue
        if test.lost_users:
            why = f"Virtual users of test {number} failed, so fewer ran than it states."
            notices.add("failed", why, doubt=Doubt(runs=(str(number),)))
        workload = Workload(name=test.database).having(**test.settings)
        found = tuple(measurements(CATALOGUE, test.values, workload))
        runs.append(Run(str(number), found, facts=stated(test.facts), time=test.time))
    if not runs:
        cause, advice = "It has no TEST RESULT line.", "Upload the log of a timed TPROC-C test."
        raise notices.refusal("This HammerDB output holds no result.", advice, cause)
    return ParsedFile("hammerdb", tuple(runs), tuple(notices))


def _reported(text: str, limits: Limits, notices: Notices) -> Iterator[_Test]:
    for report in map(Members, whole_json_values(text, _REPORT, limits, notices)):
        job, config, result = report["job"], report["benchmark_config"], report["result"]
        values = {key: result.number(key) for key in ("nopm", "tpm")}
        for row in report["response_times"].each("rows"):
            values |= _latencies(row) if row.text("name") == "NEWORD" else {}
        minutes = {"warm_up": "rampup_minutes", "duration": "duration_minutes"}
        yield _Test(
            job.text("database_display") or job.text("database"),
            values,
            {
                "virtual_users": result.whole("active_virtual_users"),
                "warehouses": config.whole("warehouses"),
                **{name: 60 * (config.whole(own) or 0) or None for name, own in minutes.items()},
            },
            {
                "tool_version": job.text("hdb_version").removeprefix("v"),
                "cpu_model": report["system"].text("cpumodel"),
                "database_version": job.text("release"),
            },
            time_in(job.text("timestamp")),
        )


def _latencies(row: Members) -> dict[str, Printed | None]:
    return {f"neword_latency_{key}": row.number(own, 1e-3) for own, key in _LATENCIES.items()}


def _logged(text: str) -> list[_Test]:
    """What the console prints, and after it what a script prints of its jobs."""
    lines = [line.strip()[:2000] for line in text.split("\n")]
    tests = list(_console([line for line in lines if not line.startswith(('"', "[", "{"))]))
    unclaimed = list(tests)
    for job in _jobs("\n".join(lines)):
        same = (test for test in unclaimed if test.values.get("nopm") == job.values["nopm"])
        if test := next((t for t in same if t.values["tpm"] == job.values["tpm"]), None):
            test.values |= job.values
            unclaimed.remove(test)
        else:
            tests.append(job)
    return tests


def _console(lines: list[str]) -> Iterator[_Test]:
    test = _Test()
    kept: dict[str, Value | None] = {}
    facts: dict[str, str] = {}
    for line in lines:
        has_begun = test.values or "warm_up" in test.settings
        is_next = _RESULT in line or " configured" in line
        if (has_begun and _NEW_TEST.search(line)) or (test.values and is_next):
            yield test
            test = _Test()
        if setting := _SETTING.match(line):
            name = setting[1].replace("count_ware", "warehouses")
            kept[name] = int(setting[2]) if setting[2].isdecimal() else setting[2]
        elif version := re.search(r"HammerDB CLI v(\d[\d.]*)", line):
            facts["tool_version"] = version[1]
        elif version := re.search(r":DBVersion:(\S{1,40})", line):
            facts["database_version"] = version[1]
        elif stamp := re.search(r"Log @ (\w+ \w+ +\d+ [\d:]+) \S+ (\d{4})", line):
            test.time = time_in(f"{stamp[1]} {stamp[2]}", "%a %b %d %H:%M:%S %Y")
        test.lost_users |= "FINISHED FAILED" in line
        if _take(test, line):
            test.settings, test.facts = kept | test.settings, dict(facts)
    if test.values or "warm_up" in test.settings:
        yield test


def _take(test: _Test, text: str) -> bool:
    """Notes the settings and the result that the text states. True if there was a result."""
    for name, (pattern, scale) in _OF_A_TEST.items():
        if match := re.search(rf"(?<!\d){pattern}", text):
            test.settings[name] = int(match[1]) * scale
    if new := _NEW_WORDING.search(text):
        orders, transactions, test.database = new.groups()
    elif old := _OLD_WORDING.search(text):
        transactions, test.database, orders = old.groups()
    else:
        return False
    test.values |= {"nopm": number_or_none(orders), "tpm": number_or_none(transactions)}
    return True


def _jobs(text: str) -> Iterator[_Test]:
    """Scripts print a job's response times before its result."""
    latencies: dict[str, Printed | None] = {}
    pattern = r'"NEWORD"\s*+:\s*+\{([^{}]*+)\}|\[\s*+"\w++",\s*+"([^"]*+)",([^\[\]]*+)'
    for times, stamp, rest in re.findall(pattern, text):
        test = _Test(time=time_in(stamp))
        if times:
            latencies = _latencies(Members(dict(re.findall(r'"(\w+)": *"?([\d.]+)', times))))
        elif _take(test, rest[:2000]):
            test.values |= latencies
            latencies = {}
            yield test


TOOLS = (Tool("hammerdb", "HammerDB", tuple(CATALOGUE.values())),)
PARSERS = (Parser("hammerdb", "HammerDB", 1, detect, parse),)
