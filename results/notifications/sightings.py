"""Telling a new event from a known one, whose names, beginning and reach may all have shifted."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from results.analysis.dataset import EventKey
from results.analysis.history.index import History
from results.analysis.rows import digest


class Sighting(TypedDict):
    id: NotRequired[str]  # Those that an older version stored have none.
    outgrew: NotRequired[str]  # Stands for an acknowledgement that no longer covers it.
    text: str
    open: bool
    worse: bool
    suspect: bool
    categories: list[str]
    systems: list[str]  # Keys, which a rename leaves alone.


def sightings(history: History) -> list[Sighting]:
    return [
        Sighting(
            id=event.id,
            outgrew=_mark(event.outgrew) if event.outgrew else "",
            text=event.text,
            open=event.open,
            worse=event.worse,
            suspect=event.kind == "suspect",
            categories=list(event.categories),
            systems=[system.key for system in event.systems],
        )
        for event in sorted(history.events, key=lambda each: history.states.index(each.state))
    ]


def _mark(key: EventKey) -> str:
    """By its figures, which a rename leaves alone."""
    return digest([size.shift for size in key.sizes])


def newly_open(found: Sequence[Sighting], known: Sequence[Sighting]) -> list[Sighting]:
    """Each known event accounts for one: itself, or else the oldest like it.

    So a second loss there is new. So is one that has outgrown its acknowledgement, once.
    """
    left, shifted = list(found), []
    for old in known:
        alike = (each for each in left if each.get("id") == old.get("id") and _is_like(each, old))
        if same := next(alike, None):
            left.remove(same)
        else:
            shifted.append(old)
    for old in shifted:
        if same := next((each for each in left if _is_like(each, old)), None):
            left.remove(same)
    return [each for each in left if each["open"]]


def _is_like(event: Sighting, old: Sighting) -> bool:
    return (
        (event["worse"], event["suspect"]) == (old["worse"], old["suspect"])
        and event.get("outgrew", "") in ("", old.get("outgrew"))
        and not set(event["categories"]).isdisjoint(old["categories"])
        and 2 * len(set(event["systems"]) & set(old["systems"])) > len(event["systems"])
    )
