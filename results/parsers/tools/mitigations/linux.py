"""What the Linux kernel says of itself, through sysfs or lscpu."""

import re
from collections.abc import Iterator

from results.parsers.document import Document
from results.parsers.model import ParsedFile
from results.parsers.notices import Notices
from results.parsers.pasted import Line, cut_line, report_lines
from results.parsers.terminal import unlogged
from results.parsers.texts import listed, mentions
from results.parsers.tools.mitigations import checker, facts

_KERNEL_NAMES = ("meltdown", "spectre_v1", "spectre_v2", "spec_store_bypass", "l1tf", "mds")
_STARTS = {
    "not affected": "not_affected",
    "mitigation": "mitigated",
    "vulnerable": "vulnerable",
    "processor vulnerable": "vulnerable",
}
_NAMES = "|".join(name.replace("_", "[_ ]") for name in _KERNEL_NAMES)
_STATE = r"(?=(?:KVM: )?(?:Not affected|Mitigation|Vulnerable|Processor vulnerable|Unknown))"
# Where its folder or lscpu's word shows that it is a flaw, it may have any name.
_FLAW = re.compile(
    r"^[ \t]*+(?:\S{0,200}vulnerabilities/(\w{1,40})|Vulnerability ([a-z][\w ]{1,40})(?=:)"
    rf"|(?:\S{{0,200}}/)?({_NAMES}|[a-z][a-z0-9_]{{2,40}}(?=:{_STATE})))"
    rf"(?: ?:[ \t]*+|[ \t]++(?:(?:[-=]>?|:)[ \t]++)?{_STATE})(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_JSON_PAIR = re.compile(
    r'"(field|data)": ?"([^"\n]{0,1000})",\s*+"(?:field|data)": ?"([^"\n]{0,1000})"'
)
_NAME_ON_ITS_OWN_LINE = re.compile(
    rf"^[ \t]*+(?:==> )?([\w/.]{{1,200}}+)(?: <==|:)? *+\n{_STATE}", re.M
)
_MODEL = re.compile(r"\s*Model name:\s*(.+)")


def kernel_state(text: str) -> str:
    """Only the start counts: a mitigated flaw may well end in "SMT vulnerable"."""
    text = text.strip().lower().removeprefix("kvm: ")
    return next((state for start, state in _STARTS.items() if text.startswith(start)), "unknown")


def kernel_facts(name: str, text: str) -> dict[str, str]:
    """A flaw's state, and the words for it: two ways to mitigate it may differ much in cost."""
    flaw, state = _folded(name).replace("spec_store_bypass", "ssb"), kernel_state(text)
    wording = {} if state == "not_affected" else {facts.WORDING + flaw: " ".join(text.split())}
    return {f"mitigation.{flaw}": state} | wording


def detect(document: Document) -> bool:
    head = document.head.lower()
    if not mentions(head, *_KERNEL_NAMES):
        return False
    flaws = _FLAW.findall(_as_text(unlogged(document.head)))
    sure = any(_folded(path or word) in _KERNEL_NAMES for path, word, _, _ in flaws)
    stated = {_folded(name) for _, _, name, text in flaws if kernel_state(text) != "unknown"}
    return (sure or len(stated.intersection(_KERNEL_NAMES)) >= 3) and not checker.detect(document)


def parse(document: Document) -> ParsedFile:
    notices = Notices()
    lines = report_lines(_as_text(unlogged(document.text)))
    reports = facts.split_reports(_fields(lines, notices))
    notices += facts.missing_notices(reports, facts.MELTDOWN, facts.SPECTRE_V1, facts.SPECTRE_V2)
    return facts.facts_file("linux-vulnerabilities", reports, notices)


def _folded(name: str) -> str:
    return name.strip().lower().replace(" ", "_")


def _as_text(text: str) -> str:
    if '"lscpu"' not in text:
        return _NAME_ON_ITS_OWN_LINE.sub(r"\1:", text)
    pairs = (both if first == "field" else both[::-1] for first, *both in _JSON_PAIR.findall(text))
    return "".join(f"{name} {value}\n" for name, value in pairs)


def _fields(lines: list[Line], notices: Notices) -> Iterator[tuple[str, str]]:
    models: list[str] = []  # lscpu names each type of core, and then the flaws.
    for line in lines:
        if model := _MODEL.match(line.text):
            models.append(model[1])
        elif flaw := _FLAW.match(line.text):
            if models:
                yield "cpu_model", listed(models)
                models = []
            if line is lines[-1] and kernel_state(flaw[4]) == "unknown":
                notices.append(cut_line(line.number))
            else:
                yield from kernel_facts(flaw[1] or flaw[2] or flaw[3], flaw[4]).items()
    if models:
        yield "cpu_model", listed(models)
