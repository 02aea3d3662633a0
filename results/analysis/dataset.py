"""A study's numbers, as every analysis takes them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NONE = 0  # The id of "no target" and "no workload".
OK, LOWER_BOUND, NOT_TESTED, FAILED, DOUBTED = range(5)


@dataclass(frozen=True, slots=True)
class System:
    """A host alone or one of its guests, or else a total or twins, whose name is its `host`."""

    key: str  # Stands for it in URLs.
    host: str
    guest: str | None
    members: int = 0  # How many systems it adds up, if it is a total.

    @property
    def name(self) -> str:
        if self.members:
            return f"{self.host} (total of {self.members})"
        return f"{self.host} / {self.guest}" if self.guest else self.host


@dataclass(frozen=True, slots=True)
class Metric:
    id: int
    tool: str
    tool_name: str
    key: str
    unit: str
    label: str
    quantity: str
    better: str  # higher, lower, neutral
    category: str  # One of formatting.CATEGORY_WORDS.
    kind: str  # synthetic, application
    role: str  # headline, primary, detail
    estimate: bool


@dataclass(frozen=True, slots=True)
class Workload:
    id: int
    label: str
    name: str = ""
    block_size: int | None = None
    pattern: str | None = None
    write_pct: int | None = None
    queue_depth: int | None = None
    threads: int | None = None
    cached: bool | None = None
    parameters: Mapping[str, object] = field(default_factory=dict, hash=False)
    words: Mapping[str, str] = field(default_factory=dict, hash=False)  # For each parameter.
    options_of: str = ""  # The tool, if an absent parameter is known to be at its default.


# Never changed, but not frozen, which would triple the time to make a long history's.
@dataclass(slots=True)
class Run:
    id: int
    system: System
    state: str
    load: str
    tool: str
    generation: str  # Blank when unknown.
    facts: Mapping[str, str]
    upload_id: int
    filename: str
    sha256: str
    key: str  # Its place in the file.
    time: datetime | None = None
    began: float | None = None  # In seconds since 1970, by its machine's clock.
    ended: float | None = None
    machine: System | None = None  # Where its system is twins.
    parts: tuple[int, ...] = ()  # The runs that a total's run adds up. Its own id is negative.


@dataclass(frozen=True, slots=True)
class Combination:
    """Hosts that a person has named a total, or twins."""

    id: int
    name: str
    hosts: tuple[str, ...]
    by_order: bool = False  # Their clocks are not to be trusted.


@dataclass(frozen=True, slots=True)
class Shares:
    """The main rate of one of a total's tests."""

    load: str
    target: int
    workload: int
    metric: int
    values: Mapping[str, tuple[float, ...]]  # By state: each member's mean in the whole rounds.


@dataclass(frozen=True, slots=True, kw_only=True)
class Shortfall:
    """Rounds of one tool under one condition that lack members."""

    state: str
    load: str
    tool: str
    absent: tuple[System, ...]  # They have no result at all.
    missing: tuple[System, ...]  # Some round lacks them.
    whole: int
    spoiled: int
    no_total: bool  # Some test has no whole round.


@dataclass(frozen=True, slots=True, kw_only=True)
class Total:
    members: tuple[System, ...]
    named: Combination | None  # None for the guests of one host.
    shares: tuple[Shares, ...]
    shortfalls: tuple[Shortfall, ...]


class Size(NamedTuple):
    """What an event did to one result, or to its category's average."""

    category: str
    load: str
    metric: str  # Its key. Blank for the average.
    shift: float  # A logarithm. Below zero is worse.
    half: float  # Of its 95 % interval.


@dataclass(frozen=True, slots=True, kw_only=True)
class EventKey:
    """An event without ids, so that it is found again after new data, export and import."""

    state: str | None  # None for a drift, whose beginning is an estimate that moves.
    categories: tuple[str, ...]
    worse: bool
    attributes: tuple[tuple[str, str], ...] = ()  # Names and values.
    # Hosts and guests, where no attribute names them. With neither, it is the fleet's.
    systems: tuple[tuple[str, str | None], ...] = ()
    # As they were acknowledged; with none, no loss is. An event's id is made from the repr.
    sizes: tuple[Size, ...] = field(default=(), repr=False)
    hosts: int | None = field(default=None, repr=False)  # How many it was shown on, if known.
    lapse: str = field(default="", repr=False)  # "zero", "bound" or "failure", if it is one.


class StoredBudget(NamedTuple):
    """The arguments of a `Budget`."""

    limit_pct: float | None = None
    category: str | None = None
    metric: str | None = None
    at_least: float | None = None
    at_most: float | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Values:
    """Parallel columns with one entry per measurement, in no particular order."""

    # Ids, as integers of any width.
    run: NDArray[np.integer]
    metric: NDArray[np.integer]
    target: NDArray[np.integer]
    workload: NDArray[np.integer]
    value: NDArray[np.float64]  # NaN when not tested, failed or in doubt.
    resolution: NDArray[np.float64]
    status: NDArray[np.int8]

    def take(self, kept: NDArray[np.bool_]) -> "Values":
        return Values(*(getattr(self, each.name)[kept] for each in fields(self)))


@dataclass(frozen=True, eq=False)
class Dataset:
    """Tuples and mappings are in display order. Excluded and duplicate runs are left out."""

    systems: tuple[System, ...]
    states: tuple[str, ...]
    baseline: str | None
    loads: tuple[str, ...]
    metrics: Mapping[int, Metric]
    targets: Mapping[int, str]
    workloads: Mapping[int, Workload]
    runs: Mapping[int, Run]
    values: Values
    threshold_pct: float
    all_systems: tuple[System, ...] = ()  # Every host and guest, with runs here or not.
    budgets: tuple[StoredBudget, ...] = ()  # The gate's own, which the answer is held to.
    # The state of each file that failed or waits for an answer, or None if it could be any.
    unread: tuple[str | None, ...] = ()
    compare_across: frozenset[str] = frozenset()  # Settings in which two sides may differ.
    system_facts: Mapping[tuple[System, str], Mapping[str, str]] = field(default_factory=dict)
    # Such as model or site, by lower-case name. A guest has its host's too.
    attributes: Mapping[System, Mapping[str, str]] = field(default_factory=dict)
    automatic: frozenset[str] = frozenset()  # The attributes that nobody typed.
    state_notes: Mapping[str, str] = field(default_factory=dict)
    history: bool = False  # Its states follow each other in time, and the newest matters most.
    acknowledged: Mapping[EventKey, str] = field(default_factory=dict)  # With the reason.
    totals: Mapping[System, Total] = field(default_factory=dict)
    unsummed: tuple[Combination, ...] = ()  # Named totals that have no whole round.
    apart: "Dataset | None" = None  # The same study without its totals, if it has any.
    # The machines that twins stand for, by state.
    twins: Mapping[System, Mapping[str, tuple[System, ...]]] = field(default_factory=dict)

    def machines_of(self, system: System) -> list[System]:
        """The stored systems behind a total or twins. Any other is its own."""
        if total := self.totals.get(system):
            return [machine for each in total.members for machine in self.machines_of(each)]
        states = self.twins.get(system, {}).values()
        return list(dict.fromkeys(machine for own in states for machine in own)) or [system]
