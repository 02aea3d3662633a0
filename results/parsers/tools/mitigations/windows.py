"""Get-SpeculationControlSettings: its sentences, its property list, or both."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from results.parsers.document import Document
from results.parsers.model import ParsedFile
from results.parsers.notices import Notice, Notices
from results.parsers.pasted import Line, cut_line, report_lines
from results.parsers.terminal import plain
from results.parsers.texts import mentions
from results.parsers.tools.mitigations import facts


class _Rule(NamedTuple):
    affected: str  # Blank where every processor is.
    enabled: str
    present: str


_RULES = {
    facts.MELTDOWN: _Rule(
        "KVAShadowRequired", "KVAShadowWindowsSupportEnabled", "KVAShadowWindowsSupportPresent"
    ),
    facts.SPECTRE_V2: _Rule("", "BTIWindowsSupportEnabled", "BTIWindowsSupportPresent"),
    facts.SSB: _Rule(
        "SSBDHardwareVulnerable", "SSBDWindowsSupportEnabledSystemWide", "SSBDWindowsSupportPresent"
    ),
    facts.L1TF: _Rule(
        "L1TFHardwareVulnerable", "L1TFWindowsSupportEnabled", "L1TFWindowsSupportPresent"
    ),
    facts.MDS: _Rule(
        "MDSHardwareVulnerable", "MDSWindowsSupportEnabled", "MDSWindowsSupportPresent"
    ),
}
_SENTENCES = {
    facts.MELTDOWN: _Rule(
        "Hardware requires kernel VA shadowing",
        "Windows OS support for kernel VA shadow is enabled",
        "Windows OS support for kernel VA shadow is present",
    ),
    facts.SPECTRE_V2: _Rule(
        "",
        "Windows OS support for branch target injection mitigation is enabled",
        "Windows OS support for branch target injection mitigation is present",
    ),
    facts.SSB: _Rule(
        "Hardware is vulnerable to speculative store bypass",
        "Windows OS support for speculative store bypass disable is enabled system-wide",
        "Windows OS support for speculative store bypass disable is present",
    ),
    facts.L1TF: _Rule(
        "Hardware is vulnerable to L1 terminal fault",
        "Windows OS support for L1 terminal fault mitigation is enabled",
        "Windows OS support for L1 terminal fault mitigation is present",
    ),
    facts.MDS: _Rule(
        "Hardware is vulnerable to MDS",
        "Windows OS support for MDS mitigation is enabled",
        "Windows OS support for MDS mitigation is present",
    ),
}
# What only the versions that cover a flaw print.
_HINTS = {
    facts.SSB: ("CVE-2018-3639", "SSBD", "Retpoline", "Rdcl"),
    facts.L1TF: ("CVE-2018-3620", "L1TF", "Retpoline", "Rdcl"),
    facts.MDS: ("for MDS", "MDSWindows", "Rdcl"),
}
_LINE_STARTS = ("Speculation c", "Hardware ", "Windows OS", "BTI", "KVA", "SSBD", "L1TF", "MDS")
_WRAPPER_FACTS = {"ComputerName": "machine", "PSComputerName": "machine", "CPU": "cpu_model"}
_MARK = re.compile(
    r"Speculation control settings for |BTI(?:Hardware|WindowsSupport)Present\"? *+:"
)


def detect(document: Document) -> bool:
    head = plain(document.head)
    return mentions(head, "Speculation", "BTI") and bool(_MARK.search(head))


def parse(document: Document) -> ParsedFile:
    lines = report_lines(document.text)
    notices = Notices()
    listed = _reports(lines, _RULES, notices)
    spoken = _reports(lines, _SENTENCES, notices)
    if len(listed) == len(spoken):
        reports = [said | shown for said, shown in zip(spoken, listed, strict=True)]
    else:
        reports = max(listed, spoken, key=len)
    notices += facts.missing_notices(reports, facts.MELTDOWN, facts.SPECTRE_V2)
    notices += _cut_notices(lines, reports)
    return facts.facts_file("speculationcontrol", reports, notices)


def _cut_notices(lines: list[Line], reports: list[dict[str, str]]) -> list[Notice]:
    """Older versions report fewer flaws, so a missing one counts only if the file hints at it."""
    text = "\n".join(line.text for line in lines)
    expected = [key for key, hints in _HINTS.items() if mentions(text, *hints)]
    notices = facts.missing_notices(reports[-1:], *expected)
    last = lines[-1].text.strip()
    is_field = last.startswith(_LINE_STARTS) or any(one.startswith(last) for one in _LINE_STARTS)
    if last and is_field and not re.search(": *(?:True|False)", last):
        notices.append(cut_line(lines[-1].number))
    return notices


def _reports(lines: list[Line], rules: dict[str, _Rule], notices: Notices) -> list[dict[str, str]]:
    names = {name for rule in rules.values() for name in rule if name}
    wanted = names | _WRAPPER_FACTS.keys() if rules is _RULES else names
    reports = []
    for fields in facts.split_reports(_fields(lines, wanted, notices)):
        states = {key: state for key, rule in rules.items() if (state := _state(rule, fields))}
        if any(key not in states and fields.keys() & set(rule) for key, rule in rules.items()):
            notices.add(
                "cut_short", "One section of the report is incomplete, so it may be cut short."
            )
        if states:
            reports.append(
                states | {v: fields[k] for k, v in _WRAPPER_FACTS.items() if k in fields}
            )
    return reports


def _fields(lines: list[Line], wanted: set[str], notices: Notices) -> Iterator[tuple[str, str]]:
    for line in lines:
        name, colon, value = (part.strip(' \t",') for part in line.text.partition(":"))
        name = name.replace("store bypass mitigation", "store bypass disable")  # As in May 2018.
        value = value if name in _WRAPPER_FACTS else value.capitalize()  # As ConvertTo-Json has it.
        if not colon or name not in wanted:
            continue
        if name in _WRAPPER_FACTS:
            yield name, value
        elif value.startswith(("True", "False")) or line is not lines[-1]:
            yield name, value.partition(" ")[0]
        else:
            notices.append(cut_line(line.number))


def _state(rule: _Rule, fields: dict[str, str]) -> str:
    """Blank when the report does not cover the flaw, or breaks off before its answer."""
    affected = fields.get(rule.affected) if rule.affected else "True"
    enabled, present = fields.get(rule.enabled), fields.get(rule.present)
    if affected == "False":
        return "not_affected"
    if enabled == "True":
        return "mitigated"
    if enabled == "False" or present == "False":
        return "vulnerable" if affected == "True" else "unknown"
    return "" if enabled is None else "unknown"
