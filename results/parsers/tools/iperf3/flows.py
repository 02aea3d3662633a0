"""What a test sent in one direction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from results.parsers.metrics import Family, measurements
from results.parsers.model import Measurement, Run, Series, Workload
from results.parsers.printed import Printed
from results.parsers.samples import timeline

CATALOGUE = Family("iperf3", "network", "synthetic").metrics(
    ("throughput", "B/s", "Throughput", "higher", "primary"),
    ("sender_throughput", "B/s", "Sender throughput", "higher", "detail"),
    ("retransmits", "count", "Retransmits", "lower", "detail"),
    ("jitter", "s", "Jitter", "lower", "detail"),
    ("packet_loss", "%", "Packet loss", "lower", "detail"),
)


@dataclass
class Flow:
    reverse: bool  # From the server to the client.
    values: dict[str, Printed] = field(default_factory=dict)
    intervals: list[tuple[float, float, float]] = field(default_factory=list)  # Start, end, B/s.


def run_of(
    key: str,
    flows: Sequence[Flow],
    workload: Workload,
    facts: Mapping[str, str],
    time: datetime | None = None,
) -> Run | None:
    """None if it has no rate. A side that does not know the other's prints it as 0."""
    found: list[Measurement] = []
    series: list[Series] = []
    for flow in flows:
        name = "server to client" if flow.reverse else "client to server"
        own = replace(workload, name=name + ", both ways at once" * (len(flows) > 1))
        values = {k: v for k, v in flow.values.items() if v.value or "throughput" not in k}
        if not any("throughput" in key for key in values):
            continue
        found += measurements(CATALOGUE, values, own)
        receives = flow.reverse == (workload.parameters["side"] == "client")
        metric = "throughput" if receives else "sender_throughput"
        if metric in values:
            series += timeline(CATALOGUE[metric], _points(flow), own)
    return Run(key, tuple(found), tuple(series), facts, time) if found else None


def _points(flow: Flow) -> list[tuple[float, float]]:
    """Without the scrap of an interval that ends a test."""
    usual = max((end - start for start, end, _ in flow.intervals[:1]), default=0)
    return [(end, rate) for start, end, rate in flow.intervals if end - start > usual / 2]
