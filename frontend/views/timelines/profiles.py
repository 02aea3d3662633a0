"""Login VSI's ramp, latency percentiles and logon phases."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse

from frontend.base.csv_downloads import csv_response, wants_csv
from frontend.base.pages import page_of, study_view
from frontend.charts.parts import colour
from frontend.charts.profiles import percentile_curves, phase_stacks, ramp_lines
from frontend.views.datasets.pages import render_analysis
from frontend.views.timelines.series import log_filters
from results.analysis.timelines.profiles import Profile, latency_profiles, logon_profiles
from results.analysis.timelines.sessions import Ramp, mark_text
from results.datasets.analyses import analysis_of
from results.labels.systems import systems_of
from results.models import Study
from results.timelines.series import asked_systems
from results.timelines.sessions import ramps_of

PROFILES_PER_PAGE = 6


@study_view()
def sessions(request: HttpRequest, study: Study) -> HttpResponse:
    ramps, choice = ramps_of(study, request.GET)
    if wants_csv(request):
        header = ["system", "state", "load", "run", "figure", "sessions", "seconds"]
        return csv_response(f"{study.slug}-sessions", header, _ramp_rows(ramps))
    return render_analysis(
        request,
        study,
        "frontend/timelines/sessions.html",
        "timelines",
        figure=ramp_lines(ramps),
        not_drawn=len(choice.logs) - len(ramps),
        rows=[(ramp, colour(ramp.group), _ramp_texts(ramp)) for ramp in ramps],
        **log_filters(choice),
    )


@study_view()
def latency(request: HttpRequest, study: Study) -> HttpResponse:
    dataset = analysis_of(study).dataset
    profiles, context = _narrowed(request, study, latency_profiles(dataset))
    if wants_csv(request):
        return _profiles_csv(f"{study.slug}-latency", profiles)
    states = sorted(dataset.states, key=lambda state: state != dataset.baseline)
    panels = [(profile, percentile_curves(profile, states)) for profile in context["page"]]
    context |= {"panels": panels, "figure": bool(panels)}
    return render_analysis(
        request, study, "frontend/timelines/latency.html", "timelines", **context
    )


@study_view()
def logons(request: HttpRequest, study: Study) -> HttpResponse:
    profiles, context = _narrowed(request, study, logon_profiles(analysis_of(study).dataset))
    if wants_csv(request):
        return _profiles_csv(f"{study.slug}-logons", profiles)
    context["figure"] = phase_stacks(list(context["page"]))
    return render_analysis(request, study, "frontend/timelines/logons.html", "timelines", **context)


def _narrowed(
    request: HttpRequest, study: Study, profiles: list[Profile]
) -> tuple[list[Profile], dict[str, Any]]:
    """The profiles of the systems asked for, and what their page needs."""
    asked = asked_systems(study, request.GET)
    machines_of = analysis_of(study).dataset.machines_of
    keys = [{machine.key for machine in machines_of(each.system)} for each in profiles]
    offered = set(asked).union(*keys)
    kept = [each for each, own in zip(profiles, keys, strict=True) if not asked or own & {*asked}]
    return kept, {
        "has_any": bool(profiles),
        "systems": [(s.key, s.name) for s in systems_of(study).values() if s.key in offered],
        "asked_systems": [*asked, "", ""][:2],
        "page": page_of(request, kept, PROFILES_PER_PAGE),
    }


def _profiles_csv(name: str, profiles: Sequence[Profile]) -> HttpResponse:
    header = ["system", "load", "tool", "target", "workload", "metric", "state", "runs", "value"]
    rows = (
        [
            *(each.system.name, each.load, each.metric.tool_name, each.target, each.workload),
            *(part.metric.label, state, cell.n, cell.value, part.metric.unit),
            *(delta and delta.change_pct, cell.spread_pct, delta and delta.verdict),
        ]
        for each in profiles
        for part in each.parts
        for state, cell, delta in zip(each.states, part.cells, part.deltas, strict=True)
    )
    return csv_response(name, [*header, "unit", "change_pct", "spread_pct", "verdict"], rows)


def _ramp_texts(ramp: Ramp) -> list[str]:
    times = [mark_text(mark, "s") for mark in (ramp.baseline, ramp.threshold)]
    return times + [mark_text(mark) for mark in (ramp.stuck, ramp.vsimax, ramp.reported)]


def _ramp_rows(ramps: Sequence[Ramp]) -> Iterator[list[Any]]:
    for ramp in ramps:
        where = [ramp.log.system.name, ramp.log.state, ramp.log.load, ramp.log.run_id]
        for name, mark in (("Baseline", ramp.baseline), ("Threshold", ramp.threshold)):
            if mark:
                yield [*where, f"{name} (estimate)", None, mark.value]
        for name, mark in (
            ("Stuck sessions (estimate)", ramp.stuck),
            ("VSImax (estimate)", ramp.vsimax),
            ("VSImax (Analyzer)", ramp.reported),
        ):
            if mark:
                yield [*where, name + ", not reached" * mark.lower_bound, mark.value, None]
        for name, line in (("Response", ramp.response), ("Index average", ramp.index_average)):
            for count, seconds in zip(line.x, line.values, strict=True):
                yield [*where, f"{name} (estimate)", count, seconds]
