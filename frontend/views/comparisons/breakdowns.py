"""All states at once, and devices by workloads."""

from dataclasses import replace

from django.http import HttpRequest, HttpResponse

from frontend.base.csv_downloads import csv_response, wants_csv
from frontend.base.pages import page_of, study_view
from frontend.charts.changes import MOST_LINES, trend_lines
from frontend.views.comparisons.csv_tables import pairs_table, shares_table
from frontend.views.datasets.pages import (
    ROWS_PER_PAGE,
    filter_form,
    options_of,
    question_of,
    render_analysis,
)
from results.datasets.questions import analysis_for, question_for
from results.models import Study


@study_view()
def states(request: HttpRequest, study: Study) -> HttpResponse:
    analysis = analysis_for(study, request.GET)
    where = replace(question_for(analysis.dataset, request.GET).where, state=None)
    table = analysis.state_table(where)
    if wants_csv(request):
        return csv_response(f"{study.slug}-states", *shares_table(table))
    trends = analysis.trends(where)
    return render_analysis(
        request,
        study,
        "frontend/comparisons/states.html",
        "compare",
        has_data=bool(analysis.dataset.runs),
        table=table,
        page=page_of(request, table.rows, ROWS_PER_PAGE),
        figure=trend_lines(trends),
        lines_left_out=max(len(trends) - MOST_LINES, 0),
        steepest=[t for t in trends[:MOST_LINES] if t.steepest_state and len(table.states) > 2],
        **filter_form(request, where, options_of(analysis.dataset)),
    )


@study_view()
def devices(request: HttpRequest, study: Study) -> HttpResponse:
    analysis = analysis_for(study, request.GET)
    baseline, candidate, where, _ = question_of(request, analysis.dataset)
    table = analysis.device_table(baseline, candidate, where)
    if wants_csv(request):
        pairs = (pair for row in table.rows for cell in row.cells for pair in cell if pair)
        return csv_response(f"{study.slug}-devices", *pairs_table(pairs))
    sides = analysis.comparison(baseline, candidate, order="display")
    options = options_of(analysis.dataset)
    named = {"baseline": sides.baseline, "candidate": sides.candidate}
    return render_analysis(
        request,
        study,
        "frontend/comparisons/devices.html",
        "compare",
        has_data=bool(analysis.dataset.runs),
        table=table,
        page=page_of(request, table.rows, ROWS_PER_PAGE),
        comparison=sides,
        has_sweeps=bool(analysis.sweeps().count),
        sides={"baseline": sides.baseline or ""},
        differences=analysis.fact_differences(baseline, candidate, where),
        **filter_form(request, where, options, "category", "kind", sides=named),
    )
