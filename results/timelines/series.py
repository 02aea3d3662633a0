"""A study's series, chosen by a URL's parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.http import QueryDict

from benchsite.base.names import key_of
from benchsite.base.snapshots import snapshot
from results.analysis.dataset import NONE
from results.analysis.labels import KEY_MARK
from results.analysis.model import AnalysisError
from results.analysis.timelines.logs import Log, chosen
from results.analysis.timelines.overlay import Overlay, View, overlay
from results.analysis.timelines.samples import MOST_POINTS, Samples
from results.datasets.loading import workloads_of
from results.labels.systems import key_named, systems_of
from results.models import Metric, Series, Study
from results.studies.baseline import baseline_of

_LARGEST_KEPT = 2_000_000


@dataclass(frozen=True, slots=True)
class Choice:
    """The logs of a metric that a query asks for, and what else it could ask for."""

    logs: list[Log]
    options: dict[str, dict[str, str]]  # By parameter: each value with its label.
    asked: dict[str, list[str]]


@dataclass(frozen=True, slots=True)
class Timeline:
    metric: Metric
    choice: Choice
    overlay: Overlay
    not_drawn: int  # Logs that match, but for which the chart has no room.


def counted_series(study: Study) -> QuerySet[Series]:
    return Series.objects.filter(run__study=study, run__excluded=False, run__duplicate_of=None)


def series_metrics(study: Study, among: QuerySet[Series] | None = None) -> list[Metric]:
    """Those that some run has as a series, the most important first."""
    series = (counted_series(study) if among is None else among).filter(metric=OuterRef("pk"))
    found = study.metrics.filter(Exists(series))
    return sorted(found, key=lambda metric: metric.role == "detail")


def timeline_of(study: Study, query: QueryDict, most: int = MOST_POINTS) -> Timeline | None:
    """None if the study has no series. `most` bounds the points of each trace."""
    view = _view(query)
    with snapshot():
        metric = _metric(study, query)
        if metric is None:
            return None
        choice = choose_logs(study, counted_series(study).filter(metric=metric), query)
        logs = [(named, _samples(study, named.log)) for named in chosen(choice.logs)]
    return Timeline(metric, choice, overlay(logs, view, most), len(choice.logs) - len(logs))


def choose_logs(study: Study, series: QuerySet[Series], query: QueryDict) -> Choice:
    """Each parameter may repeat, and takes a name in any letter case, a key or an id."""
    found = [(log, _places(log)) for log in _logs(study, series)]
    options: dict[str, dict[str, str]] = {
        name: dict(places[name] for _, places in found)
        for name in ("state", "load", "target", "workload")
    }
    asked = {name: _asked_for(query, name, choices) for name, choices in options.items()}
    systems = systems_of(study).values()
    asked["system"] = [key_named(systems, text) for text in query.getlist("system") if text]
    logs = [
        log
        for log, places in found
        if all(not values or places[name][0] in values for name, values in asked.items())
    ]
    with_logs = {log.system.key for log, _ in found}.union(asked["system"])
    options["system"] = {each.key: each.name for each in systems if each.key in with_logs}
    return Choice(logs, options, asked)


def _asked_for(query: QueryDict, name: str, options: dict[str, str]) -> list[str]:
    """A name comes before a bare id, as a disk may be called 2. What matches none selects none."""
    known = {value.removeprefix(KEY_MARK): value for value in options}
    known |= {key_of(label): value for value, label in options.items()}
    given = filter(None, query.getlist(name))
    return [text if text in options else known.get(key_of(text), text) for text in given]


def asked_systems(study: Study, query: QueryDict) -> list[str]:
    systems = systems_of(study).values()
    return [key_named(systems, text) for text in query.getlist("system") if text]


def metric_named(metrics: Sequence[Metric], name: str) -> Metric:
    """By id, or by key where only one tool has it."""
    found = [each for each in metrics if str(each.pk) == name]
    found = found or [each for each in metrics if each.key == name]
    if not found:
        raise AnalysisError(f"No run of this study has the series '{name}'. Choose another.")
    if len(found) > 1:
        ids = ", ".join(f"{each.pk} for {each.tool} in {each.unit}" for each in found)
        raise AnalysisError(f"Several series are called '{name}'. Give an id: {ids}.")
    return found[0]


def _metric(study: Study, query: QueryDict) -> Metric | None:
    metrics = series_metrics(study)
    if not metrics:
        return None
    if name := query.get("metric"):
        return metric_named(metrics, str(name))
    keys = asked_systems(study, query)
    for (host, guest), system in systems_of(study).items():
        if system.key in keys:
            own = counted_series(study).filter(run__host=host, run__guest=guest)
            return (series_metrics(study, own) or metrics)[0]
    return metrics[0]


def _view(query: QueryDict) -> View:
    given: dict[str, Any] = {name: query[name] for name in ("axis", "show") if query.get(name)}
    for name in filter(query.get, ("start", "end", "width")):
        try:
            given[name] = float(str(query[name]))
        except ValueError:
            raise AnalysisError(f"Give '{name}' as a number of seconds.") from None
    return View(**given)


def _logs(study: Study, series: QuerySet[Series]) -> list[Log]:
    """In display order. States vary fastest."""
    systems, workloads = systems_of(study), workloads_of(study)
    rows = series.values_list(
        "id", "run", "run__upload__filename", "run__host", "run__guest",
        "run__condition__state__name", "run__condition__load__name", "target", "target__name",
        "workload", "start", "utc_offset_minutes", "points", named=True,
    )  # fmt: skip
    logs = [
        Log(
            id=row.id,
            run_id=row.run,
            filename=row.run__upload__filename,
            system=systems[row.run__host, row.run__guest],
            state=row.run__condition__state__name,
            load=row.run__condition__load__name,
            target=row.target__name,
            workload=workloads[row.workload].label if row.workload in workloads else None,
            target_id=row.target or NONE,
            workload_id=row.workload or NONE,
            start=row.start.replace(tzinfo=None) if row.start else None,
            utc_offset_minutes=row.utc_offset_minutes,
            points=row.points,
        )
        for row in rows
    ]
    places = {pk: place for place, pk in enumerate(workloads, 1)}
    order = {system: place for place, system in enumerate(systems.values())}
    baseline, states = str(baseline_of(study).state), study.states.all()
    rank = {state.name: (state.name != baseline, place) for place, state in enumerate(states)}
    # Twin hosts have one state each, and then too the baseline comes first.
    has_baseline = {log.system for log in logs if log.state == baseline}

    def place(log: Log) -> tuple[Any, ...]:
        test = log.target_id, places.get(log.workload_id, 0)
        system = log.system not in has_baseline, order[log.system]
        return test, system, log.load, rank[log.state], log.run_id

    return sorted(logs, key=place)


def _places(log: Log) -> dict[str, tuple[str, str]]:
    """By parameter, the value that selects the log, and its label."""
    return {
        "system": (log.system.key, log.system.name),
        "state": (log.state, log.state),
        "load": (log.load, log.load),
        "target": (f"{KEY_MARK}{log.target_id}", log.target or "The whole system"),
        "workload": (f"{KEY_MARK}{log.workload_id}", log.workload or "None"),
    }


def _samples(study: Study, log: Log) -> Samples:
    read = _kept_samples if log.points <= _LARGEST_KEPT else _kept_samples.__wrapped__
    return read(study.revision, log.id)


@lru_cache(maxsize=6)
def _kept_samples(revision: UUID, pk: int) -> Samples:
    """Each step of a zoom asks for the same series again."""
    series = Series.objects.get(pk=pk)
    return Samples.of(series.seconds, series.values)
