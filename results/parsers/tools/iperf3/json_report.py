"""What --json and --json-stream print."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from results.parsers.document import Limits
from results.parsers.model import Run, Workload
from results.parsers.notices import Notices
from results.parsers.structured import Members, whole_json_values
from results.parsers.texts import mentions, stated, whole_number
from results.parsers.tools.iperf3.flows import Flow, run_of

_OPENING = re.compile(r'\{\s*+"(?:start"\s*+:\s*+\{|end"\s*+:\s*+\{|intervals"|error"|event")')
_MARK = re.compile(r'"version"\s*+:\s*+"iperf \d|"sum_received"\s*+:\s*+\{')


def detect(head: str) -> bool:
    return mentions(head, '"iperf ', '"sum_received"') and bool(_MARK.search(head))


def runs(text: str, limits: Limits, notices: Notices) -> Iterator[Run]:
    values = whole_json_values(text, _OPENING, limits, notices) if detect(text) else ()
    for number, report in enumerate(map(Members, _reports(list(values))), 1):
        if error := report.text("error"):
            notices.add("failed", f"Test {number} failed ('{error[:200]}') and is left out.")
        elif run := _run(report, f"j{number}"):
            yield run
        else:
            notices.add("cut_short", f"Test {number} has no totals and is left out.")


def _reports(values: list[Any]) -> list[dict[str, Any]]:
    """A stream's events are gathered into the report that --json would have printed."""
    reports: list[dict[str, Any]] = []
    for value in values:
        event = value.get("event")
        if not isinstance(event, str):
            reports.append(value)
            continue
        if event == "start" or not reports:
            reports.append({})
        if event == "interval":
            reports[-1].setdefault("intervals", []).append(value.get("data"))
        else:
            reports[-1][event] = value.get("data")
    return reports


def _run(report: Members, key: str) -> Run | None:
    start = report["start"]
    workload = _workload(start)
    is_udp = workload.parameters["protocol"] == "UDP"
    flows = [_flow(report, "", bool(start["test_start"].whole("reverse")), is_udp)]
    if report["end"]["sum_sent_bidir_reverse"]:
        flows.append(_flow(report, "_bidir_reverse", True, is_udp))
    facts = {
        "tool_version": start.text("version").removeprefix("iperf "),
        "machine": "".join(start.text("system_info").split()[1:2]),
        "congestion_control": report["end"].text("sender_tcp_congestion"),
    }
    stamp = whole_number(start["timestamp"].text("timesecs")[:10])
    time = datetime.fromtimestamp(stamp, UTC) if stamp else None
    return run_of(key, flows, workload, stated(facts), time)


def _workload(start: Members) -> Workload:
    test = start["test_start"]
    rates = (part.whole("target_bitrate") for part in (test, start))
    return Workload(block_size=test.whole("blksize")).having(
        protocol=test.text("protocol") or "TCP",
        streams=test.whole("num_streams"),
        side="server" if start["accepted_connection"] else "client",
        target_bitrate=next((rate for rate in rates if rate is not None), None),
        window=start.whole("sock_bufsize"),
        mss=start.whole("tcp_mss") or 0,
        duration=test.whole("duration") or None,
        warm_up=test.whole("omit"),
        **{name: test.whole(name) for name in ("bytes", "blocks", "tos", "fqrate")},
    )


def _flow(report: Members, suffix: str, reverse: bool, is_udp: bool) -> Flow:
    end = report["end"]
    sent, received = end[f"sum_sent{suffix}"], end[f"sum_received{suffix}"]
    # For UDP, older versions have only `sum`: the rate that was sent, with the receiver's loss.
    mixed = end[f"sum{suffix}"]
    rate = received.number("bits_per_second", 1 / 8)
    arrived = received if rate and rate.value else Members(None) if received else mixed
    values = {
        "throughput": rate,
        "sender_throughput": (sent or mixed).number("bits_per_second", 1 / 8),
        "retransmits": None if is_udp else sent.number("retransmits"),
        "jitter": arrived.number("jitter_ms", 1e-3),
        "packet_loss": arrived.number("lost_percent"),
    }
    flow = Flow(reverse, {key: value for key, value in values.items() if value})
    for row in (each[f"sum{suffix}"] for each in report.each("intervals")):
        begin, until, bits = map(row.number, ("start", "end", "bits_per_second"))
        if begin and until and bits and row.text("omitted") != "True":
            flow.intervals.append((begin.value, until.value, bits.value / 8))
    return flow
