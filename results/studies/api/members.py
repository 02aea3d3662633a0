from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.base.api.fields import shown
from results.models import Membership, Role
from results.studies import members
from results.studies.api.views import RowView, StudyView

MEMBERS = Membership.objects.select_related("user", "study")


class MemberSerializer(serializers.ModelSerializer[Membership]):
    username = shown("user.username")
    name = shown("user")

    class Meta:
        model = Membership
        fields = ("id", "username", "name", "role")


class MemberChangeSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(Role.choices)


class NewMemberSerializer(MemberChangeSerializer):
    username = serializers.CharField(max_length=150)


class MemberList(StudyView, generics.ListAPIView[Membership]):
    queryset = MEMBERS
    serializer_class = MemberSerializer
    write_role = Role.OWNER

    @extend_schema(request=NewMemberSerializer, responses={201: MemberSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add someone who has an account."""
        fields = self.validated(NewMemberSerializer)
        member = members.member_add(study=self.study, actor=self.actor, **fields)
        return Response(MemberSerializer(member).data, 201)


class MemberDetail(RowView, generics.RetrieveAPIView[Membership]):
    queryset = MEMBERS
    serializer_class = MemberSerializer

    @property
    def role_needed(self) -> Role:
        return Role.OWNER if self.request.method == "PATCH" else Role.VIEWER

    @extend_schema(request=MemberChangeSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Change a role. The last owner stays one."""
        fields = self.validated(MemberChangeSerializer)
        member = self.row
        members.member_update(member=member, actor=self.actor, **fields)
        return Response(MemberSerializer(member).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Owners remove anyone but the last owner, and everyone may leave.

        The member's codes, share links and invitations end, and their agents wait for an owner.
        """
        members.member_remove(member=self.row, actor=self.actor)
        return Response(status=204)
