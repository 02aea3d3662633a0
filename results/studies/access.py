"""Who may see and change what. Every page, route and download starts here."""

from typing import Any, TypeVar

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import Model, Q, QuerySet
from django.shortcuts import get_object_or_404

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from results.models import Membership, Role, Study

M = TypeVar("M", bound=Model)
Visitor = AbstractBaseUser | AnonymousUser
# Plain SQL, because building this query would be a twentieth of a small request's work.
_AS_MEMBER = """
    SELECT study.*, membership.role FROM results_study AS study
    JOIN results_membership AS membership ON membership.study_id = study.id
    WHERE study.slug = %s AND membership.user_id = %s
"""
_ROLES = Membership.objects.order_by().values_list("role", flat=True)


def studies_for(user: Visitor) -> QuerySet[Study]:
    if not isinstance(user, User) or not user.is_active:
        return Study.objects.none()
    if user.is_superuser:
        return Study.objects.all()
    joined = Membership.objects.filter(user=user).values("study")
    return Study.objects.filter(Q(pk__in=joined) | Q(visibility=Study.Visibility.TEAM))


def studies_with_role(user: User, role: Role) -> QuerySet[Study]:
    """Where the user is at least an editor, or an owner."""
    if user.is_superuser or not user.is_active:
        return studies_for(user)
    roles = [each for each in Role if includes(each, role)]
    return Study.objects.filter(pk__in=user.memberships.filter(role__in=roles).values("study"))


def visible(rows: QuerySet[M], user: Visitor, study_field: str = "study") -> QuerySet[M]:
    return rows.filter(**{f"{study_field}__in": studies_for(user)})


def role_in(study: Study, user: Visitor) -> Role | None:
    if not isinstance(user, User):
        return None
    if user.is_superuser:
        return Role.OWNER
    if role := next(iter(_ROLES.filter(study=study.pk, user=user.pk)), None):
        return Role(role)
    return Role.VIEWER if study.visibility == Study.Visibility.TEAM else None


def includes(held: Role | None, needed: Role) -> bool:
    return held is not None and Role.values.index(held) >= Role.values.index(needed)


def require(study: Study, user: Visitor, role: Role) -> None:
    """For a study that the user can see. Owners' actions stay open on an archived study."""
    if role != Role.VIEWER:
        _check(study, role_in(study, user), role)


def _check(study: Study, held: Role | None, role: Role) -> None:
    if not includes(held, role):
        raise Refusal(
            f"Only a study's {role.label.lower()}s may do this. Ask one of its owners.",
            code="permission_denied",
            status=403,
        )
    if role == Role.EDITOR and study.archived_at:
        raise Refusal(
            "This study is archived. An owner can reopen it in its settings.",
            code="archived",
            status=409,
        )


def get_study(user: Visitor, slug: str, role: Role = Role.VIEWER) -> Study:
    """An outsider gets 404, and a member without the role 403."""
    return study_and_role(user, slug, role)[0]


def study_and_role(user: Visitor, slug: str, needed: Role) -> tuple[Study, Role | None]:
    if isinstance(user, User) and user.is_active and not user.is_superuser:
        # For a member, one query gives both.
        for study in Study.objects.raw(_AS_MEMBER, [slug, user.pk]):
            role = Role(vars(study).pop("role"))
            _check(study, role, needed)
            return study, role
    study = get_object_or_404(studies_for(user), slug=slug)
    held = role_in(study, user)
    _check(study, held, needed)
    return study, held


def get_row(rows: QuerySet[M], user: Visitor, role: Role = Role.VIEWER, **lookup: Any) -> M:
    """Like get_study, for a row of any model that has a `study`."""
    row = get_object_or_404(visible(rows, user), **lookup)
    require(row.study, user, role)  # type: ignore[attr-defined]
    return row
