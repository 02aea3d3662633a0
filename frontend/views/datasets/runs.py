"""One run: its values, its facts, and excluding it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from frontend.base.csv_downloads import csv_response, wants_csv
from frontend.base.facts import worded_facts
from frontend.base.pages import actor, back, page_of, render_study
from results.analysis.formatting import value_text
from results.datasets.exclusions import run_exclude, run_include
from results.datasets.loading import tool_name
from results.labels.labelling import LabelNames
from results.labels.systems import system_key
from results.models import Measurement, Role, Run
from results.studies import access

RUNS = Run.objects.select_related(
    "study", "upload", "host", "guest", "condition__state", "condition__load"
)


def run_detail(request: HttpRequest, pk: int) -> HttpResponse:
    run = access.get_row(RUNS, request.user, pk=pk)
    values = run.measurement_set.select_related("metric", "target", "workload").order_by("id")
    if wants_csv(request):
        rows = (
            [
                m.metric.label,
                str(m.target or ""),
                str(m.workload or ""),
                m.value,
                m.metric.unit,
                _status(m),
            ]
            for m in values
        )
        header = ["metric", "target", "workload", "value", "unit", "status"]
        return csv_response(f"run-{run.pk}", header, rows)
    page = page_of(request, values, 250)
    return render_study(
        request,
        run.study,
        "frontend/datasets/run.html",
        "uploads",
        run=run,
        tool=tool_name(run.tool),
        system=system_key(run.host_id, run.guest_id),
        place=LabelNames(
            host=run.host.name, guest=str(run.guest or ""), state=run.condition.state.name
        ),
        uploads=[run.upload_id],
        facts=worded_facts(run.facts),
        page=page,
        values=[(each, _text(each)) for each in page],
        series_count=run.series_set.count(),
    )


@require_POST
def run_exclusion(request: HttpRequest, pk: int) -> HttpResponse:
    run = access.get_row(RUNS, request.user, Role.EDITOR, pk=pk)
    if "include" in request.POST:
        run_include(run=run, actor=actor(request))
        messages.success(request, "The run counts again.")
    else:
        run_exclude(run=run, actor=actor(request), reason=request.POST.get("reason", ""))
        messages.success(request, "The run is now left out of every figure.")
    return back(request, "run", pk)


def _status(measurement: Measurement) -> str:
    return measurement.get_status_display().lower()


def _text(measurement: Measurement) -> str:
    if measurement.value is None:
        return _status(measurement)
    bound = measurement.status == Measurement.Status.LOWER_BOUND
    text = value_text(measurement.value, measurement.metric.unit, lower_bound=bound)
    return f"{text} (in doubt)" if measurement.status == Measurement.Status.DOUBTED else text
