"""Inviting someone to a study or, with none, to the portal."""

from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict

from frontend.base.once import shows_a_secret
from frontend.base.pages import actor, posted_id, site_url
from results.models import Invitation, Role, Study
from results.studies import invitations


class PortalInvitationForm(forms.Form):
    label = forms.CharField(label="For (optional)", max_length=100, required=False)
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(1, "In a day"), (7, "In 7 days"), (30, "In 30 days")],
        coerce=int,
        initial=invitations.INVITATION_DAYS,
    )


class InvitationForm(PortalInvitationForm):
    role = forms.ChoiceField(choices=Role, initial=Role.VIEWER)
    field_order = ("label", "role", "days")


def bound(request: HttpRequest, action: str) -> QueryDict | None:
    """On a page of several forms, the data for the one whose button was pressed."""
    return request.POST if request.POST.get("do") == action else None


def invitation_step(request: HttpRequest, study: Study | None) -> dict[str, Any]:
    """Makes or revokes an invitation if asked to. For frontend/accounts/invitations.html."""
    if "revoke" in request.POST:
        invitation = Invitation.objects.filter(study=study, pk=posted_id(request, "revoke")).first()
        if invitation:
            invitations.invitation_revoke(invitation=invitation, actor=actor(request))
    form_class = InvitationForm if study else PortalInvitationForm
    form, link = form_class(bound(request, "invite"), auto_id="invite_%s"), ""
    if form.is_valid():
        path = invitations.invitation_create(
            study=study, actor=actor(request), **form.cleaned_data
        )[1]
        shows_a_secret(request)
        form, link = form_class(auto_id="invite_%s"), site_url(request) + path
    still_open = invitations.open_invitations().filter(study=study)
    return {"invitation_form": form, "invitation_link": link, "invitations": still_open}
