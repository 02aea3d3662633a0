"""Moves of several categories and loads as events: one for each cause."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from results.analysis.attributes import having
from results.analysis.columns import Flags
from results.analysis.dataset import Dataset, EventKey, System
from results.analysis.formatting import listed
from results.analysis.history import sentences
from results.analysis.history.changed_facts import ChangedFacts
from results.analysis.history.levels import Category, Result
from results.analysis.history.model import Event, Part
from results.analysis.history.moves import CategoryCourse, Course, Move
from results.analysis.history.sizes import Found, has_grown, sizes

Courses = Mapping[tuple[str, str], CategoryCourse]  # By category and load.
_ALIKE = 0.75  # The share of their systems that an event and an acknowledgement have in common.
_CLEARLY = 4.0  # Standard errors.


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
    for place, event in enumerate(_with_ends(dataset, states, courses, found)):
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
    size = abs(_shift(event.performance_pct or 0)) * len({it.host for it in event.systems}) ** 0.5
    return not event.open, not event.worse, not event.sure, -size


def _shift(pct: float) -> float:
    return math.log1p(max(pct / 100, -1 + 1e-12))


def _lead(found: list[Found]) -> Move:
    return max((move for _, move in found), key=lambda move: abs(move.cause.shift))


def _event(dataset: Dataset, states: Sequence[str], found: list[Found]) -> Event:
    move = _lead(found)
    scope = move.cause.scope
    measured = np.any([each.average.search.seen.any(axis=1) for each, _ in found], axis=0)
    systems = tuple(dataset.systems[row] for row in scope.rows if measured[row])
    parts = _largest_first(_parts(found))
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


def _largest_first(parts: Iterable[Part]) -> tuple[Part, ...]:
    return tuple(sorted(parts, key=lambda part: -abs(_shift(part.performance_pct))))


def _parts(found: list[Found]) -> Iterator[Part]:
    for course in dict.fromkeys(course for course, _ in found):
        category, moves = course.category, [move for each, move in found if each is course]
        moves.sort(key=lambda move: -abs(move.cause.shift))
        # The average has its own figure, and results share one only with those of their size.
        bands = [[move for move in moves if not move.results], []]
        for move in (each for each in moves if each.results):
            if bands[-1] and move.cause.shift / bands[-1][0].cause.shift < 0.5:
                bands.append([])
            bands[-1].append(move)
        for own in filter(None, bands):
            moved = [*dict.fromkeys(result for each in own for result in each.results)]
            yield _part(category, moved, [(each.cause.shift, each.cause.half) for each in own])


def _part(category: Category, moved: list[Result], figures: list[tuple[float, float]]) -> Part:
    """Of the average, unless results are given. Figures are shifts with half their intervals."""
    shift, half = np.mean(figures, axis=0)
    low, pct, high = (100 * np.expm1([shift - half, shift, shift + half])).tolist()
    side = moved[0].side if moved else ""
    whole = {each for each in category.results if each.averaged and each.side == side}
    return Part(
        category=category.name,
        load=category.load,
        results=tuple(dict.fromkeys(result.name for result in moved)),
        identities=frozenset(result.identity for result in moved),
        side=side if {*moved} == whole else "",
        less_is_better=bool(moved) and all(each.less_is_better for each in moved),
        performance_pct=pct,
        interval_pct=(low, high),
    )


def _with_ends(
    dataset: Dataset, states: Sequence[str], courses: Courses, events: list[Event]
) -> list[Event]:
    """An event ends once later gains have made up for it, or goes on where they have not."""
    threshold = math.log1p(dataset.threshold_pct / 100)
    for place, event in enumerate(events):
        if event.ended or event.undoes:
            continue
        own, way = set(event.systems), -1 if event.worse else 1
        left = [abs(_shift(part.performance_pct)) for part in event.parts]
        steps = {states.index(event.state)}
        for later, other in enumerate(events[place + 1 :], place + 1):
            heals = other.kind == "drift" and event.kind == "step" and event.worse > other.worse
            lasting = heals or (other.kind == "step" and other.state != event.state)
            lasting &= not other.ended
            if not lasting or len(own.intersection(other.systems)) < 0.8 * len(own):
                continue
            for index, part in enumerate(events[place].parts):
                left[index] += way * _shift_of(other, part)
            steps.add(states.index(other.state) + heals)
            events[place] = _eased(events[place], other.until, left[0], threshold)
            if max(left) >= threshold or other.worse == event.worse:
                continue
            behind, parts = _left_behind(dataset, courses, events[place], sorted(steps))
            if len(behind) < len(own):
                # To lose an earlier gain is still a loss.
                back = event.worse and min(left) > -threshold and len(other.systems) <= len(own)
                events[later] = replace(other, undoes=other.undoes or back)
            if not behind:
                events[place] = replace(events[place], ended=other.until, eased=None)
                break
            events[place] = replace(events[place], parts=parts, eased=None)
            if len(behind) < len(own):
                names = listed([system.name for system in behind])
                events[place] = replace(events[place], systems=behind, scope_text=names)
            own, left = set(behind), [abs(_shift(part.performance_pct)) for part in parts]
    return events


def _eased(event: Event, state: str, left: float, threshold: float) -> Event:
    less = event.worse and threshold <= left < -_shift(event.parts[0].performance_pct) - threshold
    return replace(event, eased=(state, 100 * math.expm1(-left)) if less else None)


def _left_behind(
    dataset: Dataset, courses: Courses, event: Event, steps: list[int]
) -> tuple[tuple[System, ...], tuple[Part, ...]]:
    """A gain is named after most systems and results, so each is asked whether it had a share."""
    if event.kind != "step" or not event.worse:
        return (), ()
    own, parts = set(event.systems), []
    members = np.array([each in own for each in dataset.systems])
    down = np.zeros(len(members), dtype=bool)
    for part in event.parts:
        whole, least = courses[part.category, part.load], -_shift(part.performance_pct) / 2
        results = {
            result: (course, rows)
            for result in (*whole.category.results, *whole.headlines)
            if (result.identity in part.identities if part.results else result.averaged)
            if (course := whole.course_of(result))
            if (rows := members & _still_down(course, steps, least)).any()
        }
        average = members & (not part.results) & _still_down(whole.average, steps, least)
        down |= np.any([average, *(rows for _, rows in results.values())], axis=0)
        if average.any():
            parts.append(_part(whole.category, [], [whole.average.net_over(steps, average)]))
        elif results:
            figures = [course.net_over(steps, rows) for course, rows in results.values()]
            parts.append(_part(whole.category, list(results), figures))
    return tuple(compress(dataset.systems, down)), _largest_first(parts)


def _still_down(course: Course, steps: list[int], least: float) -> Flags:
    """Systems that lost so much over these steps, and have not regained it since."""
    lost = -np.sum([course.change_into(state) for state in steps], axis=0)
    error = np.sqrt(
        course.variance * (1 / course.jumps.weight[:, steps].clip(min=1e-9)).sum(axis=1)
    )
    seen, during = course.search.seen, slice(steps[0], steps[1])
    then = (course.logs * seen)[:, during].sum(axis=1) / seen[:, during].sum(axis=1).clip(min=1)
    now = course.logs[np.arange(len(seen)), (seen * np.arange(seen.shape[1])).argmax(axis=1)]
    least = max(least, course.search.threshold)
    down: Flags = (lost > np.maximum(least, _CLEARLY * error)) & (now - then < least)
    return down


def _shift_of(event: Event, like: Part) -> float:
    """The least that it did to any of the part's results."""
    parts = [it for it in event.parts if (it.category, it.load) == (like.category, like.load)]
    shifts = (
        next(
            (_shift(it.performance_pct) for it in parts if not it.results or own in it.identities),
            0.0,
        )
        for own in like.identities or [None]
    )
    return min(shifts, key=abs)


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
            if own - {*key.categories} or (key.worse and has_grown(moves[place], key.sizes)):
                outgrown[place] = key
            elif fit > fits.get(place, (0, key))[0]:
                fits[place] = fit, key
    keys = {place: key for place, (_, key) in fits.items()}
    return keys, {
        n: key for n, key in outgrown.items() if n not in keys and key not in keys.values()
    }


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
