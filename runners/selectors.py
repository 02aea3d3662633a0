from django.db.models import Min, Prefetch, QuerySet

from benchsite.errors import Refusal
from results.models import Study
from results.names import key_of
from runners.models import Agent, Job, JobResult, Machine, Plan

_AGENT = ("agent__host", "agent__guest", "agent__machine")


def agents() -> QuerySet[Agent]:
    return Agent.objects.filter(revoked_at=None).select_related("host", "guest", "machine", "study")


def jobs() -> QuerySet[Job]:
    """Measurements, each with its load generators and results."""
    generators = Job.objects.select_related(*_AGENT)
    results = JobResult.objects.select_related("upload")
    return (
        Job.objects.filter(parent=None)
        .select_related("study", "state", "load", "target", *_AGENT)
        .prefetch_related(Prefetch("generators", generators), Prefetch("results", results))
    )


def plans() -> QuerySet[Plan]:
    statuses = Job.objects.filter(parent=None).select_related("agent").defer("log")
    return Plan.objects.select_related("study", "state").prefetch_related(
        Prefetch("jobs", statuses)
    )


def local_machine() -> Machine | None:
    """The portal's own machine, while `serve --local-agent` runs its agent."""
    machine = Machine.objects.filter(is_local=True).first()
    return machine if machine and machine.online else None


def current_agents(study: Study) -> dict[tuple[int, int | None], Agent]:
    """Who takes each system's jobs: the latest to enrol, or else the latest to be invited."""
    current: dict[tuple[int, int | None], Agent] = {}
    for agent in agents().filter(study=study):
        earlier = current.get(agent.system)
        if not earlier or agent.machine or not earlier.machine:
            current[agent.system] = agent
    return current


def agent_named(study: Study, host: str, guest: str | None) -> Agent:
    known = current_agents(study).values()
    for agent in known:
        keys = agent.host.key, agent.guest.key if agent.guest else ""
        if keys == (key_of(host), key_of(guest or "")):
            return agent
    others = f" There are agents on: {', '.join(map(str, known))}." if known else ""
    raise Refusal(
        f"{' / '.join(filter(None, [host, guest]))} has no agent. Enrol one first.{others}",
        code="no_agent",
        field="host",
    )


def repeated_runs(job: Job) -> list[int]:
    """Runs that added nothing, because the same bytes under the same labels are one upload."""
    results = JobResult.objects.filter(upload__in=job.results.values("upload"))
    first = results.order_by().values("upload").annotate(first=Min("pk")).values("first")
    stored = job.results.exclude(upload=None)
    fresh = stored.filter(pk__in=first).values("number")
    return sorted(set(stored.exclude(number__in=fresh).values_list("number", flat=True)))
