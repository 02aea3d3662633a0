"""Queueing and cancelling jobs and plans."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from results.analysis.formatting import counted
from results.labels.labelling import Labeller
from results.models import Load, State, Study, Target
from results.studies.activity import record
from results.studies.lifecycle import study_archived
from results.studies.locks import changing
from runners.endings import stop
from runners.jobs.orders import Draft, Order, Task
from runners.jobs.scheduler import advance
from runners.models import ACTIVE, Job, JobStatus, Plan


def jobs_create(*, study: Study, actor: User, draft: Draft) -> list[Job]:
    """One job, or for a sweep a plan of them. They run in this order."""
    if len(draft.orders) > 1:
        return list(plan_start(study=study, actor=actor, draft=draft).jobs.filter(parent=None))
    state, (order,) = draft.state, draft.orders
    with changing(study):
        labeller = Labeller(study)
        job = _queue(order, labeller, state=labeller.get(State, state), created_by=actor)
        record(study, actor, "queued", f"{job.tool_name} on {job.agent} ({job.state}, {job.load})")
    advance()
    return [job]


def plan_start(*, study: Study, actor: User, draft: Draft, **fields: Any) -> Plan:
    if not draft.orders:
        raise Refusal(" ".join(["There is nothing to add.", *draft.notes]), code="nothing_to_run")
    with changing(study):
        labeller = Labeller(study)
        plan = draft.extending or Plan.objects.create(
            study=study, state=labeller.get(State, draft.state), together=draft.together, **fields
        )
        shared = {"plan": plan, "top_up": bool(draft.extending), "created_by": actor}
        for order in draft.orders:
            _queue(order, labeller, state=plan.state, **shared)
        record(study, actor, "queued", f"{counted(len(draft.orders), 'job')} for {plan.state}")
    advance()
    return plan


def job_cancel(*, job: Job, actor: User) -> None:
    if not _cancel(Job.objects.filter(pk=job.pk), actor):
        raise Refusal(f"{job} has already ended.", code="ended", status=409)
    record(job.study, actor, "cancelled", str(job).lower())


def plan_cancel(*, plan: Plan, actor: User) -> None:
    if _cancel(plan.jobs.filter(parent=None), actor):
        record(plan.study, actor, "cancelled", str(plan).lower())


@receiver(study_archived)
def _cancel_unfinished(study: Study, actor: User, **_: Any) -> list[str]:
    jobs = _cancel(study.jobs.filter(parent=None), actor)
    if jobs:
        record(study, actor, "cancelled", counted(len(jobs), "unfinished job"))
    return [f"{job}, {job.tool_name} on {job.agent} in {job.state}, is cancelled." for job in jobs]


def _cancel(jobs: QuerySet[Job], actor: User) -> list[Job]:
    with transaction.atomic():
        active = list(
            jobs.filter(status__in=ACTIVE, reported_at=None).select_for_update(no_key=True)
        )
        for job in active:
            stop(job, JobStatus.CANCELLED, f"Cancelled by {actor}.")
    advance()
    return active


def _queue(order: Order, labeller: Labeller, **shared: Any) -> Job:
    def create(task: Task, **fields: Any) -> Job:
        return Job.objects.create(
            study=labeller.study,
            load=labeller.get(Load, order.load),
            agent=task.agent,
            benchmark=task.benchmark,
            settings=task.settings,
            **shared,
            **fields,
        )

    job = create(
        order.task,
        target=labeller.get(Target, order.target_name) if order.target_name else None,
        repetitions=order.repetitions,
        warmup_runs=order.warmup_runs,
        timeout_seconds=order.timeout_seconds,
    )
    for generator in order.others:
        create(generator, parent=job)
    return job
