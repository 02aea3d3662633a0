"""What iperf3 prints by default."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from results.parsers.model import Run, Workload
from results.parsers.notices import Notices
from results.parsers.printed import Printed, printed
from results.parsers.tools.iperf3.flows import Flow, run_of
from results.parsers.units import multiple

_NUMBER = r"\d{1,15}(?:\.\d{1,9})?"
_ROW = re.compile(
    r"(?:\[ *(?P<stream>\d+|SUM)\](?:\[(?P<role>[TR]X-[CS])\])?|^) *+"
    rf"(?P<start>{_NUMBER})-(?P<end>{_NUMBER}) +sec +{_NUMBER} \w?Bytes +"
    rf"(?P<rate>{_NUMBER}) (?P<prefix>[KMGT]?)(?P<unit>bits|Bytes)/sec(?P<rest>.*)"
)
_LOSS = re.compile(rf"({_NUMBER}) ms +(\d{{1,15}})/ *(\d{{1,15}}) +\(.*%\)")
_OPENING = re.compile(r"Connecting to host \S+, port \d|Accepted connection from \S+, port \d")
_LABELLED = re.compile(r"/sec[^\n]{0,80} (?:sender|receiver)\b")
# iperf 2 has rows and a heading much like these, but none of the other lines.
_MARKS = (
    _LABELLED,
    *map(re.compile, (*_OPENING.pattern.split("|"), r"iperf(?: Done\.|3: error - )")),
)
_COMMAND = re.compile(r"\biperf3(?:\.exe)? .*(?<= )(?:-c|--client)\b.*")
_FAILURE = re.compile(r"iperf3: (?:error|interrupt|the client has).*")
_SIZES = {
    "target_bitrate": "-b|--bitrate|--bandwidth",
    "window": "-w|--window",
    "mss": "-M|--set-mss",
}
_SWITCHES = {"no_delay": "-N|--no-delay", "zerocopy": "-Z|--zerocopy"}


@dataclass
class _Test:
    command: str = ""
    lines: list[str] = field(default_factory=list)
    intervals: list[re.Match[str]] = field(default_factory=list)
    totals: list[re.Match[str]] = field(default_factory=list)

    def says(self, words: str) -> bool:
        return any(words in line for line in self.lines)


def detect(head: str) -> bool:
    return any(mark.search(head) for mark in _MARKS)  # Much faster than one pattern of them all.


def runs(text: str, notices: Notices) -> Iterator[Run]:
    begun = (test for test in _tests(text) if test.totals or test.intervals or _failure(test))
    for number, test in enumerate(begun, 1):
        if failure := _failure(test):
            notices.add("failed", f"Test {number} failed ('{failure[:200]}') and is left out.")
        elif run := _run(test, str(number), notices):
            yield run
        else:
            notices.add("cut_short", f"Test {number} is cut short before its summary.")


def _failure(test: _Test) -> str:
    found = next(filter(None, map(_FAILURE.search, test.lines)), None)
    is_idle_server = test.says("Server listening") and not test.intervals + test.totals
    return found[0] if found and not is_idle_server else ""


def _tests(text: str) -> list[_Test]:
    tests, previous = [_Test()], ""
    in_summary = in_server_output = False
    whole, _, last = text.rpartition("\n")
    if not _LABELLED.search(last):  # Cut before its label, a row would pass for another.
        text = whole
    for line in filter(None, (line.strip()[:500] for line in text.split("\n"))):
        test, row, command = tests[-1], _ROW.search(line), _COMMAND.search(line)
        if in_server_output and not (command or "Connecting to" in line or "iperf Done" in line):
            continue
        in_server_output = line.endswith("Server output:")
        opens = command or _OPENING.search(line) or "Server listening" in line
        resumes = "ID]" in line or " connected to " in line or (row and _repeats(test, row))
        if (opens and (test.intervals or _failure(test))) or (test.totals and (opens or resumes)):
            tests.append(test := _Test())
        if command:
            test.command = command[0]
        if "ID]" in line:
            in_summary = previous.endswith(("- - -", "Summary Results:"))
        if not row:
            test.lines.append(line)
        elif _LABELLED.search(line) or (in_summary and _LOSS.search(line)):
            test.totals.append(row)
        elif not in_summary and "(omitted)" not in line:
            test.intervals.append(row)
        if "iperf Done" in line:
            tests.append(_Test())
        previous = line
    return tests


def _repeats(test: _Test, row: re.Match[str]) -> bool:
    return any(_place(row) == _place(total) for total in test.totals)


def _place(row: re.Match[str]) -> tuple[str, str, str]:
    return row["stream"], row["role"], _label(row)


def _label(row: re.Match[str]) -> str:
    return next((word for word in ("sender", "receiver") if word in row["rest"]), "")


def _run(test: _Test, key: str, notices: Notices) -> Run | None:
    rows = [*test.intervals, *test.totals]
    roles = sorted({row["role"] or "" for row in rows}, key=lambda role: role in ("RX-C", "TX-S"))
    labels = set(map(_label, test.totals))
    on_server = test.says("Accepted connection") or any(role.endswith("S") for role in roles)
    connected = sum(" connected to " in line for line in test.lines)
    named = {row["stream"] or "" for row in rows} - {"SUM"}
    streams = max(connected, len(named)) // max(len(roles), 1)
    has_sums = any(row["stream"] == "SUM" for row in rows)
    reverse = test.says("Reverse mode") or _is_given(test.command, "-R|--reverse")
    if on_server:
        reverse = not any(_label(row) != "sender" and _rate(row).value for row in test.totals)
    flows = []
    for role in roles:
        flow = Flow(role in ("RX-C", "TX-S") if role else reverse)
        for row in rows:
            if (row["role"] or "") != role or (streams > 1 or has_sums) != (row["stream"] == "SUM"):
                continue
            if any(row is total for total in test.totals):
                flow.values |= _values(row)
            else:
                flow.intervals.append((float(row["start"]), float(row["end"]), _rate(row).value))
        flows.append(flow)
    is_udp = test.says("Datagrams") or any(_LOSS.search(row["rest"]) for row in test.totals)
    workload = _asked_for(test.command, is_udp).having(
        protocol="UDP" if is_udp else "TCP",
        streams=streams or None,
        side="server" if on_server else "client",
    )
    run = run_of(key, flows, workload, {})
    lacks_rows = not on_server and "" not in labels
    if run and lacks_rows and any("throughput" not in flow.values for flow in flows):
        notices.add("cut_short", f"The summary of test {key} lacks a receiver's row.")
    return run


def _rate(row: re.Match[str]) -> Printed:
    in_bits = row["unit"] == "bits"
    scale = multiple(row["prefix"], 1000 if in_bits else 1024)
    return printed(row["rate"], scale / 8 if in_bits else scale)


def _values(row: re.Match[str]) -> dict[str, Printed]:
    label = _label(row)
    values = {"throughput" if label == "receiver" else "sender_throughput": _rate(row)}
    if label == "sender":  # Its jitter and loss are placeholders.
        if retransmits := re.fullmatch(r" +(\d{1,15}) +sender", row["rest"]):
            values["retransmits"] = printed(retransmits[1])
    elif (loss := _LOSS.search(row["rest"])) and int(loss[3]):
        values["jitter"] = printed(loss[1], 1e-3)
        values["packet_loss"] = Printed(100 * int(loss[2]) / int(loss[3]), 100 / int(loss[3]))
    return values


def _asked_for(command: str, is_udp: bool) -> Workload:
    """The settings that only an echoed command line shows."""
    if not command:
        return Workload()
    sizes = {name: _size(command, flags) or 0 for name, flags in _SIZES.items()}
    if is_udp and _size(command, _SIZES["target_bitrate"]) is None:
        sizes["target_bitrate"] = 2**20
    switches = {name: _is_given(command, flags) for name, flags in _SWITCHES.items()}
    congestion = re.search(r" (?:-C|--congestion)[ =]?(\w+)", command)
    return Workload(_size(command, "-l|--length") or (None if is_udp else 2**17)).having(
        **sizes,
        **switches,
        duration=_size(command, "-t|--time"),
        congestion=congestion[1] if congestion else "default",
    )


def _is_given(command: str, flags: str) -> bool:
    return bool(re.search(rf" (?:{flags})\b", command))


def _size(command: str, flags: str) -> int | None:
    match = re.search(rf" (?:{flags})[ =]?({_NUMBER})([KMGkmg]?)", command)
    base = 1000 if "--bitrate" in flags else 1024
    return round(float(match[1]) * multiple(match[2], base)) if match else None
