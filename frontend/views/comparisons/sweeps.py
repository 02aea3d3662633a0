"""One sweep as curves, above a list of them all."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse

from frontend.base.csv_downloads import csv_response, wants_csv
from frontend.base.pages import page_of, study_view
from frontend.charts.sweeps import along_the_axis, latency_against_throughput
from frontend.views.comparisons.csv_tables import pairs_table
from frontend.views.datasets.pages import (
    Select,
    filter_form,
    options_of,
    question_of,
    render_analysis,
)
from results.analysis.formatting import capitalised
from results.analysis.sweeps.axes import AXES
from results.analysis.sweeps.changes import SweepChange
from results.analysis.sweeps.curves import curve_names, scale_of
from results.datasets.questions import analysis_for
from results.models import Study

SWEEPS_PER_PAGE = 30


@study_view()
def sweeps(request: HttpRequest, study: Study) -> HttpResponse:
    analysis, query = analysis_for(study, request.GET), request.GET
    baseline, candidate, where, _ = question_of(request, analysis.dataset)
    found, changes = analysis.sweeps(), analysis.sweep_changes(baseline, candidate)
    along = query.get("along") if query.get("along") in AXES else None
    where = replace(where, state=None, search=None)
    ranked = changes.ranked(where, along)
    sides = dict(zip(("baseline", "candidate"), changes.pairs.side_names, strict=True))
    options = options_of(analysis.dataset)
    form = filter_form(request, where, options, "category", "kind", sides=sides)
    if len(axes := found.found_axes) > 1 or along:
        choices = [(axis.name, capitalised(axis.label)) for axis in axes]
        form["selects"].append(Select("along", "Swept number", choices, along))

    shown: dict[str, Any] = {}
    if len(ranked):
        asked = (found[index] for index in (ranked if query.get("sweep") else ()))
        sweep = next((each for each in asked if each.key == query["sweep"]), found[ranked[0]])
        metrics = {str(metric.id): metric for metric in sweep.metrics}
        change = changes.of(sweep, metrics.get(query.get("show", "")))
        if wants_csv(request):
            return csv_response(f"{study.slug}-sweep", *pairs_table(change.rows.values()))
        choices = [(key, metric.label) for key, metric in metrics.items()]
        form["selects"].append(Select("show", "Metric", choices, str(change.metric.id), False))
        form["carried"].append(("sweep", sweep.key))
        shown = _shown(change)
    return render_analysis(
        request,
        study,
        "frontend/comparisons/sweeps.html",
        "compare",
        has_data=bool(analysis.dataset.runs),
        has_sweeps=bool(found.count),
        without_search=True,
        page=page_of(request, changes.listed(ranked), SWEEPS_PER_PAGE),
        names=sides,
        sides={"baseline": sides["baseline"] or ""},
        **shown,
        **form,
    )


def _shown(change: SweepChange) -> dict[str, Any]:
    sweep, curves = change.sweep, change.curves()
    scale, points = scale_of(curves), [{it.x: it for it in curve.points} for curve in curves]
    both = sweep.latency_and_throughput(change.metric)
    return {
        "change": change,
        "sweep": sweep,
        "figure": along_the_axis(curves),
        "knee": both and latency_against_throughput(*map(change.curves, both)),
        "columns": curve_names(curves),
        "unit": scale.unit,
        "points": [
            (
                sweep.axis.tick(x),
                [own[x].text(replace(scale, unit="")) if x in own else "–" for own in points],
                change.rows.get(x),
            )
            for x in sorted({x for own in points for x in own})
        ],
        "grids": list(change.grids()),
    }
