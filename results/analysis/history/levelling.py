"""Two states as the gate should see them: against the level before, less what is acknowledged."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from results.analysis.columns import (
    ABSENT,
    Flags,
    Floats,
    Ints,
    greatest,
    group,
    ints,
    numbered,
    split,
    sums,
    tally,
)
from results.analysis.dataset import Dataset, Run, System
from results.analysis.history.excuses import Excuses
from results.analysis.history.index import History
from results.analysis.history.levels import KEY, Key, Result
from results.analysis.history.model import Event, Part
from results.analysis.history.moves import Course
from results.analysis.labels import HEADLINE, PRIMARY, positions
from results.analysis.luck import Pasts
from results.analysis.matching import Sides, match

_RECENT = 4  # States.


class Levelled(NamedTuple):
    dataset: Dataset  # Of the two states, with the baseline's values moved.
    pasts: Pasts
    excused: tuple[Event, ...]
    excuses: Excuses


def against_previous(history: History, candidate: str) -> Levelled:
    """Each system's newest earlier runs, moved to the level that it has held."""
    known = history.until(candidate)
    previous = known.states[-2]
    offsets: dict[Key, Floats] = {}
    for _, result, course in known.results():
        if course.knows_noise:
            _add(offsets, result, course.to_level())
    _hold_to_account(history, known, offsets)
    excused = _excuse(history, known, previous, offsets) + _lapsed(history, known, previous)
    before = np.isin(history.dataset.values.run, [run.id for run in _newest_earlier(known)])
    dataset = _moved(history, before | _resumed(known), previous, candidate, offsets)
    return Levelled(
        dataset, known.pasts(against_level=True), excused, Excuses(history.cells, excused)
    )


def less_acknowledged(history: History, baseline: str, candidate: str) -> Levelled | None:
    """None if nothing between the two states is acknowledged."""
    offsets: dict[Key, Floats] = {}
    if not history.dataset.acknowledged or not {baseline, candidate} <= set(history.states):
        return None
    known = history.until(candidate)
    if baseline not in known.states:
        return None
    lapsed = _lapsed(history, known, baseline)
    if not (excused := _excuse(history, known, baseline, offsets) + lapsed):
        return None
    before = _rebased(known, baseline, lapsed)
    dataset = _moved(history, before, baseline, candidate, offsets)
    return Levelled(dataset, history.pasts(), excused, Excuses(history.cells, excused))


def _newest_earlier(known: History) -> Iterator[Run]:
    """Of each system, load and tool that ran in either of the last two states."""
    labels, (previous, candidate) = known.cells.labels, known.places[-2:]
    at, state = labels.of_run, labels.of_run["state"]
    test, sample = group(at["system"], at["load"], numbered(run.tool for run in labels.runs))
    earlier = state <= previous
    newest = greatest(test[earlier], state[earlier], len(sample))
    wanted = np.isin(test, test[(state == previous) | (state == candidate)])
    return (labels.runs[run] for run in np.flatnonzero(wanted & (state == newest[test])))


def _resumed(known: History) -> Flags:
    """The newest earlier values of the candidate's results that the previous state lacks."""
    cells, (previous, candidate) = known.cells, known.places[-2:].tolist()
    before, after = match(cells, Sides("state", previous, candidate))
    if not len(alone := after[before == ABSENT]):
        return np.zeros(len(known.dataset.values.run), dtype=bool)
    state = cells["state"]
    result, sample = group(*(cells[name] for name in ("system", *KEY)))
    earlier = np.isin(result, result[alone]) & (state < previous) & (cells.n > 0)
    newest = earlier & (state == greatest(result[earlier], state[earlier], len(sample))[result])
    return _values_of(known, np.flatnonzero(newest))


def _values_of(known: History, chosen: Ints) -> Flags:
    """The dataset's values that lie in these cells."""
    cells, labels, values = known.cells, known.cells.labels, known.dataset.values
    found = np.zeros(len(values.run), dtype=bool)
    entries = np.flatnonzero(np.isin(cells.value_cell, chosen))
    cell = cells.value_cell[entries]
    wanted = (
        ints(known.dataset.runs)[cells.value_run[entries]],
        ints(labels.target_ids)[cells["target"][cell]],
        ints(labels.workload_ids)[cells["workload"][cell]],
        ints(known.dataset.metrics)[cells["metric"][cell]],
    )
    # Not their whole runs, which may hold tests that have been retired since.
    rows = np.flatnonzero(np.isin(values.run, wanted[0]))
    columns = (values.run, values.target, values.workload, values.metric)
    known_ids = set(zip(*(column.tolist() for column in wanted), strict=True))
    ids = zip(*(column[rows].tolist() for column in columns), strict=True)
    found[rows] = [each in known_ids for each in ids]
    return found


def _of_state(data: Dataset, state: str) -> Flags:
    return np.isin(data.values.run, [run.id for run in data.runs.values() if run.state == state])


def _lapsed(history: History, known: History, baseline: str) -> tuple[Event, ...]:
    """The acknowledged lapses that a comparison with the baseline would meet."""
    if not history.dataset.acknowledged:
        return ()
    cells, first = history.cells, history.states.index(baseline)
    return tuple(
        event
        for event in _holding(history, known)
        if event.acknowledged and (lapse := event.lapse)
        if lapse.kind == "failure" or lapse.state > first or not cells.plain[lapse.newest].all()
    )


def _holding(history: History, known: History) -> Iterator[Event]:
    """Also what began in the candidate, and has become an event only by lasting."""
    yield from known.events
    then = {event.id for event in known.events}
    yield from (it for it in history.events if it.state == known.states[-1] and it.id not in then)


def _rebased(known: History, baseline: str, lapsed: Iterable[Event]) -> Flags:
    """The baseline's values. A result that has left a zero or a bound is held to where it went."""
    found, first = _of_state(known.dataset, baseline), known.states.index(baseline)
    is_plain = np.append(known.cells.plain, False)  # The last is what ABSENT looks up.
    for lapse in (it.lapse for it in lapsed if it.lapse and it.kind != "failure"):
        since = lapse.cells[:, max(lapse.state, first) : len(known.states) - 1]
        if since.size:
            old = lapse.cells[:, first]
            new = since[np.arange(len(since)), is_plain[since].argmax(axis=1)]
            moved = (old != ABSENT) & ~is_plain[old] & is_plain[new] & is_plain[lapse.newest]
            found = (found & ~_values_of(known, old[moved])) | _values_of(known, new[moved])
    return found


def _excuse(
    history: History, known: History, baseline: str, offsets: dict[Key, Floats]
) -> tuple[Event, ...]:
    """Adds to the offsets what each acknowledged loss cost after the baseline."""
    if not history.dataset.acknowledged:
        return ()
    place = history.states.index
    first, last = place(baseline), len(known.states) - 1
    excused = []
    for event in _acknowledged_then(history, known):
        start, stop = place(event.state), place(event.until)
        share = float(first < start <= last)
        if event.kind == "drift":
            share = (min(stop, last) - max(start, first)) / (stop - start)
        over = event.ended and place(event.ended) <= last
        if share <= 0 or over or not (event.acknowledged and event.worse):
            continue
        excused.append(event)
        # A system with a loss of its own in that state is excused only the group's.
        also = [
            system
            for other in history.changes
            if other.state == event.state and other.worse and other.kind != "drift"
            for system in other.systems * (len(other.systems) < len(event.systems))
        ]
        members = _flags(history, event.systems)
        alone = _flags(history, also)
        for part, result, course in _results_of(known, event):
            headline = bool(result.test) and not result.averaged
            cost = np.full(len(members), share * math.log1p(part.performance_pct / 100))
            if event.kind != "drift":
                own = course.change_into(start)
            elif headline:
                drifted = course.search.drifted
                own = np.minimum(cost, drifted[:, min(stop, last)] - drifted[:, max(start, first)])
            else:
                own = cost
            apart = alone | _flags(history, _apart(known, event, result)) if headline else alone
            _add(offsets, result, np.where(apart, cost, own) * members)
    return tuple(excused)


def _apart(known: History, event: Event, headline: Result) -> Iterator[System]:
    """Those on which it has an event of its own at that time."""
    for other in known.changes:
        beside = other.id != event.id and other.names.state == event.names.state
        if beside and any(headline.identity in part.identities for part in other.parts):
            yield from other.systems


def _add(offsets: dict[Key, Floats], result: Result, more: Floats) -> None:
    for key in result.keys:
        offsets[key] = offsets.get(key, 0) + more


def _acknowledged_then(history: History, known: History) -> Iterator[Event]:
    """Since the candidate, some of an event's systems and results may have recovered or fallen."""
    earlier = {event.id: event for event in known.changes}
    for event in (each for each in history.changes if each.acknowledged):
        then = earlier.get(event.id, event)
        same = then.acknowledged and event.kind != "drift"
        if same and event.ended and not then.ended:
            yield then
        else:
            systems = tuple(dict.fromkeys((*event.systems, *then.systems)))
            yield replace(event, systems=systems, parts=event.parts + then.parts * same)
    outgrown = {event.outgrew for event in history.changes} - {None}
    yield from (event for event in known.changes if event.acknowledged_as in outgrown)


def _hold_to_account(history: History, known: History, offsets: dict[Key, Floats]) -> None:
    """A recent step that only the newest state shows has failed no gate, so it sets no level."""
    recent = [
        event
        for event in known.changes
        if event.open and event.worse and event.kind == "step"
        if event.state in known.states[-_RECENT:-1]
    ]
    earlier = history.until(known.states[-2])
    # Where noise was not yet known, the gate went by the figure alone, and missed nothing.
    if not recent or not all(each.average.knows_noise for each in earlier.courses):
        return
    for event in recent:
        same = (
            it for it in earlier.changes if it.state in known.states[-_RECENT - 1 :] and it.worse
        )
        alike = (it for it in same if not set(it.categories).isdisjoint(event.categories))
        seen = {system for it in alike if it.kind != "drift" for system in it.systems}
        members = _flags(history, set(event.systems) - seen)
        for _, result, course in _results_of(known, event):
            cost = course.change_into(known.states.index(event.state))
            _add(offsets, result, -cost * members)


def _flags(history: History, systems: Iterable[System]) -> Flags:
    places = history.cells.labels.system_places
    return np.isin(np.arange(len(places)), [places[system.key] for system in systems])


def _results_of(known: History, event: Event) -> Iterator[tuple[Part, Result, Course]]:
    """With the headlines that sum them up."""
    for category, result, course in known.results():
        own = {result.identity}
        if result in category.headlines:
            own |= {each.identity for each in category.results if each.test == result.test}
        for part in event.parts:
            covered = not part.results or not own.isdisjoint(part.identities)
            if covered and (part.category, part.load) == (category.name, category.load):
                yield part, result, course
                break


def _moved(
    history: History, before: Flags, baseline: str, candidate: str, offsets: dict[Key, Floats]
) -> Dataset:
    """`before` has the values that stand for the baseline."""
    data, labels = history.dataset, history.cells.labels
    earlier = set(np.unique(data.values.run[before]).tolist())
    runs = {key: replace(run, state=baseline) for key, run in data.runs.items() if key in earlier}
    runs |= {key: run for key, run in data.runs.items() if run.state == candidate}
    kept = before | _of_state(data, candidate)
    values = data.values.take(kept)
    run = positions(list(data.runs), values.run)
    system, metric = labels.of_run["system"][run], positions(list(data.metrics), values.metric)
    target = positions(labels.target_ids, values.target)
    workload = positions(labels.workload_ids, values.workload)
    result = (labels.of_run["load"][run], target, workload, metric)
    of_metric = {name: column[metric] for name, column in labels.of_metric.items()}
    shift = np.zeros(len(run))
    follows = before[kept] & (of_metric["role"] == HEADLINE)
    for own in split(np.flatnonzero(before[kept]), *result):
        if (offset := offsets.get(tuple(int(column[own[0]]) for column in result))) is not None:
            shift[own], follows[own] = offset[system[own]], False
    if follows.any():  # A headline that keeps to its results is moved with them.
        test, sample = group(system, *result[:-1], of_metric["tool"], of_metric["category"])
        primary = before[kept] & (of_metric["role"] == PRIMARY) & (of_metric["direction"] != 0)
        count = tally(test[primary], len(sample)).clip(min=1)
        shift[follows] = (sums(test[primary], shift[primary], len(sample)) / count)[test[follows]]
    values.value[:] *= np.exp(shift * of_metric["direction"])
    states = (baseline, candidate)
    return replace(data, states=states, baseline=baseline, runs=runs, values=values, history=False)
