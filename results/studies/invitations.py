"""Links that let one person into a study, or into the portal."""

import re
import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from benchsite.accounts.models import User
from benchsite.accounts.people import rights_lowered
from benchsite.base.digests import digest
from benchsite.base.errors import Refusal
from benchsite.base.names import tidy
from results.models import Invitation, Membership, Role, Study
from results.studies import access
from results.studies.activity import record

INVITATION_DAYS = 7
MOST_INVITATION_DAYS = 90


def open_invitations() -> QuerySet[Invitation]:
    """An invitation lasts only while whoever made it could still make it."""
    owns = Membership.objects.filter(
        study=OuterRef("study"), user=OuterRef("created_by"), role=Role.OWNER
    )
    return Invitation.objects.filter(
        Q(created_by__is_superuser=True) | Exists(owns),
        created_by__is_active=True,
        expires_at__gt=timezone.now(),
    ).select_related("created_by")


@transaction.atomic
def invitation_create(
    *, study: Study | None, actor: User, role: str = "", label: str = "", days: int
) -> tuple[Invitation, str]:
    """The invitation and its link's path, which cannot be had again."""
    code = secrets.token_urlsafe(32)
    invitation = Invitation.objects.create(
        study=study,
        role=role,
        label=tidy(label),
        digest=digest(code),
        created_by=actor,
        expires_at=timezone.now() + timedelta(days=days),
    )
    if study:
        record(study, actor, "made", f"{invitation} to join as {role}")
    return invitation, reverse("invitation", args=[code])


@transaction.atomic
def invitation_revoke(*, invitation: Invitation, actor: User) -> None:
    invitation.delete()
    if invitation.study:
        record(invitation.study, actor, "revoked", str(invitation))


@receiver(rights_lowered)
def _end_invitations(person: User, actor: User, study: Study | None, **_: Any) -> list[str]:
    """Those that the person made, and the spare ones with which they could come back."""
    unexpired = Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("study")
    made = unexpired.filter(created_by=person)
    made = made.exclude(study__in=access.studies_with_role(person, Role.OWNER))
    ended = [] if person.is_active and person.is_superuser else list(made)
    if study:
        held = access.role_in(study, person)
        spare = [it for it in unexpired.filter(study=study) if _raises(it, held)]
    elif person.is_active:
        spare = []
    else:
        spare = list(unexpired.filter(Q(study=None) | Q(study__memberships__user=person)))
    for invitation in spare:
        if invitation in ended:
            continue
        # Anyone can use a link under a new name, so only one that is for someone else may stay.
        if actor != person and _may_be_for(invitation, person):
            ended.append(invitation)
        else:
            invitation.closed_to.append(person.pk)
            invitation.save(update_fields=["closed_to"])
    sentences = []
    for invitation in ended:
        made_by = f"made by {invitation.created_by} on {invitation.created_at:%Y-%m-%d}"
        why = "" if invitation.created_by == person else f", as {person} may have it"
        sentences.append(
            f"In {invitation.study or 'the portal'}, {invitation} {made_by} ends{why}."
        )
        invitation_revoke(invitation=invitation, actor=actor)
    return sentences


def _raises(invitation: Invitation, held: Role | None) -> bool:
    return not access.includes(held, Role(invitation.role))


def _may_be_for(invitation: Invitation, person: User) -> bool:
    names = (person.username.partition("@")[0], person.get_full_name())
    label, own = (
        set(re.findall(r"\w+", t.casefold())) for t in (invitation.label, " ".join(names))
    )
    return not label or not label.isdisjoint(own)


def adds_nothing(invitation: Invitation, user: User) -> bool:
    """Then the link stays open for whoever it was meant for."""
    if invitation.study is None or invitation.created_by == user:
        return True
    member = invitation.study.memberships.filter(user=user).first()
    return member is not None and not _raises(invitation, Role(member.role))


def invitation_for(code: str) -> Invitation:
    invitation = open_invitations().filter(digest=digest(code)).first()
    if invitation is None:
        raise _spent()
    return invitation


@transaction.atomic
def invitation_accept(*, invitation: Invitation, user: User) -> None:
    """Saves a new user too, so that a link never makes two accounts. It never lowers a role."""
    if user.pk in invitation.closed_to:
        raise _spent()
    if user.pk and adds_nothing(invitation, user):
        return
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise _spent()
    if user.pk is None:
        user.save()
    if study := invitation.study:
        study.memberships.update_or_create(user=user, defaults={"role": invitation.role})
        record(study, user, "joined", f"as {invitation.role}, invited by {invitation.created_by}")


def _spent() -> Refusal:
    return Refusal(
        "This invitation has been used, has expired or was revoked. Ask for a new one.",
        code="not_found",
        status=404,
    )
