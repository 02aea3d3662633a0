"""Read-only links to a published report."""

from datetime import timedelta
from typing import Any

from django.dispatch import receiver
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from benchsite.accounts.models import User
from benchsite.accounts.people import rights_lowered
from benchsite.base.errors import Refusal
from benchsite.base.names import tidy
from results.models import Role, SavedReport, ShareLink, Study
from results.studies import access
from results.studies.activity import record

DEFAULT_DAYS = 30
MOST_DAYS = 3650


def may_share(study: Study, user: access.Visitor) -> bool:
    """Archiving freezes a study, but its links must stay in its editors' hands."""
    return access.includes(access.role_in(study, user), Role.EDITOR)


def require_sharing(study: Study, user: access.Visitor) -> None:
    if not may_share(study, user):
        access.require(study, user, Role.EDITOR)


def link_create(
    *, report: SavedReport, actor: User, days: int | None = DEFAULT_DAYS, label: str = ""
) -> ShareLink:
    """Without days it lasts until it is revoked."""
    if not report.published or report.status != SavedReport.Status.READY:
        raise Refusal(
            "Only a published report that is ready can be shared.", code="not_ready", status=409
        )
    link = ShareLink(study=report.study, report=report, label=tidy(label), author=str(actor))
    link.created_by = actor
    link.expires_at = link.created_at + timedelta(days) if days else None
    link.full_clean()
    link.save()
    until = f"until {link.expires_at:%Y-%m-%d}" if link.expires_at else "with no expiry"
    record(link.study, actor, "shared", f"{_in_words(link)}, {until}")
    return link


def link_with(token: str) -> ShareLink | None:
    """Only while it is active."""
    number = token.partition("-")[0]
    if not (number.isascii() and number.isdecimal() and len(number) < 19):
        return None
    link = ShareLink.objects.select_related("report__study").filter(pk=number).first()
    valid = link and constant_time_compare(link.token, token) and link.status == "active"
    return link if valid else None


def link_revoke(*, link: ShareLink, actor: User) -> None:
    if ShareLink.objects.filter(pk=link.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record(link.study, actor, "revoked", _in_words(link))


@receiver(rights_lowered)
def _end_links(person: User, actor: User, **_: Any) -> list[str]:
    made = ShareLink.objects.filter(created_by=person).select_related("study", "report")
    lapsed = made.exclude(study__in=access.studies_with_role(person, Role.EDITOR))
    links = [link for link in lapsed if link.status == "active"]
    for link in links:
        link_revoke(link=link, actor=actor)
    return [f"In {link.study}, {_in_words(link)} stops working." for link in links]


def _in_words(link: ShareLink) -> str:
    return f"a link to the report “{link.report}”" + (f" for {link.label}" if link.label else "")
