"""Moves of several categories and loads as events: one for each cause."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from results.analysis.attributes import having
from results.analysis.dataset import Dataset, EventKey, System
from results.analysis.history import sentences
from results.analysis.history.changed_facts import ChangedFacts
from results.analysis.history.ends import with_ends
from results.analysis.history.model import Event
from results.analysis.history.moves import Move
from results.analysis.history.parts import largest_first, log_of, parts_of
from results.analysis.history.sizes import Found, has_grown, sizes

_ALIKE = 0.75  # The share of their systems that an event and an acknowledgement have in common.


def events(dataset: Dataset, states: Sequence[str], moves: Sequence[Found]) -> tuple[Event, ...]:
    """Open ones first, then losses, then by size and reach."""
    causes: dict[Hashable, list[Found]] = {}
    for course, move in moves:
        when = None if move.kind == "drift" else (move.state, move.passing)
        cause = (move.kind, when, move.cause.scope.rows.tobytes(), move.cause.shift < 0)
        causes.setdefault(cause, []).append((course, move))
    grouped = sorted(causes.values(), key=lambda each: _lead(each).state)
    found = [_event(dataset, states, each) for each in grouped]
    facts = ChangedFacts(dataset, states)
    finished = []
    keys, outgrown = _acknowledged(dataset, found, grouped)
    courses = {(it.category.name, it.category.load): it for it, _ in moves}
    ids = Counter[str]()
    for place, event in enumerate(with_ends(dataset, states, courses, found)):
        key = keys.get(place)
        ids[event.id] += 1
        finished.append(
            replace(
                event,
                namesakes=ids[event.id] - 1,
                acknowledged_as=key,
                outgrew=outgrown.get(place),
                reason=dataset.acknowledged[key] if key else "",
                facts=() if event.kind == "drift" else facts.of(event.systems, event.state),
                text=sentences.of_event(event, name_loads=len(dataset.loads) > 1),
            )
        )
    return tuple(sorted(finished, key=importance))


def importance(event: Event) -> tuple[bool, bool, bool, float]:
    # A large loss on one host and a smaller one on all of them should both be able to lead.
    size = abs(log_of(event.performance_pct or 0)) * event.hosts**0.5
    return not event.open, not event.worse, not event.sure, -size


def _lead(found: list[Found]) -> Move:
    return max((move for _, move in found), key=lambda move: abs(move.cause.shift))


def _event(dataset: Dataset, states: Sequence[str], found: list[Found]) -> Event:
    move = _lead(found)
    scope = move.cause.scope
    measured = np.any([each.average.search.seen.any(axis=1) for each, _ in found], axis=0)
    systems = tuple(dataset.systems[row] for row in scope.rows if measured[row])
    parts = largest_first(parts_of(found))
    by_name = not scope.named or scope.host
    return Event(
        kind=move.kind,
        state=states[move.state],
        until=states[move.until],
        ended=states[move.state + 1] if move.passing else None,
        undoes=False,
        attributes=scope.attributes,
        host=scope.host,
        guest=scope.guest,
        systems=systems,
        parts=parts,
        names=EventKey(
            state=None if move.kind == "drift" else states[move.state],
            categories=tuple(sorted({part.category for part in parts})),
            worse=move.cause.shift < 0,
            attributes=tuple(sorted(scope.attributes.items())),
            systems=tuple((each.host, each.guest) for each in systems if by_name),
        ),
        sizes=partial(sizes, found),
        scope_text=sentences.scope_text(dataset, scope, systems),
        note="" if move.kind == "drift" else dataset.state_notes.get(states[move.state], ""),
    )


def _acknowledged(
    dataset: Dataset, events: Sequence[Event], moves: Sequence[list[Found]]
) -> tuple[dict[int, EventKey], dict[int, EventKey]]:
    """By the events' places: the keys that cover them, and those that they have outgrown.

    In each category, a key stands for the event that is most like it.
    """
    fits: dict[int, tuple[float, EventKey]] = {}
    outgrown: dict[int, EventKey] = {}
    for key in dataset.acknowledged:
        alike = {n: fit for n, it in enumerate(events) if (fit := _fit(dataset, it, key)) >= _ALIKE}
        for place, fit in alike.items():
            own = set(events[place].categories)
            if fit < max(alike[n] for n in alike if not own.isdisjoint(events[n].categories)):
                continue
            if own - {*key.categories} or (key.worse and _has_outgrown(moves[place], key)):
                outgrown[place] = key
            elif fit > fits.get(place, (0, key))[0]:
                fits[place] = fit, key
    keys = {place: key for place, (_, key) in fits.items()}
    return keys, {
        n: key for n, key in outgrown.items() if n not in keys and key not in keys.values()
    }


def _has_outgrown(found: list[Found], key: EventKey) -> bool:
    """A fleet's name outlasts its size. Only hosts with results across the change count."""
    hosts = max(move.cause.hosts for _, move in found)
    return (key.hosts or hosts) < _ALIKE * hosts or has_grown(found, key.sizes)


def _fit(dataset: Dataset, event: Event, key: EventKey) -> float:
    """A suspect that becomes a step, or a group that an inventory names anew, is the same event."""
    own = event.names
    elsewhere = {*own.categories}.isdisjoint(key.categories)
    if elsewhere or key.lapse or (own.state, own.worse) != (key.state, key.worse):
        return 0.0
    if ({*own.attributes}, {*own.systems}) == ({*key.attributes}, {*key.systems}):
        return math.inf
    named: set[System] = set(having(dataset, dict(key.attributes)))
    if key.systems:
        named = {each for each in named if (each.host, each.guest) in key.systems}
    return len(named.intersection(event.systems)) / len(named.union(event.systems))
