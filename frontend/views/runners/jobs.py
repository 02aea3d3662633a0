"""The Jobs page, a job, and running one benchmark."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from benchsite.base.errors import Refusal
from frontend.base.pages import actor, back, page_of, render_study, study_view
from frontend.views.runners.forms import JobForm
from results.analysis.formatting import value_text
from results.labels.systems import system_key
from results.models import Measurement, Role, Study
from runners.agent.benchmarks import BENCHMARKS
from runners.agents.lookups import live_agents
from runners.jobs import queueing
from runners.jobs.lookups import measuring_jobs, plans_with_jobs, repeated_runs
from runners.models import Job, JobResult, JobStatus, Plan, Schedule
from runners.schedules.edits import next_times, timetable_of

MOST_FIGURES = 2


def render_jobs(request: HttpRequest, study: Study, name: str, **context: Any) -> HttpResponse:
    return render_study(request, study, f"frontend/runners/{name}.html", "jobs", **context)


@study_view()
def job_list(request: HttpRequest, study: Study) -> HttpResponse:
    rows = measuring_jobs().filter(study=study).defer("log").order_by("-id")
    status = request.GET.get("status")
    shown = rows.filter(status=status) if status in JobStatus.values else rows
    running = rows.filter(status=JobStatus.RUNNING)
    return render_jobs(
        request,
        study,
        "list",
        agents=live_agents().filter(study=study),
        plans=plans_with_jobs().filter(study=study)[:20],
        schedules=[_shown(schedule) for schedule in study.schedules.all()],
        running=running,
        page=page_of(request, shown, 25),
        statuses=[one for one in JobStatus if rows.filter(status=one).exists()],
        status=status,
    )


def _shown(schedule: Schedule) -> tuple[Schedule, str, list[str], Plan | None]:
    times = [f"{time:%a %d %b, %H:%M}" for time in next_times(schedule)]
    pattern = schedule.plans.order_by("id").first()
    return schedule, timetable_of(schedule).words, times, pattern


@study_view(read=Role.EDITOR)
def job_new(request: HttpRequest, study: Study) -> HttpResponse:
    benchmark = BENCHMARKS.get(request.GET.get("benchmark", "fio"))
    if benchmark is None:
        raise Http404("There is no such benchmark.")
    preset = request.GET.get("preset") or next(iter(benchmark.presets), "")
    form = JobForm(study, benchmark, preset, request.POST or None, request.GET.dict())
    try:
        if form.is_valid():
            draft = form.draft()
            job, *_ = queueing.jobs_create(study=study, actor=actor(request), draft=draft)
            for note in draft.notes:
                messages.warning(request, note)
            return redirect("plan" if job.plan_id else "job", study.slug, job.plan_id or job.pk)
    except Refusal as refusal:
        form.add_error(None, refusal.detail)
    presets = {name: name.replace("-", " ") for name in benchmark.presets}
    context = {"benchmark": benchmark, "preset": preset, "presets": presets}
    return render_jobs(request, study, "job_new", form=form, tools=BENCHMARKS.values(), **context)


@study_view()
def job_detail(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    job = get_object_or_404(measuring_jobs(), study=study, pk=pk)
    if "HX-Request" in request.headers and not job.is_active:
        return HttpResponseClientRefresh()  # The finished page has a chart, and so other scripts.
    figure = None if job.is_active else _cpu_figure(job)
    context: dict[str, Any] = {"results": _results(job), "system": system_key(*job.agent.system)}
    context["repeats"] = repeated_runs(job)
    return render_jobs(request, study, "job", job=job, figure=figure, **context)


@require_POST
@study_view()
def job_cancel(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    job = get_object_or_404(measuring_jobs(), study=study, pk=pk)
    queueing.job_cancel(job=job, actor=actor(request))
    return back(request, "job", study.slug, pk)


def _results(job: Job) -> list[tuple[JobResult, list[tuple[str, str]]]]:
    """Each file with its first few main figures."""
    results = job.results.all()
    main = Measurement.objects.filter(
        run__upload__in=[result.upload_id for result in results],
        metric__role__in=("headline", "primary"),
        status=Measurement.Status.OK,
    )
    columns = ("run__upload", "metric__label", "value", "metric__unit")
    figures: dict[int | None, list[tuple[str, str]]] = defaultdict(list)
    for upload, label, value, unit in main.order_by("metric__role", "id").values_list(*columns):
        shown, text = figures[upload], value_text(value or 0, unit)
        # A total that has only one part would say the same twice.
        if len(shown) < MOST_FIGURES and all(text != other for _, other in shown):
            shown.append((label, text))
    return [(result, figures[result.upload_id]) for result in results]


def _cpu_figure(job: Job) -> dict[str, Any] | None:
    """Each point is the mean of the interval that ends there, so the lines are steps."""
    traces = [
        {
            "name": f"Run {result.number}",
            "x": [0, *(second for second, _ in result.cpu)],
            "y": [result.cpu[0][1], *(percent for _, percent in result.cpu)],
            "mode": "lines",
            "line": {"shape": "vh"},
        }
        for result in job.results.all()
        if result.cpu and result.part == 0
    ]
    layout = {
        "height": 240,
        "xaxis": {"title": {"text": "Seconds into the run"}},
        "yaxis": {"range": [0, 104], "ticksuffix": " %"},
    }
    return {"data": traces, "layout": layout} if traces else None
