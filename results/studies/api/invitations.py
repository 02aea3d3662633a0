"""Invitations to a study or to the portal."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.api import AdministratorView, SignedInView
from benchsite.base.api.fields import shown
from benchsite.base.api.views import link
from results.models import Invitation, Role, Study
from results.studies import invitations
from results.studies.api.views import GuardedView, RowView, StudyView


class InvitationLinkSerializer(serializers.ModelSerializer[Invitation]):
    created_by = shown()
    url = serializers.CharField(required=False, help_text="Only when made.")

    class Meta:
        model = Invitation
        fields = ("id", "label", "role", "created_by", "created_at", "expires_at", "url")


class NewPortalInvitationSerializer(serializers.ModelSerializer[Invitation]):
    days = serializers.IntegerField(
        min_value=1, max_value=invitations.MOST_INVITATION_DAYS, default=invitations.INVITATION_DAYS
    )

    class Meta:
        model = Invitation
        fields: tuple[str, ...] = ("label", "days")


class NewInvitationSerializer(NewPortalInvitationSerializer):
    role = serializers.ChoiceField(Role.choices)

    class Meta(NewPortalInvitationSerializer.Meta):
        fields = ("label", "days", "role")


class AcceptanceSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(write_only=True, help_text="The last part of the link.")
    study = serializers.CharField(source="study.slug", read_only=True, allow_null=True)


def invited(view: SignedInView, study: Study | None, fields: dict[str, Any]) -> Response:
    invitation, path = invitations.invitation_create(study=study, actor=view.actor, **fields)
    return Response(
        {**InvitationLinkSerializer(invitation).data, "url": link(view.request, path)}, 201
    )


class InvitationList(StudyView, generics.ListAPIView[Invitation]):
    """The invitations that are still open."""

    serializer_class = InvitationLinkSerializer
    read_role = write_role = Role.OWNER
    filter_backends = ()

    def get_queryset(self) -> QuerySet[Invitation]:
        return invitations.open_invitations().filter(study=self.study)

    @extend_schema(request=NewInvitationSerializer, responses={201: InvitationLinkSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make a link that lets one person in, with or without an account. It is shown only now."""
        return invited(self, self.study, self.validated(NewInvitationSerializer))


class InvitationDetail(RowView):
    queryset = Invitation.objects.all()
    read_role = write_role = Role.OWNER

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Revoke an invitation."""
        invitations.invitation_revoke(invitation=self.row, actor=self.actor)
        return Response(status=204)


class InvitationAccept(GuardedView):
    serializer_class = AcceptanceSerializer

    def post(self, request: Request) -> Response:
        """Join a study by an invitation's code."""
        invitation = invitations.invitation_for(self.validated(AcceptanceSerializer)["code"])
        invitations.invitation_accept(invitation=invitation, user=self.actor)
        return Response(AcceptanceSerializer(invitation).data)


class PortalInvitationList(AdministratorView, generics.ListAPIView[Invitation]):
    """Open invitations to the portal alone."""

    serializer_class = InvitationLinkSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return invitations.open_invitations().filter(study=None)

    @extend_schema(request=NewPortalInvitationSerializer, responses={201: InvitationLinkSerializer})
    def post(self, request: Request) -> Response:
        """Make a link that creates one account. It is shown only now."""
        return invited(self, None, self.validated(NewPortalInvitationSerializer))


class PortalInvitationDetail(AdministratorView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        invitation = get_object_or_404(Invitation, study=None, pk=pk)
        invitations.invitation_revoke(invitation=invitation, actor=self.actor)
        return Response(status=204)
