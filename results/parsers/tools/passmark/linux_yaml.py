"""The results file of PerformanceTest for Linux.

Its keys are unique across sections, and reading it line by line survives a cut or a prompt.
"""

import re

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.model import Measurement, ParsedFile, Run
from results.parsers.notices import Notices
from results.parsers.pasted import cut_line, report_lines
from results.parsers.printed import printed
from results.parsers.terminal import unlogged
from results.parsers.texts import mentions, time_in
from results.parsers.tools.passmark.catalogue import BY_KEY
from results.parsers.tools.passmark.scores import NEW_TESTS, parsed_file, score

_START = re.compile(
    r"^[ \t]*+(?:BaselineInfo:|CPU_INTEGER_MATH: *\d|ME_ALLOC_S: *\d)", re.MULTILINE
)
_METRICS = {
    "SUMM_CPU": "cpu_mark",
    "CPU_INTEGER_MATH": "cpu_integer_math",
    "CPU_FLOATINGPOINT_MATH": "cpu_floating_point_math",
    "CPU_PRIME": "cpu_prime_numbers",
    "CPU_MATRIX_MULT_SSE": "cpu_extended_instructions",
    "CPU_COMPRESSION": "cpu_compression",
    "CPU_ENCRYPTION": "cpu_encryption",
    "CPU_PHYSICS": "cpu_physics",
    "CPU_SORTING": "cpu_sorting",
    "CPU_SINGLETHREAD": "cpu_single_threaded",
    "SUMM_ME": "memory_mark",
    "ME_ALLOC_S": "memory_database_operations",
    "ME_READ_S": "memory_read_cached",
    "ME_READ_L": "memory_read_uncached",
    "ME_WRITE": "memory_write",
    "ME_THREADED": "memory_threaded",
    "ME_LATENCY": "memory_latency",
    "ME_LARGE": "memory_available_ram",
}
_FACTS = {
    "Processor": "cpu_model",
    "OSName": "os",
    "Kernel": "kernel",
    "NumCores": "cores",
    "NumTestProcesses": "processes",
}


def detect(document: Document) -> bool:
    is_likely = mentions(document.head, "BaselineInfo:", "CPU_INTEGER_", "ME_ALLOC_")
    return is_likely and bool(_START.search(unlogged(document.head)))


def parse(document: Document) -> ParsedFile:
    reports: list[dict[str, str]] = []
    notices = Notices()
    lines = report_lines(document.text)
    for line in lines:
        name, _, value = line.text.strip().partition(":")
        if name == "BaselineInfo":
            reports.append({})
        elif line is lines[-1] and name in _METRICS:
            notices.append(cut_line(line.number))
        elif name in _METRICS and (not reports or name in reports[-1]):  # Pasted without its head.
            reports.append({name: value.strip().strip('"')})
        elif reports:
            reports[-1].setdefault(name, value.strip().strip('"'))
    if any("Checksum" not in fields for fields in reports):
        notices.add("cut_short", "The closing checksum is missing, so the file may be cut short.")
    return parsed_file([_run(str(n), fields) for n, fields in enumerate(reports, 1)], notices)


def _run(key: str, fields: dict[str, str]) -> Run:
    facts = {fact: fields[name] for name, fact in _FACTS.items() if fields.get(name)}
    if fields.get("Major"):
        parts = (fields.get(name) for name in ("Major", "Minor", "Build"))
        facts["tool_version"] = ".".join(filter(None, parts))
    if fields.get("Memory"):
        facts["memory"] = f"{fields['Memory']} MB"
    scores = tuple(_score(name, fields[name]) for name in _METRICS if name in fields)
    time = time_in(fields.get("TimeStamp", ""), "%Y%m%d%H%M%S")
    return Run(key, scores, facts=facts, time=time, generation=NEW_TESTS)


def _score(name: str, text: str) -> Measurement:
    metric = BY_KEY[_METRICS[name]]
    if text.lower().lstrip("-.") in ("", "nan", "inf", "n/a", "incomplete"):
        return score(metric, None)
    try:
        return score(metric, printed(text))
    except ValueError:
        raise ParseError(
            f"{name} is '{text[:40]}', which is not a number. Upload the file that PassMark wrote."
        ) from None
