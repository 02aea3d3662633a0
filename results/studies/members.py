"""Who belongs to a study, and who may see it."""

from django.db import transaction

from benchsite.accounts.models import User
from benchsite.accounts.people import rights_lowered
from benchsite.base.consequences import consequences
from benchsite.base.errors import Refusal
from benchsite.base.names import tidy
from results.models import Membership, Role, Study
from results.studies import access
from results.studies.activity import record
from results.studies.locks import locked


@transaction.atomic
def member_add(*, study: Study, actor: User, username: str, role: str) -> Membership:
    user = User.objects.filter(username=tidy(username), is_active=True).first()
    if user is None:
        raise Refusal(
            f"Nobody here has the user name {tidy(username)}. Check it, or make an invitation.",
            field="username",
        )
    member, is_new = study.memberships.get_or_create(user=user, defaults={"role": role})
    if not is_new:
        raise Refusal(f"{user} is already a member.", code="duplicate", status=409)
    record(study, actor, "added", f"{user} as {role}")
    return member


@transaction.atomic
def member_update(*, member: Membership, actor: User, role: str) -> list[str]:
    """Returns what else that ends."""
    if role != Role.OWNER:
        _keep_an_owner(member)
    is_lower = not access.includes(Role(role), Role(member.role))
    member.role = role
    member.save(update_fields=["role"])
    record(member.study, actor, "changed", f"the role of {member.user} to {role}")
    return _lowered(member, actor) if is_lower else []


@transaction.atomic
def member_remove(*, member: Membership, actor: User) -> list[str]:
    """Owners remove anyone, and everyone may leave. Returns what else that ends."""
    if member.user != actor:
        access.require(member.study, actor, Role.OWNER)
    _keep_an_owner(member)
    member.delete()
    words = ("left", "the study") if member.user == actor else ("removed", str(member.user))
    record(member.study, actor, *words)
    return _lowered(member, actor)


def _lowered(member: Membership, actor: User) -> list[str]:
    return consequences(rights_lowered, person=member.user, actor=actor, study=member.study)


def _keep_an_owner(member: Membership) -> None:
    # Locked, so that two owners cannot both step down at once.
    owners = locked(member.study).memberships.filter(role=Role.OWNER)
    others = owners.exclude(pk=member.pk).filter(user__is_active=True)
    if owners.filter(pk=member.pk).exists() and not others.exists():
        raise Refusal(
            f"{member.user} is the study's only owner. Make someone else an owner first.",
            code="last_owner",
            status=409,
        )


@transaction.atomic
def visibility_set(*, study: Study, actor: User, visibility: str) -> None:
    if visibility != study.visibility:
        study.visibility = visibility
        study.save(update_fields=["visibility"])
        if visibility == Study.Visibility.TEAM:
            record(study, actor, "shared", "the study with everyone who can sign in")
        else:
            record(study, actor, "limited", "the study to its members")
