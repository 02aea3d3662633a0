"""Editing what metrics mean, and which workloads are compared."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from benchsite.base.names import tidy
from frontend.base.edits import merged
from frontend.base.pages import actor, back, page_of, posted_id, render_study, study_view
from results.datasets.metrics import metric_update
from results.labels.edits import workload_merge
from results.models import Study
from results.models.metrics import Better, Category, Kind, MetricRole
from results.studies.edits import study_update

METRIC_CHOICES = {"better": Better, "category": Category, "kind": Kind, "role": MetricRole}


@study_view()
def metrics(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        _edit_metric_or_workload(request, study)
        return back(request, "settings-metrics", study.slug)
    search = tidy(request.GET.get("search", ""))
    found = study.metrics.filter(Q(label__icontains=search) | Q(tool__icontains=search))
    page = page_of(request, found, 50)
    return render_study(
        request,
        study,
        "frontend/datasets/metrics.html",
        "settings",
        page=page,
        metrics=[
            (metric, [(n, getattr(metric, n), kind.choices) for n, kind in METRIC_CHOICES.items()])
            for metric in page
        ],
        workloads=list(study.workloads.filter(merged_into=None)),
    )


def _edit_metric_or_workload(request: HttpRequest, study: Study) -> None:
    if "across" in request.POST:
        given = [*study.compare_across, *map(tidy, request.POST.getlist("setting"))]
        settings = list(dict.fromkeys(filter(None, given))) * (request.POST["across"] == "add")
        study_update(study=study, actor=actor(request), compare_across=settings)
    elif "workload" in request.POST:
        workload, into = (
            get_object_or_404(study.workloads, pk=posted_id(request, name))
            for name in ("workload", "into")
        )
        workload_merge(workload=workload, into=into, actor=actor(request))
        messages.success(request, f"Merged into {into}.")
    else:
        metric = get_object_or_404(study.metrics, pk=posted_id(request, "metric"))
        stored = {name: getattr(metric, name) for name in METRIC_CHOICES}
        fields = dict(merged(request, stored).items() - stored.items())
        metric_update(metric=metric, actor=actor(request), **fields)
        messages.success(request, f"Saved {metric}.")
