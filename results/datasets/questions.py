"""From a URL's parameters to what analysis is asked."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any, NamedTuple, cast, get_args

from benchsite.base.names import key_of
from results.analysis import attributes
from results.analysis.dataset import Dataset, System
from results.analysis.model import AnalysisError, Axis, Filter
from results.analysis.study import Analysis
from results.datasets.analyses import analysis_of
from results.labels.systems import key_named
from results.models import Study


class Question(NamedTuple):
    baseline: str | None
    candidate: str | None
    where: Filter
    axis: Axis


def analysis_for(study: Study, query: Mapping[str, Any]) -> Analysis:
    """A total stands in for its members, unless the question is about some of them."""
    analysis = analysis_of(study)
    data = analysis.dataset
    if data.apart is None:
        return analysis
    baseline, candidate, where, axis = question_for(data, query)
    keys = {where.system, *((baseline, candidate) if axis == "system" else ())}
    chosen = set(attributes.having(data, attributes.wanted_in(where.attribute)))
    asks_for_member = any(
        each.key in keys
        or (where.guest and each.guest == where.guest)
        or (each in chosen and system not in chosen)
        or (each.host == where.host != system.host)
        for system, total in data.totals.items()
        for each in total.members
    )
    return analysis.apart() if asks_for_member or query.get("members") == "apart" else analysis


def question_for(dataset: Dataset, query: Mapping[str, Any]) -> Question:
    """Names match in any letter case, as they do when uploading. Blank means not given."""
    axis = query.get("axis") or "state"
    if axis not in get_args(Axis):
        raise AnalysisError(f"Compare by one of: {', '.join(get_args(Axis))}.")
    twins = twins_by_machine(dataset)
    spellings = {
        "host": {key_of(machine.host): twin.host for machine, twin in twins.items()}
        | _by_key(system.host for system in dataset.systems),
        "guest": {key_of(it.guest or ""): twin.guest or "" for it, twin in twins.items()}
        | _by_key(system.guest for system in dataset.systems if system.guest),
        "state": _by_key(dataset.states),
        "load": _by_key(dataset.loads),
        "target": _by_key(dataset.targets.values()),
    }

    def spelled(parameter: str, kind: str) -> Any:
        given = query.get(parameter) or None
        if given and kind == "system":
            return _system_key(dataset, twins, given)
        return given and spellings.get(kind, {}).get(key_of(given), given)

    where = Filter(**{each.name: spelled(each.name, each.name) for each in fields(Filter)})
    for name in attributes.wanted_in(where.attribute):
        attributes.named(dataset, name)
    return Question(spelled("baseline", axis), spelled("candidate", axis), where, cast(Axis, axis))


def twins_by_machine(dataset: Dataset) -> dict[System, System]:
    return {machine: twin for twin in dataset.twins for machine in dataset.machines_of(twin)}


def _system_key(dataset: Dataset, twins: Mapping[System, System], given: str) -> str:
    """A machine leads to its twins, and a total also goes by its bare name."""
    key = key_named([*twins, *dataset.systems], given)
    others = {key_of(each.host): each.key for each in dataset.totals}
    others |= {machine.key: twin.key for machine, twin in twins.items()}
    return others.get(key_of(key), key)


def _by_key(names: Iterable[str]) -> dict[str, str]:
    return {key_of(name): name for name in names}
