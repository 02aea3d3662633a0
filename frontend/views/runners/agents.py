"""Enrolling an agent, and what it says of its machine."""

from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from frontend.base.facts import worded_facts
from frontend.base.pages import actor, back, site_url, study_view
from frontend.views.runners.forms import AgentForm
from frontend.views.runners.jobs import render_jobs
from results.analysis.facts import MITIGATION
from results.models import Role, Study
from runners.agent.portal import LOOPBACK
from runners.agents import enrolment
from runners.agents.lookups import live_agents


@study_view(read=Role.EDITOR)
def agent_new(request: HttpRequest, study: Study) -> HttpResponse:
    form = AgentForm(request.POST or None)
    if not form.is_valid():
        return render_jobs(request, study, "agent_new", form=form)
    given = form.cleaned_data
    if given.pop("local", False):
        agent = enrolment.agent_add_local(study=study, actor=actor(request), **given)
    else:
        agent, code = enrolment.agent_invite(study=study, actor=actor(request), **given)
        request.session[_code_key(agent.pk)] = code
    return redirect("agent", study.slug, agent.pk)


@study_view()
def agent_detail(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    agent = get_object_or_404(live_agents(), study=study, pk=pk)
    if agent.machine:
        request.session.pop(_code_key(pk), None)
    if "HX-Request" in request.headers and agent.facts:
        return HttpResponseClientRefresh()
    code = request.session.get(_code_key(pk))
    mitigations = {k: value for k, value in agent.facts.items() if k.startswith(MITIGATION)}
    context = {
        "facts": worded_facts(dict(agent.facts.items() - mitigations.items())),
        "mitigations": worded_facts(mitigations),
        "commands": _commands(site_url(request), code) if code else {},
        "code_hours": enrolment.CODE_HOURS,
        "loopback": urlsplit(site_url(request)).hostname in LOOPBACK,
    }
    return render_jobs(request, study, "agent", agent=agent, **context)


@require_POST
@study_view()
def agent_revoke(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    agent = get_object_or_404(live_agents(), study=study, pk=pk)
    enrolment.agent_revoke(agent=agent, actor=actor(request))
    return redirect("jobs", study.slug)


@require_POST
@study_view(write=Role.OWNER)
def agent_keep(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    agent = get_object_or_404(live_agents(), study=study, pk=pk)
    enrolment.agent_keep(agent=agent, actor=actor(request))
    return back(request, "jobs", study.slug)


def _code_key(agent: int) -> str:
    return f"enrolment code {agent}"


def _commands(url: str, code: str) -> dict[str, str]:
    run = f"agent.pyz run --url {url} --code {code}"
    return {
        "Linux": f"curl -fO {url}/agent.pyz\npython3 {run}",
        "Windows PowerShell": f"Invoke-WebRequest {url}/agent.pyz -OutFile agent.pyz\npy {run}",
    }
