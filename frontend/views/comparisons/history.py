"""What a history adds to the Overview: its events and its trends."""

from itertools import groupby
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from frontend.base.csv_downloads import csv_response
from frontend.base.pages import actor, back, study_view
from frontend.charts.history import shared_scale, trend_chart
from results.analysis.attributes import text_of, wanted_in
from results.analysis.formatting import CATEGORY_WORDS, capitalised
from results.analysis.history.index import History
from results.analysis.history.model import Event, TrendLine
from results.comparisons.acknowledging import event_acknowledge, event_reopen
from results.labels.acknowledgements import acknowledged
from results.models import Study
from results.reports.pens import lowest_groups

MOST_EVENTS = 8
_MANY_STATES = 30  # From here on, a chart takes the page's width.


def history_context(
    request: HttpRequest, study: Study, history: History, group_by: str | None
) -> dict[str, Any]:
    rows, events = acknowledged(study), history.events
    shown = events if request.GET.get("events") == "all" else events[:MOST_EVENTS]
    numbers = {event.id: number for number, event in enumerate(events, 1)}
    lines = history.trends(group_by)
    groups = lowest_groups(lines)
    by_chart = groupby(lines, lambda line: (line.category, line.load))
    charts = [(*key, [it for it in own if it.label in groups]) for key, own in by_chart]
    scale = shared_scale([line for line in lines if line.label in groups])
    is_wide = len(history.states) > _MANY_STATES or len(charts) == 1
    page, wanted = reverse("compare", args=[study.slug]), wanted_in(request.GET.get("attribute"))

    def link(line: TrendLine, state: str) -> str:
        query = {"candidate": state, "category": line.category, "load": line.load}
        if len(line.systems) == 1:
            query["system"] = line.systems[0].key
        elif filters := {**wanted, **line.attributes}:
            query["attribute"] = text_of(filters)
        return f"{page}?{urlencode(query)}"

    return {
        "history": history,
        "events": [
            (it, (key := it.acknowledged_as or it.outgrew) and rows.get(key)) for it in shown
        ],
        "trend_charts": [
            (
                capitalised(CATEGORY_WORDS[category])
                + f", {load}" * (len(history.dataset.loads) > 1),
                trend_chart(own, history.states, groups, numbers, link, 8 if is_wide else 4, scale),
            )
            for category, load, own in charts
            if own
        ],
        "wide_charts": is_wide,
        "lines_left_off": len({line.label for line in lines}) - len(groups),
    }


def sides_of(history: History, event: Event) -> tuple[str, str]:
    """The state before it, and the one in which it was complete. A lapse is shown as it is now."""
    place = history.states.index(event.state)
    if event.lapse:
        return history.states[max(place - 1, 0)], history.states[-1]
    return history.states[place if event.kind == "drift" else max(place - 1, 0)], event.until


def trends_csv(study: Study, history: History, group_by: str | None) -> HttpResponse:
    header = [
        "group",
        "category",
        "load",
        "state",
        "hosts",
        "performance_pct",
        "low_pct",
        "high_pct",
    ]
    rows = (
        [line.label, line.category, line.load, state, hosts, pct, *(band or (None, None))]
        for line in history.trends(group_by)
        for state, hosts, pct, band in zip(
            history.states, line.hosts, line.performance_pct, line.band_pct, strict=True
        )
    )
    return csv_response(f"{study.slug}-trends", header, rows)


@require_POST
@study_view()
def acknowledge(request: HttpRequest, study: Study) -> HttpResponse:
    event_id, reason = request.POST.get("event", ""), request.POST.get("reason", "")
    if "reopen" in request.POST:
        event_reopen(study=study, actor=actor(request), event_id=event_id)
        messages.success(request, "The event is open again.")
    else:
        seen = request.POST.get("seen", "")
        event_acknowledge(
            study=study, actor=actor(request), event_id=event_id, reason=reason, seen=seen
        )
        messages.success(
            request, "Acknowledged. It stays in the list, and no longer fails the gate."
        )
    return back(request, "overview", study.slug)
