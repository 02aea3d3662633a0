"""Which logs share a chart, and what each is called there."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from results.analysis.dataset import NONE, System

MOST_TRACES = 12
MOST_SAMPLES = 30_000_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Log:
    """Where one run's series belongs."""

    id: int
    run_id: int
    filename: str
    system: System
    state: str
    load: str
    target: str | None
    workload: str | None
    target_id: int = NONE
    workload_id: int = NONE
    start: datetime | None  # The file's clock reading.
    utc_offset_minutes: int | None
    points: int

    @property
    def cell(self) -> tuple[str | None, ...]:
        return self.state, self.system.name, self.load, self.target, self.workload


@dataclass(frozen=True, slots=True)
class Named:
    log: Log
    name: str
    group: int  # Repetitions share it, and so share a colour.


def chosen(logs: Sequence[Log]) -> list[Named]:
    """Of logs in display order, those that fit. Every cell gets one before any gets a second."""
    runs: Counter[tuple[str | None, ...]] = Counter()
    numbers = []
    for log in logs:
        runs[log.cell] += 1
        numbers.append(runs[log.cell])
    places: list[int] = []
    samples = 0
    for place in sorted(range(len(logs)), key=numbers.__getitem__)[:MOST_TRACES]:
        samples += logs[place].points
        if samples <= MOST_SAMPLES or len(places) < 2:
            places.append(place)
    places.sort()
    cells = list(dict.fromkeys(logs[place].cell for place in places))
    return [
        Named(log, _name(log, cells, numbers[place] * (runs[log.cell] > 1)), cells.index(log.cell))
        for place in places
        for log in [logs[place]]
    ]


def _name(log: Log, cells: Sequence[tuple[str | None, ...]], number: int) -> str:
    """Its state, and whatever else tells it from the others."""
    state, *rest = log.cell
    telling = [part for n, part in enumerate(rest, 1) if len({cell[n] for cell in cells}) > 1]
    return " · ".join(filter(None, [state, *telling, f"run {number}" * bool(number)]))
