"""Lapses as events, which people acknowledge like any other."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from results.analysis.cells import Cells
from results.analysis.dataset import Dataset, EventKey, Size
from results.analysis.formatting import under, value_text
from results.analysis.history import sentences
from results.analysis.history.changed_facts import ChangedFacts
from results.analysis.history.lapses import Lapse, means
from results.analysis.history.model import Event
from results.analysis.history.scopes import Scope
from results.analysis.history.sizes import by_metric, is_worse
from results.analysis.labels import HEADLINE


def lapse_events(
    dataset: Dataset, cells: Cells, states: Sequence[str], lapses: Sequence[Lapse]
) -> list[Event]:
    if not lapses:
        return []
    facts = ChangedFacts(dataset, states)
    return [_decided(dataset, _event(dataset, cells, states, each, facts)) for each in lapses]


def _event(
    dataset: Dataset, cells: Cells, states: Sequence[str], lapse: Lapse, facts: ChangedFacts
) -> Event:
    newest, state, metrics = lapse.newest, states[lapse.state], cells.labels.metrics
    rows = np.unique(cells["system"][newest])
    systems = tuple(dataset.systems[row] for row in rows)
    scope = Scope(rows, named=len(rows) == len(dataset.systems))
    who = sentences.scope_text(dataset, scope, systems)
    lead = int(np.lexsort((lapse.shift, cells["role"][newest] == HEADLINE, ~lapse.sure))[0])
    note = dataset.state_notes.get(state, "")
    change, pct = _change(cells, lapse, lead, state + f" ({note})" * bool(note))
    more = f", one of {len(newest):,} such results{f' on {who}' * (len(rows) > 1)}"
    categories = {metrics[each].category for each in np.unique(cells["metric"][newest])}
    return Event(
        kind=lapse.kind,
        state=state,
        until=state,
        ended=None,
        undoes=False,
        attributes={},
        host=systems[0].host if len({each.host for each in systems}) == 1 else None,
        guest=systems[0].guest if len(systems) == 1 else None,
        systems=systems,
        parts=(),
        lapse=lapse,
        lapse_pct=pct,
        names=EventKey(
            state=state,
            categories=tuple(sorted(categories)),
            worse=True,
            systems=tuple((each.host, each.guest) for each in systems),
            lapse=lapse.kind,
        ),
        sizes=partial(_sizes, cells, lapse),
        facts=facts.of(systems, state) if lapse.state else (),
        note=note,
        scope_text=who,
        text=f"{_name(cells, int(newest[lead]))} {change}{more * (len(newest) > 1)}.",
    )


def _name(cells: Cells, cell: int) -> str:
    labels = cells.labels
    workload = labels.workloads[cells["workload"][cell]]
    test = ", ".join(
        filter(None, [labels.targets[cells["target"][cell]], workload and workload.label])
    )
    name = labels.metrics[cells["metric"][cell]].label + f" ({test})" * bool(test)
    load = f" {under(labels.loads[cells['load'][cell]])}" * (len(labels.loads) > 1)
    return f"{name} on {labels.systems[cells['system'][cell]].name}{load}"


def _change(cells: Cells, lapse: Lapse, lead: int, state: str) -> tuple[str, float | None]:
    """What became of one result: in words, and as performance where it has a figure."""
    sides = [lapse.before[lead], lapse.newest[lead]]
    if lapse.kind == "failure":
        return f"has failed{' in some runs' * bool(cells.n[sides[1]])} since {state}", None
    metric, (before, after) = cells.labels.metrics[cells["metric"][sides[1]]], means(cells)[sides]
    then, now = (
        value_text(value, metric.unit, lower_bound=bounded)
        for value, bounded in zip((before, after), cells.bounded[sides].tolist(), strict=True)
    )
    low, high = sorted((float(before), float(after)))
    text = f"has been worse since {state}: {now}, against {then} before"
    return text, 100 * (low / high - 1) if low >= 0 else None


def _sizes(cells: Cells, lapse: Lapse) -> tuple[Size, ...]:
    labels, newest = cells.labels, lapse.newest
    columns = (cells["metric"][newest], cells["load"][newest], lapse.shift, lapse.half)
    return tuple(
        Size(labels.metrics[metric].category, labels.loads[load], labels.metrics[metric].key, *size)
        for metric, load, *size in zip(*(column.tolist() for column in columns), strict=True)
    )


def _decided(dataset: Dataset, event: Event) -> Event:
    """With the acknowledgement that covers it, or else the one that it has outgrown."""
    own, threshold = event.names, math.log1p(dataset.threshold_pct / 100)
    for key in dataset.acknowledged:
        if (key.lapse, key.state) != (own.lapse, own.state):
            continue
        if {*own.systems} <= {*key.systems} and not _has_grown(event.sizes(), key.sizes, threshold):
            reason = dataset.acknowledged[key]
            return replace(event, acknowledged_as=key, outgrew=None, reason=reason)
        if not {*own.systems}.isdisjoint(key.systems):
            event = replace(event, outgrew=key)
    return event


def _has_grown(sizes: Sequence[Size], seen: Sequence[Size], threshold: float) -> bool:
    known = by_metric(seen)
    return any(
        not (alike := known[now[:3]]) or is_worse(now, alike.pop(), threshold)
        for now in sorted(sizes, key=lambda size: size.shift)
    )
