"""What the two editions print."""

import re
from collections.abc import Iterator

from results.parsers.model import Workload
from results.parsers.printed import NUMBER, Printed, number_in, number_or_none
from results.parsers.texts import mentions
from results.parsers.tools.ntttcp.report import Report, busy
from results.parsers.units import multiple

_BANNER = re.compile(r"(?:Copyright Version|NTTTCP for Linux) (\d[\d.]*)")
_COMMAND = re.compile(r"\bntttcp(?:\.exe)? +(-.*)", re.I)
_TOTALS = re.compile(r"#* *Totals: +#####")
_MARK = re.compile(r"NTTTCP for Linux \d|Network activity progressing|##### +Totals: +#####")
_HEADING = re.compile(r"Avg Frame Size|Packets Sent|Packets Received|Avg\. CPU %|\S+")
# The ends, addresses, ports, timing of the start, and what is reported.
_NO_EFFECT = re.compile(
    r"-[sr](?:[\d.]+|[\da-f]*:.*)?|-(?:m|p|u|v|V|Q|N|ns|C|cd|x|j|O|xml|nic|to|D|H|M|L)|--show-.*"
)


def detect(head: str) -> bool:
    return mentions(head, "NTTTCP", "Network activity", "#####") and bool(_MARK.search(head))


def reports(text: str) -> list[Report]:
    return [
        _report(output) for output in _outputs(text) if _BANNER.search(output) or _totals(output)
    ]


def _totals(output: str) -> str:
    return "".join(_TOTALS.split(output)[1:2])


def _outputs(text: str) -> Iterator[str]:
    """A command, a banner and the totals come in that order, so any other starts the next."""
    lines: list[str] = []
    reached = -1
    for line in text.split("\n"):
        stages = (_COMMAND, _BANNER, _TOTALS)
        stage = next((n for n, mark in enumerate(stages) if mark.search(line[:500])), None)
        if stage is not None:
            if stage <= reached:
                yield "\n".join([*lines, ""])
                lines = []
            reached = stage
        lines.append(line[:500])
    yield "\n".join(lines)


def _report(output: str) -> Report:
    totals, banner = _totals(output), _BANNER.search(output)
    on_linux = "====" not in totals
    values = _linux(totals) if on_linux else _windows(totals)
    facts = {"tool_version": banner[1] if banner else ""}
    return Report(values, _workload(output, on_linux), facts)


def _linux(totals: str) -> dict[str, Printed | None]:
    def value(label: str, ending: str) -> Printed | None:
        return number_in(totals, rf".*?\b{label}\s*:\s*{NUMBER}{ending}")

    rate = re.search(rf"\bthroughput\s*:\s*{NUMBER}([KMGT]?)bps", totals)
    return {
        "throughput": rate and number_or_none(rate[1], multiple(rate[2], 1000) / 8),
        "retransmits": value("retrans segs", r"\s"),
        "cycles_per_byte": value("cycles/byte", r"\s"),
        "cpu_utilization": busy(value("idle", "%")),
    }


def _windows(totals: str) -> dict[str, Printed | None]:
    cells: dict[str, str] = {}
    lines = [line for line in totals.split("\n") if line.strip()]
    for heading, ruler, row in zip(lines, lines[1:], lines[2:], strict=False):
        names, numbers = _HEADING.findall(heading), row.split()
        # Each table's last figure has three decimals, unless the file is cut inside it.
        is_whole = len(names) == len(numbers) and re.search(r"\.\d{3}", numbers[-1])
        if ruler.strip().startswith("===") and is_whole:
            cells |= zip(names, numbers, strict=True)
    return {
        "throughput": number_or_none(cells.get("Throughput(MB/s)", ""), 2**20),
        "cycles_per_byte": number_or_none(cells.get("Cycles/Byte", "")),
        "cpu_utilization": number_or_none(cells.get("Avg. CPU %", "")),
        "retransmits": number_or_none(cells.get("Retransmits", "")),
        "errors": number_or_none(cells.get("Errors", "")),
    }


def _workload(output: str, on_linux: bool) -> Workload:
    command = _COMMAND.search(output)
    line = re.split(r"[|>;&]", command[1])[0] if command else ""
    options = dict(re.findall(r"(?<!\S)(-\S+)(?: +([^\s-]\S*))?", line))
    end = re.search(r"(?<!\S)-([sr])(?![a-z])", line) or re.search(r"\*\*\* ([sr])\w+ role", output)
    role = end[1] if end else "s" * ("connections tested" in output)
    stated = re.search(r"protocol:\s+(TCP|UDP)", output)
    asked = ("UDP" if "-u" in options else "TCP") if command else None
    created = re.search(r"\b(\d{1,9}) threads created", output)
    rows = re.findall(r"^ *\d+(?: +\d+\.\d{3}){3} *$", _TOTALS.split(output)[0], re.M)
    size = re.fullmatch(r"(\d{1,9})([KMkm]?)", options.pop("-b" if on_linux else "-l", ""))
    seconds = options.pop("-t", "")
    further = sorted(" ".join(o).strip() for o in options.items() if not _NO_EFFECT.fullmatch(o[0]))
    return Workload(
        int(size[1]) * multiple(size[2], 1024) if size else None,
        threads=int(created[1]) if created else len(rows) or None,
    ).having(
        protocol=stated[1] if stated else asked,
        role={"s": "sender", "r": "receiver"}.get(role),
        duration=int(seconds[:9]) if seconds.isdecimal() else None,
        further_options=(" ".join(further) or "none") if command else None,
    )
