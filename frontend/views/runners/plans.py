"""Plans. Each action shows what it would queue on GET, and queues it on POST to the same URL."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from benchsite.base.errors import Refusal
from frontend.base.pages import actor, page_of, study_view
from frontend.views.runners.forms import PlanForm, StateForm
from frontend.views.runners.jobs import render_jobs
from results.analysis.formatting import counted
from results.models import Role, Study
from runners.jobs import queueing
from runners.jobs.lookups import measuring_jobs, plans_with_jobs
from runners.jobs.orders import Draft
from runners.models import ACTIVE, Plan
from runners.plans import drafts


@study_view(read=Role.EDITOR)
def plan_new(request: HttpRequest, study: Study) -> HttpResponse:
    form = PlanForm(study, request.GET or None)
    try:
        if form.is_valid() and "edit" not in request.GET:
            return _offer(request, study, form.draft(), "New plan")
    except Refusal as refusal:
        form.add_error(None, refusal.detail)
    return render_jobs(request, study, "plan_new", form=form)


@study_view()
def plan_detail(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    plan = _plan(study, pk)
    page = page_of(request, measuring_jobs().filter(plan=plan).defer("log"), 100)
    context = {"plan": plan, "active": plan.status in ACTIVE, "form": StateForm()}
    return render_jobs(request, study, "plan", page=page, **context)


@study_view(read=Role.EDITOR)
def plan_repeat(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    plan, state = _plan(study, pk), request.GET.get("state", "")
    title = f"Repeat {plan}".capitalize()
    return _offer_from(request, plan, lambda it: drafts.draft_repeat(it, state), title)


@study_view(read=Role.EDITOR)
def plan_fill(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    return _offer_from(request, _plan(study, pk), drafts.draft_fill, "Missing runs")


@study_view(read=Role.EDITOR)
def plan_settle(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    plan, title = _plan(study, pk), "Runs that inconclusive rows need"
    return _offer_from(request, plan, drafts.draft_settle, title)


@require_POST
@study_view()
def plan_cancel(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    queueing.plan_cancel(plan=_plan(study, pk), actor=actor(request))
    return redirect("plan", study.slug, pk)


def _plan(study: Study, pk: int) -> Plan:
    return get_object_or_404(plans_with_jobs(), study=study, pk=pk)


def _offer_from(
    request: HttpRequest, plan: Plan, drafting: Callable[[Plan], Draft], title: str
) -> HttpResponse:
    try:
        draft = drafting(plan)
    except Refusal as refusal:
        messages.error(request, f"Nothing was queued. {refusal.detail}")
        return redirect("plan", plan.study.slug, plan.pk)
    return _offer(request, plan.study, draft, title, plan)


def _offer(
    request: HttpRequest, study: Study, draft: Draft, title: str, source: Plan | None = None
) -> HttpResponse:
    if request.method == "POST":
        plan = queueing.plan_start(study=study, actor=actor(request), draft=draft)
        return redirect("plan", study.slug, plan.pk)
    context = {"draft": draft, "title": title, "source": source}
    return render_jobs(request, study, "preview", duration=_duration(draft.seconds), **context)


def _duration(seconds: int) -> str:
    hours, minutes = divmod(max(round(seconds / 60), 1), 60)
    return f"{hours} h {minutes} min" if hours else counted(minutes, "minute")
