from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse

from frontend.base.crowds import shared_by_crowds
from frontend.base.csv_downloads import csv_response, wants_csv
from frontend.base.pages import study_view
from frontend.charts.changes import change_bars
from frontend.charts.sweeps import along_the_axis
from frontend.views.comparisons.combining import overview_context
from frontend.views.comparisons.csv_tables import groups_table, pairs_table, summaries_table
from frontend.views.comparisons.focus import Focus, focus_form, focus_of
from frontend.views.comparisons.history import history_context, trends_csv
from frontend.views.datasets.pages import render_analysis, with_findings
from results.analysis.group_map import GroupMap
from results.analysis.overview import HeatMap, HeatRow
from results.analysis.study import Analysis
from results.comparisons.findings import open_findings
from results.datasets.questions import analysis_for
from results.models import Study, Upload
from results.studies.baseline import baseline_of

MOST_FINDINGS = 6
MOST_IN_OWN_ORDER = 15
MOST_SYSTEMS = 50


@study_view()
@shared_by_crowds
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    analysis = analysis_for(study, {"attribute": request.GET.get("attribute")})
    focus = focus_of(request, analysis)
    group_maps, heat_maps = _maps(request, analysis, focus)
    largest = list(analysis.largest_changes(tuple(focus.sides), focus.where))
    if wants_csv(request):
        if request.GET.get("table") == "changes":
            return csv_response(f"{study.slug}-largest-changes", *pairs_table(largest))
        if focus.history and request.GET.get("table") == "trends":
            return trends_csv(study, focus.history, focus.group_by)
        if request.GET.get("table") == "groups":
            return csv_response(f"{study.slug}-groups", *groups_table(group_maps))
        rows = (row for each in _heat_maps(analysis, focus) for row in each.rows)
        cells = [cell for row in rows for cell in row.cells if cell]
        return csv_response(f"{study.slug}-impact", *summaries_table(cells))
    history = focus.history and history_context(request, study, focus.history, focus.group_by)
    if history and not heat_maps:  # A fleet's single results are one click down, with its hosts.
        largest = []
    findings = open_findings(study, analysis)
    states = list(study.states.all())
    warned = study.uploads.filter(status=Upload.Status.PARSED).exclude(notices=[])
    several_states = len(focus.sides) > 1
    return render_analysis(
        request,
        study,
        "frontend/comparisons/overview.html",
        "overview",
        has_data=bool(analysis.dataset.runs),
        answer=(
            analysis.answer_of_history(focus.history, focus.where)
            if focus.history
            else analysis.answer(where=focus.where)
        ),
        focus=focus,
        group_by=focus.group_by,
        group_maps=group_maps,
        sides={"baseline": focus.sides[0][0]} if history else {},
        **focus_form(request, analysis, focus),
        **(history or {}),
        mismatch=analysis.mismatch(),
        baseline=baseline_of(study),
        states=states,
        most_in_own_order=MOST_IN_OWN_ORDER,
        heat_maps=[(each, _shown_rows(request, each)) for each in heat_maps],
        has_own_signs=any(map(_has_own_sign, heat_maps)),
        rows=with_findings(study, analysis, largest, findings),
        figure=change_bars(largest, with_state=several_states),
        with_state=several_states,
        **_worst_sweep(analysis, focus),
        **overview_context(analysis, focus),
        findings=findings[:MOST_FINDINGS],
        finding_count=len(findings),
        warned=warned[:MOST_FINDINGS],
        warned_count=warned.count(),
        has_dismissed=len(findings) < len(analysis.findings()),
    )


def _maps(
    request: HttpRequest, analysis: Analysis, focus: Focus
) -> tuple[list[GroupMap], list[HeatMap]]:
    """Groups, or else hosts. The many hosts of a history wait until they are asked for."""
    is_crowd = focus.history and len(focus.systems) > MOST_IN_OWN_ORDER
    if focus.group_by or (is_crowd and not (focus.event or request.GET.get("group_by"))):
        maps = (analysis.group_map(focus.group_by, *each, focus.where) for each in focus.sides)
        return [each for each in maps if each.rows], []
    return [], _heat_maps(analysis, focus)


def _heat_maps(analysis: Analysis, focus: Focus) -> list[HeatMap]:
    maps = (
        replace(whole, rows=tuple(row for row in whole.rows if row.system in focus.systems))
        for whole in (analysis.heat_map(*each) for each in focus.sides)
    )
    return [each for each in maps if each.rows and each.columns]


def _worst_sweep(analysis: Analysis, focus: Focus) -> dict[str, Any]:
    """Of a load. Three block sizes are a sweep too, but seldom meant as one."""
    if focus.history or not analysis.sweeps().is_load.any():
        return {}
    changes = analysis.sweep_changes(*(focus.sides[-1] if focus.sides else ()))
    for worst in changes.listed(changes.ranked(focus.where)):
        return {"sweep": worst, "sweep_figure": along_the_axis(worst.curves())}
    return {}


def _shown_rows(request: HttpRequest, heat_map: HeatMap) -> list[HeatRow]:
    """A few systems keep their order. Of a fleet the worst lead, and the rest are a click away."""
    if len(heat_map.rows) <= MOST_IN_OWN_ORDER:
        return list(heat_map.rows)
    return heat_map.worst_first[: None if request.GET.get("systems") == "all" else MOST_SYSTEMS]


def _has_own_sign(heat_map: HeatMap) -> bool:
    """Whether some figure is above zero where it is worse."""
    claims = (it for row in heat_map.rows for cell in row.cells if cell for it in cell.claims)
    return any((it.pct or 0) * (it.performance_pct or 0) < 0 for it in claims)
