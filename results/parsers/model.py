"""What every parser returns."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime
from operator import attrgetter
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from results.parsers.notices import Notice
from results.parsers.parameters import Parameters, Value, words

Better = Literal["higher", "lower", "neutral"]
Category = Literal[
    "cpu", "memory", "storage", "network", "database", "capacity", "experience", "utilization",
    "other",
]  # fmt: skip
Kind = Literal["synthetic", "application"]
Pattern = Literal["random", "sequential", "mixed"]
Role = Literal["headline", "primary", "detail"]
Status = Literal["ok", "not_tested", "failed"]


@dataclass(frozen=True, slots=True)
class MetricSpec:
    """A catalogue entry. Tool, key and unit identify it."""

    tool: str
    key: str
    unit: str
    label: str
    better: Better
    category: Category
    kind: Kind
    role: Role
    quantity: str = ""  # What lines up across tools, where that is not the key.
    estimate: bool = False  # Worked out by Benchsite, not printed by the tool.
    aliases: tuple[str, ...] = ()  # Other labels that people type for it.


@dataclass(frozen=True, slots=True)
class Workload:
    """What a tool was asked to do. None means that the file does not say."""

    block_size: int | None = None
    pattern: Pattern | None = None
    write_pct: int | None = None
    queue_depth: int | None = None
    threads: int | None = None
    cached: bool | None = None
    name: str = ""  # Part of the identity: only for what the settings cannot tell apart.
    parameters: Parameters = field(default_factory=dict, hash=False)
    options_of: str = ""  # The tool, if `parameters` has all its options that are off default.
    distinction: str = ""  # Not for parsers to set: see distinctions.py.

    def having(self, /, **parameters: Value | None) -> "Workload":
        stated = {name: value for name, value in parameters.items() if value is not None}
        return replace(self, parameters={**self.parameters, **stated})

    @property
    def notes(self) -> str:
        """The name with the parameters that a label shows."""
        notes = ", ".join(filter(None, [self.name, *words(self.parameters).values()]))
        place = self.parameters.get("place")
        return f"{notes} #{place}".strip() if place else notes

    @property
    def label(self) -> str:
        access = " ".join(filter(None, [_size(self.block_size), self.pattern, self._direction()]))
        parts = [
            access,
            f"queue depth {self.queue_depth}" if self.queue_depth else "",
            f"{self.threads} thread{'s' * (self.threads != 1)}" if self.threads else "",
            "cached" if self.cached else "",
        ]
        settings = ", ".join(filter(None, parts))
        notes = ", ".join(filter(None, [self.notes, self.distinction]))
        return f"{settings} ({notes})" if settings and notes else settings or notes

    def _direction(self) -> str:
        if self.write_pct is None:
            return ""
        mix = f"{100 - self.write_pct}/{self.write_pct} read/write"
        return {0: "read", 100: "write"}.get(self.write_pct, mix)


def _size(size: int | None) -> str:
    if not size:
        return ""
    for suffix, factor in (("M", 2**20), ("k", 2**10)):
        if size % factor == 0:
            return f"{size // factor}{suffix}"
    return f"{size} B"


# Never changed, but not frozen, which would triple the time to make a million of them.
@dataclass(slots=True, unsafe_hash=True)
class Measurement:
    """One value, in its metric's unit. The value is None unless the status is ok."""

    metric: MetricSpec
    value: float | None
    resolution: float = 0.0  # The step it was printed in: 1 for "6", 0.01 for "1.97".
    target: str = ""
    workload: Workload | None = None
    lower_bound: bool = False
    status: Status = "ok"
    doubted: bool = False  # Not for parsers to set: they raise a notice with a Doubt.


class Packed(Sequence[Measurement]):
    """Measurements as columns, in a third of the memory."""

    def __init__(self, measurements: Sequence[Measurement]) -> None:
        self._columns = [
            _compact(tuple(map(attrgetter(each.name), measurements)))
            for each in fields(Measurement)
        ]

    def __len__(self) -> int:
        return len(self._columns[0])

    def __iter__(self) -> Iterator[Measurement]:
        return map(Measurement, *self._columns)

    def __getitem__(self, index: Any) -> Any:
        cells = (column[index] for column in self._columns)
        return tuple(map(Measurement, *cells)) if isinstance(index, slice) else Measurement(*cells)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))


def _compact(column: tuple[Any, ...]) -> Sequence[Any]:
    return array("d", column) if set(map(type, column)) == {float} else column


@dataclass(frozen=True, slots=True, eq=False)
class Series:
    """A metric over time, in file order and without blanks.

    Intake derives the run's mean, p95 and maximum from it, unless the run has that measurement.
    """

    metric: MetricSpec
    seconds: NDArray[np.float64]  # Since the start.
    values: NDArray[np.float64]
    start: datetime | None = None  # The clock time that the file shows, without a zone.
    utc_offset_minutes: int | None = None  # East of UTC.
    target: str = ""
    workload: Workload | None = None
    doubted: bool = False
    events: tuple[str, ...] = ()  # A word for each point, where other files may list it again.


@dataclass(frozen=True, slots=True)
class Labels:
    """Where a file itself places a run. The upload's labels fill what is None.

    An empty guest means the host itself.
    """

    host: str | None = None
    guest: str | None = None
    state: str | None = None
    load: str | None = None


@dataclass(frozen=True, slots=True)
class Run:
    """One repetition. A run with no values holds facts about its system."""

    key: str  # Unique in the file and stable across parser versions: "1", "2" ...
    measurements: Sequence[Measurement] = ()
    series: tuple[Series, ...] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    time: datetime | None = None  # Naive where the file gives no zone; midnight for a bare date.
    generation: str = ""  # Results of different generations never compare; blank is unknown.
    source: str = ""  # A fio client or Phoronix identifier, which people map to labels.
    labels: Labels = Labels()
    tool: str = ""  # Where it differs from the file's.
    system_facts: Mapping[str, str] = field(default_factory=dict)  # Such as mitigations.
    span: tuple[float, float] | None = None  # Start and end, in seconds since 1970.

    def __reduce__(self) -> tuple[Any, ...]:
        """A large file is read in a child process, and its runs cross from there packed."""
        packed = replace(self, measurements=Packed(self.measurements))
        return Run, tuple(getattr(packed, each.name) for each in fields(self))


@dataclass(frozen=True, slots=True)
class ParsedFile:
    tool: str
    runs: tuple[Run, ...]
    notices: tuple[Notice, ...] = ()
    # The number that the file ends in, if nothing else in the file shows whether it was cut.
    unchecked: Measurement | None = None
    # When its states were measured. A blank name stands for the state that it was sent with.
    dates: Mapping[str, date] = field(default_factory=dict)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(notice.text for notice in self.notices)
