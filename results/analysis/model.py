"""What an analysis is asked, and what it returns. Names ending in `text` are ready to show."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, Literal, TypeVar, overload

from results.analysis import formatting
from results.analysis.columns import finite, finite_range
from results.analysis.dataset import Metric, System, Workload

Axis = Literal["state", "load", "system", "target"]
# In the order of the codes in `statistics`: the worst first.
Verdict = Literal[
    "worse", "changed", "inconclusive", "unchanged", "better", "not_comparable", "unpaired"
]
Evidence = Literal["repeated", "single_run"]
Status = Literal["ok", "not_tested", "failed", "doubted", "missing"]
Bound = Literal["at_least", "at_most"]
Aspect = Literal["capacity", "speed", "utilization"]
Severity = Literal["warning", "notice"]
Interval = tuple[float, float]
T = TypeVar("T")


class AnalysisError(ValueError):
    """A question that the study cannot answer as asked. The message is for the user."""


def turned(pct: float) -> float:
    """From a change in speed to the change in time, or back: half the speed is twice the time."""
    return 1e4 / (100 + pct) - 100 if pct > -100 else math.inf


def turned_interval(interval: Interval | None) -> Interval | None:
    return interval and finite_range(turned(interval[1]), turned(interval[0]))


class LazyRows(Sequence[T], Generic[T]):
    """A sequence that builds only the items that are read. A slice is a list."""

    def __init__(self, length: int, build: Callable[[int], T]) -> None:
        self._positions = range(length)
        self._build = build

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[T]:
        return map(self._build, self._positions)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            return [self._build(position) for position in self._positions[index]]
        return self._build(self._positions[index])


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    """None lets everything through, and a tuple means any of its names."""

    host: str | None = None
    guest: str | None = None  # Blank selects the hosts themselves.
    system: str | tuple[str, ...] | None = None  # Keys.
    attribute: str | None = None  # As in "model:R650;site:Oslo".
    state: str | tuple[str, ...] | None = None  # Where the axis is not the state.
    load: str | tuple[str, ...] | None = None
    target: str | None = None  # Blank selects values that have no target.
    tool: str | tuple[str, ...] | None = None
    category: str | tuple[str, ...] | None = None
    kind: str | None = None
    role: str | tuple[str, ...] | None = None
    metric: str | tuple[str, ...] | None = None  # Keys.
    search: str | None = None  # Part of a metric's key or label.
    verdict: str | tuple[str, ...] | None = None


EVERYTHING = Filter()


@dataclass(frozen=True, slots=True)
class Cell:
    """The repetitions of one metric on one system under one condition."""

    position: int  # Within the analysis that made it.
    state: str
    n: int
    value: float | None  # In the metric's unit. None unless the status is ok.
    status: Status
    lower_bound: bool
    text: str  # In its row's display unit: "1.97", ">272", "not tested".
    generation: str
    run_ids: tuple[int, ...]  # Runs with a value come first, in the order of `values`.
    values: tuple[float, ...]  # Ascending.
    scale: formatting.Scale | None
    spread_pct: float | None  # The runs' standard deviation, as a share of their mean.
    value_bounds: tuple[bool, ...] = ()  # Which of the values are lower bounds.
    parts: tuple[int, ...] = ()  # For a total, the runs of its members.

    @property
    def value_texts(self) -> list[str]:
        each = zip(self.values, self.value_bounds, strict=True)
        return [self.scale.text(it, lower_bound=bound) for it, bound in each] if self.scale else []

    @property
    def stored_run_ids(self) -> tuple[int, ...]:
        return self.parts or self.run_ids

    @property
    def spread_text(self) -> str:
        return "" if self.spread_pct is None else f"±{formatting.size_text(self.spread_pct)}"


MISSING = Cell(-1, "", 0, None, "missing", False, formatting.NOTHING, "", (), (), None, None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Judged:
    verdict: Verdict
    evidence: Evidence | None  # None where there was nothing to compare.
    interval_pct: Interval | None
    runs_needed: int | None  # In all, on each side, to settle an inconclusive result.
    notes: tuple[str, ...]

    @property
    def verdict_text(self) -> str:
        return formatting.VERDICT_WORDS[self.verdict]

    @property
    def evidence_text(self) -> str:
        return formatting.EVIDENCE_WORDS.get(self.evidence or "", "")

    @property
    def interval_text(self) -> str:
        return formatting.interval_text(self.interval_pct)


@dataclass(frozen=True, slots=True, kw_only=True)
class Row(Judged):
    """A pair of cells. On the axis of the comparison, its labels are the candidate's."""

    key: str  # Finds it again in the same comparison: see Analysis.row.
    system: System
    state: str
    load: str
    target: str | None
    workload: Workload | None
    metric: Metric
    baseline: Cell | None  # None where nothing was uploaded.
    candidate: Cell | None
    display_unit: str
    change_pct: float | None  # With its true sign.
    performance_pct: float | None  # Turned so that below zero is worse; None if neutral.
    ratio: float | None
    bound: Bound | None  # The true change is at least, or at most, change_pct.

    @property
    def change_text(self) -> str:
        return formatting.change_text(self.change_pct, self.ratio, self.bound)

    @property
    def percent_text(self) -> str:
        return formatting.percent_text(self.change_pct, self.bound)

    @property
    def times_text(self) -> str:
        return formatting.times_text(self.ratio)

    @property
    def direction_text(self) -> str:
        return formatting.DIRECTION_WORDS[self.metric.better]

    @property
    def title(self) -> str:
        """The metric with its target and workload."""
        workload = self.workload.label if self.workload else None
        return ", ".join(filter(None, [self.metric.label, self.target, workload]))


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    axis: Axis
    baseline: str | None  # The sides' names. None where the study has no such side yet.
    candidate: str | None
    threshold_pct: float
    rows: Sequence[Row]  # Lazy: slice it before iterating.
    pairs: int  # Rows that were compared.
    counts: Mapping[Verdict, int]  # Every verdict, worst first; ignores the verdict filter.
    single_run_pairs: int
    by_chance: float  # Verdicts of change that noise alone would give among the repeated pairs.
    chance_text: str  # Blank without repeated pairs.


@dataclass(frozen=True, slots=True)
class LeftOut:
    """Pairs that a summary could not use."""

    neutral: int
    bounded: int
    non_positive: int
    not_comparable: int
    unpaired: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary(Judged):
    """A geometric mean of ratios. In a roll-up, the labels that it spans are None."""

    system: System | None
    state: str
    load: str
    tool: str | None
    tool_name: str | None
    category: str | None
    kind: str
    aspect: Aspect
    target: str | None
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)  # Of a group's.
    systems: int
    pairs: int
    performance_pct: float | None  # Below zero is worse.
    measure: str  # What it measures, if that is one thing of which less is better. Else blank.
    left_out: LeftOut
    from_headline: bool  # Headline metrics stand in where there is no primary one.

    @property
    def scope(self) -> Filter:
        """The rows that it is drawn from."""
        return Filter(
            system=self.system.key if self.system else None,
            load=self.load,
            tool=self.tool,
            category=self.category,
            kind=self.kind,
            target=self.target,
        )

    @property
    def performance_text(self) -> str:
        return formatting.percent_text(self.performance_pct)

    @property
    def change_pct(self) -> float | None:
        """As it is shown. A `measure` keeps its own sign, as it has in every table of pairs."""
        if self.performance_pct is None or not self.measure:
            return self.performance_pct
        return finite(turned(self.performance_pct))

    @property
    def change_interval_pct(self) -> Interval | None:
        return turned_interval(self.interval_pct) if self.measure else self.interval_pct

    @property
    def category_text(self) -> str:
        return formatting.capitalised(formatting.CATEGORY_WORDS[self.category or "other"])


@dataclass(frozen=True, slots=True)
class Answer:
    sentences: tuple[str, ...]  # One to four.
    verdict: Verdict  # The worst that the sentences report; unpaired when nothing was compared.
    trust_text: str  # What the answer rests on. Blank when nothing was compared.
    gap_text: str = ""  # The systems or tests that lack a side, as the first sentence has them.
    objection_text: str = ""  # Why the gate does not pass, if the first sentence had to add that.
    loss_text: str = ""  # The loss that the first sentence leads with, be it sure or not.
    unread_text: str = ""  # The files that it lacks, as the first sentence has them.

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    def with_clause(self, clause: str) -> "Answer":
        """At the end of its first sentence, which is all that some readers see."""
        first, *rest = self.sentences
        return replace(self, sentences=(f"{first.removesuffix('.')}; {clause}.", *rest))


@dataclass(frozen=True, slots=True)
class Condition:
    state: str
    load: str

    @property
    def label(self) -> str:
        return f"{self.state}, {self.load}"


@dataclass(frozen=True, slots=True)
class TableRow:
    metric: Metric
    target: str | None
    workload: Workload | None
    generation: str  # Blank unless the table has to tell generations apart.
    display_unit: str
    cells: tuple[Cell, ...]  # One for each of the table's conditions or systems.
    deltas: tuple[Row | None, ...]  # One for each of the table's deltas or systems.


@dataclass(frozen=True, slots=True)
class SystemTable:
    """Metrics down; conditions across; then each other state against the baseline, per load."""

    system: System
    baseline: str | None
    conditions: tuple[Condition, ...]
    deltas: tuple[Condition, ...]
    rows: Sequence[TableRow]


@dataclass(frozen=True, slots=True)
class ConditionTable:
    """Metrics down and systems across. Deltas are against the baseline under the same load."""

    condition: Condition
    systems: tuple[System, ...]
    rows: Sequence[TableRow]


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    code: str
    key: str  # Stays the same when unrelated data arrives, so that it can be dismissed.
    severity: Severity
    title: str
    message: str
    remedy: str
    system: System | None  # Where it is about one system.
    run_ids: tuple[int, ...]
    broad_key: str = ""  # A key that stored dismissals may have, and that later faults share.

    @property
    def host(self) -> str | None:
        return self.system.host if self.system else None

    @property
    def guest(self) -> str | None:
        return self.system.guest if self.system else None
