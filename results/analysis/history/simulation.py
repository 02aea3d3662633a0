"""Seeded fleets with known events, for the demo, the tests and the benchmark."""

import csv
import io
from dataclasses import dataclass
from datetime import date

import numpy as np

from results.analysis.columns import Flags, Floats
from results.analysis.history.model import Kind

MODELS = ("R650", "R740", "DL380")
SITES = ("Amsterdam", "Frankfurt")
# The name, unit, category, direction and usual value.
METRICS = (
    ("integer math", "ops/s", "cpu", "higher", 52_000.0),
    ("compile time", "s", "cpu", "lower", 310.0),
    ("copy bandwidth", "ops/s", "memory", "higher", 18_500.0),
    ("random access", "ops/s", "memory", "higher", 9_400.0),
    ("4k random read", "IOPS", "storage", "higher", 205_000.0),
    ("4k random write", "IOPS", "storage", "higher", 88_000.0),
)
CATEGORIES = ("cpu", "memory", "storage")
_DAY_NOISE, _RUN_NOISE = 0.02, 0.005


@dataclass(frozen=True, slots=True)
class Planted:
    kind: Kind
    month: int  # From 0. A drift runs from here to the last.
    category: str
    pct: float
    model: str | None = None
    hosts: tuple[int, ...] = ()  # By number. With no model either, it is the whole fleet's.


@dataclass(frozen=True, eq=False)
class Fleet:
    hosts: tuple[str, ...]
    attributes: tuple[dict[str, str], ...]
    months: tuple[date, ...]
    values: Floats  # By host, month, run and metric.
    measured: Flags  # By host and month.

    @property
    def states(self) -> tuple[str, ...]:
        return tuple(f"{month:%Y-%m}" for month in self.months)

    def table(self) -> str:
        """As a CSV file that needs no mapping."""
        out, states = io.StringIO(), self.states
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(["host", "state", "tool", "metric", "value", "unit", "better", "category"])
        for (host, month, _, metric), value in np.ndenumerate(self.values):
            if self.measured[host, month]:
                name, unit, category, better, _ = METRICS[metric]
                labels = [self.hosts[host], states[month], "simulated", name]
                writer.writerow([*labels, f"{value:.6g}", unit, better, category])
        return out.getvalue()


def simulate(
    seed: int,
    planted: tuple[Planted, ...] = (),
    *,
    hosts: int = 40,
    months: int = 12,
    runs: int = 3,
    rough: bool = False,
) -> Fleet:
    """Each host, month and category has 2 % noise that its runs share, and each run 0.5 % more.

    A rough fleet has one draw in 30 tripled, a seventh of its hosts joining late, and a twentieth
    of its host-months missing. A host with an event of its own is always measured.
    """
    random = np.random.default_rng(seed)
    model = np.array(MODELS)[(np.arange(hosts) + 2) % len(MODELS)]
    level = random.normal(0, _DAY_NOISE, (hosts, months, len(CATEGORIES)))
    measured = np.ones((hosts, months), dtype=bool)
    if rough:
        level *= np.where(random.random(level.shape) < 1 / 30, 3, 1)
        joins = np.where(random.random(hosts) < 1 / 7, random.integers(1, months, hosts), 0)
        measured = (np.arange(months) >= joins[:, None]) & (random.random(measured.shape) > 0.05)
    level += random.normal(0, 0.1, (hosts, 1, len(CATEGORIES)))
    for event in planted:
        members = model == event.model if event.model else np.full(hosts, not event.hosts)
        members[list(event.hosts)] = measured[list(event.hosts)] = True
        since = np.arange(months) - event.month
        shape = since.clip(min=0) / since[-1] if event.kind == "drift" else since >= 0
        shape = since == 0 if event.kind == "suspect" else shape
        level[members, :, CATEGORIES.index(event.category)] += shape * np.log1p(event.pct / 100)
    logs = level[:, :, None, [CATEGORIES.index(metric[2]) for metric in METRICS]]
    logs = logs + random.normal(0, _RUN_NOISE, (hosts, months, runs, len(METRICS)))
    sign = np.array([1 if metric[3] == "higher" else -1 for metric in METRICS])
    return Fleet(
        hosts=tuple(f"hv{number + 1:0{len(str(hosts))}}" for number in range(hosts)),
        attributes=tuple(
            {"model": str(name), "site": SITES[number % len(SITES)]}
            for number, name in enumerate(model)
        ),
        months=tuple(date(2026 + month // 12, month % 12 + 1, 1) for month in range(months)),
        values=np.exp(sign * logs) * [metric[4] for metric in METRICS],
        measured=measured,
    )
