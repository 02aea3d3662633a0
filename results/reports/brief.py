"""What a report needs besides the study's numbers."""

from dataclasses import dataclass, field
from typing import NamedTuple

from results.analysis.capacity import CapacityInputs

SECTIONS = {
    "changes": "Largest changes",
    "capacity": "Capacity and cost",
    "systems": "Results by system",
    "setup": "Set-up and what changed",
    "method": "Method",
    "sources": "Source files",
}


class Screenshot(NamedTuple):
    """A blank state or host stands for any."""

    state: str
    host: str
    guest: str
    text: str  # Its caption, or else its file's name.
    sha256: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Brief:
    title: str
    dateline: str
    question: str = ""
    credit: str = ""
    recommendation: str = ""
    logo: bytes = b""  # A PNG.
    baseline: str | None = None  # In place of the study's.
    candidate: str | None = None  # The one state to compare with it.
    group_by: str | None = None  # An attribute. By default, a fleet's usual one.
    attribute: str | None = None  # What the systems were chosen by, as in "model:R650".
    states: frozenset[str] | None = None  # None takes them all.
    systems: frozenset[str] | None = None  # Keys.
    sections: tuple[str, ...] = tuple(SECTIONS)
    capacity: CapacityInputs = field(default_factory=CapacityInputs)
    dismissed: frozenset[str] = frozenset()  # Keys of findings.
    excluded_runs: tuple[tuple[str, str], ...] = ()  # Each run in words, and the reason.
    screenshots: tuple[Screenshot, ...] = ()
    being_read: int = 0  # Queued files that could belong to its states.
    caveats: tuple[str, ...] = ()  # What the numbers cannot show, such as unread files.
