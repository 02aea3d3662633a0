"""A metric over time, and the windows saved on it."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from benchsite.base.errors import Refusal
from benchsite.base.names import MAX_LENGTH
from frontend.base.csv_downloads import csv_response, wants_csv
from frontend.base.pages import actor, back, posted_id, study_view
from frontend.charts.parts import colour
from frontend.charts.timelines import moments, overlay_lines
from frontend.views.datasets.pages import Select, render_analysis
from results.analysis.formatting import NOTHING, capitalised, counted, scale_for
from results.analysis.timelines.overlay import AXES, SHOWS, WIDTHS, Overlay
from results.analysis.timelines.samples import DAY, HOUR, MINUTE, MOST_POINTS, STATISTICS
from results.analysis.timelines.windows import UNITS, Stretch, duration_text
from results.datasets.loading import tool_name
from results.models import Study
from results.timelines.series import Choice, Timeline, series_metrics, timeline_of
from results.timelines.windows import runs_not_covering, window_create, window_delete

CSV_POINTS = 80_000  # A trace; twelve of them still fit in a spreadsheet.
_SUGGESTED = Stretch(0, 20 * MINUTE)


class WindowForm(forms.Form):
    start = forms.FloatField(label="From", min_value=0)
    end = forms.FloatField(label="To", min_value=0)
    unit = forms.ChoiceField(choices=[(name, f"{name}s") for name in reversed(UNITS)])
    statistic = forms.ChoiceField(label="Figure", choices=list(STATISTICS.items()))
    name = forms.CharField(label="Name (optional)", required=False, max_length=MAX_LENGTH)


@study_view()
def timelines(request: HttpRequest, study: Study) -> HttpResponse:
    timeline = timeline_of(study, request.GET, CSV_POINTS if wants_csv(request) else MOST_POINTS)
    if wants_csv(request):
        return _csv(request, study, timeline)
    context = _page(study, timeline) if timeline else {}
    windows = study.windows.select_related("source", "metric")
    return render_analysis(
        request,
        study,
        "frontend/timelines/overlay.html",
        "timelines",
        windows=[(window, runs_not_covering(window)) for window in windows],
        **context,
    )


@require_POST
@study_view()
def window_save(request: HttpRequest, study: Study) -> HttpResponse:
    form = WindowForm(request.POST)
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise Refusal(f"The window was not saved. {form[name].label}: {errors[0]}")
    given = form.cleaned_data
    window = window_create(
        source=get_object_or_404(study.metrics, pk=posted_id(request, "metric")),
        actor=actor(request),
        stretch=Stretch(*(given[end] * UNITS[given["unit"]] for end in ("start", "end"))),
        statistic=given["statistic"],
        name=given["name"],
    )
    messages.success(request, f"“{window}” is now compared like any other metric.")
    if short := runs_not_covering(window).count():
        messages.warning(request, f"It has no value for {counted(short, 'run')}: see below.")
    return back(request, "timelines", study.slug)


@require_POST
@study_view()
def window_remove(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    window = get_object_or_404(study.windows, pk=pk)
    window_delete(window=window, actor=actor(request))
    messages.success(request, f"The window “{window}” is deleted. The logs are untouched.")
    return back(request, "timelines", study.slug)


def log_filters(choice: Choice) -> dict[str, Any]:
    """For frontend/timelines/filters.html. Only what offers a choice, or is in use."""
    options, asked = choice.options, choice.asked
    return {
        "systems": list(options["system"].items()),
        "asked_systems": [*asked["system"], "", ""][:2],
        "states": [
            (name, name in asked["state"] or not asked["state"]) for name in options["state"]
        ],
        "selects": [
            Select(name, name.capitalize(), list(options[name].items()), [*asked[name], None][0])
            for name in ("load", "target", "workload")
            if len(options[name]) > 1 or asked[name]
        ],
    }


def _page(study: Study, timeline: Timeline) -> dict[str, Any]:
    overlay, view = timeline.overlay, timeline.overlay.view
    metrics = [(str(m.pk), f"{m.label} · {tool_name(m.tool)}") for m in series_metrics(study)]
    how = [
        Select("axis", "Along", list(AXES.items()), view.axis, blank=False),
        Select("show", "Show", list(SHOWS.items()), view.show, blank=False),
    ]
    if view.show == "average" and view.width:
        widths = [(f"{each:g}", duration_text(each)) for each in sorted({*WIDTHS, view.width})]
        how.append(Select("width", "Over", widths, f"{view.width:g}", blank=False))
    figures = [(trace.mean, trace.p95, trace.maximum) for trace in overlay.traces]
    scale = scale_for((value for row in figures for value in row), timeline.metric.unit)
    return log_filters(timeline.choice) | {
        "timeline": timeline,
        "figure": overlay_lines(overlay, timeline.metric),
        "series_select": Select("metric", "Series", metrics, str(timeline.metric.pk), blank=False),
        "how": how,
        "range_text": _range_text(overlay),
        "is_zoomed": view.start is not None or view.end is not None,
        "thinned": any(trace.line.thinned for trace in overlay.traces),
        "unit": scale.unit,
        "rows": [
            (trace, colour(trace.group), [NOTHING if v is None else scale.text(v) for v in row])
            for trace, row in zip(overlay.traces, figures, strict=True)
        ],
        "has_times": not all(trace.is_snapshot for trace in overlay.traces),
        "form": WindowForm(initial=_suggested_window(overlay)),
    }


def _range_text(overlay: Overlay) -> str:
    view = overlay.view
    if view.start is None and view.end is None:
        return "Whole logs"
    ends = [
        own if given is None else given
        for given, own in zip((view.start, view.end), overlay.extent, strict=True)
    ]
    if view.axis == "date":
        return " to ".join(text[:19].replace("T", " ") for text in moments(ends))
    with_days = view.axis == "elapsed" and overlay.extent[1] > DAY
    texts = (
        f"day {end // DAY + 1:.0f}, " * with_days + moment[11:].removesuffix(".000")
        for end, moment in zip(ends, moments(ends), strict=True)
    )
    return capitalised(" to ".join(texts))


def _suggested_window(overlay: Overlay) -> dict[str, Any]:
    """The range in view, or else the first 20 minutes or the first half of shorter logs."""
    view, last = overlay.view, overlay.extent[1]
    stretch = _SUGGESTED
    if view.axis == "elapsed" and view.end is not None and view.end > 0:
        stretch = Stretch(max(view.start or 0, 0), view.end)
    elif view.axis == "elapsed" and last < stretch.end:
        stretch = Stretch(0, max(last // 2, 1))
    start, end = (f"{seconds / UNITS[stretch.unit]:.12g}" for seconds in stretch)
    return {"start": start, "end": end, "unit": stretch.unit}


def _csv(request: HttpRequest, study: Study, timeline: Timeline | None) -> HttpResponse:
    header = ["system", "state", "load", "target", "workload", "run", "metric", "unit"]
    if request.GET.get("table") == "figures":
        header += ["samples", "mean", "p95", "maximum"]
    else:
        header += ["seconds", "time", "value", "shown"]
    rows = _csv_rows(timeline, with_points="value" in header) if timeline else ()
    return csv_response(f"{study.slug}-timeline", header, rows)


def _csv_rows(timeline: Timeline, *, with_points: bool) -> Iterator[list[Any]]:
    view, metric = timeline.overlay.view, timeline.metric
    start, end = view.range
    if view.start is not None and view.show.startswith("hourly"):
        start = view.start // HOUR * HOUR
    for trace in timeline.overlay.traces:
        log, line = trace.log, trace.line
        where = [log.system.name, log.state, log.load, log.target, log.workload, log.run_id]
        shared = [*where, metric.label, metric.unit]
        if not with_points:
            yield [*shared, trace.samples, trace.mean, trace.p95, trace.maximum]
            continue
        shown = SHOWS[view.show] + ", highest and lowest only" * line.thinned
        part = {"elapsed": slice(0), "day": slice(11, None), "date": slice(None)}[view.axis]
        for x, moment, value in zip(line.x, moments(line.x), line.values, strict=True):
            if start <= x < end:
                yield [*shared, x, moment[part].replace("T", " "), value, shown]
