"""Moves of several categories and loads as events: one for each cause."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from results.analysis.attributes import having
from results.analysis.dataset import Dataset, EventKey, System
from results.analysis.history import sentences
from results.analysis.history.changed_facts import ChangedFacts
from results.analysis.history.levels import Category
from results.analysis.history.model import Event, Part
from results.analysis.history.moves import Move

Found = tuple[Category, Move]


def events(dataset: Dataset, states: Sequence[str], moves: Iterable[Found]) -> tuple[Event, ...]:
    """Open ones first, then losses, then by size and reach."""
    causes: dict[Hashable, list[Found]] = {}
    for category, move in moves:
        when = None if move.kind == "drift" else (move.state, move.passing)
        cause = (move.kind, when, move.cause.scope.rows.tobytes(), move.cause.shift < 0)
        causes.setdefault(cause, []).append((category, move))
    found = [_event(dataset, states, each) for each in causes.values()]
    found.sort(key=lambda event: states.index(event.state))
    facts = ChangedFacts(dataset, states)
    finished = []
    for event in _with_ends(found, math.log1p(dataset.threshold_pct / 100)):
        key = next((key for key in dataset.acknowledged if _answers_to(dataset, event, key)), None)
        finished.append(
            replace(
                event,
                acknowledged_as=key,
                reason=dataset.acknowledged[key] if key else "",
                facts=() if event.kind == "drift" else facts.of(event.systems, event.state),
                text=sentences.of_event(event, name_loads=len(dataset.loads) > 1),
            )
        )
    return tuple(sorted(finished, key=_importance))


def _importance(event: Event) -> tuple[bool, bool, bool, float]:
    # A large loss on one host and a smaller one on all of them should both be able to lead.
    size = abs(_shift(event.performance_pct)) * len({each.host for each in event.systems}) ** 0.5
    return not event.open, not event.worse, event.kind == "suspect", -size


def _shift(pct: float) -> float:
    return math.log1p(max(pct / 100, -1 + 1e-12))


def _event(dataset: Dataset, states: Sequence[str], found: list[Found]) -> Event:
    _, move = max(found, key=lambda each: abs(each[1].cause.shift))
    scope = move.cause.scope
    measured = np.any([~np.isnan(each.average.logs).all(axis=1) for each, _ in found], axis=0)
    systems = tuple(dataset.systems[row] for row in scope.rows if measured[row])
    parts = sorted(_parts(found), key=lambda part: -abs(_shift(part.performance_pct)))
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
        parts=tuple(parts),
        key=EventKey(
            state=None if move.kind == "drift" else states[move.state],
            categories=tuple(sorted({part.category for part in parts})),
            worse=move.cause.shift < 0,
            attributes=tuple(sorted(scope.attributes.items())),
            systems=tuple((each.host, each.guest) for each in systems if by_name),
        ),
        scope_text=sentences.scope_text(dataset, scope, systems),
        note="" if move.kind == "drift" else dataset.state_notes.get(states[move.state], ""),
    )


def _parts(found: list[Found]) -> Iterator[Part]:
    for category in dict.fromkeys(category for category, _ in found):
        moves = [move for each, move in found if each is category]
        moves.sort(key=lambda move: -abs(move.cause.shift))
        # The average and a result that fell far beyond it are two figures.
        for alone in (False, True):
            if own := [move for move in moves if bool(move.results) == alone]:
                shift, half = np.mean([(each.cause.shift, each.cause.half) for each in own], axis=0)
                low, pct, high = (100 * np.expm1([shift - half, shift, shift + half])).tolist()
                moved = dict.fromkeys(result for each in own for result in each.results)
                results = [result for result in category.results if result in moved]
                side = results[0].side if results else ""
                whole = [each for each in category.results if each.averaged and each.side == side]
                yield Part(
                    category=category.name,
                    load=category.load,
                    results=tuple(dict.fromkeys(result.name for result in moved)),
                    identities=frozenset(result.identity for result in moved),
                    side=side if results == whole else "",
                    less_is_better=alone and all(each.less_is_better for each in results),
                    performance_pct=pct,
                    interval_pct=(low, high),
                )


def _with_ends(events: list[Event], threshold: float) -> list[Event]:
    """An event ends once later steps on its systems have made up for it."""
    for place, event in enumerate(events):
        if event.ended or event.undoes:
            continue
        own, way = set(event.systems), -1 if event.worse else 1
        left = [abs(_shift(part.performance_pct)) for part in event.parts]
        for later, other in enumerate(events[place + 1 :], place + 1):
            lasting = other.kind == "step" and not other.ended and other.state != event.state
            if not lasting or len(own.intersection(other.systems)) < 0.8 * len(own):
                continue
            for index, part in enumerate(event.parts):
                left[index] += way * _shift_of(other, part)
            if max(left) < threshold and other.worse != event.worse:
                events[place] = replace(event, ended=other.state)
                # To lose an earlier gain is still a loss.
                back = event.worse and min(left) > -threshold and len(other.systems) <= len(own)
                events[later] = replace(other, undoes=other.undoes or back)
                break
    return events


def _shift_of(event: Event, like: Part) -> float:
    for part in event.parts:
        covers = not part.results or (like.results and like.identities <= part.identities)
        if (part.category, part.load) == (like.category, like.load) and covers:
            return _shift(part.performance_pct)
    return 0.0


def _answers_to(dataset: Dataset, event: Event, key: EventKey) -> bool:
    """A suspect that becomes a step, or a group that an inventory names anew, is the same event."""
    own = event.key
    if (own.state, own.worse) != (key.state, key.worse) or {*own.categories} - {*key.categories}:
        return False
    if ({*own.attributes}, {*own.systems}) == ({*key.attributes}, {*key.systems}):
        return True
    named: set[System] = set(having(dataset, dict(key.attributes)))
    if key.systems:
        named = {each for each in named if (each.host, each.guest) in key.systems}
    return len(named.intersection(event.systems)) >= 0.75 * len(named.union(event.systems))
