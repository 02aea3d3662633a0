"""The measurements that a run gets from the study's saved windows. Call it inside `changing`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import cast

from django.db.models import QuerySet

from results.analysis.timelines.samples import Samples, Statistic
from results.analysis.timelines.windows import window_value
from results.datasets.value_rows import Row, add_values
from results.models import Measurement, Metric, Series, Study, Upload, Window
from results.models.metrics import Category, MetricRole
from results.parsers.notices import Notice


def add_window_values(upload: Upload) -> list[Notice]:
    """For an upload whose series were just written."""
    windows = list(upload.study.windows.select_related("metric"))
    return list(map(_uncovered, measure(windows, Series.objects.filter(run__upload=upload))))


def renew_notices(study: Study) -> None:
    """After a window is saved, renamed or deleted, uploads warn of the windows as they are now."""
    due: dict[int, list[dict[str, str]]] = defaultdict(list)
    for window in study.windows.select_related("metric"):
        gaps = Measurement.objects.filter(metric=window.metric, value=None).order_by()
        for upload_id in gaps.values_list("run__upload", flat=True).distinct():
            due[upload_id].append(_uncovered(window).to_json())
    logs = study.uploads.filter(pk__in=Series.objects.values("run__upload"))
    for pk, before in list(logs.values_list("pk", "notices")):
        notices = [each for each in before if each["code"] != "window_uncovered"] + due[pk]
        if notices != before:
            Upload.objects.filter(pk=pk).update(notices=notices)


def _uncovered(window: Window) -> Notice:
    text = f"The log does not cover the saved window “{window}”, so it gives no value for it."
    return Notice("window_uncovered", text, str(window))


def measure(windows: Sequence[Window], among: QuerySet[Series]) -> list[Window]:
    """Write each window's values. Returns the windows that some series does not cover."""
    rows: list[Row] = []
    uncovered: dict[Window, None] = {}
    sources = {window.source_id for window in windows}
    means = Measurement.objects.filter(metric__in=sources, status=Measurement.Status.DOUBTED)
    doubted = set(means.values_list("run", "metric", "target", "workload"))
    # One at a time, since a single series may take tens of megabytes.
    for pk in list(among.filter(metric__in=sources).values_list("pk", flat=True)):
        series = Series.objects.get(pk=pk)
        place = series.target_id, series.workload_id
        samples = Samples.of(series.seconds, series.values)
        for window in (each for each in windows if each.source_id == series.metric_id):
            value = window_value(samples, window.stretch, cast(Statistic, window.statistic))
            status = Measurement.Status.NOT_TESTED if value is None else Measurement.Status.OK
            if value is not None and (series.run_id, series.metric_id, *place) in doubted:
                status = Measurement.Status.DOUBTED
            cell = (series.run_id, window.metric_id, *place)
            rows.append((*cell, value, 0.0, int(status)))
            if value is None:
                uncovered[window] = None
    add_values(rows)
    return list(uncovered)


def inherited(source: Metric) -> dict[str, str]:
    """A window is as prominent as its source, but never counts in a summary or for capacity.

    A headline counts only where no primary metric stands beside it, and here the source does.
    """
    prominent = source.role == MetricRole.PRIMARY and source.category != Category.CAPACITY
    role = MetricRole.HEADLINE if prominent else MetricRole.DETAIL
    return {"better": source.better, "category": source.category, "kind": source.kind, "role": role}


def follow_source(metric_id: int) -> None:
    """Give the windows on a metric its new meaning."""
    for window in Window.objects.filter(source=metric_id).select_related("source"):
        Metric.objects.filter(pk=window.metric_id).update(**inherited(window.source))
