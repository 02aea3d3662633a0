"""How many more hosts the same users need, and what they cost."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np

from results.analysis import formatting
from results.analysis.cells import Cells
from results.analysis.columns import ABSENT, Flags, Ints, ints, split
from results.analysis.dataset import Metric, System, Workload
from results.analysis.formatting import NOTHING, counted
from results.analysis.model import AnalysisError, Bound, Cell, Evidence, Interval, Row, Verdict
from results.analysis.pairs import Pairs
from results.analysis.rows import CHANCE_NOTE, build_row
from results.analysis.statistics import SLACK, WORSE

T = TypeVar("T")
Basis = Literal["vsimax", "capacity", "vsimax_estimate", "cpu_utilization"]

# The strongest evidence comes first.
BASES: dict[Basis, str] = {
    "vsimax": "VSImax",
    "capacity": "Measured capacity",
    "vsimax_estimate": "Estimated VSImax",
    "cpu_utilization": "CPU utilization (the weaker estimate)",
}
# A Hyper-V host's own counter does not see its guests, so the hypervisor's is preferred.
CPU_QUANTITIES = ("hypervisor_cpu_utilization", "cpu_utilization")
_OPPOSITE: dict[Bound | None, Bound] = {"at_least": "at_most", "at_most": "at_least"}
_RATIOS = {"vsimax_estimate": "an estimated VSImax", "cpu_utilization": "CPU utilization"}
_MOST = 1e12


@dataclass(frozen=True, slots=True, kw_only=True)
class CapacityInputs:
    users: int | None = None
    headroom_pct: float = 0.0  # The share of each host that is kept free.
    spare_hosts: int = 0
    cost_per_host: float | None = None
    users_per_host: float | None = None  # In the baseline, for a basis that gives only a ratio.

    def __post_init__(self) -> None:
        for name, value, lowest, highest in (
            ("Users", self.users, 1, _MOST),
            ("Headroom", self.headroom_pct, 0, 99),
            ("Spare hosts", self.spare_hosts, 0, _MOST),
            ("Cost per host", self.cost_per_host, 0, _MOST),
            ("Users per host", self.users_per_host, 0.01, _MOST),
        ):
            if value is not None and not lowest <= value <= highest:
                raise AnalysisError(f"{name} must be between {lowest} and {highest:,.0f}.")

    def hosts(self, per_host: float | None) -> int | None:
        if self.users is None or per_host is None or per_host < 1 / _MOST:
            return None
        usable = per_host * (1 - self.headroom_pct / 100)
        return max(math.ceil(self.users / usable - SLACK), 1) + self.spare_hosts

    def cost(self, hosts: int | None) -> float | None:
        return None if hosts is None or self.cost_per_host is None else hosts * self.cost_per_host


@dataclass(frozen=True, slots=True, kw_only=True)
class CapacityRow:
    """One system in one state. The baseline has a row too, with nothing extra."""

    system: System
    state: str
    load: str
    is_baseline: bool
    basis: Basis
    metric: Metric
    target: str | None
    workload: Workload | None
    measured: Cell
    display_unit: str
    users_per_host: float | None  # As shown, and so as the hosts are worked out from.
    capacity_pct: float | None = 0.0  # The change in users per host.
    extra_hosts_pct: float | None = 0.0
    extra_hosts_interval_pct: Interval | None = None
    bound: Bound | None = None  # Of the extra hosts and cost.
    hosts: int | None
    hosts_bound: Bound | None
    hosts_range: tuple[int, int] | None = None
    extra_hosts: int | None
    cost: float | None
    extra_cost: float | None
    extra_cost_range: Interval | None = None
    verdict: Verdict | None = None
    evidence: Evidence | None = None
    notes: tuple[str, ...] = ()

    @property
    def basis_text(self) -> str:
        return BASES[self.basis]

    @property
    def capacity_bound(self) -> Bound | None:
        return _OPPOSITE.get(self.bound)

    @property
    def capacity_text(self) -> str:
        return formatting.percent_text(self.capacity_pct, self.capacity_bound)

    @property
    def extra_hosts_pct_text(self) -> str:
        return formatting.percent_text(self.extra_hosts_pct, self.bound)

    @property
    def interval_text(self) -> str:
        return formatting.interval_text(self.extra_hosts_interval_pct)

    @property
    def subject(self) -> str:
        """What tells it from another row of its system, state and load."""
        metric = self.metric.label if self.basis == "capacity" else None
        workload = self.workload.label if self.workload else None
        return ", ".join(filter(None, [metric, self.target, workload]))

    @property
    def is_ratio(self) -> bool:
        return _is_ratio(self.metric)

    @property
    def users_per_host_text(self) -> str:
        return formatting.value_text(self.users_per_host, "") if self.users_per_host else NOTHING

    @property
    def extra_hosts_range(self) -> Interval | None:
        if not self.hosts_range or self.hosts is None or self.extra_hosts is None:
            return None
        before = self.hosts - self.extra_hosts
        return self.hosts_range[0] - before, self.hosts_range[1] - before

    @property
    def hosts_text(self) -> str:
        return formatting.amount_text(self.hosts, self.hosts_bound, self.hosts_range)

    @property
    def extra_hosts_text(self) -> str:
        return formatting.amount_text(self.extra_hosts, self.bound)

    @property
    def cost_text(self) -> str:
        return formatting.amount_text(self.cost, self.hosts_bound)

    @property
    def extra_cost_text(self) -> str:
        return formatting.amount_text(self.extra_cost, self.bound, self.extra_cost_range)


@dataclass(frozen=True, slots=True)
class Capacity:
    inputs: CapacityInputs
    rows: tuple[CapacityRow, ...]
    assumptions: tuple[str, ...]


def basis_of(metric: Metric) -> Basis | None:
    quantity = metric.quantity or metric.key
    if quantity == "vsimax":
        return "vsimax_estimate" if metric.estimate else "vsimax"
    if metric.estimate or metric.role == "detail":
        return None
    if metric.category == "capacity" and metric.better == "higher":
        return "capacity"
    return "cpu_utilization" if quantity in CPU_QUANTITIES else None


def capacity(cells: Cells, by_state: Sequence[Pairs], inputs: CapacityInputs) -> Capacity:
    """A system with nothing to compare still gets the row of its baseline."""
    strength = ints(map(_strength, cells.labels.metrics))
    sources: dict[int, list[Row]] = {}
    for pairs in by_state:
        for row in _strongest(pairs, strength, pairs.compared):
            sources.setdefault(int(pairs.baseline[row]), []).append(_source(pairs, row))
    covered = cells["system"][list(sources)]
    for pairs in by_state[:1]:
        alone = (pairs.baseline != ABSENT) & (cells.n[pairs.baseline] > 0)
        for row in _strongest(pairs, strength, alone & ~np.isin(pairs["system"], covered)):
            sources[int(pairs.baseline[row])] = [build_row(pairs, row)]
    rows = tuple(row for cell in sorted(sources) for row in _rows(sources[cell], inputs))
    return Capacity(inputs, rows, tuple(_assumptions(rows, inputs)))


def _source(pairs: Pairs, row: int) -> Row:
    """Among peers a host has lost only if it stands apart, or in company."""
    found = build_row(pairs, row)
    if pairs.among_peers[row] and pairs.verdict[row] == WORSE:
        error = math.sqrt(pairs.variance_before[row] + pairs.variance_after[row])
        company = -100 * pairs["direction"][row] * math.expm1(pairs.luck.common[row])
        if (
            abs(pairs.shift[row]) < pairs.luck.bound[row] * error
            and company < pairs.cells.threshold
        ):
            return replace(found, verdict="inconclusive", notes=(*found.notes, CHANCE_NOTE))
    return found


def _strength(metric: Metric) -> int:
    """Lower is stronger."""
    basis = basis_of(metric)
    if basis == "cpu_utilization":
        return len(BASES) + CPU_QUANTITIES.index(metric.quantity or metric.key)
    return list(BASES).index(basis) if basis else ABSENT


def _strongest(pairs: Pairs, of_metric: Ints, among: Flags) -> Iterator[int]:
    """For each system, the rows of its best basis."""
    strength = of_metric[pairs["metric"]]
    # The CPU use of one process, or of a disk benchmark's workers, says nothing of density.
    of_a_part = (strength >= len(BASES)) & (pairs["target"] + pairs["workload"] > 0)
    for rows in split(np.flatnonzero(among & (strength != ABSENT) & ~of_a_part), pairs["system"]):
        yield from rows[strength[rows] == strength[rows].min()].tolist()


def _rows(sources: Sequence[Row], inputs: CapacityInputs) -> Iterator[CapacityRow]:
    """The sources share their baseline cell."""
    first = sources[0]
    basis, measured = basis_of(first.metric), first.baseline
    assert basis
    assert measured
    per_host = _users_per_host(first, measured, inputs)
    hosts = inputs.hosts(per_host)
    baseline = CapacityRow(
        system=first.system,
        state=measured.state,
        load=first.load,
        is_baseline=True,
        basis=basis,
        metric=first.metric,
        target=first.target,
        workload=first.workload,
        measured=measured,
        display_unit=first.display_unit,
        users_per_host=per_host,
        hosts=hosts,
        hosts_bound="at_most" if measured.lower_bound and not _is_ratio(first.metric) else None,
        extra_hosts=hosts and 0,
        cost=inputs.cost(hosts),
        extra_cost=inputs.cost(hosts and 0),
    )
    yield baseline
    yield from (_against(baseline, source, inputs) for source in sources if source.evidence)


def _against(baseline: CapacityRow, source: Row, inputs: CapacityInputs) -> CapacityRow:
    assert source.candidate
    from_cpu, before = baseline.basis == "cpu_utilization", baseline.hosts
    need = _need(source.change_pct, from_cpu=from_cpu) if source.ratio else None
    ends = sorted(
        filter(None, (_need(end, from_cpu=from_cpu) for end in source.interval_pct or ()))
    )
    per_host = _users_per_host(source, source.candidate, inputs)
    hosts = inputs.hosts(per_host)
    # About the figure as shown, so that the range always holds the number that it stands beside.
    counts = list(filter(None, (inputs.hosts((per_host or 0) * (need or 0) / end) for end in ends)))
    costs = [inputs.cost(count - before) for count in counts if before]
    bound = source.bound if from_cpu else _OPPOSITE.get(source.bound)
    reached: Bound | None = "at_most" if source.candidate.lower_bound else None
    extra = hosts - before if hosts and before and need else None
    return replace(
        baseline,
        state=source.state,
        is_baseline=False,
        measured=source.candidate,
        display_unit=source.display_unit,
        users_per_host=per_host,
        capacity_pct=(need and 100 / need - 100) if from_cpu else source.change_pct,
        extra_hosts_pct=need and 100 * need - 100,
        extra_hosts_interval_pct=_both_ends([100 * end - 100 for end in ends]),
        bound=bound,
        hosts=hosts,
        hosts_bound=bound if baseline.is_ratio else reached,
        hosts_range=_both_ends(counts),
        extra_hosts=extra,
        cost=inputs.cost(hosts),
        extra_cost=inputs.cost(extra),
        extra_cost_range=_both_ends([cost for cost in costs if cost is not None]),
        verdict=source.verdict,
        evidence=source.evidence,
        notes=source.notes,
    )


def _both_ends(ends: Sequence[T]) -> tuple[T, T] | None:
    return (ends[0], ends[1]) if len(ends) == 2 else None


def _need(change_pct: float | None, *, from_cpu: bool) -> float | None:
    """The hosts that take the place of one."""
    if change_pct is None or not 1 / _MOST < (ratio := 1 + change_pct / 100) < _MOST:
        return None
    return ratio if from_cpu else 1 / ratio


def _is_ratio(metric: Metric) -> bool:
    """It tells how the users per host change, but not how many they are."""
    return basis_of(metric) in ("vsimax_estimate", "cpu_utilization") or metric.unit == "index"


def _users_per_host(source: Row, cell: Cell, inputs: CapacityInputs) -> float | None:
    """Rounded as it is shown: 2,000 users at "200 sessions" take 10 hosts, even if it is 199.97."""
    if not _is_ratio(source.metric):
        sides = (side.value for side in (source.baseline, source.candidate) if side)
        return cell.value and _as_shown(cell.value, formatting.scale_for(sides, source.metric.unit))
    if inputs.users_per_host is None or cell is source.baseline:
        return inputs.users_per_host
    need = _need(source.change_pct, from_cpu=basis_of(source.metric) == "cpu_utilization")
    if need is None:
        return None
    users = inputs.users_per_host / need
    return max(users, _as_shown(users, formatting.scale_for([users], "")))  # A third stays exact.


def _as_shown(value: float, scale: formatting.Scale) -> float:
    return round(value / scale.factor, scale.decimals) * scale.factor or value


def _assumptions(rows: Sequence[CapacityRow], inputs: CapacityInputs) -> Iterator[str]:
    bases = {row.basis for row in rows}
    if rows:
        yield "Users do the tested work, on hosts like the tested one, spread evenly."
    if any(row.hosts for row in rows):
        yield (
            f"{counted(inputs.users or 0, 'user')}, {inputs.headroom_pct:g} % of each host kept "
            f"free and {counted(inputs.spare_hosts, 'spare host')}; hosts are rounded up."
        )
    if "cpu_utilization" in bases:
        yield (
            "Without VSImax, CPU use is taken to be the limit and to grow in step with users, at "
            "the same load in both states. This is the weaker estimate."
        )
    ratios = {"an index" if row.metric.unit == "index" else _RATIOS.get(row.basis) for row in rows}
    if named := formatting.listed(sorted(filter(None, ratios))):
        if inputs.users_per_host is None:
            yield f"From {named} comes only a percentage. Hosts need today's users per host."
        else:
            today = formatting.value_text(inputs.users_per_host, "")
            yield f"A host serves {today} users today; the change in that comes from {named}."
    if any(row.measured.lower_bound for row in rows):
        yield "Where VSImax was not reached, the figures are bounds."
