"""Systems that ran at the same time, as one system.

The members stay, with what does not combine: percentiles, scores and the tests they ran alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np

from results.analysis.combining.rounds import (
    Round,
    Trial,
    crowded_hosts,
    is_rate,
    rounds_of,
    simultaneous,
    trials_of,
)
from results.analysis.combining.sums import Sums
from results.analysis.dataset import (
    Combination,
    Dataset,
    Run,
    Shares,
    Shortfall,
    System,
    Total,
)
from results.analysis.labels import KEY_MARK
from results.analysis.rows import digest

TOTAL_MARK = f"{KEY_MARK}t"


@dataclass(eq=False)
class _Party:
    """Those that ran one tool together under one load."""

    key: str
    name: str
    named: Combination | None
    members: tuple[System, ...]
    trials: list[Trial]
    whole: list[Round] = field(default_factory=list)
    spoiled: list[Round] = field(default_factory=list)

    def __post_init__(self) -> None:
        """A test that all of them never ran together is their own affair."""
        tests: dict[object, dict[str, list[Trial]]] = defaultdict(lambda: defaultdict(list))
        for trial in self.trials:
            tests[trial.test][trial.run.state].append(trial)
        by_order = bool(self.named and self.named.by_order)
        for states in tests.values():
            rounds = [it for own in states.values() for it in rounds_of(own, by_order=by_order)]
            if whole := [each for each in rounds if len(each) == len(self.members)]:
                self.whole += whole
                self.spoiled += [each for each in rounds if len(each) < len(self.members)]

    @property
    def system(self) -> System:
        key = TOTAL_MARK + digest(self.key, *sorted(each.key for each in self.members))
        return System(key, self.name, None, len(self.members))


def with_totals(dataset: Dataset, named: Sequence[Combination], *, of_guests: bool) -> Dataset:
    parties = list(_parties(dataset, named, of_guests))
    summed = [each for each in parties if each.whole]
    unsummed = tuple(
        each
        for each in named
        if any(it.named is each for it in parties) and not any(it.named is each for it in summed)
    )
    if not summed:
        return replace(dataset, unsummed=unsummed) if unsummed else dataset
    runs, whole = dict(dataset.runs), []
    by_total: dict[System, list[_Party]] = defaultdict(list)
    for party in summed:
        system = party.system
        by_total[system].append(party)
        for members in party.whole:
            number = -min(each.run.id for each in members)
            if number not in runs:
                runs[number] = _run(number, system, [each.run for each in members])
            whole.append((number, members))
    found = Sums(dataset, whole, [it for party in summed for own in party.spoiled for it in own])
    leading = _leading_values(dataset, found)
    totals = {
        system: Total(
            members=own[0].members,
            named=own[0].named,
            shares=tuple(each for party in own for each in _shares(party, leading)),
            shortfalls=tuple(each for party in own for each in _shortfalls(party)),
        )
        for system, own in by_total.items()
    }
    known = dataset.system_facts
    return replace(
        dataset,
        systems=_in_order(dataset.systems, totals),
        runs=runs,
        values=found.values,
        totals=totals,
        unsummed=unsummed,
        apart=dataset,
        attributes={**dataset.attributes}
        | {
            system: agreed(dataset.attributes.get(each, {}) for each in total.members)
            for system, total in totals.items()
        },
        system_facts={**known}
        | {
            (system, state): facts
            for system, total in totals.items()
            for state in dataset.states
            if (facts := agreed(known.get((each, state), {}) for each in total.members))
        },
    )


def agreed(records: Iterable[Mapping[str, str]]) -> dict[str, str]:
    first, *others = records
    return {name: text for name, text in first.items() if all(o.get(name) == text for o in others)}


def _parties(dataset: Dataset, named: Sequence[Combination], of_guests: bool) -> Iterator[_Party]:
    owners = {host: each for each in named for host in each.hosts}
    runs = [
        run
        for run in dataset.runs.values()
        if run.system.host in owners or (of_guests and run.system.guest)
    ]
    hosts = crowded_hosts(runs) | owners.keys()
    places: dict[tuple[Combination | str, str, str], list[Trial]] = defaultdict(list)
    for trial in trials_of(dataset, [run for run in runs if run.system.host in hosts]):
        host = trial.system.host
        places[owners.get(host, host), trial.run.load, trial.run.tool].append(trial)
    order = {system: place for place, system in enumerate(dataset.systems)}
    for (owner, _, _), trials in places.items():
        if isinstance(owner, str):
            members = {each.system for found in simultaneous(trials) for each in found}
            key, name, combination = "", owner, None
        else:
            with_guests = {each.system.host for each in trials if each.system.guest}
            systems = {each.system for each in trials}
            members = {each for each in systems if each.guest or each.host not in with_guests}
            key, name, combination = str(owner.id), owner.name, owner
        if len(members) > 1:
            own = [each for each in trials if each.system in members]
            yield _Party(key, name, combination, tuple(sorted(members, key=order.__getitem__)), own)


def _run(number: int, system: System, parts: Sequence[Run]) -> Run:
    return replace(
        parts[0],
        id=number,
        system=system,
        generation=" & ".join(sorted({run.generation for run in parts} - {""})),
        facts=agreed(run.facts for run in parts),
        filename="",
        sha256="",
        machine=None,
        parts=tuple(sorted(run.id for run in parts)),
    )


def _in_order(systems: Sequence[System], totals: Mapping[System, Total]) -> tuple[System, ...]:
    """Each total stands before its first member."""
    ahead = defaultdict(list)
    for system, total in totals.items():
        ahead[total.members[0]].append(system)
    return tuple(each for system in systems for each in (*ahead.get(system, ()), system))


def _leading_values(dataset: Dataset, found: Sums) -> dict[int, dict[int, float]]:
    """The main rates of each trial, by its identity and their metric."""
    source = dataset.values
    main = [it.id for it in dataset.metrics.values() if is_rate(it) and it.role != "detail"]
    chosen = np.isin(source.metric[found.rows], main)
    rows = found.rows[chosen]
    columns = (found.trial[chosen], source.metric[rows], source.value[rows])
    values: dict[int, dict[int, float]] = defaultdict(dict)
    for trial, metric, value in zip(*(each.tolist() for each in columns), strict=True):
        values[id(found.trials[trial])][metric] = value
    return values


def _shares(party: _Party, leading: Mapping[int, Mapping[int, float]]) -> Iterator[Shares]:
    tests = defaultdict(list)
    for members in party.whole:
        tests[members[0].test].append(members)
    for (target, workload), rounds in tests.items():
        trials = [trial for members in rounds for trial in members]
        common = set.intersection(*(set(leading[id(trial)]) for trial in trials))
        if not common:
            continue
        # Reads and writes together are the largest.
        metric = max(sorted(common), key=leading[id(trials[0])].__getitem__)
        seen = defaultdict(list)
        for trial in trials:
            seen[trial.run.state, trial.system.key].append(leading[id(trial)][metric])
        values = {
            state: tuple(fmean(seen[state, member.key]) for member in party.members)
            for state in dict.fromkeys(state for state, _ in seen)
        }
        yield Shares(trials[0].run.load, target, workload, metric, values)


def _shortfalls(party: _Party) -> Iterator[Shortfall]:
    present = defaultdict(set)
    whole: dict[str, list[Round]] = defaultdict(list)
    spoiled: dict[str, list[Round]] = defaultdict(list)
    for trial in party.trials:
        present[trial.run.state].add(trial.system)
    for by_state, rounds in ((whole, party.whole), (spoiled, party.spoiled)):
        for members in rounds:
            by_state[members[0].run.state].append(members)
    for state, systems in present.items():
        absent = tuple(each for each in party.members if each not in systems)
        if not (absent or spoiled[state]):
            continue
        summed = {members[0].test for members in whole[state]}
        lost = [members for members in spoiled[state] if members[0].test not in summed]
        took_part = set(party.members).intersection(
            *({it.system for it in members} for members in lost or spoiled[state])
        )
        yield Shortfall(
            state=state,
            load=party.trials[0].run.load,
            tool=party.trials[0].run.tool,
            absent=absent,
            missing=tuple(each for each in party.members if each not in took_part),
            whole=_count(whole[state]),
            spoiled=_count(spoiled[state]),
            no_total=bool(absent or lost),
        )


def _count(rounds: Iterable[Round]) -> int:
    """The tests of one file are one round."""
    return len({frozenset(each.run.id for each in members) for members in rounds})
