"""A study's rows as the columns that analysis takes."""

import json
from dataclasses import replace
from functools import cache
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from benchsite.base.names import key_of
from benchsite.base.snapshots import snapshot
from results.analysis import dataset as data
from results.analysis.facts import combined
from results.analysis.job_logs import with_logs_added
from results.analysis.named_settings import named_settings
from results.analysis.ordering import in_display_order
from results.analysis.timelines.samples import STATISTICS
from results.analysis.timelines.windows import Stretch
from results.datasets.attributes import with_inventory
from results.datasets.combining import combined_systems
from results.datasets.unread import STUCK, as_any_state, unread_of
from results.datasets.value_columns import values_of
from results.labels.acknowledgements import acknowledged
from results.labels.attributes import Inventory
from results.labels.dates import is_history
from results.labels.systems import Systems, systems_of
from results.models import Study, SystemFacts
from results.parsers import registry
from results.parsers.parameters import all_words
from results.studies.baseline import HAS_RESULTS, baseline_among
from results.studies.budgets import budgets_of

Place = tuple[int, ...]  # The ids of a host and its guest, of a host alone, or none for all.


def _facts(study: Study, host: int | None = None) -> QuerySet[SystemFacts, Any]:
    facts = SystemFacts.objects.filter(study=study)
    columns = ("upload", "host", "guest", "state", "facts")
    return (facts.filter(host=host) if host else facts).values_list(*columns)


_METRIC_COLUMNS = (
    "id", "tool", "key", "unit", "label", "quantity", "better", "category", "kind", "role",
    "estimate", "window__statistic", "window__start_seconds", "window__end_seconds",
)  # fmt: skip


def tool_name(tool: str) -> str:
    known = registry.tools().get(tool)
    return known.name if known else tool


def load_dataset(study: Study, system: str | None = None) -> data.Dataset:
    """The whole study, or the runs of the system with this key."""
    with snapshot():
        systems = systems_of(study)
        states = list(study.states.annotate(has_results=HAS_RESULTS))
        baseline = baseline_among(study, [state for state in states if state.has_results]).state
        only = _place_of(system, systems) if system else ()
        loads = dict(study.loads.values_list("id", "name"))
        names = {state.pk: state.name for state in states}
        runs = _runs(study, systems, names, loads, only)
        measured = {run.system.key for run in runs.values()}
        with_runs = {run.state for run in runs.values()}
        inventory = Inventory(study, (each.host for each in systems.values()))
        values = values_of(list(runs), whole=None if only else study)
        workloads = workloads_of(study) if not only or values.workload.any() else {}
        named = named_settings(list(names.values()), workloads.values())
        # Only answers need these, and one system's pages give none.
        budgets, unread = ((), ()) if system else (budgets_of(study), unread_of(study, STUCK))
        stored = data.Dataset(
            systems=tuple(each for each in systems.values() if each.key in measured),
            states=tuple(state.name for state in states),
            baseline=baseline.name if baseline else None,
            loads=tuple(loads.values()),
            metrics=_metrics(study),
            targets=dict(study.targets.values_list("id", "name")),
            workloads=workloads,
            runs=runs,
            values=values,
            threshold_pct=study.threshold_pct,
            all_systems=tuple(systems.values()),
            budgets=budgets,
            unread=as_any_state(unread, study, baseline.name if baseline else None),
            compare_across=named | frozenset(study.compare_across),
            system_facts=_system_facts(study, systems, names, only),
            state_notes={state.name: state.note for state in states if state.note},
            acknowledged={key: row.reason for key, row in acknowledged(study).items()},
            history=is_history(study, [state for state in states if state.name in with_runs]),
        )
        combinations = [] if system else list(study.combinations.all())
    return combined_systems(with_logs_added(with_inventory(stored, inventory)), study, combinations)


def _place_of(key: str, systems: Systems) -> Place:
    host, guest = next((ids for ids, each in systems.items() if each.key == key), (0, None))
    return (host, guest) if guest else (host,)


def _runs(
    study: Study, systems: Systems, states: dict[int, str], loads: dict[int, str], only: Place
) -> dict[int, data.Run]:
    counted = study.runs.filter(excluded=False, duplicate_of=None)
    if only:
        counted = counted.filter(host=only[0], guest=only[1] if only[1:] else None)
    # What many runs share is read once, and not joined to each.
    uploads = study.uploads.filter(runs__host=only[0]) if only else study.uploads.all()
    files = {row[0]: row for row in uploads.order_by().values_list("id", "filename", "sha256")}
    facts = cache(json.loads)
    rows = counted.values_list(
        "id", "host", "guest", "condition__state", "condition__load", "tool", "generation",
        Cast("facts", TextField()), "upload", "key", "time", "began", "ended",
    )  # fmt: skip
    return {
        pk: data.Run(
            pk, systems[host, guest], states[state], loads[load], tool, generation, facts(own),
            *files[upload], *rest,
        )
        for pk, host, guest, state, load, tool, generation, own, upload, *rest in rows
    }  # fmt: skip


def _metrics(study: Study) -> dict[int, data.Metric]:
    """Tools in order of arrival, and each tool's metrics in the order of its catalogue."""
    rows = study.metrics.values_list(*_METRIC_COLUMNS)
    metrics = [data.Metric(row[0], row[1], tool_name(row[1]), *row[2:-3]) for row in rows]
    metrics = _windows_apart(metrics, {row[0]: row[-3:] for row in rows if row[-3]})
    tools = {tool: place for place, tool in enumerate(dict.fromkeys(m.tool for m in metrics))}
    places = {
        (spec.tool, spec.key): place
        for tool in tools.keys() & registry.tools().keys()
        for place, spec in enumerate(registry.tools()[tool].catalogue)
    }
    metrics.sort(key=lambda m: (tools[m.tool], places.get((m.tool, m.key), len(places))))
    return {metric.id: metric for metric in metrics}


def _windows_apart(metrics: list[data.Metric], windows: dict[int, Any]) -> list[data.Metric]:
    """A later file can bring a metric with a window's name. The window then says what it is."""

    def renamed(metric: data.Metric) -> data.Metric:
        if not any(
            key_of(other.label) == key_of(metric.label)
            and (other.tool == metric.tool or other.id not in windows)
            for other in metrics
            if other is not metric
        ):
            return metric
        statistic, *ends = windows[metric.id]
        words = f"{STATISTICS[statistic]} of {Stretch(*ends).text}"
        return replace(metric, label=f"{metric.label} ({words})")

    return [renamed(metric) if metric.id in windows else metric for metric in metrics]


def workloads_of(study: Study) -> dict[int, data.Workload]:
    workloads = (
        data.Workload(
            id=row.pk,
            label=row.label,
            name=row.name,
            block_size=row.block_size,
            pattern=row.pattern or None,
            write_pct=row.write_pct,
            queue_depth=row.queue_depth,
            threads=row.threads,
            cached=row.cached,
            parameters=row.parameters,
            words=all_words(row.parameters),
            options_of=row.options_of,
        )
        for row in study.workloads.filter(merged_into=None)
    )
    return {each.id: each for each in in_display_order(workloads)}


def _system_facts(
    study: Study, systems: Systems, states: dict[int, str], only: Place
) -> dict[tuple[data.System, str], dict[str, str]]:
    """A guest's results are also judged by what is known of its host."""
    rows = _facts(study, *only[:1])
    sources: dict[tuple[data.System, str], tuple[list[Any], list[Any]]] = {}
    for upload, host, guest, state, facts in rows:
        place = systems[host, guest], states[state]
        sources.setdefault(place, ([], []))[upload is None].append(facts)
    return {place: combined(*own) for place, own in sources.items()}
