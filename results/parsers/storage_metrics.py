"""The metrics that storage tools have in common, so that their results line up."""

from collections.abc import Iterable

from results.parsers.metrics import Family
from results.parsers.model import Better, MetricSpec, Role

PERCENTILES = {
    50.0: "latency_p50",
    90.0: "latency_p90",
    95.0: "latency_p95",
    99.0: "latency_p99",
    99.9: "latency_p99_9",
    99.99: "latency_p99_99",
}
RATES = ("iops", "bandwidth")
LATENCIES = ("latency_mean", *PERCENTILES.values(), "latency_max")

# measure: (unit, better, label, other ways to write it)
_MEASURES: dict[str, tuple[str, Better, str, tuple[str, ...]]] = {
    "iops": ("IOPS", "higher", "IOPS", ("I/O per s",)),
    "bandwidth": ("B/s", "higher", "bandwidth", ("BW",)),
    "iops_stddev": ("IOPS", "lower", "IOPS standard deviation", ("IopsStdDev",)),
    "latency_mean": ("s", "lower", "latency, mean", ("latency", "AvgLat", "response time")),
    "latency_max": ("s", "lower", "latency, maximum", ("max latency",)),
    **{
        measure: ("s", "lower", f"latency, {rank:g}th percentile", (f"p{rank:g} latency",))
        for rank, measure in PERCENTILES.items()
    },
}


def storage_metrics(
    tool: str, directions: Iterable[str], measures: tuple[str, ...]
) -> dict[str, MetricSpec]:
    """Catalogue entries by key, such as read_iops, in display order."""
    specs = (_spec(tool, direction, measure) for direction in directions for measure in measures)
    return {spec.key: spec for spec in specs}


def cpu_utilization(tool: str, label: str) -> MetricSpec:
    """Neutral, because it rises and falls with the I/O rate that the run achieved."""
    return MetricSpec(
        tool, "cpu_utilization", "%", label, "neutral", "utilization", "synthetic", "detail"
    )


def _spec(tool: str, direction: str, measure: str) -> MetricSpec:
    unit, better, label, spellings = _MEASURES[measure]
    aliases = [f"{direction} {spelling}" for spelling in spellings]
    role: Role = "primary" if measure == "iops" else "detail"
    if direction == "total":
        aliases += [label, *spellings]
        role = "headline" if measure == "iops" else "detail"
    key, label = f"{direction}_{measure}", f"{direction.capitalize()} {label}"
    return Family(tool, "storage", "synthetic").metric(key, unit, label, better, role, *aliases)
