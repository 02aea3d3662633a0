"""Phoronix Test Suite result files. Their tests are open-ended, so there is no catalogue."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.model import (
    Better,
    Category,
    Measurement,
    MetricSpec,
    ParsedFile,
    Run,
    Workload,
)
from results.parsers.notices import Notices
from results.parsers.parser import Parser, Tool
from results.parsers.printed import printed
from results.parsers.repetitions import deal_into_runs
from results.parsers.structured import xml_root
from results.parsers.texts import listed, stated, time_in
from results.parsers.tools.mitigations.linux import kernel_facts

_OPEN, _CLOSE = "<PhoronixTestSuite>", "</PhoronixTestSuite>"
_DIRECTIONS: dict[str, Better] = {"HIB": "higher", "LIB": "lower"}
_COMPONENTS = {"Processor": "cpu_model", "Memory": "memory", "OS": "os", "Kernel": "kernel"}
_COMPONENT = re.compile(r"(?:^|, )([A-Z][\w -]{0,30}): ")
_CORES = re.compile(r" \((\d+) Cores?\b.*")
# A result file does not say what a test exercises, so only well-known profiles are placed.
_PROFILES: dict[Category, str] = {
    "storage": "fio iozone dbench fs-mark compilebench postmark aio-stress tiobench ior blogbench",
    "memory": "stream ramspeed mbw tinymembench cachebench intel-mlc",
}


class _Test(NamedTuple):
    metric: MetricSpec
    variant: str
    result: Element


def detect(document: Document) -> bool:
    return _OPEN in document.head


def parse(document: Document) -> ParsedFile:
    text = document.text
    inside, close, _ = text[text.index(_OPEN) :].rpartition(_CLOSE)
    root = xml_root(inside + close or text[text.index(_OPEN) :], document.limits)
    document.limits.check_values(sum((raw.text or "").count(":") for raw in root.iter("RawString")))
    notices = Notices()
    values = _values_by_identifier(_tests(_bar_graphs(root, notices)), notices)
    values = {k: v for k, v in values.items() if any(one.status == "ok" for one in v)}
    if not values:
        raise notices.refusal(
            "This Phoronix file holds no test result.",
            "Upload the composite.xml of a finished run, from the test-results folder.",
            most=2,
        )
    systems = {_text(system, "Identifier"): system for system in root.findall("System")}
    profiles = _profile_versions(root)
    runs = [
        replace(run, facts={**run.facts, **profiles})
        for name, found in values.items()
        for run in _runs(name, systems.get(name, Element("System")), found, len(values) > 1)
    ]
    return ParsedFile("phoronix", tuple(runs), tuple(notices))


def _text(element: Element, tag: str) -> str:
    return " ".join(element.findtext(tag, "").split())


def _json_text(element: Element, name: str) -> str:
    with suppress(ValueError, AttributeError, RecursionError):
        return str(json.loads(_text(element, "JSON")).get(name, ""))
    return ""


def _snake_case(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")


def _profile(result: Element) -> tuple[str, str]:
    """The name and version in "pts/fio-1.14.1"."""
    return _text(result, "Identifier").rpartition("/")[2].rpartition("-")[::2]


def _profile_versions(root: Element) -> dict[str, str]:
    """Facts, so that a test which was updated between two files shows as a difference."""
    versions = defaultdict(list)
    for name, version in map(_profile, root.findall("Result")):
        versions[name].append(version)
    return {f"{name}_profile": listed(found) for name, found in versions.items() if name}


def _bar_graphs(root: Element, notices: Notices) -> list[Element]:
    results = root.findall("Result")
    bars = [one for one in results if _text(one, "DisplayFormat") in ("BAR_GRAPH", "")]
    if skipped := len(results) - len(bars):
        notices.add(
            "left_out", f"{skipped} result(s) are graphs, images or pass/fail and were left out."
        )
    return bars


def _tests(results: list[Element]) -> list[_Test]:
    """Real tests come first, and so keep the plain key where a side measurement wants it too."""
    metrics: dict[tuple[str, str], MetricSpec] = {}
    tests = []
    for result in sorted(results, key=lambda one: not _text(one, "Identifier")):
        variant = _text(result, "Description")
        metric = _metric(result, _text(result, "Title"))
        known = metrics.setdefault((metric.key, metric.unit), metric)
        if (known.better, known.role) != (metric.better, metric.role):
            metric = _metric(result, f"{metric.label}, {variant or metric.better}")
            known = metrics.setdefault((metric.key, metric.unit), metric)
        tests.append(_Test(known, variant, result))
    return _told_apart(tests)


def _metric(result: Element, label: str) -> MetricSpec:
    profile = _text(result, "Identifier")
    name, _ = _profile(result)
    category: Category = next((c for c, of in _PROFILES.items() if name in of.split()), "other")
    return MetricSpec(
        "phoronix",
        _snake_case(label) or _snake_case(name) or "test",
        _text(result, "Scale"),
        label or profile,
        _DIRECTIONS.get(_text(result, "Proportion"), "neutral"),
        category,
        "synthetic",
        "primary" if profile else "detail",
    )


def _told_apart(tests: list[_Test]) -> list[_Test]:
    """Results that share a description but not a profile or arguments are different tests."""
    settings = [f"{_text(t.result, 'Identifier')} {_text(t.result, 'Arguments')}" for t in tests]
    distinct = {(t.metric, t.variant, s) for t, s in zip(tests, settings, strict=True)}
    counts = Counter((metric, variant) for metric, variant, _ in distinct)
    return [
        test._replace(variant=f"{test.variant} [{setting.strip()}]".strip())
        if counts[test.metric, test.variant] > 1
        else test
        for test, setting in zip(tests, settings, strict=True)
    ]


def _values_by_identifier(tests: list[_Test], notices: Notices) -> dict[str, list[Measurement]]:
    values: dict[str, list[Measurement]] = defaultdict(list)
    errors = []
    for test in tests:
        for entry in test.result.findall("Data/Entry"):
            found = _entry_values(test, entry)
            values[_text(entry, "Identifier")] += found
            if found[0].status == "failed":
                errors.append(f"{test.metric.label}: {_json_text(entry, 'error') or 'no value'}")
    if errors:
        notices.add(
            "failed", f'{len(errors)} test result(s) failed. The first is "{errors[0][:200]}".'
        )
    return values


def _entry_values(test: _Test, entry: Element) -> list[Measurement]:
    workload = Workload(name=test.variant) if test.variant else None
    summary = _text(entry, "Value")
    if not summary:
        return [Measurement(test.metric, None, workload=workload, status="failed")]
    texts = [text for text in _text(entry, "RawString").split(":") if text.strip()] or [summary]
    try:
        numbers = [printed(text) for text in texts]
    except ValueError as error:
        raise ParseError(
            f"A result of {test.metric.label} is damaged: {str(error)[:100]}. "
            "Upload the file as the suite wrote it."
        ) from None
    # Trailing zeros are dropped, so 29 beside 28.9 was measured in tenths.
    step = min(number.resolution for number in numbers)
    return [Measurement(test.metric, one.value, step, workload=workload) for one in numbers]


def _runs(name: str, system: Element, values: list[Measurement], several: bool) -> Iterator[Run]:
    facts = {"identifier": name, "tool_version": _text(system, "TestClientVersion")}
    facts = stated(facts | _components(system))
    time = time_in(_text(system, "TimeStamp"))
    for number, measurements in enumerate(deal_into_runs(values), 1):
        yield Run(
            f"{name}/{number}",
            measurements,
            facts=facts,
            time=time,
            source=(name or "Unnamed") if several else "",
            system_facts=_mitigations(system),
        )


def _components(system: Element) -> dict[str, str]:
    parts = _COMPONENT.split(f"{_text(system, 'Hardware')}, {_text(system, 'Software')}")
    named = dict(zip(parts[1::2], parts[2::2], strict=True))
    facts = {
        fact: named[label].strip(", ") for label, fact in _COMPONENTS.items() if label in named
    }
    if cores := _CORES.search(facts.get("cpu_model", "")):
        facts.update(cpu_model=facts["cpu_model"][: cores.start()], cores=cores[1])
    return facts


def _mitigations(system: Element) -> dict[str, str]:
    items = (item.partition(":") for item in _json_text(system, "security").split(" + "))
    flaws = (kernel_facts(name, text) for name, _, text in items if name.isidentifier() and text)
    return {key: value for facts in flaws for key, value in facts.items()}


TOOLS = (Tool("phoronix", "Phoronix Test Suite", ()),)
PARSERS = (Parser("phoronix", "Phoronix Test Suite", 3, detect, parse),)
