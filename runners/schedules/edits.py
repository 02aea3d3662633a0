"""Setting and ending schedules."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from benchsite.accounts.models import User
from benchsite.accounts.people import rights_lowered
from results.models import Role, Study, Subscription
from results.notifications import outbox
from results.studies import access
from results.studies.activity import record
from results.studies.lifecycle import study_archived
from results.studies.locks import locked
from runners.models import Plan, Schedule
from runners.schedules.timetable import Timetable


def timetable_of(schedule: Schedule) -> Timetable:
    return Timetable(schedule.cron, schedule.time_zone)


def next_times(schedule: Schedule) -> list[datetime]:
    """Three, or none once it has stopped."""
    return timetable_of(schedule).times_after(timezone.now()) if schedule.next_at else []


@transaction.atomic
def schedule_set(*, plan: Plan, actor: User, timetable: Timetable) -> Schedule:
    """A plan has one schedule, so this also changes or resumes it. The actor becomes its maker."""
    locked(plan.study)
    schedule = Schedule.objects.filter(plans=plan).first() or Schedule(study=plan.study)
    schedule.cron, schedule.time_zone = timetable.cron, timetable.time_zone
    schedule.created_by, schedule.problem = actor, ""
    [schedule.next_at] = timetable.times_after(timezone.now(), 1)
    schedule.save()
    schedule.plans.add(plan)
    record(plan.study, actor, "scheduled", f"{str(plan).lower()}: {timetable.words}")
    return schedule


def schedule_delete(*, schedule: Schedule, actor: User) -> None:
    record(schedule.study, actor, "deleted", f"the schedule '{timetable_of(schedule).words}'")
    schedule.delete()


def lapse(schedules: QuerySet[Schedule], actor: User | None, reason: str) -> list[str]:
    sentences = []
    for schedule in schedules.exclude(next_at=None):
        Schedule.objects.filter(pk=schedule.pk).update(next_at=None, problem=reason)
        words = timetable_of(schedule).words
        name = f"the schedule '{words}'"
        record(schedule.study, actor, "stopped", f"{name}. {reason}")
        heard = Subscription.objects.filter(study=schedule.study, study__archived_at=None)
        if subscription := heard.first():
            outbox.post(subscription, "warning", "a schedule stopped", [f"{words}. {reason}"])
        sentences.append(f"In {schedule.study}, {name} stops.")
    return sentences


@receiver(rights_lowered)
def _lapse_with_role(person: User, actor: User, **_: Any) -> list[str]:
    theirs = Schedule.objects.filter(created_by=person)
    lost = theirs.exclude(study__in=access.studies_with_role(person, Role.EDITOR))
    return lapse(lost, actor, f"Its maker, {person}, may no longer edit the study.")


@receiver(study_archived)
def _lapse_with_study(study: Study, actor: User, **_: Any) -> list[str]:
    return lapse(study.schedules.all(), actor, "The study was archived.")
