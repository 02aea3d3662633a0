"""What a history returns. Names ending in `text` are ready to show."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from results.analysis import formatting
from results.analysis.dataset import EventKey, Size, System
from results.analysis.facts import FactDifference
from results.analysis.history.lapses import Lapse, LapseKind
from results.analysis.history.levels import Identity
from results.analysis.model import Interval
from results.analysis.rows import digest

Kind = Literal["step", "drift", "suspect", LapseKind]
_UNNOTICED = 0.5  # Percentage points. Less than one system or result, too.


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """What an event did to one category under one load."""

    category: str
    load: str
    results: tuple[str, ...]  # Those that moved, where the rest of the category did not.
    identities: frozenset[Identity]  # Of those, since names may repeat.
    less_is_better: bool = False  # Of all those results.
    side: str = ""  # "reads" or "writes", if they are all of those.
    performance_pct: float
    interval_pct: Interval


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    kind: Kind
    state: str  # Where it begins.
    until: str  # The last state of a drift; otherwise the same as `state`.
    ended: str | None  # The state in which its systems were back at their earlier level.
    undoes: bool  # It is such a return.
    eased: tuple[str, float] | None = None  # Since this state, only this much of a loss is left.
    attributes: Mapping[str, str]  # Empty unless it is a group's.
    host: str | None
    guest: str | None
    systems: tuple[System, ...]
    parts: tuple[Part, ...]  # The largest first. A lapse has none.
    lapse: Lapse | None = field(default=None, compare=False, repr=False)
    lapse_pct: float | None = None  # The performance of the result that leads it.
    names: EventKey  # Without sizes, which are worked out only when they are needed.
    sizes: Callable[[], tuple[Size, ...]] = field(compare=False, repr=False)
    namesakes: int = 0  # Earlier events with the same names and state, as under another load.
    acknowledged_as: EventKey | None = None  # The stored key that it answers to.
    outgrew: EventKey | None = None  # The one that it would, had it not become worse since.
    reason: str = ""  # Of the acknowledgement.
    facts: tuple[FactDifference, ...] = ()  # What changed on its systems in that state.
    note: str = ""  # The state's.
    scope_text: str  # "the 13 R650 hosts"
    text: str = ""

    @property
    def id(self) -> str:
        """Stands for it in URLs."""
        return digest(self.names, self.state, *range(self.namesakes), *self.names.lapse)

    @property
    def key(self) -> EventKey:
        """To store when it is acknowledged."""
        return replace(self.names, sizes=self.sizes(), hosts=self.hosts)

    @property
    def hosts(self) -> int:
        return len({system.host for system in self.systems})

    @property
    def extent(self) -> str:
        """What a reader sees of its size and reach, as a text for `exceeds`."""
        return json.dumps(self._extent(), separators=(",", ":"))

    def exceeds(self, extent: str) -> bool:
        """Whether it is a worse loss than was shown. A text that is no extent raises ValueError."""
        seen = json.loads(extent)
        if not isinstance(seen, dict) or {*map(type, seen.values())} - {int, float}:
            raise ValueError(extent)
        now = self._extent().items()
        return self.worse and not all(
            it - _UNNOTICED <= seen.get(name, -math.inf) for name, it in now
        )

    def _extent(self) -> dict[str, float]:
        """Each number rises as the event gets worse."""
        found: dict[str, float] = {"systems": len(self.systems)}
        if self.lapse:
            found |= {
                "results": len(self.lapse.shift),
                "loss": -100 * float(self.lapse.shift.min()),
            }
        for part in self.parts:
            name = f"{part.category}/{part.load}/{'results' if part.results else 'average'}"
            found.setdefault(f"{name}/loss", round(-part.performance_pct, 2))
            found[name] = found.get(name, 0) + len(part.identities)
        return found

    @property
    def categories(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(part.category for part in self.parts)) or self.names.categories

    @property
    def performance_pct(self) -> float | None:
        """Of its largest part, and a drift's whole change. Below zero is worse."""
        return self.parts[0].performance_pct if self.parts else self.lapse_pct

    @property
    def interval_pct(self) -> Interval | None:
        return self.parts[0].interval_pct if self.parts else None

    @property
    def worse(self) -> bool:
        return not self.parts or self.parts[0].performance_pct < 0

    @property
    def sure(self) -> bool:
        """Whether it settles an answer."""
        return bool(self.lapse.sure.any()) if self.lapse else self.kind != "suspect"

    @property
    def acknowledged(self) -> bool:
        return self.acknowledged_as is not None

    @property
    def open(self) -> bool:
        """It still holds, and nobody has acknowledged it."""
        return not (self.acknowledged or self.ended or self.undoes)

    @property
    def performance_text(self) -> str:
        return formatting.percent_text(self.performance_pct)

    @property
    def interval_text(self) -> str:
        return formatting.interval_text(self.interval_pct)

    @property
    def facts_text(self) -> str:
        """As in "Microcode went from 0x2b to 0x2c.", or blank."""
        changes = [
            f"{fact.label} went from {fact.baseline} to {fact.candidate}." for fact in self.facts
        ]
        return " ".join(changes)


@dataclass(frozen=True, slots=True, kw_only=True)
class TrendLine:
    """One group's performance in one category, against its level in the baseline."""

    category: str
    load: str
    attributes: Mapping[str, str]  # Empty for the whole fleet. A blank value: those without one.
    label: str  # The value, or "All systems".
    systems: tuple[System, ...]
    # One for each of the history's states, with None where the group has no result.
    performance_pct: tuple[float | None, ...]
    band_pct: tuple[Interval | None, ...]
    hosts: tuple[int, ...]  # How many were measured.
    events: tuple[Event, ...]  # Those of this category that touch the group.

    @property
    def newest_pct(self) -> float:
        return next((pct for pct in reversed(self.performance_pct) if pct is not None), 0.0)
